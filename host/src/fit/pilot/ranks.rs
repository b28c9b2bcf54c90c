//! Measuring an input by where it stands among the training values.

use crate::data::Data;
use crate::math::Matrix;

/// A warp of each input that spreads its values evenly, as a logarithm does for a skewed one.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// For each input, some quantiles and what they map to.
    knots: Vec<Vec<[f64; 2]>>,
}

impl Ranks {
    const QUANTILES: usize = 16;

    pub fn new(inputs: &Matrix) -> Self {
        let knots = (0..inputs.columns()).map(|input| {
            let mut values: Vec<f64> = inputs.column(input).collect();
            values.sort_by(f64::total_cmp);
            let mut quantiles: Vec<f64> = (0..=Self::QUANTILES)
                .map(|at| values[at * (values.len() - 1) / Self::QUANTILES])
                .collect();
            quantiles.dedup();
            let knots = quantiles.into_iter().map(|quantile| {
                let twice_rank = values.partition_point(|&value| value < quantile)
                    + values.partition_point(|&value| value <= quantile);
                // An even spread over ±√3 has a variance of 1.
                [quantile, (twice_rank as f64 / values.len() as f64 - 1.0) * 3.0_f64.sqrt()]
            });
            knots.collect()
        });
        Self { knots: knots.collect() }
    }

    pub fn apply(&self, data: &Data) -> Data {
        let inputs = Matrix::from_fn(data.rows(), self.knots.len(), |row, input| {
            // An end piece can be steep, so a value beyond it is kept near.
            follow::<0>(&self.knots[input], data.inputs[(row, input)]).clamp(-2.5, 2.5)
        });
        data.with(inputs, data.targets.clone())
    }

    /// The `value` of an `input`, moved by `step` on the warped scale.
    pub fn nudge(&self, input: usize, value: f64, step: f64) -> f64 {
        let knots = &self.knots[input];
        follow::<1>(knots, follow::<0>(knots, value) + step)
    }
}

/// The other coordinate of the broken line through `knots`, where coordinate `FROM` is `value`.
fn follow<const FROM: usize>(knots: &[[f64; 2]], value: f64) -> f64 {
    let below = knots.iter().filter(|knot| knot[FROM] < value).count();
    match knots[below.min(knots.len() - 1).saturating_sub(1)..] {
        [start, end, ..] => {
            let share = (value - start[FROM]) / (end[FROM] - start[FROM]);
            start[1 - FROM] + share * (end[1 - FROM] - start[1 - FROM])
        }
        _ => value,
    }
}
