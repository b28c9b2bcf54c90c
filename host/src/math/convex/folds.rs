//! Each fold of a ridge, in the eigenvectors of its training rows.

use rayon::prelude::*;

use super::{Loss, Tuning, tune};
use crate::error::{Result, SettingsError};
use crate::math::Matrix;
use crate::math::linalg::{self, Mat, MatRef, Par};
use crate::math::spectrum::Spectrum;

/// The fold's held-out predictions are Σᵢ gain(valueᵢ) · projectedᵢ · basisᵢ.
pub(crate) struct FoldSpectrum {
    pub values: Vec<f64>,
    /// The right-hand side in the eigenvectors.
    pub projected: Vec<f64>,
    /// A column for each eigenvector: what it predicts for each held-out row.
    pub basis: Mat<f64>,
    /// What those rows measured, less the intercept.
    pub measured: Vec<f64>,
}

impl FoldSpectrum {
    /// One for each target of `spectrum`. Weights predict the held-out rows through their
    /// `features`, and `measured` has a column for each target.
    pub fn new(spectrum: &Spectrum, features: MatRef<'_, f64>, measured: &Mat<f64>) -> Vec<Self> {
        let basis = linalg::multiply(features, spectrum.eigen.vectors.as_ref(), Par::Seq);
        let of_target = |(target, basis)| Self {
            values: spectrum.eigen.values.clone(),
            projected: spectrum.projected.col_as_slice(target).to_vec(),
            basis,
            measured: measured.col_as_slice(target).to_vec(),
        };
        std::iter::repeat_n(basis, measured.ncols()).enumerate().map(of_target).collect()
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
        let offsets: Vec<_> = (0..targets.columns()).map(|j| mean(&|i| targets[(i, j)])).collect();
        let less_offsets = |rows: &[usize]| {
            Mat::from_fn(rows.len(), offsets.len(), |i, j| targets[(rows[i], j)] - offsets[j])
        };
        let spectrum =
            Spectrum::new(centred(&train).as_ref(), less_offsets(&train).as_ref(), Par::Seq)?;
        Ok(Self::new(&spectrum, centred(held_out).as_ref(), &less_offsets(held_out)))
    }
}

pub(crate) fn check(held_out: &[Vec<usize>], rows: usize) -> Result<()> {
    let is_valid = |set: &Vec<usize>| {
        set.len() < rows
            && set.is_sorted_by(|a, b| a < b)
            && set.last().is_some_and(|&last| last < rows)
    };
    if !held_out.is_empty() && held_out.iter().all(is_valid) {
        return Ok(());
    }
    Err(SettingsError::HeldOutRows { rows }.into())
}

pub(crate) fn check_numbers(matrix: &Matrix, target: &[f64]) -> Result<()> {
    if matrix.rows() != target.len() || matrix.columns() == 0 {
        Err(smolfit_core::FitError::Mismatched.into())
    } else if !matrix.as_slice().iter().chain(target).all(|value| value.is_finite()) {
        Err(smolfit_core::FitError::NotFinite.into())
    } else {
        Ok(())
    }
}

/// Tunes the λ of kernel ridge, given the square `kernel` matrix of all rows. With `has_intercept`
/// that is the least-squares SVM. `held_out` is as for [`tune_linear`](crate::convex::tune_linear).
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
        held_out.par_iter().map(|rows| FoldSpectrum::kernel(kernel, targets, rows, has_intercept));
    tune(&folds.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect::<Vec<_>>(), loss)
}
