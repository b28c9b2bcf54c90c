//! Finding targets that are gross errors, such as a sensor's glitches.
//!
//! A quick kernel fit predicts each row from the others. Rows that it misses wildly are suspects.
//! They are left out only if held-out error is clearly lower without them, scored on all rows,
//! the suspects too: a real spike helps to predict its neighbours, and a glitch does not.

use rayon::prelude::*;
use smolfit_core::FitError;
use smolfit_core::kernel::{Kernel, Radial};

use super::Covariance;
use super::cells::partition;
use super::learn::{Ascent, KernelCandidate, TermForm, held_out_errors};
use crate::data::Data;
use crate::error::Result;
use crate::fit::{Method, ModelKind, Options, Progress};
use crate::math::{Matrix, percentile};

/// Too few rows cannot show what is usual.
const FEWEST_ROWS: usize = 20;
/// A suspect is this many times the 80th percentile of the errors off, about 5σ of normal noise.
const WILD: f64 = 4.0;
/// Leaving the suspects out must gain this share of the other rows' mean absolute error.
const CLEAR_GAIN: f64 = 0.1;
/// An error under this share of the targets' spread is never wild. Where there is little noise, it
/// shows only that the fit is crude.
const TAME: f64 = 0.2;
/// The first fit is smoothed this much, so that it cannot follow a glitch.
const ROUGH_LAMBDA: f64 = 0.05;
/// The cells are solved in `f32`, which needs a λ of at least this.
const LEAST_LAMBDA: f64 = 1e-3;
/// The closer fit learns its kernel from this many rows.
const LEARNING_ROWS: usize = 10_000;
/// Leaving suspects out shows others that they hid. The list gets this many rounds to settle.
const MOST_ROUNDS: usize = 3;

/// Whether the options leave the way of fitting open, and so allow rows to be left out.
pub(crate) fn screens(options: &Options) -> bool {
    let exact = options.bandwidth.is_some()
        || options.lambda.is_some()
        || options.steps.is_some()
        || options.no_scaling;
    let method_open = matches!(options.method, None | Some(Method::Ridge));
    method_open
        && !exact
        && !matches!(options.model, Some(ModelKind::Linear | ModelKind::Autoencoder))
}

/// If there are gross outliers: the other rows, and the outliers' numbers.
pub(crate) fn without(
    data: &Data,
    progress: Progress<'_>,
) -> Result<Option<(Data, Vec<usize>)>, FitError> {
    if data.rows() < FEWEST_ROWS {
        return Ok(None);
    }
    progress("looking for outliers", 0, 1);
    let (standardised, _) = data.standardised(false);
    let mut wild = vec![false; data.rows()];
    for target in 0..data.targets.columns() {
        let suspects = find(&standardised.inputs, data.targets.column(target).collect(), data)?;
        wild.iter_mut().zip(suspects).for_each(|(wild, suspect)| *wild |= suspect);
    }
    let (outliers, kept): (Vec<usize>, Vec<usize>) = (0..data.rows()).partition(|&row| wild[row]);
    Ok((!outliers.is_empty() && kept.len() > outliers.len())
        .then(|| (data.select_rows(&kept), outliers)))
}

/// Which of `targets` to leave out; nothing if none.
fn find(inputs: &Matrix, targets: Vec<f64>, like: &Data) -> Result<Vec<bool>, FitError> {
    // Use percentiles, because outliers would distort the mean and the standard deviation.
    let median = percentile(targets.iter().copied(), 50);
    let spread = percentile(targets.iter().map(|target| (target - median).abs()), 80);
    if spread == 0.0 {
        return Ok(Vec::new());
    }
    let targets = Matrix::new(
        1,
        targets.iter().map(|target| ((target - median) / spread).clamp(-1e6, 1e6)).collect(),
    );
    let data = like.with(inputs.clone(), targets);
    let kernel = Kernel::radial(Radial::Matern32, (inputs.columns() as f64).sqrt())?;
    let rough = CellFits::new(&data, Covariance::plain(kernel, inputs.columns()), ROUGH_LAMBDA);
    let Some(suspects) = rough.verdict(&beyond(data.targets.as_slice()))? else {
        return Ok(Vec::new());
    };

    // There are outliers, so a closer fit is worth its time: it clears rows, and catches milder ones.
    let clean = data
        .select_rows(&(0..data.rows()).filter(|&row| !suspects[row]).collect::<Vec<_>>())
        .sample(LEARNING_ROWS);
    let form = TermForm { radial: Radial::Matern32, warped: true, mixed: false };
    let mut candidate =
        KernelCandidate::new(&[form], &clean, (0..inputs.columns()).collect(), None);
    candidate.climb(&clean, Ascent::ROUGH, &|| {})?;
    Ok(CellFits::new(&data, candidate.covariance(), candidate.lambda().max(LEAST_LAMBDA))
        .verdict(&suspects)?
        .unwrap_or_default())
}

