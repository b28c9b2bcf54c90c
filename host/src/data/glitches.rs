//! Finding the odd reading that is far beyond all others, such as a converter's full scale.

use crate::math::Matrix;

/// Fewer rows cannot show what is usual.
const FEWEST_ROWS: usize = 30;
/// A glitch is further from the rest than this many times their range.
const FAR: f64 = 10.0;
/// At most one row in this many is a glitch, at each end of an input.
const RARITY: usize = 200;

/// The rows that have a glitch in some input, in ascending order.
///
/// The tail of an input over many decades is no glitch, since it thins out with no such leap.
pub(crate) fn glitches(inputs: &Matrix) -> Vec<usize> {
    if inputs.rows() < FEWEST_ROWS {
        return Vec::new();
    }
    let (most, mut found) = (inputs.rows().div_ceil(RARITY), Vec::new());
    for input in 0..inputs.columns() {
        let mut values: Vec<f64> = inputs.column(input).collect();
        let last = values.len() - 1;
        values.select_nth_unstable_by(most, f64::total_cmp).0.sort_by(f64::total_cmp);
        values[most + 1..]
            .select_nth_unstable_by(last - 2 * most - 1, f64::total_cmp)
            .2
            .sort_by(f64::total_cmp);
        let (low, high) = (values[most], values[last - most]);
        let above =
            (last - most..last).find(|&at| values[at + 1] - values[at] > FAR * (values[at] - low));
        let below =
            (1..=most).rev().find(|&at| values[at] - values[at - 1] > FAR * (high - values[at]));
        // An input that is nearly always the same has no range to go by.
        if low < high {
            let usual = values[below.unwrap_or(0)]..=values[above.unwrap_or(last)];
            found.extend((0..=last).filter(|&row| !usual.contains(&inputs[(row, input)])));
        }
    }
    found.sort_unstable();
    found.dedup();
    // In a wide table with heavy tails, many rows have a far value, and they are not glitches.
    if found.len() > 4 * most { Vec::new() } else { found }
}
