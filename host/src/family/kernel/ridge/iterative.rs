//! Kernel ridge with every row as a centre, without storing K: O(n²) time for each of a few
//! products, and O(n) memory.

use rayon::prelude::*;
use smolfit_core::FitError;

use super::RidgeSystem;
use super::conjugate_gradient::{self, MOST_ITERATIONS, dots};
use super::nystrom::Nystrom;
use crate::family::kernel::cells::partition;
use crate::family::kernel::gram::KernelMatrix;
use crate::family::kernel::points::{Dense, Points};
use crate::math::linalg::{self, Accum, Float, Mat, MatRef, Par};

const LANDMARKS: usize = 768;
const CELL: usize = 1024;

pub(super) fn solve<T: Float>(problem: &RidgeSystem<'_>) -> Result<Mat<f64>, FitError> {
    let RidgeSystem { data, covariance, progress, .. } = *problem;
    let points = covariance.points::<T>(&data.inputs);
    let preconditioner = Preconditioner::new(problem, &points)?;
    let matrix = KernelMatrix::on_the_fly(points);
    let apply = |weights: MatRef<'_, f64>| {
        let narrowed = linalg::convert(weights, T::narrow);
        let mut sums: Vec<Vec<T>> = vec![vec![T::ZERO; weights.nrows()]; weights.ncols()];
        let products = sums
            .iter_mut()
            .enumerate()
            .map(|(target, sum)| (narrowed.col_as_slice(target), &mut sum[..]));
        matrix.accumulate_many(&mut products.collect::<Vec<_>>());
        Mat::from_fn(weights.nrows(), weights.ncols(), |i, j| {
            sums[j][i].widen() + problem.ridge(i) * weights[(i, j)]
        })
    };
    let targets = linalg::view(&data.targets);
    let start = preconditioner.apply(targets);
    // The signal's variance is about yᵀ(K + λ)⁻¹y / n, and a prediction misses this share of it.
    let unexplained = preconditioner.conditional_variance();
    let errors: Vec<f64> =
        dots(targets, start.as_ref()).iter().map(|energy| energy * unexplained).collect();
    let is_close = |iteration: usize, _: MatRef<'_, f64>, residual: MatRef<'_, f64>, _: &[f64]| {
        progress("solving", iteration, MOST_ITERATIONS / 3);
        // Errors add in squares, so a residual of a twentieth of the error adds 0.1% to it.
        dots(residual, residual)
            .iter()
            .zip(&errors)
            .all(|(residual, error)| *residual <= 0.0025 * error)
    };
    Ok(conjugate_gradient::solve(
        apply,
        |residual| preconditioner.apply(residual),
        targets,
        is_close,
    ))
}

/// K + λI ≈ FᵀF + D. The Nyström part FᵀF has the smooth, far-reaching structure, and the block
/// diagonal D is exact within each cell of nearby rows.
struct Preconditioner<T> {
    cells: Vec<Cell<T>>,
    /// The factor of I + GᵀG, over all cells.
    capacitance: Mat<f64>,
}

struct Cell<T> {
    rows: Vec<usize>,
    /// C, where CCᵀ is this cell's block of D.
    factor: Dense<T>,
    /// Gᵀ = FC⁻ᵀ
    features: Dense<T>,
}

impl<T: Float> Preconditioner<T> {
    fn new(problem: &RidgeSystem<'_>, points: &Points<T>) -> Result<Self, FitError> {
        let nystrom = Nystrom::new(points.select(&problem.data.sample_rows(LANDMARKS)))?;
        let size = nystrom.landmarks.len();
        let cells = partition(&problem.covariance.finest().map.apply(&problem.data.inputs), CELL)
            .into_par_iter()
            .map(|rows| {
                let points = points.select(&rows);
                let (mut features, mut factor) =
                    (nystrom.features(&points, Par::Seq), points.lower(Par::Seq));
                linalg::add_outer(
                    factor.view_mut(),
                    features.view().transpose(),
                    -T::ONE,
                    Par::Seq,
                );
                factor.add_to_diagonal(|index| problem.ridge(rows[index]));
                linalg::cholesky(factor.view_mut(), Par::Seq)?;
                linalg::solve_lower(factor.view(), features.view_mut().transpose_mut(), Par::Seq);
                Ok(Cell { rows, factor, features })
            });
        let cells = cells.collect::<Result<Vec<_>, FitError>>()?;
        let mut capacitance = Mat::<f64>::identity(size, size);
        for cell in &cells {
            let features = linalg::convert(cell.features.view(), T::widen);
            linalg::add_outer(capacitance.as_mut(), features.as_ref(), 1.0, linalg::threads());
        }
        linalg::cholesky(capacitance.as_mut(), linalg::threads())?;
        Ok(Self { cells, capacitance })
    }

    /// The mean variance of a row, given the landmarks and the earlier rows of its cell.
    fn conditional_variance(&self) -> f64 {
        let diagonals = self.cells.iter().flat_map(|cell| {
            (0..cell.rows.len()).map(|row| cell.factor.view()[(row, row)].widen().powi(2))
        });
        diagonals.sum::<f64>() / self.cells.iter().map(|cell| cell.rows.len()).sum::<usize>() as f64
    }

    /// By Woodbury's identity, the inverse is C⁻ᵀ(I − G(I + GᵀG)⁻¹Gᵀ)C⁻¹.
    fn apply(&self, residual: MatRef<'_, f64>) -> Mat<f64> {
        let targets = residual.ncols();
        let forward = self.cells.par_iter().map(|cell| {
            let mut part = Mat::from_fn(cell.rows.len(), targets, |i, j| {
                T::narrow(residual[(cell.rows[i], j)])
            });
            linalg::solve_lower(cell.factor.view(), part.as_mut(), Par::Seq);
            let projected = linalg::multiply(cell.features.view(), part.as_ref(), Par::Seq);
            (part, projected)
        });
        let (mut parts, projected): (Vec<_>, Vec<_>) = forward.unzip();
        let mut shared = Mat::from_fn(self.capacitance.nrows(), targets, |i, j| {
            projected.iter().map(|part| part[(i, j)].widen()).sum()
        });
        linalg::solve_cholesky(self.capacitance.as_ref(), shared.as_mut(), Par::Seq);
        let shared = linalg::convert(shared.as_ref(), T::narrow);
        self.cells.par_iter().zip(&mut parts).for_each(|(cell, part)| {
            linalg::multiply_into(
                part.as_mut(),
                Accum::Add,
                cell.features.view().transpose(),
                shared.as_ref(),
                -T::ONE,
                Par::Seq,
            );
            linalg::solve_transposed(cell.factor.view(), part.as_mut(), Par::Seq);
        });
        let mut result = Mat::zeros(residual.nrows(), targets);
        for (cell, part) in self.cells.iter().zip(&parts) {
            for (index, &row) in cell.rows.iter().enumerate() {
                (0..targets)
                    .for_each(|target| result[(row, target)] = part[(index, target)].widen());
            }
        }
        result
    }
}
