//! Measuring an input by where it stands among the training values.

use crate::data::Data;
use crate::math::{Matrix, Quantiles};

/// A warp of each input that spreads its values evenly, as a logarithm does for a skewed one.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// For each input, some quantiles and what they map to.
    knots: Vec<Vec<[f64; 2]>>,
}

impl Ranks {
    const PIECES: usize = 16;
    /// An end piece can be steep, so a value beyond it is kept within this many deviations.
    const REACH: f64 = 2.5;

    pub fn new(inputs: &Matrix) -> Self {
        let knots = (0..inputs.columns()).map(|input| {
            let quantiles = Quantiles::new(inputs.column(input));
            // An even spread over ±√3 has a variance of 1.
            let knot = |edge| [edge, (2.0 * quantiles.share_below(edge) - 1.0) * 3.0_f64.sqrt()];
            quantiles.edges(Self::PIECES).into_iter().map(knot).collect()
        });
        Self { knots: knots.collect() }
    }

    pub fn apply(&self, data: &Data) -> Data {
        let inputs = Matrix::from_fn(data.rows(), self.knots.len(), |row, input| {
            follow::<0>(&self.knots[input], data.inputs[(row, input)])
                .clamp(-Self::REACH, Self::REACH)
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
