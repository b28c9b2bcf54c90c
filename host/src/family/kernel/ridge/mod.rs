//! Kernel ridge, a = (K + λI)⁻¹y, by whichever solver suits the number of rows.

mod conjugate_gradient;
mod exact;
mod iterative;
mod low_rank;
mod nystrom;
mod shipped;

use exact::f32_suffices;
pub(crate) use exact::{Factor, in_enough_precision};
pub(super) use shipped::{Approximation, fit};
use smolfit_core::{FitError, Setting};

use super::merge::merge_repeats;
use super::{Covariance, Expansion};
use crate::data::Data;
use crate::fit::Progress;
use crate::math::Matrix;
use crate::math::linalg::{self, Float, Mat};

/// Up to this many rows, a factorisation is quicker than iterating.
const MOST_EXACT: usize = 9_000;
/// Up to this many rows, every row is a centre.
pub(crate) const MOST_CENTRES: usize = 40_000;
/// The centres for more rows than that.
const LOW_RANK_CENTRES: usize = 2_048;

/// A ridge fit to be done, on standardised data.
#[derive(Clone, Copy)]
struct RidgeSystem<'a> {
    data: &'a Data,
    /// How many rows of the file each row stands for, or nothing if one each.
    counts: &'a [f64],
    covariance: &'a Covariance,
    lambda: f64,
    progress: Progress<'a>,
}

impl RidgeSystem<'_> {
    /// The mean of c repeats has 1/c of the noise.
    fn ridge(&self, row: usize) -> f64 {
        self.lambda / self.counts.get(row).unwrap_or(&1.0)
    }

    fn solve_in<T: Float>(&self, centres: Option<&Matrix>) -> Result<Mat<f64>, FitError> {
        match centres {
            Some(centres) => low_rank::solve::<T>(self, centres),
            None if self.data.rows() > MOST_EXACT => iterative::solve::<T>(self),
            None => {
                (self.progress)("solving", 0, 1);
                let par = linalg::threads_for(self.data.rows());
                let factor = Factor::<T>::new(
                    &self.covariance.points(&self.data.inputs),
                    |row| self.ridge(row),
                    par,
                )?;
                Ok(factor.solve(linalg::view(&self.data.targets)))
            }
        }
    }
}

/// Fits kernel ridge with at most `centres` centres, if given.
fn solve(
    data: &Data,
    covariance: &Covariance,
    lambda: f64,
    centres: Option<usize>,
    progress: Progress<'_>,
) -> Result<Expansion, FitError> {
    // Merging changes no prediction, and makes the model smaller and the matrix better conditioned.
    let (merged, counts) = merge_repeats(data);
    let limit = centres.unwrap_or(if merged.rows() > MOST_CENTRES {
        LOW_RANK_CENTRES
    } else {
        MOST_CENTRES
    });
    let centres = (limit < merged.rows()).then(|| merged.sample(limit).inputs);
    let (data, counts) = if centres.is_some() { (data, &[][..]) } else { (&merged, &counts[..]) };

    let scale = covariance.largest_diagonal(&data.inputs);
    let size = centres.as_ref().map_or(data.rows(), Matrix::rows);
    let lambda =
        Setting::Lambda.check(lambda)?.max(smolfit_core::ridge::smallest_lambda(size, scale));
    let problem = RidgeSystem { data, counts, covariance, lambda, progress };
    let smallest_ridge = lambda / counts.iter().copied().fold(1.0, f64::max);
    let quick = match centres {
        // Small problems take no time in either precision.
        _ if size < 1000 => false,
        // Iterating corrects the rounding in its factors, which are small.
        None if size > MOST_EXACT => f32_suffices(1, 8.0 * smallest_ridge / scale),
        _ => f32_suffices(size, smallest_ridge / scale),
    };
    let weights = match quick.then(|| problem.solve_in::<f32>(centres.as_ref())) {
        Some(Ok(weights)) => weights,
        _ => problem.solve_in::<f64>(centres.as_ref())?,
    };
    Ok(Expansion::new(
        covariance.clone(),
        centres.unwrap_or_else(|| merged.inputs.clone()),
        weights,
    ))
}
