//! Predicting many rows at once.

use rayon::prelude::*;
use smolfit_core::model::network::Feedforward;
use smolfit_core::model::{Any, Envelope, Family, conclude};
use smolfit_core::{Coverage, Model, PredictError};

use crate::math::Matrix;
use crate::math::simd::{KERNEL_LANES, LANES, interleave, vectorised};

/// The most rows in one task. A row of a curve takes about a nanosecond, so a task needs many.
const LONGEST_TASK: usize = 64 * LANES;

/// The predictions for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    /// A row of outputs for each row of inputs. It is NaN where the verdict is an error.
    pub outputs: Matrix<f32>,
    /// For each row, what [`smolfit_core::Model::predict`] returns.
    pub verdicts: Vec<Result<Coverage, PredictError>>,
}

type Verdict = Result<Coverage, PredictError>;
/// A model's stages and body: from inputs to outputs, with scratch.
type EvaluateLanes<'a, const LANES: usize> =
    dyn Fn(&[[f32; LANES]], &mut [[f32; LANES]], &mut [[f32; LANES]]) -> [bool; LANES] + 'a;

/// Some rows, and the room for their predictions. Each verdict starts as in range.
struct Task<'a> {
    model: &'a Model<'a>,
    inputs: &'a [f32],
    outputs: &'a mut [f32],
    verdicts: &'a mut [Verdict],
}

pub(crate) fn predict_rows(model: &Model<'_>, inputs: &Matrix<f32>) -> Predictions {
    let (width, needed) = (model.envelope().outputs.len(), model.envelope().inputs.len());
    let rows = inputs.rows();
    if inputs.columns() != needed {
        let verdicts = vec![Err(PredictError::Inputs { needed }); rows];
        return Predictions { outputs: Matrix::new(width, vec![f32::NAN; rows * width]), verdicts };
    }
    let mut outputs = Matrix::zeros(rows, width);
    // The first touch of this memory is most of a curve's time, so every core takes a share.
    let in_range = rayon::iter::repeat_n(Ok(Coverage::InRange), rows);
    let mut verdicts: Vec<Verdict> = in_range.with_min_len(LONGEST_TASK).collect();

    let share = rows / (8 * rayon::current_num_threads());
    let share = share.next_multiple_of(LANES).clamp(LANES, LONGEST_TASK);
    let results =
        (outputs.as_mut_slice().par_chunks_mut(share * width), verdicts.par_chunks_mut(share));
    let tasks = inputs.as_slice().par_chunks(share * needed).zip(results);
    tasks.for_each(|(inputs, (outputs, verdicts))| Task { model, inputs, outputs, verdicts }.run());
    Predictions { outputs, verdicts }
}

