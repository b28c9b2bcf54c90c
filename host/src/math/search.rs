//! The minimum of a function of one positive number, such as λ or a bandwidth.

use std::convert::Infallible;

use rayon::prelude::*;

/// The first of the `scored` candidates with the lowest cost. A cost of NaN never wins.
pub(crate) fn lowest<T>(scored: impl IntoIterator<Item = (T, f64)>) -> Option<(T, f64)> {
    scored.into_iter().filter(|(_, cost)| !cost.is_nan()).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// A search over a range, in equal steps of the logarithm.
///
/// The grid finds the right valley. Each halving then looks to both sides of the best point so
/// far, at half the last distance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LogGrid {
    /// The grid has the fewest points for which neighbours are at most this factor apart.
    pub ratio: f64,
    pub halvings: usize,
}

impl LogGrid {
    /// The argument in `range` with the lowest `cost`. Of equals, it is the largest.
    pub fn minimise<E>(
        self,
        range: [f64; 2],
        mut cost: impl FnMut(f64) -> Result<f64, E>,
    ) -> Result<f64, E> {
        let (points, stride) = self.points(range);
        let scored = points.into_iter().map(|point| Ok((point, cost(point)?)));
        self.refine(range, scored.collect::<Result<_, E>>()?, stride, cost)
    }

    /// As [`minimise`](Self::minimise), with the grid shared out among the threads.
    pub fn minimise_in_parallel(self, range: [f64; 2], cost: impl Fn(f64) -> f64 + Sync) -> f64 {
        let (points, stride) = self.points(range);
        let scored = points.into_par_iter().map(|point| (point, cost(point))).collect();
        let Ok(best) = self.refine(range, scored, stride, |at| Ok::<_, Infallible>(cost(at)));
        best
    }

    /// The grid from the top down, and the factor between neighbours.
    fn points(self, [low, high]: [f64; 2]) -> (Vec<f64>, f64) {
        let intervals = (high / low).log(self.ratio).ceil().max(1.0);
        let stride = (high / low).powf(intervals.recip());
        ((0..=intervals as i32).map(|step| high / stride.powi(step)).collect(), stride)
    }

    fn refine<E>(
        self,
        [low, high]: [f64; 2],
        scored: Vec<(f64, f64)>,
        mut stride: f64,
        mut cost: impl FnMut(f64) -> Result<f64, E>,
    ) -> Result<f64, E> {
        let (mut best, mut least) = lowest(scored).unwrap_or((high, f64::INFINITY));
        for _ in 0..self.halvings {
            stride = stride.sqrt();
            for side in [best * stride, best / stride] {
                let cost = if (low..=high).contains(&side) { cost(side)? } else { continue };
                if cost < least {
                    (best, least) = (side, cost);
                    break;
                }
            }
        }
        Ok(best)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deeper_of_two_valleys_is_found_though_some_costs_are_nan() {
        let cost = |x: f64| match x {
            ..1e-3 => f64::NAN,
            _ => (x / 0.07).ln().abs().min(0.5 + (x / 900.0).ln().abs()),
        };
        let (grid, range) = (LogGrid { ratio: 2.0, halvings: 10 }, [1e-6, 1e6]);
        let best = grid.minimise_in_parallel(range, cost);
        assert!((best / 0.07 - 1.0).abs() < 1e-3, "{best}");
        assert_eq!(grid.minimise(range, |x| Ok::<_, ()>(cost(x))), Ok(best));
    }
}
