//! One pass over a file: the errors of every row, and a sample to draw and experiment on.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smolfit_core::Coverage;

use super::acceptance::Acceptance;
use crate::data::{Variable, Yardstick};
use crate::error::Result;
use crate::fit::Tolerance;
use crate::math::Matrix;
use crate::model::{Evaluation, Model};
use crate::read::Rows;

/// More dots would hide each other, and swell the page.
const MOST_ROWS: usize = 1000;

/// A scored row. Its numbers are less their origins, as the model has them.
#[derive(Clone, Debug)]
pub struct Reading {
    pub line: u64,
    pub inputs: Vec<f32>,
    pub measured: Vec<f64>,
    pub predicted: Vec<f32>,
    pub coverage: Coverage,
}

impl Reading {
    /// Measured minus predicted.
    pub fn residual(&self, target: usize) -> f64 {
        self.measured[target] - f64::from(self.predicted[target])
    }
}

/// What the report knows of a model on one file.
pub struct Survey<'a> {
    pub model: &'a Model,
    pub inputs: Vec<Variable>,
    pub targets: Vec<Variable>,
    pub evaluation: Evaluation,
    /// Rows drawn evenly from the file, in a random order.
    pub sample: Vec<Reading>,
    /// For each target, the row with the largest error.
    pub worst: Vec<Reading>,
    pub acceptance: Option<Acceptance>,
    yardsticks: Vec<Yardstick>,
}

impl<'a> Survey<'a> {
    pub fn new(model: &'a Model, rows: &mut Rows, tolerance: Option<Tolerance>) -> Result<Self> {
        let mut acceptance = tolerance.map(|tolerance| Acceptance::new(model, tolerance));
        let (inputs, targets) = rows.variables();
        let (mut sample, mut worst) = (Vec::<Reading>::new(), vec![None::<Reading>; targets.len()]);
        let (mut rng, mut seen) = (Xoshiro256PlusPlus::seed_from_u64(0), 0);
        let evaluation = model.evaluate_each(rows, |batch, predictions, row| {
            let (measured, predicted) = (batch.targets.row(row), predictions.outputs.row(row));
            let reading = || Reading {
                line: batch.lines[row],
                inputs: batch.inputs.row(row).iter().map(|&input| input as f32).collect(),
                measured: measured.to_vec(),
                predicted: predicted.to_vec(),
                coverage: predictions.verdicts[row].unwrap_or(Coverage::OutOfRange),
            };
            acceptance.iter_mut().for_each(|all| all.add(batch.lines[row], predicted, measured));
            // The start of an inside-out shuffle of the whole file.
            let place = rng.random_range(0..=seen);
            if seen < MOST_ROWS {
                sample.push(reading());
                sample.swap(place, seen);
            } else if place < MOST_ROWS {
                sample[place] = reading();
            }
            seen += 1;
            for (target, worst) in worst.iter_mut().enumerate() {
                let error = (measured[target] - f64::from(predicted[target])).abs();
                if worst.as_ref().is_none_or(|worst| error > worst.residual(target).abs()) {
                    *worst = Some(reading());
                }
            }
        })?;
        let worst = worst.into_iter().flatten().collect();
        Ok(Self {
            model,
            inputs,
            targets,
            evaluation,
            sample,
            worst,
            acceptance,
            yardsticks: model.yardsticks(),
        })
    }

    /// The rows to draw for a `target`: the sample, and the worst.
    pub fn shown(&self, target: usize) -> impl Iterator<Item = &Reading> {
        let worst = &self.worst[target];
        self.sample.iter().filter(|row| row.line != worst.line).chain([worst])
    }

    /// Whether a `target` is best drawn on a logarithmic axis.
    pub fn spans_decades(&self, target: usize) -> bool {
        self.yardsticks[target].is_relative
            && self.model.core().envelope().outputs[target].span.low > 0.0
    }

    /// A residual as it is drawn: in percent of the prediction, if the model's errors are relative.
    pub fn residual(&self, row: &Reading, target: usize) -> f64 {
        match self.yardsticks[target] {
            relative if relative.is_relative => {
                100.0 * row.residual(target) / relative.unit(row.predicted[target].into())
            }
            _ => row.residual(target),
        }
    }

    /// Half the width of the interval, on the scale of [`residual`](Self::residual).
    pub fn interval(&self, target: usize) -> Option<f64> {
        let envelope = *self.model.core().envelope();
        let relative = envelope.relative(target).map(|relative| 100.0 * relative.interval);
        relative.or(envelope.outputs[target].interval()).map(f64::from)
    }

    pub fn residual_label(&self, target: usize) -> String {
        match self.yardsticks[target].is_relative {
            true => format!("residual of {} (%)", self.targets[target].name),
            false => self.targets[target].label("residual of "),
        }
    }

    /// The inputs of up to `count` of the sample's rows.
    pub fn rows(&self, count: usize) -> Matrix<f32> {
        let values =
            self.sample.iter().take(count).flat_map(|reading| reading.inputs.iter().copied());
        Matrix::new(self.sample[0].inputs.len(), values.collect())
    }

    /// The variable that the model's `input` is, or is a level of.
    pub fn variable(&self, input: usize) -> &Variable {
        &self.inputs[self.inputs.partition_point(|variable| variable.columns.end <= input)]
    }

    /// `count` even steps across the training range of the model's `input`.
    pub fn sweep(&self, input: usize, count: usize) -> impl Iterator<Item = f32> + Clone + use<> {
        let span = self.model.core().envelope().inputs[input];
        let shares = (0..count).map(move |step| step as f32 / (count - 1) as f32);
        shares.map(move |share| span.low * (1.0 - share) + span.high * share)
    }
}
