//! The minimum of a function of one positive number.

/// The argument from `low` to `high` with the lowest `cost`, and that cost.
///
/// A grid with neighbours at most `ratio` apart finds the right valley, and each of `halvings`
/// looks to both sides of the best so far, at half the last distance.
pub(crate) fn minimise<E>(
    (low, high): (f64, f64),
    ratio: f64,
    halvings: usize,
    mut cost: impl FnMut(f64) -> Result<f64, E>,
) -> Result<(f64, f64), E> {
    let intervals = (high / low).log(ratio).ceil().max(1.0);
    let mut stride = (high / low).powf(intervals.recip());
    let mut best = (high, f64::INFINITY);
    let mut consider = |best: &mut (f64, f64), argument: f64| {
        let cost = cost(argument)?;
        let better = cost < best.1;
        if better {
            *best = (argument, cost);
        }
        Ok(better)
    };
    for step in 0..=intervals as i32 {
        consider(&mut best, high / stride.powi(step))?;
    }
    for _ in 0..halvings {
        stride = stride.sqrt();
        for argument in [best.0 * stride, best.0 / stride] {
            if (low..=high).contains(&argument) && consider(&mut best, argument)? {
                break;
            }
        }
    }
    Ok(best)
}
