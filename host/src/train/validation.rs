//! The error on rows that played no part in the fit, and the interval that follows from it.

use smolfit_core::FitError;
use smolfit_core::model::Output;

use crate::data::{Data, Schema};
use crate::error::{Error, Result, TrainError};
use crate::fit::{Fit, Recipe};
use crate::math::{Matrix, summaries};
use crate::model::{Score, Tally};

/// With fewer rows, holding some out says little and may leave too few to fit.
pub(super) const FEWEST_ROWS: usize = 8;
/// By default, folds are fitted until this many rows have been held out.
const ENOUGH_HELD_OUT: usize = 150;
/// More would sharpen the interval's coverage by under half a point.
const MOST_HELD_OUT: usize = 5000;

/// Predictions for rows that their fit never saw, by the model as it ships.
#[derive(Clone, Debug)]
pub(super) struct HeldOut {
    predicted: Matrix,
    measured: Matrix,
    /// The number of each of those rows in the data.
    numbers: Vec<usize>,
    /// How many fits it took.
    pub fits: usize,
}

impl HeldOut {
    /// Runs the whole of `recipe`, tuning included, on each of `folds`, or on as few as will do.
    pub fn measure(recipe: &mut dyn Recipe, data: &Data, folds: Option<usize>) -> Result<Self> {
        let mut held_out = Self::empty(data);
        for fold in data.folds(folds.unwrap_or((data.rows() / MOST_HELD_OUT).max(5))) {
            match recipe.fit(&data.select_rows(&fold.train)) {
                // This fold holds the only rows that differ from the rest.
                Err(Error::Fit(FitError::NoSpread)) => continue,
                fit => held_out.add(&fit?, data, &fold.held_out)?,
            }
            if folds.is_none() && held_out.rows() >= ENOUGH_HELD_OUT {
                break;
            }
        }
        if held_out.fits == 0 { Err(FitError::NoSpread.into()) } else { Ok(held_out) }
    }

    /// From fits that exist already, each with the rows of `data` that it did not see.
    pub fn of_folds(folds: &[(Vec<usize>, Fit)], data: &Data) -> Result<Self> {
        let mut held_out = Self::empty(data);
        folds.iter().try_for_each(|(rows, fit)| held_out.add(fit, data, rows))?;
        Ok(held_out)
    }

    fn empty(data: &Data) -> Self {
        let empty = Matrix::zeros(0, data.targets.columns());
        Self { predicted: empty.clone(), measured: empty, numbers: Vec::new(), fits: 0 }
    }

    fn add(&mut self, fit: &Fit, data: &Data, rows: &[usize]) -> Result<()> {
        let unseen = data.select_rows(rows);
        let predicted = fit.predict(&unseen)?;
        if predicted.as_slice().iter().any(|value| value.is_nan()) {
            return Err(TrainError::Overflow.into());
        }
        predicted.iter_rows().for_each(|row| self.predicted.push_row(row));
        unseen.targets.iter_rows().for_each(|row| self.measured.push_row(row));
        self.numbers.extend(rows);
        self.fits += 1;
        Ok(())
    }

    /// Drops the `outliers`: an error measured against a glitch says nothing of the model.
    pub fn without(self, outliers: &[usize]) -> Self {
        let kept: Vec<usize> = (0..self.rows())
            .filter(|&index| outliers.binary_search(&self.numbers[index]).is_err())
            .collect();
        if kept.is_empty() {
            return self;
        }
        let numbers = kept.iter().map(|&index| self.numbers[index]).collect();
        Self {
            predicted: self.predicted.select_rows(&kept),
            measured: self.measured.select_rows(&kept),
            numbers,
            ..self
        }
    }

    pub fn rows(&self) -> usize {
        self.measured.rows()
    }

    /// A score for each target of `schema`.
    pub fn scores(&self, schema: &Schema) -> Vec<Score> {
        schema
            .target_names()
            .into_iter()
            .enumerate()
            .map(|(target, name)| self.score(target, name))
            .collect()
    }

    fn score(&self, target: usize, name: String) -> Score {
        let mut tally = Tally::new(Some(self.interval(target)));
        self.pairs(target).for_each(|(predicted, measured)| tally.add(predicted, measured));
        tally.score(name)
    }

    /// The split-conformal 90% interval: the ⌈0.9(n + 1)⌉-th smallest absolute error.
    fn interval(&self, target: usize) -> f32 {
        let mut errors: Vec<f64> =
            self.pairs(target).map(|(predicted, measured)| (predicted - measured).abs()).collect();
        let rank = (9 * (errors.len() + 1)).div_ceil(10).min(errors.len());
        *errors.select_nth_unstable_by(rank - 1, f64::total_cmp).1 as f32
    }

    fn pairs(&self, target: usize) -> impl Iterator<Item = (f64, f64)> {
        self.predicted.column(target).zip(self.measured.column(target))
    }
}

/// What the model records of each target.
pub(super) fn outputs(targets: &Matrix, held_out: Option<&HeldOut>) -> Vec<Output> {
    let outputs = summaries(targets).enumerate().map(|(target, summary)| match held_out {
        Some(held_out) => {
            let rmse = held_out.score(target, String::new()).rmse as f32;
            Output::validated(summary.into(), rmse, held_out.interval(target))
        }
        None => Output::unvalidated(summary.into()),
    });
    outputs.collect()
}
