//! Summaries and order statistics of columns.

use smolfit_core::scaling::Summary;

use super::Matrix;

/// The summary of each column.
pub(crate) fn summaries(matrix: &Matrix) -> impl ExactSizeIterator<Item = Summary<f64>> {
    (0..matrix.columns()).map(|column| Summary::of(matrix.column(column)))
}

/// The value that `percent` of the `values` are below. There must be at least one.
pub(crate) fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let rank = (values.len() - 1) * percent / 100;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
