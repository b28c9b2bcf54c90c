//! Finding where an input's training values fall into two clusters.

use smolfit_core::scaling::Summary;

/// A gap is wider than this many deviations of its input.
const WIDTH: f64 = 1.0;
/// Values this many deviations into a gap still count as in range.
const MARGIN: f64 = 0.4;
/// A cluster has at least this many different values. Fewer are the set points of a calibration.
const CLUSTER: usize = 8;
/// The range is searched in this many bins.
const BINS: usize = 64;

/// The middle of the widest stretch between two clusters of `values`, if it is wide.
pub fn widest_gap(
    values: impl Iterator<Item = f64> + Clone,
    summary: &Summary<f64>,
) -> Option<[f64; 2]> {
    let [low, high] = widest(values.clone(), [summary.low, summary.high], BINS)?;
    let is_cluster = |is_below: bool| {
        let mut seen = Vec::new();
        values.clone().filter(|&value| (value <= low) == is_below).any(|value| {
            if !seen.contains(&value) {
                seen.push(value);
            }
            seen.len() == CLUSTER
        })
    };
    let margin = MARGIN * summary.deviation;
    (high - low > WIDTH * summary.deviation && is_cluster(true) && is_cluster(false))
        .then_some([low + margin, high - margin])
}

/// The ends of the widest stretch without `values`, as far as that many `bins` of their range show.
pub(super) fn widest(
    values: impl Iterator<Item = f64>,
    [start, end]: [f64; 2],
    bins: usize,
) -> Option<[f64; 2]> {
    let mut filled: Vec<Option<[f64; 2]>> = vec![None; bins];
    for value in values {
        let bin = ((value - start) / (end - start) * bins as f64) as usize;
        let [low, high] = filled[bin.min(bins - 1)].get_or_insert([value; 2]);
        (*low, *high) = (low.min(value), high.max(value));
    }
    let filled = filled.iter().flatten();
    let gaps = filled.clone().zip(filled.skip(1)).map(|(below, above)| [below[1], above[0]]);
    gaps.max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))
}
