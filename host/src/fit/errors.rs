//! The errors by which proposals are compared.

use smolfit_core::scaling::Summary;

use super::Fit;
use crate::data::Data;
use crate::error::Result;
use crate::math::{Matrix, summaries};

/// An error below this share of a target's deviation is `f32` rounding, and counts as that much.
const NEGLIGIBLE: f64 = 3e-7;

/// The errors of a model on some rows, as it would ship.
#[derive(Clone, Debug)]
pub(crate) struct Errors {
    /// The square of each, in a column for each target.
    squares: Matrix,
    /// The largest, of any target.
    pub worst: f64,
}

impl Errors {
    /// The errors of `fit` on `data`.
    pub fn of(fit: &Fit, data: &Data) -> Result<Self> {
        let (predicted, mut worst) = (fit.predict(data)?, 0.0_f64);
        let floor = |summary: Summary<f64>| (NEGLIGIBLE * summary.deviation).max(1e-100);
        let floors: Vec<f64> = summaries(&data.targets).map(floor).collect();
        let squares = Matrix::from_fn(data.rows(), floors.len(), |row, target| {
            // An overflow gives NaN, which `min` turns into the largest error there is.
            let error =
                (predicted[(row, target)] - data.targets[(row, target)]).abs().min(f32::MAX.into());
            worst = worst.max(error);
            error.max(floors[target]).powi(2)
        });
        Ok(Self { squares, worst })
    }

    /// These errors, and then those on `other` rows.
    pub fn chain(mut self, other: Self) -> Self {
        other.squares.iter_rows().for_each(|row| self.squares.push_row(row));
        Self { worst: self.worst.max(other.worst), ..self }
    }

    fn mean_squares(&self) -> impl Iterator<Item = f64> {
        summaries(&self.squares).map(|summary| summary.mean)
    }

    /// The geometric mean of the targets' RMSEs, so that their units do not matter.
    pub fn score(&self) -> f64 {
        (self.mean_squares().map(f64::ln).sum::<f64>() / (2 * self.squares.columns()) as f64).exp()
    }

    /// The standard error of the ratio of this score to that of `other`, on the same rows.
    pub fn doubt(&self, other: &Self) -> f64 {
        let means: Vec<(f64, f64)> = self.mean_squares().zip(other.mean_squares()).collect();
        let differences =
            self.squares.iter_rows().zip(other.squares.iter_rows()).map(|(own, others)| {
                let pairs = own.iter().zip(others).zip(&means);
                pairs.map(|((own, other), means)| own / means.0 - other / means.1).sum::<f64>()
            });
        Summary::of(differences).deviation
            / (2 * means.len()) as f64
            / (self.squares.rows() as f64).sqrt()
    }
}
