//! What a spline is fitted to where rows are many.

use smolfit_core::scaling::Summary;

use super::Guide;
use crate::data::{Data, Yardstick};
use crate::math::{Matrix, range};

/// Of one input, more rows than this are averaged with their neighbours.
const MOST_BINS: usize = 4096;
/// Of several, more than this are left out.
const MOST_ROWS: usize = 8192;
/// An error of this share of the range, or of the reading, is lost in the pieces' 16-bit positions.
const NEGLIGIBLE: f64 = 1e-6;

pub fn guides(rows: &Data, yardsticks: &[Yardstick]) -> (Matrix, Vec<Guide>) {
    let condensed = rows.condensed();
    let rows = condensed.as_ref().unwrap_or(rows);
    let Data { inputs, targets, .. } =
        if rows.inputs.columns() == 1 { binned(rows) } else { rows.sample(MOST_ROWS) };
    let guides = yardsticks.iter().enumerate().map(|(target, yardstick)| {
        let [low, high] = range(targets.column(target));
        let size = |value| if yardstick.is_relative { yardstick.unit(value) } else { high - low };
        let even = targets.column(target).map(|value| NEGLIGIBLE * size(value)).collect();
        Guide { targets: targets.column(target).collect(), even, close: None }
    });
    (inputs, guides.collect())
}

/// The rows in the order of their one input.
fn binned(rows: &Data) -> Data {
    let mut order: Vec<usize> = (0..rows.rows()).collect();
    order.sort_by(|&a, &b| rows.inputs[(a, 0)].total_cmp(&rows.inputs[(b, 0)]));
    let bins: Vec<&[usize]> = order.chunks(order.len().div_ceil(MOST_BINS)).collect();
    let means = |matrix: &Matrix| {
        Matrix::from_fn(bins.len(), matrix.columns(), |bin, column| {
            Summary::of(bins[bin].iter().map(|&row| matrix[(row, column)])).mean
        })
    };
    Data::independent(means(&rows.inputs), means(&rows.targets), rows.seed)
}