/// Exact fits on cells of nearby rows.
struct CellFits<'a> {
    data: &'a Data,
    covariance: Covariance,
    lambda: f64,
    cells: Vec<Vec<usize>>,
}

impl<'a> CellFits<'a> {
    fn new(data: &'a Data, covariance: Covariance, lambda: f64) -> Self {
        let cell_rows = if data.rows() > 20_000 { 128 } else { 320 };
        Self {
            cells: partition(&covariance.finest().map.apply(&data.inputs), cell_rows),
            data,
            covariance,
            lambda,
        }
    }

    /// Refines `suspects`, and returns them if leaving them out clearly helps.
    fn verdict(&self, suspects: &[bool]) -> Result<Option<Vec<bool>>, FitError> {
        let with_all = self.errors(&vec![false; suspects.len()])?;
        let mut suspects = suspects.to_vec();
        let mut errors =
            if suspects.contains(&true) { self.errors(&suspects)? } else { with_all.clone() };
        for _ in 0..MOST_ROUNDS {
            let next = beyond(&errors);
            if next == suspects {
                break;
            }
            suspects = next;
            errors = self.errors(&suspects)?;
        }
        let gain: f64 =
            with_all.iter().zip(&errors).map(|(with, without)| with.abs() - without.abs()).sum();
        let usual: f64 = errors
            .iter()
            .zip(&suspects)
            .filter(|(_, suspect)| !**suspect)
            .map(|(error, _)| error.abs())
            .sum();
        Ok((gain > CLEAR_GAIN * usual).then_some(suspects))
    }

    /// Each row's error, when predicted from the other rows of its cell that are not `ignored`.
    fn errors(&self, ignored: &[bool]) -> Result<Vec<f64>, FitError> {
        let by_cell = self.cells.par_iter().map(|rows| {
            let mut cell = self.data.select_rows(rows);
            let hidden = rows
                .iter()
                .zip(cell.targets.as_mut_slice())
                .map(|(&row, target)| if ignored[row] { std::mem::take(target) } else { 0.0 });
            let hidden: Vec<f64> = hidden.collect();
            let alone: Vec<Vec<usize>> = (0..rows.len()).map(|index| vec![index]).collect();
            // A huge ridge makes a row count for nothing.
            let ridge = |index: usize| if ignored[rows[index]] { 1e6 } else { self.lambda };
            let (errors, _) = held_out_errors::<f32>(&cell, &alone, &self.covariance, ridge)?;
            Ok(errors
                .column(0)
                .zip(hidden)
                .map(|(error, hidden)| error + hidden)
                .collect::<Vec<_>>())
        });
        let mut errors = vec![0.0; ignored.len()];
        for (rows, cell_errors) in
            self.cells.iter().zip(by_cell.collect::<Result<Vec<_>, FitError>>()?)
        {
            rows.iter().zip(cell_errors).for_each(|(&row, error)| errors[row] = error);
        }
        Ok(errors)
    }
}

/// Which `errors` are wild.
fn beyond(errors: &[f64]) -> Vec<bool> {
    let limit = (WILD * percentile(errors.iter().map(|error| error.abs()), 80)).max(TAME);
    errors.iter().map(|error| error.abs() > limit).collect()
}
