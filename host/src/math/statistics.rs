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

/// The smallest and the largest of `values`.
pub(crate) fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], x| [low.min(x), high.max(x)])
}

/// Pearson's correlation. It is 0 if either side is constant.
pub(crate) fn correlation(
    a: impl ExactSizeIterator<Item = f64> + Clone,
    b: impl Iterator<Item = f64> + Clone,
) -> f64 {
    let (count, scalings) =
        (a.len(), [Summary::of(a.clone()), Summary::of(b.clone())].map(|side| side.scaling()));
    a.zip(b).map(|(a, b)| scalings[0].apply(a) * scalings[1].apply(b)).sum::<f64>() / count as f64
}
