//! The held-out error of a ridge fit, from one factorisation and no refitting.
//!
//! With A = (K + λI)⁻¹ and a = Ay, leaving out the rows B gives them the errors (A_BB)⁻¹ a_B.

use rayon::prelude::*;
use smolfit_core::FitError;

use crate::data::Data;
use crate::family::kernel::Covariance;
use crate::family::kernel::cells::partition;
use crate::family::kernel::ridge::{Factor, in_enough_precision};
use crate::math::Matrix;
use crate::math::linalg::{self, Float, Mat, Par};

const CELL_ROWS: usize = 1024;
const MOST_CELLS: usize = 6;

/// Rows on which candidates are compared: cells of neighbours, each with its groups to leave out.
pub(super) struct ValidationCells {
    cells: Vec<(Vec<usize>, Vec<Vec<usize>>)>,
}

impl ValidationCells {
    /// `mapped` holds the rows of `data` in the space that says which are neighbours.
    pub fn new(data: &Data, mapped: &Matrix) -> Self {
        let companions = data.companions();
        let cells = partition(mapped, CELL_ROWS);
        let cells = cells.iter().step_by(cells.len().div_ceil(MOST_CELLS)).map(|rows| {
            let mut order: Vec<usize> = (0..rows.len()).collect();
            order.sort_by_key(|&index| companions[rows[index]]);
            let together = |a: &usize, b: &usize| companions[rows[*a]] == companions[rows[*b]];
            (rows.clone(), order.chunk_by(together).map(<[usize]>::to_vec).collect())
        });
        Self { cells: cells.collect() }
    }

    /// The mean squared held-out error, with what rounding to `f32` will add.
    pub fn error(
        &self,
        data: &Data,
        covariance: &Covariance,
        lambda: f64,
    ) -> Result<f64, FitError> {
        let totals = self.cells.par_iter().map(|(rows, groups)| {
            let cell = data.select_rows(rows);
            let (errors, weights) = in_enough_precision(
                rows.len(),
                lambda,
                || held_out_errors::<f32>(&cell, groups, covariance, |_| lambda),
                || held_out_errors::<f64>(&cell, groups, covariance, |_| lambda),
            )?;
            let rounding =
                f64::from(f32::EPSILON).powi(2) * data.rows() as f64 * weights.squared_norm_l2();
            Ok(errors.as_slice().iter().map(|error| error * error).sum::<f64>() + rounding)
        });
        let values =
            self.cells.iter().map(|(rows, _)| rows.len() * data.targets.columns()).sum::<usize>();
        Ok(totals.collect::<Result<Vec<f64>, FitError>>()?.iter().sum::<f64>() / values as f64)
    }
}

/// For each row, its target less what the rows outside its group predict; and the weights a.
pub(crate) fn held_out_errors<T: Float>(
    data: &Data,
    groups: &[Vec<usize>],
    covariance: &Covariance,
    ridge: impl Fn(usize) -> f64,
) -> Result<(Matrix, Mat<f64>), FitError> {
    let factor = Factor::new(&covariance.points::<T>(&data.inputs), ridge, Par::Seq)?;
    let (weights, inverse) = (factor.solve(linalg::view(&data.targets)), factor.inverse());
    let mut errors = Matrix::zeros(data.rows(), weights.ncols());
    for group in groups {
        let entry = |i: usize, j: usize| {
            inverse.view()[(group[i].max(group[j]), group[i].min(group[j]))].widen()
        };
        let mut solved = Mat::from_fn(group.len(), weights.ncols(), |i, j| weights[(group[i], j)]);
        linalg::solve_positive(
            Mat::from_fn(group.len(), group.len(), entry),
            solved.as_mut(),
            Par::Seq,
        )?;
        for (index, &row) in group.iter().enumerate() {
            errors
                .row_mut(row)
                .iter_mut()
                .enumerate()
                .for_each(|(target, error)| *error = solved[(index, target)]);
        }
    }
    Ok((errors, weights))
}
