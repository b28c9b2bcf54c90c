//! Convex tuning of a linear ridge.

use rayon::prelude::*;

use super::design::{DesignMatrix, LeastSquares};
use super::ridge::spectrum;
use crate::error::Result;
use crate::math::Matrix;
use crate::math::convex::{FoldSpectrum, Loss, Tuning, check, check_numbers, tune};
use crate::math::linalg::Mat;

/// One fold of (XᵀX + λI) β = Xᵀy.
pub(super) fn spectral(problem: &LeastSquares<'_>) -> Result<FoldSpectrum> {
    let subset = problem.subset;
    let measured = Mat::from_fn(subset.held_out.len(), 1, |row, _| {
        problem.target[subset.held_out[row]] - problem.mean
    });
    let features = subset.held_out_inputs();
    let mut fold = FoldSpectrum::new(&spectrum(problem)?, features.as_ref(), &measured).remove(0);
    // The spectrum is that of means over the rows, and this λ is added to sums.
    fold.values.iter_mut().chain(&mut fold.projected).for_each(|x| *x *= subset.rows() as f64);
    Ok(fold)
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
    let design = DesignMatrix::new(inputs, false, held_out.len());
    let folds = held_out.par_iter().map(|rows| spectral(&design.without(rows).problem(target)));
    tune(&folds.collect::<Result<Vec<_>>>()?, loss)
}
