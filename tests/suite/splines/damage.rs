//! Bytes that are wrong although their checksum is right.

use rand::RngExt;
use smolfit_core::model::spline::LIMIT;
use smolfit_core::model::{Any, Relative, SectionId};
use smolfit_core::{Model, ModelError};
use smolfit_tests::rng;
use smolfit_tests::splines::{Parts, probing_rows, sample_stages, stored};
use zerocopy::IntoBytes;

use crate::model_format::placed;

fn load(bytes: &[u8]) -> Result<(), ModelError> {
    placed(bytes, 0, |bytes| Model::<Any>::load(bytes).map(drop))
}

/// Puts a `word` at this `index` of some bytes.
fn set(bytes: &mut [u8], index: usize, word: i32) {
    bytes[4 * index..][..4].copy_from_slice(word.as_bytes());
}

/// Models that between them have every section, and curves of one to three axes.
fn samples() -> [Parts; 4] {
    let relative = Relative { rmse: 0.1, interval: 0.2, floor: 0.0 };
    [
        Parts::sample_curve(&[(3, 3)], 2).with_gap(0, 0.1, 0.2).with_relative(relative),
        Parts::sample_curve(&[(2, 1), (1, 2), (1, 1)], 1),
        Parts::sample_curve(&[(1, 2), (2, 2)], 1).sample_staged(&[1], &[0], (2, 2)),
        Parts::of(&stored("linear")).sample_staged(&[0, 1], &[0], (2, 3)),
    ]
}

#[test]
fn an_unsound_spline_is_refused_as_a_body_and_as_a_stage() {
    // Each has two grids, and then the shape, 3 knots, 2 gains and 5 controls.
    let curve = Parts::sample_curve(&[(2, 2)], 1);
    let staged = Parts::of(&stored("compact")).sample_staged(&[0], &[], (2, 2));
    let shape = |pieces: i32, degree: i32| degree << 24 | pieces << 16;
    for (fault, index, word) in [
        ("no pieces", 2, shape(0, 2)),
        ("more pieces than there are", 2, shape(3, 2)),
        ("degree 0", 2, shape(2, 0)),
        ("degree 6, in as many words", 2, shape(1, 6)),
        ("words left over", 2, shape(2, 1)),
        ("knots out of order", 4, i32::MAX),
        ("a gain that wraps", 6, 1 << 14),
        ("a control too high", 8, LIMIT + 1),
        ("a control too low", 12, -LIMIT - 1),
    ] {
        let (mut curve, mut staged) = (curve.clone(), staged.clone());
        set(&mut curve.body, index, word);
        set(&mut staged.sections[0].1, index, word);
        let errors = [curve, staged].map(|parts| load(&parts.bytes()));
        assert_eq!(errors, [Err(ModelError::Malformed); 2], "{fault}");
    }
    assert_eq!([curve, staged].map(|parts| load(&parts.bytes())), [Ok(()); 2]);
}

#[test]
fn sections_that_do_not_fit_the_model_are_refused() {
    let body = || Parts::of(&stored("compact"));
    let [backwards, _] = sample_stages(&[1, 0], &[], (1, 1));
    let [mut stray, mut misplaced] = [(); 2].map(|()| body().sample_staged(&[0], &[], (1, 1)));
    stray.sections[0].1[8] = 2;
    misplaced.sections[0].1[4] += 1;
    for (fault, parts) in [
        ("a gap in no input", body().with_gap(2, 0.0, 1.0)),
        ("part of a gap", body().with(SectionId::GAPS, &[0; 8])),
        ("errors of two outputs", body().with(SectionId::RELATIVE, [Relative::NONE; 2].as_bytes())),
        ("too few grids", body().with(SectionId::INPUT_CURVES, &[0; 4])),
        ("curves out of order", body().staged(&backwards, &[])),
        ("a curve on no column", stray),
        ("no curve, and not the body's binary point", misplaced),
        ("four inputs", Parts::sample_curve(&[(1, 1); 4], 1)),
    ] {
        assert_eq!(load(&parts.bytes()), Err(ModelError::Malformed), "{fault}");
    }
}

#[test]
fn an_unknown_repeated_or_misplaced_section_is_refused() {
    let [known, ..] = samples();
    let mut reversed = known.clone();
    reversed.sections.reverse();
    for (parts, found) in [
        (known.clone().with(SectionId(0), &[0; 4]), 0),
        (known.clone().with(SectionId(200), &[]), 200),
        (known.with_gap(0, 0.3, 0.4), 1),
        (reversed, 1),
    ] {
        assert_eq!(load(&parts.bytes()), Err(ModelError::Section { found }));
    }
}

#[test]
fn every_truncation_and_every_flipped_bit_is_caught() {
    for bytes in samples().map(|parts| parts.bytes()) {
        assert!((0..bytes.len()).all(|length| load(&bytes[..length]).is_err()));
        for bit in 0..8 * bytes.len() {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(load(&damaged).is_err(), "bit {bit}");
        }
    }
}

#[test]
fn random_damage_is_refused_or_harmless() {
    let (mut rng, mut refused, mut opened) = (rng(1), 0, 0);
    for sound in samples() {
        let rows = probing_rows(&sound.model(), 3);
        for _ in 0..500 {
            let mut parts = sound.clone();
            let mut places = Vec::from_iter(
                parts.sections.iter_mut().flat_map(|(_, bytes)| bytes).chain(&mut parts.body),
            );
            for _ in 0..rng.random_range(1..4) {
                let place = rng.random_range(0..places.len());
                *places[place] = [0, 1, 0x80, 0xFF, rng.random()][rng.random_range(0..5)];
            }
            let bytes = parts.bytes();
            match load(&bytes) {
                Ok(()) => opened += 1,
                Err(error) => {
                    assert_eq!(error, ModelError::Malformed);
                    refused += 1;
                }
            }
            // `view` checks no number, so all of the damage reaches the arithmetic.
            placed(&bytes, 0, |bytes| {
                let Ok(model) = Model::<Any>::view(bytes) else { return };
                for row in rows.iter_rows() {
                    let mut outputs = vec![0.0; sound.outputs.len()];
                    let verdict = model.predict(row, &mut outputs, &mut [0.0; 8]);
                    assert!(verdict.is_err() || outputs.iter().all(|output| output.is_finite()));
                }
            });
        }
    }
    assert!(refused > 300 && opened > 300, "{refused} refused and {opened} opened");
}
