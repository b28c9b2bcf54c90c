//! The model's bytes: damaged, misplaced, at their limits, and as the first release wrote them.

use proptest::prelude::*;
use rand::RngExt;
use serde_json::{Value, json};
use smolfit::Matrix;
use smolfit_core::kernel::Kernel;
use smolfit_core::model::kernel_sum::{self, InputMap, TermParts};
use smolfit_core::model::{
    Any, FORMAT_VERSION, FamilyId, Labels, MAX_INPUTS, MAX_OUTPUTS, Output, Span, WriteError,
    Writer,
};
use smolfit_core::rows::Rows;
use smolfit_core::scaling::Scaling;
use smolfit_core::{Coverage, Model, ModelError, PredictError};
use smolfit_tests::*;
use zerocopy::IntoBytes;

/// Two terms with warps and mixes, written by format version 1.
const STORED: &[u8] = include_bytes!("../stored/kernel-sum-v1.smol");
/// Its prediction at (0.25, −0.5), 0.2810604.
const STORED_BITS: u32 = 0x3e8fe726;

/// Calls `use_bytes` on a copy of `bytes` that starts `offset` bytes past a multiple of 8.
pub fn placed<R>(bytes: &[u8], offset: usize, use_bytes: impl FnOnce(&[u8]) -> R) -> R {
    let mut words = vec![0_u64; bytes.len() / 8 + 2];
    let copy = &mut words.as_mut_bytes()[offset..][..bytes.len()];
    copy.copy_from_slice(bytes);
    use_bytes(copy)
}

fn predict(bytes: &[u8]) -> Result<u32, ModelError> {
    let (model, mut output) = (Model::<Any>::load(bytes)?, [0.0]);
    assert_eq!(model.predict(&[0.25, -0.5], &mut output, &mut [0.0; 4]), Ok(Coverage::InRange));
    Ok(output[0].to_bits())
}

#[test]
fn a_stored_model_opens_whole_and_predicts_the_same_bits() {
    assert_eq!(placed(STORED, 0, predict), Ok(STORED_BITS));
    let model = smolfit::Model::from_bytes(STORED).unwrap();
    assert_eq!(
        [model.schema().input_names(), model.schema().target_names()].concat(),
        ["x1", "x2", "y"]
    );
    assert!(model.core().envelope().outputs[0].interval().is_some());
}

/// The release that brought each format wrote its `predictions` file: for each stored model, rows of
/// inputs, and the bits of its outputs and whether they are in range.
#[test]
fn every_stored_model_gives_the_bits_of_the_release_that_wrote_it() {
    gives_the_same_bits(1, include_str!("../stored/predictions-v1.jsonl"));
    gives_the_same_bits(2, include_str!("../stored/predictions-v2.jsonl"));
}

fn gives_the_same_bits(version: u8, predictions: &str) {
    let (folder, ending) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/stored"), format!("-v{version}.smol"));
    let cases: Vec<Value> =
        predictions.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for case in &cases {
        let model =
            smolfit::Model::open(format!("{folder}/{}{ending}", case["model"].as_str().unwrap()))
                .unwrap();
        let inputs: Vec<Vec<f32>> = serde_json::from_value(case["inputs"].clone()).unwrap();
        let predictions = model.predict_rows(&Matrix::new(inputs[0].len(), inputs.concat()));
        let bits = predictions.outputs.map(f32::to_bits);
        let in_range = predictions.verdicts.iter().map(|it| it.unwrap() == Coverage::InRange);
        assert_eq!(json!(Vec::from_iter(bits.iter_rows())), case["bits"], "{}", case["model"]);
        assert_eq!(json!(Vec::from_iter(in_range)), case["in_range"], "{}", case["model"]);
    }
    let files = std::fs::read_dir(folder).unwrap();
    let is_model = |name: String| name.ends_with(&ending);
    let models =
        files.filter(|file| is_model(file.as_ref().unwrap().file_name().display().to_string()));
    assert_eq!(models.count(), cases.len());
}

#[test]
fn a_misaligned_model_is_a_typed_error() {
    for offset in 0..8 {
        let expected = if offset % 4 == 0 { Ok(STORED_BITS) } else { Err(ModelError::Misaligned) };
        assert_eq!(placed(STORED, offset, predict), expected);
        assert!(placed(STORED, offset, smolfit::Model::from_bytes).is_ok());
    }
}

#[test]
fn every_truncation_and_every_flipped_bit_is_caught() {
    for length in 0..STORED.len() {
        let error = placed(&STORED[..length], 0, predict).unwrap_err();
        assert!(
            matches!(error, ModelError::NotAModel | ModelError::Truncated { .. }),
            "{length}: {error}"
        );
    }
    // Every bit of the headers, and one of each later byte.
    for bit in (0..STORED.len() * 8).filter(|bit| *bit < 1024 || bit % 8 == bit / 8 % 8) {
        let mut damaged = STORED.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(placed(&damaged, 0, predict).is_err(), "bit {bit}");
    }
}

#[test]
fn erased_flash_a_newer_version_and_a_roomy_slot() {
    assert_eq!(placed(&[0xFF; 256], 0, predict), Err(ModelError::NotAModel));
    assert_eq!(
        placed(&[&STORED[..8], &[FORMAT_VERSION + 1], &STORED[9..]].concat(), 0, predict),
        Err(ModelError::Version { found: FORMAT_VERSION + 1 })
    );
    assert_eq!(placed(&[STORED, &[0xFF; 101]].concat(), 0, predict), Ok(STORED_BITS));
}