impl Task<'_> {
    fn run(self) {
        let (model, stages) = (self.model, self.model.envelope().stages());
        macro_rules! in_floats {
            ($lanes:expr, $body:ident . $($method:tt)*) => {
                self.across_lanes::<{ $lanes }>(&|points, sums, scratch| {
                    vectorised(#[inline(always)] || {
                        stages.around_floats(points, sums, scratch, #[inline(always)] |points, sums, scratch| {
                            $body.$($method)*(points, sums, scratch)
                        })
                    })
                })
            };
        }
        macro_rules! in_integers {
            ($body:ident, $grids:ident) => {
                self.across_lanes::<LANES>(&|points, sums, scratch| {
                    vectorised(
                        #[inline(always)]
                        || stages.around_integers($body, $grids, points, sums, scratch),
                    )
                })
            };
        }
        match (model.body(), model.body().grids()) {
            _ if self.verdicts.len() <= LANES / 16 => self.one_by_one(),
            (Any::KernelSum(body), _) => {
                in_floats!(KERNEL_LANES, body.evaluate_lanes::<KERNEL_LANES, 1>);
            }
            (Any::NetworkF32(body), _) => in_floats!(LANES, body.evaluate_lanes),
            (Any::Network(body), Some(grids)) => in_integers!(body, grids),
            (Any::Curve(body), Some(grids)) => in_integers!(body, grids),
            _ => self.one_by_one(),
        }
    }

    fn one_by_one(self) {
        let (envelope, mut scratch) = (self.model.envelope(), vec![0.0; self.model.scratch_len()]);
        let outputs = self.outputs.chunks_mut(envelope.outputs.len());
        let rows = self.inputs.chunks(envelope.inputs.len()).zip(outputs);
        for ((inputs, outputs), verdict) in rows.zip(self.verdicts) {
            let predicted = self.model.predict(inputs, outputs, &mut scratch);
            *verdict = predicted.inspect_err(|_| outputs.fill(f32::NAN));
        }
    }

    fn across_lanes<const LANES: usize>(self, evaluate: &EvaluateLanes<'_, LANES>) {
        let envelope = self.model.envelope();
        let lanes = |count| vec![[0.0; LANES]; count];
        let (width, targets) = (envelope.inputs.len(), envelope.outputs.len());
        let (mut points, mut sums) = (lanes(width), lanes(targets));
        let mut scratch = lanes(self.model.scratch_len());
        let results = self.outputs.chunks_mut(LANES * targets).zip(self.verdicts.chunks_mut(LANES));
        for (inputs, (outputs, verdicts)) in self.inputs.chunks(LANES * width).zip(results) {
            to_lanes(inputs, &mut points);
            let supported = evaluate(&points, &mut sums, &mut scratch);
            to_rows(&sums, outputs);
            let ordinary = vectorised(
                #[inline(always)]
                || in_range(envelope, &points, &sums, supported),
            );
            if ordinary == [true; LANES] {
                continue;
            }
            let rows = inputs.chunks(width).zip(outputs.chunks_mut(targets)).zip(verdicts);
            for (lane, ((inputs, outputs), verdict)) in rows.enumerate() {
                if !ordinary[lane] {
                    *verdict = envelope
                        .covers(inputs)
                        .and_then(|inside| conclude(outputs, inside && supported[lane]))
                        .inspect_err(|_| outputs.fill(f32::NAN));
                }
            }
        }
    }
}

/// Transposes up to `LANES` rows. One column needs only a copy.
fn to_lanes<const LANES: usize>(rows: &[f32], lanes: &mut [[f32; LANES]]) {
    match lanes {
        [only] => only[..rows.len()].copy_from_slice(rows),
        _ => interleave(rows.chunks(lanes.len()), lanes),
    }
}

/// Undoes [`to_lanes`].
fn to_rows<const LANES: usize>(lanes: &[[f32; LANES]], rows: &mut [f32]) {
    if let [only] = lanes {
        return rows.copy_from_slice(&only[..rows.len()]);
    }
    for (lane, row) in rows.chunks_mut(lanes.len()).enumerate() {
        row.iter_mut().zip(lanes).for_each(|(value, lanes)| *value = lanes[lane]);
    }
}

/// Which of the `supported` lanes are surely in range. Core gives its verdict on the others.
#[inline(always)]
fn in_range<const LANES: usize>(
    envelope: &Envelope<'_>,
    inputs: &[[f32; LANES]],
    outputs: &[[f32; LANES]],
    mut supported: [bool; LANES],
) -> [bool; LANES] {
    for (values, &span) in inputs.iter().zip(envelope.inputs) {
        require(&mut supported, values, |value| value.is_finite() & span.contains(value));
    }
    for gap in envelope.gaps {
        if let Some(values) = inputs.get(gap.input as usize) {
            require(&mut supported, values, |value| !gap.span.contains(value));
        }
    }
    for values in outputs {
        require(&mut supported, values, f32::is_finite);
    }
    supported
}

/// Clears each lane whose value fails the `test`.
#[inline(always)]
fn require<const LANES: usize>(
    passed: &mut [bool; LANES],
    values: &[f32; LANES],
    test: impl Fn(f32) -> bool,
) {
    for (passed, &value) in passed.iter_mut().zip(values) {
        *passed &= test(value);
    }
}
