//! Predicting many rows at once.

use rayon::prelude::*;
use smolfit_core::model::network::Feedforward;
use smolfit_core::model::{Any, conclude};
use smolfit_core::{Coverage, Model, PredictError};

use crate::math::Matrix;
use crate::math::simd::{KERNEL_LANES, LANES, interleave, vectorised};

/// The predictions for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// A row of outputs for each row of inputs. It is NaN where the verdict is an error.
    pub outputs: Matrix<f32>,
    /// For each row, what [`smolfit_core::Model::predict`] returns.
    pub verdicts: Vec<Result<Coverage, PredictError>>,
}

type Verdict = Result<Coverage, PredictError>;
/// A family's `evaluate_lanes`: from inputs to outputs, with scratch.
type EvaluateLanes<'a, const LANES: usize> =
    dyn Fn(&[[f32; LANES]], &mut [[f32; LANES]], &mut [[f32; LANES]]) -> [bool; LANES] + 'a;

pub(crate) fn predict_rows(model: &Model<'_>, inputs: &Matrix<f32>) -> Predictions {
    let (width, needed) = (model.envelope().outputs.len(), model.envelope().inputs.len());
    let mut outputs = Matrix::from_fn(inputs.rows(), width, |_, _| f32::NAN);
    let mut verdicts = vec![Err(PredictError::Inputs { needed }); inputs.rows()];
    let has_stages = model.envelope().input_curves.or(model.envelope().output_curves).is_some();
    if inputs.columns() == needed {
        let blocks = inputs.as_slice().par_chunks(LANES * needed);
        let results =
            (outputs.as_mut_slice().par_chunks_mut(LANES * width), verdicts.par_chunks_mut(LANES));
        blocks.zip(results).for_each(|(inputs, (outputs, verdicts))| {
            macro_rules! in_lanes {
                ($lanes:expr, $body:ident . $($method:tt)*) => {
                    across_lanes::<{ $lanes }>(model, inputs, outputs, verdicts, &|points, sums, scratch| {
                        vectorised(#[inline(always)] || $body.$($method)*(points, sums, scratch))
                    })
                };
            }
            match model.body() {
                _ if verdicts.len() <= LANES / 16 || has_stages => one_by_one(model, inputs, outputs, verdicts),
                Any::KernelSum(body) => in_lanes!(KERNEL_LANES, body.evaluate_lanes::<KERNEL_LANES, 1>),
                Any::Network(body) => in_lanes!(LANES, body.evaluate_lanes),
                Any::NetworkF32(body) => in_lanes!(LANES, body.evaluate_lanes),
                _ => one_by_one(model, inputs, outputs, verdicts),
            }
            let failed =
                outputs.chunks_mut(width).zip(verdicts).filter(|(_, verdict)| verdict.is_err());
            failed.for_each(|(outputs, _)| outputs.fill(f32::NAN));
        });
    }
    Predictions { outputs, verdicts }
}

fn one_by_one(model: &Model<'_>, inputs: &[f32], outputs: &mut [f32], verdicts: &mut [Verdict]) {
    let (envelope, mut scratch) = (model.envelope(), vec![0.0; model.scratch_len()]);
    let rows = inputs.chunks(envelope.inputs.len()).zip(outputs.chunks_mut(envelope.outputs.len()));
    for ((inputs, outputs), verdict) in rows.zip(verdicts) {
        *verdict = model.predict(inputs, outputs, &mut scratch);
    }
}

fn across_lanes<const LANES: usize>(
    model: &Model<'_>,
    inputs: &[f32],
    outputs: &mut [f32],
    verdicts: &mut [Verdict],
    evaluate: &EvaluateLanes<'_, LANES>,
) {
    let envelope = model.envelope();
    let lanes = |count| vec![[0.0; LANES]; count];
    let (mut points, mut sums) = (lanes(envelope.inputs.len()), lanes(envelope.outputs.len()));
    let (width, targets, mut scratch) = (points.len(), sums.len(), lanes(model.scratch_len()));
    let results = outputs.chunks_mut(LANES * targets).zip(verdicts.chunks_mut(LANES));
    for (inputs, (outputs, verdicts)) in inputs.chunks(LANES * width).zip(results) {
        interleave(inputs.chunks(width), &mut points);
        let supported = evaluate(&points, &mut sums, &mut scratch);
        let rows = inputs.chunks(width).zip(outputs.chunks_mut(targets)).zip(verdicts);
        for (lane, ((inputs, outputs), verdict)) in rows.enumerate() {
            outputs.iter_mut().zip(&sums).for_each(|(output, lanes)| *output = lanes[lane]);
            *verdict = envelope
                .covers(inputs)
                .and_then(|inside| conclude(outputs, inside && supported[lane]));
        }
    }
}