#[test]
fn wrong_lengths_give_the_length_needed() {
    placed(STORED, 0, |bytes| {
        let model = Model::<Any>::load(bytes).unwrap();
        assert_eq!(
            model.predict(&[0.0; 3], &mut [0.0], &mut [0.0; 4]),
            Err(PredictError::Inputs { needed: 2 })
        );
        assert_eq!(
            model.predict(&[0.0; 2], &mut [], &mut [0.0; 4]),
            Err(PredictError::Outputs { needed: 1 })
        );
        assert_eq!(
            model.predict(&[0.0; 2], &mut [0.0], &mut [0.0; 3]),
            Err(PredictError::Scratch { needed: 4 })
        );
    });
}

/// A linear kernel with one centre of ones, so each output is the sum of the inputs.
fn summing(inputs: usize, outputs: usize, buffer: &mut [u8]) -> Result<&[u8], WriteError> {
    let (ones, span) = (vec![1.0_f32; inputs.max(outputs)], Span { low: 0.0, high: 1.0 });
    let term = TermParts {
        kernels: &[Kernel::linear()],
        map: InputMap::scaling(&[Scaling::IDENTITY; MAX_INPUTS + 1][..inputs]),
        centres: Rows::new(&ones[..inputs], inputs).unwrap(),
        weights: Rows::new(&ones[..outputs], 1).unwrap(),
        units: &ones[..outputs],
        squared_reach: f32::INFINITY,
    };
    let described = vec![Output::unvalidated(span); outputs];
    Writer::model(
        buffer,
        FamilyId::KERNEL_SUM,
        (0..inputs).map(|_| span),
        &described,
        Labels::default(),
        |writer| {
            kernel_sum::write(writer, &vec![0.0; outputs], &[term]);
        },
    )
}

#[test]
fn counts_work_at_the_limits_and_are_refused_above() {
    let mut words = vec![0_u32; 1 << 20];
    for (inputs, outputs) in [(MAX_INPUTS, 1), (1, MAX_OUTPUTS)] {
        let model =
            smolfit::Model::from_bytes(summing(inputs, outputs, words.as_mut_bytes()).unwrap())
                .unwrap();
        assert_eq!(model.predict(&vec![1.0; inputs]).unwrap().0, vec![inputs as f64; outputs]);
    }
    assert_eq!(
        summing(MAX_INPUTS + 1, 1, words.as_mut_bytes()),
        Err(WriteError::Limit { what: "inputs", limit: 65_535 })
    );
    assert_eq!(
        summing(1, MAX_OUTPUTS + 1, words.as_mut_bytes()),
        Err(WriteError::Limit { what: "outputs", limit: 65_535 })
    );
    let needed = kernel_sum::encoded_len(1, 3, 1);
    assert_eq!(
        summing(3, 1, &mut words.as_mut_bytes()[..needed - 1]),
        Err(WriteError::Buffer { needed })
    );
    assert!(summing(3, 1, &mut words.as_mut_bytes()[..needed]).is_ok());
}

#[test]
fn vector_lanes_give_the_bits_of_one_row_at_a_time() {
    let rows = sampled(150, 1, |rng| [(); 4].map(|()| rng.random_range(-2.0..2.0)));
    let queries = sampled(131, 2, |rng| [(); 3].map(|()| rng.random_range(-2.2..2.2)))
        .map(|value| value as f32);
    let kernels = ["gaussian", "laplace", "cauchy", "matern32", "matern52", "linear", "polynomial"];
    let flags = kernels
        .map(|kernel| format!("--kernel {kernel} --lambda 0.01"))
        .into_iter()
        .chain(["--method shrinking".into()]);
    let models = flags.map(|flags| (fit(&rows, &format!("{flags} --folds 0")), queries.clone()));
    for (model, queries) in models
        .chain([(smolfit::Model::from_bytes(STORED).unwrap(), queries.select_columns(&[0, 1]))])
    {
        let together = model.predict_rows(&queries);
        for (index, row) in queries.iter_rows().enumerate() {
            let mut output = [0.0_f32];
            assert_eq!(
                model.core().predict(row, &mut output, &mut [0.0; 6]),
                together.verdicts[index]
            );
            assert_eq!(
                output[0].to_bits(),
                together.outputs[(index, 0)].to_bits(),
                "{}",
                model.structure()
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    /// `view` skips the checksum, so the damage reaches the parser and the inner loop.
    #[test]
    fn damage_behind_the_checksum_never_panics(edits in prop::collection::vec((8..200_usize, any::<u8>()), 1..4), input: f32) {
        let mut damaged = STORED.to_vec();
        edits.into_iter().for_each(|(position, byte)| damaged[position] = byte);
        placed(&damaged, 0, |bytes| {
            if let Ok(model) = Model::<Any>::view(bytes) {
                let mut outputs = vec![0.0; model.envelope().outputs.len()];
                let verdict = model.predict(&vec![input; model.envelope().inputs.len()], &mut outputs, &mut vec![0.0; model.scratch_len()]);
                assert!(verdict.is_err() || outputs.iter().all(|output| output.is_finite()));
            }
        });
    }
}
