//! Core's networks on bytes written here: reference values, limits and damage.

use smolfit_core::model::fixed::Grid;
use smolfit_core::model::network::{Activation, LayerParts, Weight, write_stack};
use smolfit_core::model::{
    Any, FamilyId, Labels, Network, NetworkF32, Output, Span, WriteError, Writer,
};
use smolfit_core::{Coverage, Model};
use smolfit_tests::{assert_close, rng};
use zerocopy::IntoBytes;

use super::*;

const SPAN: Span = Span { low: -1.0, high: 1.0 };

/// A model as aligned words. Each of `layers` is its parameters, unit by unit, and its activation.
fn written<W: Weight>(
    inputs: usize,
    layers: &[(Vec<W>, Activation)],
) -> Result<Vec<u32>, WriteError> {
    let mut width = inputs;
    let parts = layers.iter().map(|(weights, activation)| {
        let inputs = width;
        width = weights.len() / (inputs + 1);
        LayerParts { inputs, weights, activation: *activation, shift: 0 }
    });
    let parts: Vec<_> = parts.collect();
    let is_integer = size_of::<W>() == 2;
    let family = if is_integer { FamilyId::NETWORK } else { FamilyId::NETWORK_F32 };
    let (mut words, outputs) = (vec![0_u32; 2000], vec![Output::unvalidated(SPAN); width]);
    let spans = (0..inputs).map(|_| SPAN);
    let bytes = Writer::model(
        words.as_mut_bytes(),
        family,
        spans,
        &outputs,
        Labels::default(),
        |writer| {
            match is_integer {
                true => writer.put(&vec![Grid::for_input(SPAN); inputs + width][..]),
                false => writer.floats(vec![0.0_f32; inputs]),
            }
            write_stack(writer, &parts, &[]);
        },
    )?;
    let length = bytes.len() / 4;
    words.truncate(length);
    Ok(words)
}

#[test]
fn dense_and_sparse_layers_of_any_width_match_a_plain_loop() {
    let rng = &mut rng(1);
    for _ in 0..200 {
        let widths: Vec<usize> =
            (0..rng.random_range(2..=5)).map(|_| rng.random_range(1..12)).collect();
        let density = rng.random_range(0.0..1.0);
        let inputs: Vec<f32> = (0..widths[0]).map(|_| rng.random_range(-1.0..1.0)).collect();
        let (mut layers, mut expected) =
            (Vec::new(), inputs.iter().map(|&x| f64::from(x)).collect::<Vec<_>>());
        for (index, pair) in widths.windows(2).enumerate() {
            let kinds = [Activation::Linear, Activation::Tanh, Activation::Relu];
            let kind = if index + 2 == widths.len() { 0 } else { rng.random_range(0..3) };
            let weight = |_| f32::from(rng.random_bool(density)) * rng.random_range(-1.0..1.0);
            let weights: Vec<f32> = (0..(pair[0] + 1) * pair[1]).map(weight).collect();
            let sums = weights.chunks(pair[0] + 1).map(|unit| {
                unit.iter()
                    .zip(expected.iter().chain(&[1.0]))
                    .map(|(&w, x)| f64::from(w) * x)
                    .sum::<f64>()
            });
            expected = sums.map(|sum| [sum, sum.tanh(), sum.max(0.0)][kind]).collect();
            layers.push((weights, kinds[kind]));
        }

        let words = written(widths[0], &layers).unwrap();
        let model = smolfit::Model::from_bytes(words.as_bytes()).unwrap();
        let alone = model.predict(&inputs.iter().map(|&x| x.into()).collect::<Vec<_>>()).unwrap().0;
        assert_close(&alone, &expected, 1e-5);
        let in_lanes = model.predict_rows(&Matrix::new(widths[0], inputs.repeat(20))).outputs;
        assert_eq!(in_lanes.map(f64::from).row(19), alone);
    }
}

#[test]
fn a_pruned_link_takes_no_bytes() {
    let bytes = |live: usize| {
        let weights = (0..41 * 20).map(|at| f32::from(at % 41 < live)).collect();
        written(40, &[(weights, Activation::Linear)]).unwrap().len() * 4
    };
    assert_eq!(bytes(3) - bytes(1), 2 * 20 * 6);
}

#[test]
fn integer_sums_saturate_and_say_so_and_one_that_could_wrap_is_refused() {
    let layers = [(vec![4_i16, 0], Activation::Relu), (vec![1, 0], Activation::Linear)];
    let words = written(1, &layers).unwrap();
    let model = Model::<Network>::load(words.as_bytes()).unwrap();
    let predict = |input| {
        let mut output = [0];
        let coverage = model.predict_scaled(&[input], &mut output, &mut [0; 2]).unwrap();
        (output[0], coverage)
    };
    assert_eq!(predict(1000), (4000, Coverage::InRange));
    assert_eq!(predict(-16_000), (0, Coverage::InRange));
    assert_eq!(predict(16_000), (32_767, Coverage::OutOfRange));
    assert_eq!(predict(i32::MAX), (32_767, Coverage::OutOfRange));
    assert!(Model::<NetworkF32>::load(words.as_bytes()).is_err());

    let unit = |third| written(3, &[(vec![i16::MAX, -i16::MAX, third, 0], Activation::Linear)]);
    assert!(unit(1).is_ok());
    assert_eq!(unit(2), Err(WriteError::Mismatched));
    assert_eq!(written(1, &vec![layers[1].clone(); 5]), Err(WriteError::Mismatched));
}

/// `tests/stored` holds one stored model of each family, with what it predicted when written.
#[test]
fn stored_models_keep_their_predictions_and_damage_never_panics() {
    let rng = &mut rng(2);
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("stored");
    for line in include_str!("../../stored/networks.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let bytes = std::fs::read(folder.join(case["model"].as_str().unwrap())).unwrap();
        let model = smolfit::Model::from_bytes(&bytes).unwrap();
        let [inputs, outputs] = ["inputs", "outputs"].map(|key| smolfit_tests::numbers(&case[key]));
        let narrow = |values: &[f64]| values.iter().map(|&value| value as f32).collect::<Vec<_>>();
        assert_eq!(narrow(&model.predict(&inputs).unwrap().0), narrow(&outputs));

        let mut opened = 0;
        for _ in 0..3000 {
            let mut words = vec![0_u32; bytes.len() / 4];
            words.as_mut_bytes().copy_from_slice(&bytes);
            for _ in 0..3 {
                words.as_mut_bytes()[rng.random_range(8..bytes.len())] =
                    rng.random::<u8>() >> rng.random_range(0..8);
            }
            let Ok(damaged) = Model::<Any>::view(words.as_bytes()) else { continue };
            let (mut outputs, mut scratch) = (narrow(&outputs), vec![0.0; damaged.scratch_len()]);
            let _ = damaged.predict(&narrow(&inputs), &mut outputs, &mut scratch);
            opened += 1;

            // With its checksum mended, the host will describe it too.
            words[1] = crc32(&words.as_bytes()[8..]);
            if let Ok(model) = smolfit::Model::from_bytes(words.as_bytes()) {
                let _ = (model.structure(), model.findings());
            }
        }
        assert!(opened > 500, "{opened}");
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    let step = |crc: u32, _| if crc & 1 == 1 { crc >> 1 ^ 0xEDB8_8320 } else { crc >> 1 };
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))
}
