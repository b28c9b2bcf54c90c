//! Convex tuning of a linear ridge.

use rayon::prelude::*;

use super::design::{Design, LeastSquares};
use super::ridge::Spectrum;
use crate::error::Result;
use crate::math::Matrix;
use crate::math::convex::{Loss, Spectral, Tuning, check, check_numbers, tune};
use crate::math::linalg::{self, Par};

/// One fold of (XᵀX + λI) β = Xᵀy.
pub(super) fn spectral(problem: &LeastSquares<'_>) -> Result<Spectral> {
    let (subset, Spectrum { values, vectors, projected }) =
        (problem.subset, Spectrum::new(problem)?);
    let times_rows =
        |means: Vec<f64>| means.iter().map(|mean| mean * subset.rows() as f64).collect();
    Ok(Spectral {
        values: times_rows(values),
        projected: times_rows(projected),
        basis: linalg::multiply(subset.held_out_inputs().as_ref(), vectors.as_ref(), Par::Seq),
        measured: subset.held_out.iter().map(|&row| problem.target[row] - problem.mean).collect(),
    })
}

/// Tunes the λ of (XᵀX + λI) β = Xᵀy, on the numbers as they are.
///
/// `held_out` lists the rows of each fold, or of one validation set, in ascending order.
pub fn tune_linear(
    inputs: &Matrix,
    target: &[f64],
    held_out: &[Vec<usize>],
    loss: Loss,
) -> Result<Tuning> {
    check_numbers(inputs, target)?;
    check(held_out, target.len())?;
    let design = Design::new(inputs, false, held_out.len());
    let folds = held_out.par_iter().map(|rows| spectral(&design.without(rows).problem(target)));
    tune(&folds.collect::<Result<Vec<_>>>()?, loss)
}
