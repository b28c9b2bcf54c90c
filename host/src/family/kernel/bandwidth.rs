//! The closed-form bandwidth rules, at any number of rows.

use smolfit_core::rows::Rows;
use smolfit_core::vector::squared_distance;
use smolfit_core::{FitError, bandwidth};

use crate::math::{Matrix, summaries};

/// The diameter is sought among this many rows, those farthest from the mean.
const OUTERMOST: usize = 1024;

fn borrowed(rows: &Matrix) -> Result<Rows<'_, f64>, FitError> {
    Rows::new(rows.as_slice(), rows.columns())
}

/// The largest distance between two rows. It is exact up to [`OUTERMOST`] rows; beyond, it is never
/// too large, at least half the truth, and exact unless an end of the diameter is an inner row.
pub(crate) fn diameter(rows: &Matrix) -> Result<f64, FitError> {
    let mean: Vec<f64> = summaries(rows).map(|summary| summary.mean).collect();
    let mut radii: Vec<(f64, usize)> =
        rows.iter_rows().map(|row| squared_distance(row, &mean)).zip(0..).collect();
    if radii.len() > OUTERMOST {
        radii.select_nth_unstable_by(OUTERMOST, |a, b| b.0.total_cmp(&a.0));
    }
    let outermost =
        rows.select_rows(&radii.iter().take(OUTERMOST).map(|&(_, row)| row).collect::<Vec<_>>());
    Ok(bandwidth::diameter(borrowed(&outermost)?)
        .max(bandwidth::diameter_estimate(borrowed(rows)?)))
}

/// The Jacobian rule, for a method with this `lambda` or with none.
pub(crate) fn jacobian(rows: &Matrix, lambda: Option<f64>) -> Result<f64, FitError> {
    bandwidth::jacobian(
        rows.rows(),
        rows.columns(),
        diameter(rows)?,
        lambda.unwrap_or(bandwidth::NOMINAL_LAMBDA.into()),
    )
}

pub(crate) fn silverman(rows: &Matrix) -> Result<f64, FitError> {
    bandwidth::silverman(borrowed(rows)?)
}
