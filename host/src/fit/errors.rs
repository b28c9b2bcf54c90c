//! The errors by which models are compared, and which are printed.

use smolfit_core::model::{Output, Relative, Span};
use smolfit_core::scaling::Summary;

use super::Fit;
use crate::data::{Data, Yardstick};
use crate::error::{Obstacle, Result};
use crate::math::{Matrix, PairedDifference, order_statistic, summaries};
use crate::model::{Score, Tally};

/// An error below this share of a target's deviation is `f32` rounding, and counts as that much.
const NEGLIGIBLE: f64 = 3e-7;

/// What a model, as it would ship, predicts for some rows.
///
/// Methods take a [`Yardstick`] for each target. Where one is missing, errors are absolute.
#[derive(Clone, Debug)]
pub(crate) struct Errors {
    pub predicted: Matrix,
    pub inputs: Matrix,
    pub measured: Matrix,
}

/// A model's worst error, and what would most likely have to change to lower it.
#[derive(Clone, Debug)]
pub(crate) struct Miss {
    pub worst: f64,
    pub obstacle: Obstacle,
}

impl Errors {
    /// The errors of `fit` on `data`.
    pub fn of(fit: &Fit, data: &Data) -> Result<Self> {
        let predicted = fit.predict(&data.inputs, data.targets.columns())?;
        Ok(Self { predicted, inputs: data.inputs.clone(), measured: data.targets.clone() })
    }

    /// These errors, and then those on `other` rows.
    pub fn chain(mut self, other: Self) -> Self {
        let pairs = [
            (&mut self.predicted, other.predicted),
            (&mut self.inputs, other.inputs),
            (&mut self.measured, other.measured),
        ];
        for (own, other) in pairs {
            other.iter_rows().for_each(|row| own.push_row(row));
        }
        self
    }

    pub fn rows(&self) -> usize {
        self.measured.rows()
    }

    pub fn of_target(&self, target: usize) -> Self {
        let [predicted, measured] =
            [&self.predicted, &self.measured].map(|all| all.select_columns(&[target]));
        Self { predicted, inputs: self.inputs.clone(), measured }
    }

    /// The size of each error.
    fn sizes(&self, yardsticks: &[Yardstick]) -> Matrix {
        Matrix::from_fn(self.rows(), self.measured.columns(), |row, target| {
            let (measured, yardstick) = (self.measured[(row, target)], yardsticks.get(target));
            let unit = yardstick.copied().unwrap_or_default().unit(measured);
            // An overflow gives NaN, which `min` turns into the largest error there is.
            ((self.predicted[(row, target)] - measured).abs() / unit).min(f32::MAX.into())
        })
    }

    fn squares(&self, yardsticks: &[Yardstick]) -> Matrix {
        let floor = |(target, summary): (usize, Summary<f64>)| match yardsticks.get(target) {
            Some(Yardstick { is_relative: true, .. }) => NEGLIGIBLE,
            _ => (NEGLIGIBLE * summary.deviation).max(1e-100),
        };
        let floors: Vec<f64> = summaries(&self.measured).enumerate().map(floor).collect();
        let sizes = self.sizes(yardsticks);
        Matrix::from_fn(self.rows(), floors.len(), |row, target| {
            sizes[(row, target)].max(floors[target]).powi(2)
        })
    }

    /// The largest error of any target, and its row.
    pub fn worst(&self, yardsticks: &[Yardstick]) -> (f64, usize) {
        let sizes = self.sizes(yardsticks);
        let worst = sizes.as_slice().iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
        worst.map_or((0.0, 0), |(at, &size)| (size, at / sizes.columns()))
    }

    /// The geometric mean of the targets' RMSEs, so that their units do not matter.
    pub fn score(&self, yardsticks: &[Yardstick]) -> f64 {
        let squares = self.squares(yardsticks);
        (summaries(&squares).map(|square| square.mean.ln()).sum::<f64>()
            / (2 * squares.columns()) as f64)
            .exp()
    }

    /// The mean share of a target's variance that is left.
    pub fn unexplained(&self) -> f64 {
        let squares = self.squares(&[]);
        let shares = summaries(&squares)
            .zip(summaries(&self.measured))
            .map(|(square, target)| square.mean / target.deviation.powi(2));
        shares.sum::<f64>() / squares.columns() as f64
    }

    /// The standard error of the ratio of this score to that of `other`, on the same rows.
    pub fn doubt(&self, other: &Self, yardsticks: &[Yardstick]) -> f64 {
        let [own, others] = [self, other].map(|errors| errors.squares(yardsticks));
        let means: Vec<_> =
            summaries(&own).zip(summaries(&others)).map(|(a, b)| (a.mean, b.mean)).collect();
        let differences = own.iter_rows().zip(others.iter_rows()).map(|(own, others)| {
            let pairs = own.iter().zip(others).zip(&means);
            pairs.map(|((own, other), means)| own / means.0 - other / means.1).sum::<f64>()
        });
        PairedDifference::of_rows(differences).standard_error / (2 * means.len()) as f64
    }

    /// The score of one `target`, and what the model records of it. These rows set the interval,
    /// so they cannot tell its coverage.
    pub fn summary(
        &self,
        target: usize,
        name: String,
        span: Span,
        yardstick: Yardstick,
    ) -> (Score, (Output, Relative)) {
        let pairs = self.predicted.column(target).zip(self.measured.column(target));
        let mut tally = Tally::new(yardstick);
        pairs.clone().for_each(|(predicted, measured)| tally.add(predicted, measured, None));
        let score = tally.score(name);
        // Split conformal prediction: the ⌈0.9(n + 1)⌉-th smallest error.
        let interval = |yardstick: Yardstick| {
            let errors = pairs.clone().map(|(predicted, measured)| {
                (predicted - measured).abs() / yardstick.unit(predicted)
            });
            let rank = (9 * (self.rows() + 1)).div_ceil(10).min(self.rows());
            order_statistic(errors.collect(), rank - 1) as f32
        };
        let output = Output::validated(span, score.rmse as f32, interval(Yardstick::default()));
        let relative = score.relative_rmse.map_or(Relative::NONE, |rmse| Relative {
            rmse: rmse as f32,
            interval: interval(yardstick),
            floor: yardstick.floor as f32,
        });
        (score, (output, relative))
    }
}
