//! Replaying a file through the corrector that firmware runs.

use std::num::NonZeroUsize;

use serde::Serialize;
use smolfit_core::recalibration::{CorrectError, Corrector};

use super::Model;
use crate::error::{Result, RowsError};
use crate::read::Rows;

/// What recalibration does for one output, in its own units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Drift {
    /// The output's name.
    pub name: String,
    /// The rows scored: those with every input, and with this target.
    pub rows: usize,
    /// How many of them served as reference readings.
    pub references: usize,
    /// The error of the model as it was trained.
    pub frozen_rmse: f64,
    /// The error with recalibration.
    pub adapted_rmse: f64,
    /// The share of rows within the corrector's 90% interval.
    pub interval_coverage: f64,
}

/// The end of a replay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Adaptation {
    /// The errors of each output.
    pub targets: Vec<Drift>,
    /// Each output's corrector, as a device would hold it after the same readings.
    pub correctors: Vec<Corrector>,
}

/// One output's corrector and running totals.
struct Replay {
    corrector: Corrector,
    rows: usize,
    references: usize,
    covered: usize,
    frozen_squares: f64,
    adapted_squares: f64,
}

impl Model {
    /// Replays `rows`, which must have been opened with their targets, in order. Rows 0, `every`,
    /// 2 · `every`, … are reference readings, and each row is predicted before it is learned from.
    pub fn adapt(&self, rows: &mut Rows, every: NonZeroUsize) -> Result<Adaptation> {
        let (core, names) = (self.core(), self.schema().target_names());
        let replays = (0..names.len()).map(|output| Corrector::new(&core, output).map(Replay::new));
        let mut replays: Vec<Replay> =
            replays.collect::<Result<_, _>>().map_err(RowsError::NoCorrector)?;

        let mut position = 0;
        while let Some((batch, predictions)) = self.predict_next(rows)? {
            let inputs = batch.inputs.map(|input| input as f32);
            for (row, &line) in batch.lines.iter().enumerate() {
                let pairs = predictions.outputs.row(row).iter().zip(batch.targets.row(row));
                for (replay, (&predicted, &measured)) in replays.iter_mut().zip(pairs) {
                    if !(predicted.is_nan() || measured.is_nan()) {
                        replay
                            .add(&core, inputs.row(row), predicted, measured, position % every == 0)
                            .map_err(|cause| RowsError::Uncorrectable { line, cause })?;
                    }
                }
                position += 1;
            }
        }
        let targets = replays.iter().zip(names).map(|(replay, name)| replay.drift(name));
        let targets = targets.collect::<Result<_>>()?;
        Ok(Adaptation {
            targets,
            correctors: replays.into_iter().map(|replay| replay.corrector).collect(),
        })
    }
}

impl Replay {
    fn new(corrector: Corrector) -> Self {
        Self {
            corrector,
            rows: 0,
            references: 0,
            covered: 0,
            frozen_squares: 0.0,
            adapted_squares: 0.0,
        }
    }

    fn add(
        &mut self,
        model: &smolfit_core::Model<'_>,
        inputs: &[f32],
        predicted: f32,
        measured: f64,
        is_reference: bool,
    ) -> Result<(), CorrectError> {
        let estimate = self.corrector.correct(model, inputs, predicted)?;
        let error = f64::from(estimate.value) - measured;
        self.rows += 1;
        self.covered += usize::from(error.abs() <= estimate.interval.into());
        self.frozen_squares += (f64::from(predicted) - measured).powi(2);
        self.adapted_squares += error * error;
        if is_reference {
            self.references += 1;
            self.corrector.update(model, inputs, predicted, measured as f32)?;
        }
        Ok(())
    }

    fn drift(&self, name: String) -> Result<Drift> {
        if self.rows == 0 {
            return Err(RowsError::NothingToReplay { name }.into());
        }
        let rows = self.rows as f64;
        Ok(Drift {
            name,
            rows: self.rows,
            references: self.references,
            frozen_rmse: (self.frozen_squares / rows).sqrt(),
            adapted_rmse: (self.adapted_squares / rows).sqrt(),
            interval_coverage: self.covered as f64 / rows,
        })
    }
}
