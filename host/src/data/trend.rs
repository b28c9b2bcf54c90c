//! Whether a target only rises, or only falls, along one input.

/// With fewer points, a turn cannot be told from noise, and is believed.
const FEWEST_NOISY: usize = 16;

/// An input along which predictions must never turn back.
#[derive(Clone, Debug)]
pub(crate) struct Trend {
    pub input: usize,
    /// For each target, 1 if it rises and −1 if it falls.
    pub signs: Vec<f64>,
}

/// 1 if the second numbers of `points` rise with the first, −1 if they fall, and 0 if they turn
/// back by more than their noise explains.
pub(crate) fn trend(points: impl Iterator<Item = (f64, f64)>) -> f64 {
    let mut points: Vec<(f64, f64)> = points.collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    // Rows with the same input come in no order.
    let mean = |same: &[(f64, f64)]| {
        (same[0].0, same.iter().map(|point| point.1).sum::<f64>() / same.len() as f64)
    };
    let points: Vec<(f64, f64)> = points.chunk_by(|a, b| a.0 == b.0).map(mean).collect();
    let targets = points.iter().map(|point| point.1);
    let [rising, falling] =
        [1.0, -1.0].map(|sign| isotonic_error(targets.clone().map(|y| sign * y)));
    let count = points.len() as f64;
    let explained = match points.len() {
        ..FEWEST_NOISY => 0.0,
        _ => noise_variance(&points) * (count + 2.0 * count.sqrt()),
    };
    // If both directions are explained, the noise hides the shape.
    match (rising <= explained, falling <= explained) {
        (true, false) => 1.0,
        (false, true) => -1.0,
        _ => 0.0,
    }
}

/// Whether the second numbers of `points` never turn back as the first rise.
pub(crate) fn is_strictly_monotone(points: impl Iterator<Item = (f64, f64)>) -> bool {
    let mut points: Vec<(f64, f64)> = points.collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.is_sorted_by_key(|point| point.1) || points.is_sorted_by_key(|point| -point.1)
}

/// The squared error of the closest sequence that never falls, by pooling adjacent violators.
fn isotonic_error(values: impl Iterator<Item = f64>) -> f64 {
    let (mut pools, mut error) = (Vec::<(f64, f64)>::new(), 0.0);
    for value in values {
        let (mut mean, mut count) = (value, 1.0);
        while let Some((other, others)) = pools.pop_if(|pool| pool.0 > mean) {
            error += (other - mean).powi(2) * count * others / (count + others);
            mean += (other - mean) * others / (count + others);
            count += others;
        }
        pools.push((mean, count));
    }
    error
}

/// From how far each point is off the chord of its neighbours (Gasser, Sroka and Jennen-Steinmetz,
/// 1986). The few that are far off are at bends, and are capped.
fn noise_variance(sorted: &[(f64, f64)]) -> f64 {
    let squares = sorted.array_windows().map(|[a, b, c]| {
        let share = (b.0 - a.0) / (c.0 - a.0);
        (a.1 + share * (c.1 - a.1) - b.1).powi(2) / (1.0 + share.powi(2) + (1.0 - share).powi(2))
    });
    let cap = 3.0 * crate::math::percentile(squares.clone(), 95);
    squares.map(|square| square.min(cap)).sum::<f64>() / (sorted.len() - 2) as f64
}
