//! Tuning a ridge by one convex problem (Pelckmans and Suykens, 2006).
//!
//! The public [`convex`](crate::convex) module explains the method.

mod chain;
mod folds;
mod relaxation;

pub use folds::tune_kernel;
pub(crate) use folds::{FoldSpectrum, check, check_numbers, tune_shared};
use serde::Serialize;
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

use self::chain::Chain;
use crate::error::Result;

/// How a held-out error counts.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    /// By its square, which makes a quadratic programme.
    #[default]
    Squared,
    /// By its size, which makes a linear programme and shrugs off outliers.
    Absolute,
}

/// What convex tuning found. Each loss is the mean of the folds' mean losses.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// How errors were counted.
    pub loss: Loss,
    /// The loss of the best gains.
    pub relaxed_loss: f64,
    /// The ridge whose held-out predictions are nearest to those of the best gains.
    pub lambda: f64,
    /// Its loss.
    pub nearest_ridge_loss: f64,
    /// The root mean squared difference between those two sets of predictions.
    pub distance: f64,
    /// The lowest loss of any single ridge. It is never below the relaxed loss.
    pub best_ridge_loss: f64,
    /// The least Euclidean distance between the relaxed weights and those of any ridge.
    pub weight_distance: f64,
    /// The bound ‖v‖ (1/s_min − 1/s_max) on that distance, from the authors' Proposition 1.
    pub weight_distance_bound: f64,
    /// The distinct eigenvalues of all folds.
    pub eigenvalues: usize,
    /// How many of them had a gain of their own. The others' gains lie between their neighbours'.
    pub free_gains: usize,
    /// False if the solver stopped short of the optimum, so that the relaxed loss is an upper bound.
    pub is_optimal: bool,
}

pub(crate) fn tune(folds: &[FoldSpectrum], loss: Loss) -> Result<Tuning> {
    let chain = Chain::new(folds);
    let ridge_loss = |lambda| chain.loss(&chain.errors(&chain.ridge(lambda)), loss);
    let best_ridge = chain.best_lambda(ridge_loss);
    let relaxed = relaxation::solve(&chain, best_ridge, loss)?;

    let errors = chain.errors(&relaxed.gains);
    let distance = |lambda| {
        let ridge = chain.errors(&chain.ridge(lambda));
        let differences: Vec<_> = ridge.iter().zip(&errors).map(|(a, b)| a - b).collect();
        chain.loss(&differences, Loss::Squared).sqrt()
    };
    let weight_distance = |lambda| chain.weight_distance(&relaxed.gains, &chain.ridge(lambda));
    let lambda = chain.best_lambda(distance);
    Ok(Tuning {
        loss,
        relaxed_loss: chain.loss(&errors, loss),
        lambda,
        nearest_ridge_loss: ridge_loss(lambda),
        distance: distance(lambda),
        best_ridge_loss: ridge_loss(best_ridge),
        weight_distance: weight_distance(chain.best_lambda(weight_distance)),
        weight_distance_bound: chain.distance_bound(),
        eigenvalues: chain.values.len(),
        free_gains: relaxed.free_gains,
        is_optimal: relaxed.is_optimal,
    })
}
