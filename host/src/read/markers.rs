//! Spots values such as −999 that a logger wrote in place of a reading.

use smolfit_core::Real;

/// Fewer distinct readings than this may be the settings of an experiment, however they are spaced.
const MIN_DISTINCT: usize = 10;
/// The ends of integer types, and what common sensors report when they fail.
const SENTINELS: [f64; 8] =
    [-127.0, -32767.0, -32768.0, 32767.0, 65535.0, -2147483648.0, 4294967295.0, 9.9e37];

/// A value that looks like a marker and lies far outside all others, and how often it occurs.
pub fn suspect(values: &[f64]) -> Option<(f64, usize)> {
    let (least, greatest) = range(values);
    [least, greatest].into_iter().find_map(|value| {
        let is_telling = is_nines(value) || SENTINELS.contains(&value);
        let is_round = value == -1.0 || value < 0.0 && value % 100.0 == 0.0;
        if !is_telling && !is_round {
            return None;
        }
        let others = || values.iter().copied().filter(|&other| other != value && other.is_finite());
        let count = values.iter().filter(|&&other| other == value).count();
        let (low, high) = range(&others().collect::<Vec<_>>());
        let gap = (low - value).max(value - high) / (high - low);
        // If all other values are positive or zero, a much smaller gap is enough to show a marker.
        let least_gap = if value <= -99.0 && low >= 0.0 { 0.02 } else { 0.5 };
        let stands_apart =
            if count == 1 { is_telling && gap > 4.0 * least_gap } else { gap > least_gap };
        (stands_apart && is_varied(others()) && !is_a_step(others(), gap * (high - low)))
            .then_some((value, count))
    })
}

/// The least and the greatest of the finite `values`.
pub fn range(values: &[f64]) -> (f64, f64) {
    // Eight running ranges can be vectorised. With one, each step would wait for the one before.
    let (mut lows, mut highs) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
    for chunk in values.chunks(8) {
        for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(chunk) {
            let value = if value.is_finite() { value } else { f64::NAN };
            (*low, *high) = (low.smaller(value), high.larger(value));
        }
    }
    (lows.into_iter().fold(lows[0], f64::min), highs.into_iter().fold(highs[0], f64::max))
}

/// −99, −999.9, 9999 and the like.
fn is_nines(value: f64) -> bool {
    (value <= -99.0 || value >= 999.0) && value.to_string().chars().all(|c| "-.9".contains(c))
}

fn is_varied(mut values: impl Iterator<Item = f64>) -> bool {
    let mut seen = std::collections::HashSet::new();
    values.any(|value| seen.insert(value.to_bits()) && seen.len() >= MIN_DISTINCT)
}

/// Whether the `values` are set points that go up in steps much like this `gap`.
fn is_a_step(values: impl Iterator<Item = f64>, gap: f64) -> bool {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let steps = values.array_windows().map(|[a, b]| b - a).filter(|&step| step > gap / 2.5);
    steps.clone().count() >= 3 && steps.sum::<f64>() > 0.7 * (values[values.len() - 1] - values[0])
}
