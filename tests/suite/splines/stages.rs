//! Curves before and after every kind of body.

use smolfit::{Matrix, Model};
use smolfit_tests::splines::{
    BODIES, OUTER, Parts, SPAN, Spline, probing_rows, rows_over, sample_stages, stored,
};

use super::{assert_every_entry_agrees, predict, predict_scaled, reference};

fn bodies() -> impl Iterator<Item = Parts> {
    let stored = BODIES.into_iter().map(|name| Parts::of(&stored(name)));
    stored.chain([Parts::sample_curve(&[(3, 3), (1, 2)], 2)])
}

/// The columns with curves: on both sides, on one, and with a column that is passed over.
const SIDES: [(&[u16], &[u16]); 3] = [(&[0, 1], &[0]), (&[1], &[]), (&[], &[0])];

/// Takes some of the `values` through `curves`, which have these fraction bits on each side.
fn through(values: &mut [f32], curves: &[Spline], [from, to]: [i32; 2]) {
    for curve in curves {
        let value = &mut values[usize::from(curve.axes[0].column)];
        let scaled = (f64::from(*value) * 2_f64.powi(from)).round() as i32;
        *value = (f64::from(reference::level(curve, scaled)) / 2_f64.powi(to)) as f32;
    }
}

#[test]
fn a_staged_model_is_its_body_between_the_reference_curves() {
    for (parts, (inputs, outputs)) in
        bodies().flat_map(|parts| SIDES.map(|sides| (parts.clone(), sides)))
    {
        let [before, after] = sample_stages(inputs, outputs, (5, 3));
        let (body, staged) = (parts.model(), parts.staged(&before, &after).model());
        // A body in integers hands on more bits than an `f32` holds, and a curve may be steep.
        let slack = if body.core().grids().is_some() { 2e-3 } else { 0.0 };
        for row in rows_over(&staged, 60, 0.2).iter_rows() {
            let mut warped = row.to_vec();
            through(&mut warped, &before, [20, 24]);
            let mut expected = predict(&body, &warped).unwrap().0;
            through(&mut expected, &after, [24, 20]);
            let actual = predict(&staged, row).unwrap().0;
            let slack = if after.is_empty() { 0.0 } else { slack };
            let close = actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= slack);
            assert!(close, "{}: {actual:?} for {expected:?}", staged.structure());
        }
    }
}

#[test]
fn lanes_rows_and_scaled_integers_agree() {
    for parts in bodies() {
        for ((inputs, outputs), shape) in SIDES.into_iter().zip([(4, 3), (60, 1), (2, 2)]) {
            let model = parts.clone().sample_staged(inputs, outputs, shape).model();
            assert_every_entry_agrees(&model, &probing_rows(&model, 200));
        }
    }
}

#[test]
fn a_stage_stays_level_beyond_its_knots() {
    let model = Parts::of(&stored("compact")).sample_staged(&[0, 1], &[0], (4, 3)).model();
    let at = |code: i32| predict_scaled(&model, &[code, 0]).0;
    assert_eq!(at(i32::MIN), at(OUTER.scale(SPAN.low)));
    assert_eq!(at(i32::MAX), at(OUTER.scale(SPAN.high)));
    assert_ne!(at(i32::MIN), at(i32::MAX));
}

#[test]
fn rising_stages_around_a_rising_curve_never_fall() {
    let mut parts = Parts::sample_curve(&[(4, 3)], 1);
    // With 25 fraction bits, the body's outputs are the ±4 that its stage takes.
    parts.body[4] = 25;
    let model = parts.sample_staged(&[0], &[0], (6, 3)).model();
    let codes = (-1_200_000..1_300_000).step_by(37);
    let outputs = Vec::from_iter(codes.map(|code| predict_scaled(&model, &[code]).0[0]));
    assert!(outputs.is_sorted() && outputs.chunk_by(PartialEq::eq).count() > 10_000);
}

#[test]
fn an_overflow_is_not_hidden_by_the_curve_after_it() {
    let model = Parts::of(&stored("polynomial")).sample_staged(&[], &[0], (2, 3)).model();
    assert_eq!(predict(&model, &[1e30, 1e30]), Err(smolfit_core::PredictError::Overflow));
}

#[test]
fn the_halves_of_a_staged_autoencoder_make_up_its_prediction() {
    for name in ["autoencoder", "autoencoder-f32"] {
        let model: Model = Parts::of(&stored(name)).sample_staged(&[0, 2], &[1], (3, 3)).model();
        let (codec, rows): (_, Matrix<f32>) = (model.codec().unwrap(), rows_over(&model, 30, 0.0));
        let rebuilt = codec.decode_rows(&codec.encode_rows(&rows).outputs).outputs;
        assert_eq!(rebuilt, model.predict_rows(&rows).outputs, "{name}");
    }
}
