//! Feeding rows to firmware, and comparing its answers with the host's.

use std::fs;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;
use tempfile::TempDir;
use zerocopy::IntoBytes;

use super::qemu::Qemu;
use super::{Firmware, verdict};
use crate::error::{Result, RowsError, SimulateError};
use crate::math::Matrix;
use crate::model::Model;

/// The longest that one row may take. A whole file takes as long as it needs.
const PATIENCE: Duration = Duration::from_secs(60);
/// The words of a record before its outputs: the verdict, the instructions and the stack.
const HEAD: usize = 3;

/// What a simulation has found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The rows run.
    pub rows: usize,
    /// The rows whose verdict, or any bit of whose outputs, differs from the host's.
    pub mismatches: usize,
    /// The instructions of the slowest row.
    pub instructions_per_prediction: u32,
    /// The instructions that verify the model at start-up.
    pub instructions_to_load: u32,
    /// The model and the code that it needs, over the same firmware without them.
    pub flash_bytes: u64,
    /// The most stack that loading or predicting took.
    pub stack_bytes: u32,
}

/// A model on the host, beside firmware on an emulated board.
#[derive(Debug)]
pub struct Simulation<'a> {
    model: &'a Model,
    firmware: &'a Firmware,
    figures: Figures,
}

impl<'a> Simulation<'a> {
    /// Compares `model` with the model in `firmware`.
    pub fn new(model: &'a Model, firmware: &'a Firmware) -> Self {
        Self {
            model,
            firmware,
            figures: Figures { flash_bytes: firmware.flash_bytes, ..Figures::default() },
        }
    }

    /// The figures of all rows so far.
    pub fn figures(&self) -> Figures {
        self.figures
    }

    /// Runs more rows, on a board for each core. They are as [`Model::predict_rows`] takes them.
    /// `progress` is told how many more are done.
    pub fn run(&mut self, inputs: &Matrix<f32>, progress: &(dyn Fn(usize) + Sync)) -> Result<()> {
        let core = self.model.core();
        let (needed, outputs) = (core.envelope().inputs.len(), core.envelope().outputs.len());
        if inputs.columns() != needed {
            return Err(RowsError::Width { needed }.into());
        }
        let (rows, expected) = self.on_host(inputs);
        let share = inputs.rows().div_ceil(rayon::current_num_threads()).max(64);
        let runs = rows.as_slice().par_chunks(share * needed);
        let runs =
            runs.map(|rows| self.on_board(rows, rows.len() / needed, HEAD + outputs, progress));
        let runs: Vec<Matrix<u32>> = runs.collect::<Result<_, _>>()?;

        let figures = &mut self.figures;
        let mut expected = expected.iter();
        for records in &runs {
            figures.instructions_to_load = records[(0, 1)];
            figures.stack_bytes = records.column(2).fold(figures.stack_bytes, u32::max);
            for (record, (verdict, outputs)) in records.iter_rows().skip(1).zip(&mut expected) {
                let agrees = record[0] == *verdict && record[HEAD..].starts_with(outputs);
                figures.rows += 1;
                figures.mismatches += usize::from(!agrees);
                figures.instructions_per_prediction =
                    figures.instructions_per_prediction.max(record[1]);
            }
        }
        Ok(())
    }

    /// The words to send, and each row's verdict and outputs. An error has no outputs.
    fn on_host(&self, inputs: &Matrix<f32>) -> (Matrix<u32>, Vec<(u32, Vec<u32>)>) {
        let core = self.model.core();
        let answer = |verdict: Result<_, _>, outputs: Vec<u32>| {
            (verdict::encode(verdict), if verdict.is_ok() { outputs } else { Vec::new() })
        };
        let Some(grids) = core.grids().filter(|_| self.firmware.build.scaled) else {
            let predictions = self.model.predict_rows(inputs);
            let outputs = predictions.outputs.map(f32::to_bits);
            let rows = predictions.verdicts.iter().zip(outputs.iter_rows());
            let answers = rows.map(|(&verdict, outputs)| answer(verdict, outputs.to_vec()));
            return (inputs.map(f32::to_bits), answers.collect());
        };
        let scaled = Matrix::from_fn(inputs.rows(), inputs.columns(), |row, input| {
            grids.inputs[input].scale(inputs[(row, input)])
        });
        let answers = scaled.iter_rows().map(|row| {
            let mut outputs = vec![0; grids.outputs.len()];
            let verdict = core.predict_scaled(row, &mut outputs, &mut vec![0; core.scratch_len()]);
            answer(verdict, outputs.into_iter().map(i32::cast_unsigned).collect())
        });
        (scaled.map(i32::cast_unsigned), answers.collect())
    }

    /// The record of loading, and then one for each of `count` rows, each of `width` words.
    fn on_board(
        &self,
        rows: &[u32],
        count: usize,
        width: usize,
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Matrix<u32>, SimulateError> {
        let folder = TempDir::with_prefix("smolfit-")?;
        let path = folder.path().join("records");
        fs::write(folder.path().join("rows"), rows.as_bytes())?;
        fs::write(&path, "")?;
        let mut qemu = Qemu::start(self.firmware.build.board, self.firmware.elf(), folder.path())?;
        let (mut done, mut last_answer) = (0, Instant::now());
        loop {
            let ended = qemu.has_ended()?;
            let answered = (fs::metadata(&path)?.len() as usize / (4 * width)).saturating_sub(1);
            if answered > done {
                progress(answered - done);
                (done, last_answer) = (answered, Instant::now());
            }
            if ended {
                break;
            }
            if last_answer.elapsed() > PATIENCE {
                return Err(SimulateError::Stalled {
                    seconds: PATIENCE.as_secs(),
                    awaited: "a prediction",
                });
            }
        }
        let bytes = fs::read(path)?;
        if bytes.len() != 4 * width * (count + 1) {
            return Err(SimulateError::Failed(format!("answered {done} of {count} rows")));
        }
        Ok(Matrix::new(
            width,
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect(),
        ))
    }
}
