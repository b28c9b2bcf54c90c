//! The eigenvalues of all folds in one ordered chain, and what a gain for each of them predicts.

use super::{FoldSpectrum, Loss};
use crate::math::spectrum::ridge_gains;
use crate::math::{LogGrid, linalg};

/// Eigenvalues are raised to this share of the largest. Below it they are mostly rounding error.
const FLOOR: f64 = 1e-12;
/// Eigenvalues closer than this share are equal, and get one gain.
const TIE: f64 = 1e-9;
/// A λ this factor beyond the eigenvalues is as good as zero, or as infinity.
const FAR: f64 = 1e8;
/// It is fine, since the distance to the nearest ridge is reported, and a point costs little.
const SEARCH: LogGrid = LogGrid { ratio: 1.33, halvings: 12 };

pub struct Chain<'a> {
    pub folds: &'a [FoldSpectrum],
    /// The distinct eigenvalues, in descending order.
    pub values: Vec<f64>,
    /// For each fold, where each of its eigenvalues stands in `values`.
    pub places: Vec<Vec<usize>>,
    /// What each held-out row, fold after fold, weighs in the mean of the folds' means.
    pub row_weights: Vec<f64>,
}

impl<'a> Chain<'a> {
    pub fn new(folds: &'a [FoldSpectrum]) -> Self {
        let mut values: Vec<f64> =
            folds.iter().flat_map(|fold| fold.values.iter().copied()).collect();
        values.sort_unstable_by(|a, b| b.total_cmp(a));
        let largest = values.first().copied().filter(|&largest| largest > 0.0).unwrap_or(1.0);
        values.insert(0, largest);
        values.iter_mut().for_each(|value| *value = value.max(FLOOR * largest));
        values.dedup_by(|next, kept| *next >= *kept * (1.0 - TIE));

        let place = |value: &f64| {
            values.partition_point(|kept| *value < kept * (1.0 - TIE)).min(values.len() - 1)
        };
        let places = folds.iter().map(|fold| fold.values.iter().map(place).collect()).collect();
        let weights = |fold: &FoldSpectrum| {
            std::iter::repeat_n(
                1.0 / (fold.measured.len() * folds.len()) as f64,
                fold.measured.len(),
            )
        };
        Self { folds, values, places, row_weights: folds.iter().flat_map(weights).collect() }
    }

    /// The gains of one ridge.
    pub fn ridge(&self, lambda: f64) -> Vec<f64> {
        ridge_gains(lambda, &self.values)
    }

    /// Each fold's weights in its eigenvectors.
    fn weights(&self, gains: &[f64]) -> impl Iterator<Item = Vec<f64>> {
        self.folds.iter().zip(&self.places).map(|(fold, places)| {
            fold.projected
                .iter()
                .zip(places)
                .map(|(projected, &place)| projected * gains[place])
                .collect()
        })
    }

    pub fn measured(&self) -> impl Iterator<Item = f64> {
        self.folds.iter().flat_map(|fold| fold.measured.iter().copied())
    }

    /// The error of each held-out row, fold after fold.
    pub fn errors(&self, gains: &[f64]) -> Vec<f64> {
        let mut errors = Vec::with_capacity(self.row_weights.len());
        for (fold, weights) in self.folds.iter().zip(self.weights(gains)) {
            let predicted = linalg::apply(fold.basis.as_ref(), &weights);
            let pairs = predicted.iter().zip(&fold.measured);
            errors.extend(pairs.map(|(predicted, measured)| predicted - measured));
        }
        errors
    }

    pub fn loss(&self, errors: &[f64], loss: Loss) -> f64 {
        let cost = |error: &f64| if loss == Loss::Squared { error * error } else { error.abs() };
        errors.iter().zip(&self.row_weights).map(|(error, weight)| weight * cost(error)).sum()
    }

    /// ‖u − u′‖ for the weights of two sets of gains, all folds together.
    pub fn weight_distance(&self, gains: &[f64], other: &[f64]) -> f64 {
        let differences: Vec<_> = gains.iter().zip(other).map(|(a, b)| a - b).collect();
        self.weights(&differences).flatten().map(|weight| weight * weight).sum::<f64>().sqrt()
    }

    /// ‖v‖ (1/s_min − 1/s_max)
    pub fn distance_bound(&self) -> f64 {
        let squares: f64 = self.folds.iter().flat_map(|fold| &fold.projected).map(|v| v * v).sum();
        squares.sqrt() * (1.0 / self.values[self.values.len() - 1] - 1.0 / self.values[0])
    }

    /// The λ with the least `cost`, from far below the eigenvalues to far above.
    pub fn best_lambda(&self, cost: impl Fn(f64) -> f64 + Sync) -> f64 {
        let least = (self.values[self.values.len() - 1] / FAR).max(self.values[0] * FLOOR);
        SEARCH.minimise_in_parallel([least, self.values[0] * FAR], cost)
    }
}
