//! Each fold of a linear or a kernel ridge, in the eigenvectors of its training rows.

use rayon::prelude::*;

use super::{Loss, Tuning, tune};
use crate::linalg::{self, Eigen, Mat, MatRef, Par};
use crate::linear::{Design, Problem, Spectrum};
use crate::train::Data;
use crate::{Error, Matrix, Options, Result};

/// The fold's held-out predictions are Σᵢ gain(valueᵢ) · projectedᵢ · basisᵢ.
pub(crate) struct Spectral {
    pub values: Vec<f64>,
    /// The right-hand side in the eigenvectors.
    pub projected: Vec<f64>,
    /// A column for each eigenvector: what it predicts for each held-out row.
    pub basis: Mat<f64>,
    /// What those rows measured, less the intercept.
    pub measured: Vec<f64>,
}

impl Spectral {
    /// Of (XᵀX + λI) β = Xᵀy.
    pub fn linear(problem: &Problem<'_>) -> Result<Self> {
        let (subset, Spectrum { values, vectors, projected }) =
            (problem.subset, Spectrum::new(problem)?);
        let times_rows =
            |means: Vec<f64>| means.iter().map(|mean| mean * subset.rows() as f64).collect();
        Ok(Self {
            values: times_rows(values),
            projected: times_rows(projected),
            basis: linalg::multiply(subset.held_out_inputs().as_ref(), vectors.as_ref(), Par::Seq),
            measured: subset
                .held_out
                .iter()
                .map(|&row| problem.target[row] - problem.mean)
                .collect(),
        })
    }

    /// Of (K + λI) a = y for each column of `targets`, or with an intercept of (HKH + λI) a = Hy.
    /// Only the lower triangle of `kernel` is read.
    pub fn kernel(
        kernel: MatRef<'_, f64>,
        targets: &Matrix,
        held_out: &[usize],
        has_intercept: bool,
    ) -> Result<Vec<Self>> {
        let train: Vec<_> =
            (0..targets.rows()).filter(|row| held_out.binary_search(row).is_err()).collect();
        let entry = |i: usize, j: usize| kernel[(i.max(j), i.min(j))];
        let mean = |value: &dyn Fn(usize) -> f64| {
            if has_intercept {
                train.iter().map(|&row| value(row)).sum::<f64>() / train.len() as f64
            } else {
                0.0
            }
        };
        let means: Vec<_> = (0..targets.rows()).map(|i| mean(&|j| entry(i, j))).collect();
        let grand_mean = mean(&|i| means[i]);
        let centred = |rows: &[usize]| {
            Mat::from_fn(rows.len(), train.len(), |i, j| {
                entry(rows[i], train[j]) - means[rows[i]] - means[train[j]] + grand_mean
            })
        };
        let eigen = Eigen::new(centred(&train).as_ref(), Par::Seq)?;
        let basis = linalg::multiply(centred(held_out).as_ref(), eigen.vectors.as_ref(), Par::Seq);
        let of_target = |target| {
            let offset = mean(&|row| targets[(row, target)]);
            let less_offset = |rows: &[usize]| {
                rows.iter().map(|&row| targets[(row, target)] - offset).collect::<Vec<_>>()
            };
            Self {
                values: eigen.values.clone(),
                projected: linalg::apply(eigen.vectors.transpose(), &less_offset(&train)),
                basis: basis.clone(),
                measured: less_offset(held_out),
            }
        };
        Ok((0..targets.columns()).map(of_target).collect())
    }
}

/// The rows that convex tuning holds out: the last `--validation` rows, or else each fold's.
pub(crate) fn held_out_sets(data: &Data, options: &Options) -> Result<Vec<Vec<usize>>> {
    let sets = match options.validation {
        Some(count) => vec![(data.rows().saturating_sub(count)..data.rows()).collect()],
        None => data.folds(options.tuning_folds()).map(|fold| fold.held_out).collect(),
    };
    check(&sets, data.rows())?;
    Ok(sets)
}

fn check(held_out: &[Vec<usize>], rows: usize) -> Result<()> {
    let is_valid = |set: &Vec<usize>| {
        set.len() < rows
            && set.is_sorted_by(|a, b| a < b)
            && set.last().is_some_and(|&last| last < rows)
    };
    if !held_out.is_empty() && held_out.iter().all(is_valid) {
        return Ok(());
    }
    Err(Error::Usage(format!(
        "convex tuning must hold out some of the {rows} rows, in ascending order, but not all"
    )))
}

fn check_numbers(matrix: &Matrix, target: &[f64]) -> Result<()> {
    if matrix.rows() != target.len() || matrix.columns() == 0 {
        Err(smolfit_core::FitError::Mismatched.into())
    } else if !matrix.as_slice().iter().chain(target).all(|value| value.is_finite()) {
        Err(smolfit_core::FitError::NotFinite.into())
    } else {
        Ok(())
    }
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
    let folds =
        held_out.par_iter().map(|rows| Spectral::linear(&design.without(rows).problem(target)));
    tune(&folds.collect::<Result<Vec<_>>>()?, loss)
}

/// Tunes the λ of kernel ridge, given the square `kernel` matrix of all rows. With `has_intercept`
/// that is the least-squares SVM. `held_out` is as for [`tune_linear`].
pub fn tune_kernel(
    kernel: &Matrix,
    target: &[f64],
    held_out: &[Vec<usize>],
    has_intercept: bool,
    loss: Loss,
) -> Result<Tuning> {
    check_numbers(kernel, target)?;
    if kernel.columns() != kernel.rows() {
        return Err(smolfit_core::FitError::Mismatched.into());
    }
    tune_shared(
        linalg::view(kernel),
        &Matrix::new(1, target.to_vec()),
        held_out,
        has_intercept,
        loss,
    )
}

/// One λ for all `targets` of a kernel ridge.
pub(crate) fn tune_shared(
    kernel: MatRef<'_, f64>,
    targets: &Matrix,
    held_out: &[Vec<usize>],
    has_intercept: bool,
    loss: Loss,
) -> Result<Tuning> {
    check(held_out, targets.rows())?;
    let folds =
        held_out.par_iter().map(|rows| Spectral::kernel(kernel, targets, rows, has_intercept));
    tune(&folds.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect::<Vec<_>>(), loss)
}
