//! Kernel ridge on every row with a few rows as centres: O(nm) time for each of a few passes, and
//! O(m²) memory.
//!
//! With C = K(centres, rows) and LLᵀ = K(centres, centres), it solves (FFᵀ + λI)β = Fy for the
//! features F = L⁻¹C, and the weights are L⁻ᵀβ. A sample of the rows gives the preconditioner.

use rayon::prelude::*;
use smolfit_core::FitError;

use super::RidgeSystem;
use super::conjugate_gradient::{self, MOST_ITERATIONS, dots};
use super::nystrom::Nystrom;
use crate::family::kernel::points::{Dense, Points};
use crate::math::Matrix;
use crate::math::linalg::{self, Accum, Float, Mat, MatRef, Par};

/// Rows in the preconditioner, for each centre.
const SAMPLE_PER_CENTRE: usize = 8;
/// Rows whose kernel values are held at once: few enough to stay in cache.
const STRIP: usize = 32;
const CHUNK: usize = 2048;

pub(super) fn solve<T: Float>(
    problem: &RidgeSystem<'_>,
    centres: &Matrix,
) -> Result<Mat<f64>, FitError> {
    let RidgeSystem { data, covariance, lambda, progress, .. } = *problem;
    let nystrom = Nystrom::new(covariance.points::<T>(centres))?;
    let lower = linalg::convert(nystrom.lower(), T::widen);
    let sample = data.sample_rows(SAMPLE_PER_CENTRE * centres.rows());
    let mut sampled = Mat::<T>::zeros(centres.rows(), centres.rows());
    for chunk in sample.chunks(CHUNK) {
        let features = nystrom
            .features(&covariance.points(&data.inputs.select_rows(chunk)), linalg::threads());
        linalg::add_outer(
            sampled.as_mut(),
            features.view(),
            T::narrow(data.rows() as f64 / sample.len() as f64),
            linalg::threads(),
        );
    }
    // Directions that the sample has missed would otherwise be stretched by 1/λ.
    let rounding = 4.0 * T::EPSILON.widen() * sampled[(0, 0)].widen();
    let mut preconditioner = linalg::convert(sampled.as_ref(), T::widen);
    drop(sampled);
    (0..centres.rows()).for_each(|index| preconditioner[(index, index)] += lambda + rounding);
    linalg::cholesky(preconditioner.as_mut(), linalg::threads())?;

    let chunks = data.inputs.as_slice().par_chunks(CHUNK * centres.columns());
    let points: Vec<Points<T>> = chunks
        .map(|rows| covariance.points(&Matrix::new(centres.columns(), rows.to_vec())))
        .collect();
    // F · values, where `values` are given the kernel values of a strip and its first row.
    let pass = |values: &(dyn Fn(MatRef<'_, T>, usize) -> Mat<T> + Sync)| {
        let sums = points.par_iter().enumerate().map(|(chunk, points)| {
            let mut sum = Mat::<T>::zeros(centres.rows(), data.targets.columns());
            let mut strip = Dense::zeros(centres.rows(), STRIP);
            for first in (0..points.len()).step_by(STRIP) {
                let count = STRIP.min(points.len() - first);
                (0..count).for_each(|index| {
                    nystrom.landmarks.column(0, points, first + index, strip.blocks_mut(index))
                });
                let kernel = strip.view().subcols(0, count);
                let values = values(kernel, chunk * CHUNK + first);
                linalg::multiply_into(
                    sum.as_mut(),
                    Accum::Add,
                    kernel,
                    values.as_ref(),
                    T::ONE,
                    Par::Seq,
                );
            }
            sum
        });
        let sums: Vec<Mat<T>> = sums.collect();
        let mut total = Mat::from_fn(centres.rows(), data.targets.columns(), |i, j| {
            sums.iter().map(|sum| sum[(i, j)].widen()).sum()
        });
        linalg::solve_lower(lower.as_ref(), total.as_mut(), Par::Seq);
        total
    };
    let weights = |coefficients: MatRef<'_, f64>| {
        let mut weights = coefficients.to_owned();
        linalg::solve_transposed(lower.as_ref(), weights.as_mut(), Par::Seq);
        weights
    };
    let apply = |coefficients: MatRef<'_, f64>| {
        let narrowed = linalg::convert(weights(coefficients).as_ref(), T::narrow);
        let product =
            pass(&|kernel, _| linalg::multiply(kernel.transpose(), narrowed.as_ref(), Par::Seq));
        Mat::from_fn(product.nrows(), product.ncols(), |i, j| {
            product[(i, j)] + lambda * coefficients[(i, j)]
        })
    };
    let precondition = |residual: MatRef<'_, f64>| {
        let mut solved = residual.to_owned();
        linalg::solve_cholesky(preconditioner.as_ref(), solved.as_mut(), Par::Seq);
        solved
    };
    let right = pass(&|kernel, first| {
        Mat::from_fn(kernel.ncols(), data.targets.columns(), |i, j| {
            T::narrow(data.targets[(first + i, j)])
        })
    });
    let targets = linalg::view(&data.targets);
    let totals = dots(targets, targets);
    let is_close =
        |iteration: usize, solution: MatRef<'_, f64>, _: MatRef<'_, f64>, energies: &[f64]| {
            progress("solving", iteration, MOST_ITERATIONS / 4);
            // The objective stands at yᵀy − βᵀFy, and `energies` estimate how far it can still fall.
            let objectives = totals
                .iter()
                .zip(dots(solution, right.as_ref()))
                .map(|(total, explained)| (total - explained).abs());
            energies.iter().zip(objectives).all(|(energy, objective)| *energy <= 0.004 * objective)
        };
    Ok(weights(conjugate_gradient::solve(apply, precondition, right.as_ref(), is_close).as_ref()))
}
