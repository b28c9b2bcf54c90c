//! How far predictions are from measured values.

use serde::Serialize;
use smolfit_core::model::Relative;

use super::{Model, Predictions};
use crate::data::{Schema, Yardstick};
use crate::error::{Result, RowsError};
use crate::math::Matrix;
use crate::read::{Batch, Rows};

/// The errors of one output, in its own units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The output's name.
    pub name: String,
    /// The root mean squared error.
    pub rmse: f64,
    /// The share of the variance that the model explains. It is NaN if there is none to explain.
    pub r2: f64,
    /// The largest absolute error.
    pub max_error: f64,
    /// The share of rows within the model's 90% interval, if it has one.
    pub interval_coverage: Option<f64>,
    /// If the model's errors are relative: their root mean square, as a share of the reading.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_rmse: Option<f64>,
    /// The largest of those shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_max_error: Option<f64>,
}

/// A model's errors on labelled rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rows scored.
    pub rows: usize,
    /// How many of them were out of the model's range.
    pub out_of_range: usize,
    /// Rows left out for a missing value.
    pub incomplete: usize,
    /// A score for each output.
    pub targets: Vec<Score>,
}

/// Running totals from which a [`Score`] follows, in constant memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    yardstick: Yardstick,
    count: f64,
    mean: f64,
    variation: f64,
    /// In the target's units, and then by the yardstick.
    squared_errors: [f64; 2],
    max_errors: [f64; 2],
    covered: Option<f64>,
}

impl Tally {
    pub fn new(yardstick: Yardstick) -> Self {
        Self { yardstick, ..Self::default() }
    }

    /// Counts a row, with half the width of its `interval` if that is to be checked.
    pub fn add(&mut self, predicted: f64, measured: f64, interval: Option<f32>) {
        // Welford's update, which does not cancel.
        let deviation = measured - self.mean;
        self.count += 1.0;
        self.mean += deviation / self.count;
        self.variation += deviation * (measured - self.mean);
        let error = (predicted - measured).abs();
        for (kind, error) in [error, error / self.yardstick.unit(measured)].into_iter().enumerate()
        {
            self.squared_errors[kind] += error * error;
            self.max_errors[kind] = self.max_errors[kind].max(error);
        }
        if let Some(interval) = interval {
            *self.covered.get_or_insert_default() += f64::from(error as f32 <= interval);
        }
    }

    pub fn score(&self, name: String) -> Score {
        let [rmse, relative_rmse] = self.squared_errors.map(|sum| (sum / self.count).sqrt());
        let is_relative = self.yardstick.is_relative;
        Score {
            name,
            rmse,
            r2: if self.variation > 0.0 {
                1.0 - self.squared_errors[0] / self.variation
            } else {
                f64::NAN
            },
            max_error: self.max_errors[0],
            interval_coverage: self.covered.map(|covered| covered / self.count),
            relative_rmse: is_relative.then_some(relative_rmse),
            relative_max_error: is_relative.then_some(self.max_errors[1]),
        }
    }
}

impl Predictions {
    /// [`Model::predict_next`] for any function of the inputs in `schema`.
    #[doc(hidden)]
    pub fn next(
        rows: &mut Rows,
        schema: &Schema,
        predict: impl FnOnce(&Matrix<f32>) -> Self,
    ) -> Result<Option<(Batch, Self)>> {
        const BATCH_VALUES: usize = 1 << 17;
        let inputs = schema.input_origins().len();
        let Some(batch) = rows.next_batch(BATCH_VALUES.div_ceil(inputs))? else { return Ok(None) };
        let predictions = predict(&batch.inputs.map(|input| input as f32));
        for ((verdict, row), &line) in
            predictions.verdicts.iter().zip(batch.inputs.iter_rows()).zip(&batch.lines)
        {
            let error = match *verdict {
                Ok(_) => continue,
                Err(_) if row.iter().any(|input| input.is_nan()) => continue,
                Err(smolfit_core::PredictError::NotFinite { input }) => {
                    RowsError::Infinite { line, name: schema.input_names().swap_remove(input) }
                }
                Err(cause) => RowsError::Unpredictable { line, cause },
            };
            return Err(error.into());
        }
        Ok(Some((batch, predictions)))
    }
}

impl Model {
    /// Reads the next rows and predicts them. Call it until it gives `None`: memory stays constant.
    ///
    /// A row with a missing input gets NaN outputs. One that cannot be predicted for another
    /// reason, such as an infinite input, is an error that names its line.
    pub fn predict_next(&self, rows: &mut Rows) -> Result<Option<(Batch, Predictions)>> {
        Predictions::next(rows, self.schema(), |inputs| self.predict_rows(inputs))
    }

    /// What each output's errors are measured by.
    pub(crate) fn yardsticks(&self) -> Vec<Yardstick> {
        let envelope = *self.core().envelope();
        let relative =
            |relative: &Relative| Yardstick { is_relative: true, floor: relative.floor.into() };
        (0..envelope.outputs.len())
            .map(|output| envelope.relative(output).map(relative).unwrap_or_default())
            .collect()
    }

    /// Scores the model on `rows`, which must have been opened with their targets.
    pub fn evaluate(&self, rows: &mut Rows) -> Result<Evaluation> {
        self.evaluate_each(rows, |_, _, _| {})
    }

    /// As [`evaluate`](Self::evaluate), and tells `visit` the place in its batch of each row scored.
    pub(crate) fn evaluate_each(
        &self,
        rows: &mut Rows,
        mut visit: impl FnMut(&Batch, &Predictions, usize),
    ) -> Result<Evaluation> {
        let envelope = *self.core().envelope();
        let mut tallies: Vec<Tally> = self.yardsticks().into_iter().map(Tally::new).collect();
        let (mut scored, mut out_of_range, mut incomplete) = (0, 0, 0);
        while let Some((batch, predictions)) = self.predict_next(rows)? {
            for (row, verdict) in predictions.verdicts.iter().enumerate() {
                let measured = batch.targets.row(row);
                if verdict.is_err()
                    || measured.is_empty()
                    || !measured.iter().all(|value| value.is_finite())
                {
                    incomplete += 1;
                    continue;
                }
                scored += 1;
                visit(&batch, &predictions, row);
                out_of_range += usize::from(*verdict == Ok(smolfit_core::Coverage::OutOfRange));
                let pairs = predictions.outputs.row(row).iter().zip(measured).enumerate();
                for (tally, (output, (&predicted, &measured))) in tallies.iter_mut().zip(pairs) {
                    tally.add(predicted.into(), measured, envelope.interval_at(output, predicted));
                }
            }
        }
        if scored == 0 {
            return Err(RowsError::NothingToScore.into());
        }
        let targets =
            tallies.iter().zip(self.schema().target_names()).map(|(tally, name)| tally.score(name));
        Ok(Evaluation { rows: scored, out_of_range, incomplete, targets: targets.collect() })
    }
}
