//! Merging rows that have the same inputs.

use smolfit_core::vector::add_scaled;

use crate::data::Data;
use crate::math::Matrix;

/// Each distinct row of inputs, in order of first appearance, with the mean of its targets; and
/// how many rows each stands for.
pub(crate) fn merge_repeats(data: &Data) -> (Data, Vec<f64>) {
    let groups = data.repeats();
    let mut targets = Matrix::zeros(groups.len(), data.targets.columns());
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&row| {
            add_scaled(targets.row_mut(index), (group.len() as f64).recip(), data.targets.row(row))
        });
    }
    let firsts: Vec<usize> = groups.iter().map(|group| group[0]).collect();
    let merged = Data { targets, ..data.select_rows(&firsts) };
    (merged, groups.iter().map(|group| group.len() as f64).collect())
}
