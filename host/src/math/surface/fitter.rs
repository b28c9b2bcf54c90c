//! Bringing a surface to a given size, and to the lowest error at that size.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::centres::{Heights, grow};
use super::descent::Descent;
use super::marquardt::Marquardt;
use super::relevance::Relevance;
use super::{Size, Surface};
use crate::math::minibatches::Minibatches;

/// The rows on which two surfaces are compared.
const COMPARED_ROWS: usize = 16_384;
/// One iteration of Levenberg-Marquardt stands in for this many steps of Adam.
const STEPS_PER_ITERATION: usize = 60;
/// The share of a centre's worth that is still missing after a refit. An input's is lost for good.
const LASTING_SHARE: f64 = 0.3;
/// The times that spare centres are added and the least useful dropped.
const CYCLES: usize = 2;
/// This many rows show the noise well enough to weigh a prior by it.
const NOISE_ROWS: usize = 1024;

/// How many centres there is room for, given the rest of a size. It may be fractional or negative.
pub type Capacity<'a> = &'a dyn Fn(&Size) -> f64;

/// Rows, and a way to fit them.
#[derive(Clone, Debug)]
pub struct Fitter<'a> {
    pub sample: &'a Minibatches,
    /// See [`Descent::sparsity`].
    pub sparsity: f32,
    /// Fits by Levenberg-Marquardt if set; see [`Marquardt::rounding`].
    pub rounding: Option<f64>,
    pub rng: Xoshiro256PlusPlus,
}

impl<'a> Fitter<'a> {
    /// Fits by Adam.
    pub fn new(sample: &'a Minibatches, rng: Xoshiro256PlusPlus) -> Self {
        Self { sample, sparsity: 0.0, rounding: None, rng }
    }

    /// Fits every parameter, with the effort of this many `steps` of Adam.
    pub fn settle(&mut self, surface: &mut Surface, steps: usize) {
        match self.rounding {
            Some(rounding) => Marquardt { iterations: steps / STEPS_PER_ITERATION, rounding }
                .run(surface, self.sample),
            None => {
                Descent { steps, sparsity: self.sparsity }.run(surface, self.sample, &mut self.rng)
            }
        }
    }

    /// Adds centres, at most trebling them between fits, until there are `centres`.
    pub fn grow(&mut self, surface: &mut Surface, centres: usize, steps: usize) {
        while surface.size.centres < centres {
            let next = centres.min((3 * surface.size.centres).max(6));
            let trust = if self.rounding.is_some() { 0.05 } else { 0.3 };
            grow(surface, next, trust, self.sample, &mut self.rng);
            self.settle(surface, steps);
        }
    }

    /// Takes centres away, at most two fifths between fits, until there are `centres`. The last
    /// removal is left for the caller to settle.
    fn prune(&mut self, surface: &mut Surface, centres: usize, steps: usize) {
        loop {
            let next = centres.max(surface.size.centres * 3 / 5);
            *surface = self.heights(surface).prune(surface, next);
            if next == centres {
                return;
            }
            self.settle(surface, steps / 2);
        }
    }

    fn heights(&self, surface: &Surface) -> Heights {
        let noise = surface.error(self.sample, NOISE_ROWS) / self.sample.rows as f64;
        Heights::new(surface, self.sample, noise + self.rounding.unwrap_or(0.0))
    }

    /// Gives up each input and axis that does less than the centres that its bytes would buy.
    /// It returns the centres that there is then room for, if there is room for any.
    pub fn reshape(
        &mut self,
        surface: &mut Surface,
        capacity: Capacity<'_>,
        steps: usize,
    ) -> Option<usize> {
        let mut worth = self.heights(surface).worth(surface);
        loop {
            let size = surface.size.clone();
            let room = capacity(&size);
            let price = match worth.get((room as usize).min(worth.len().saturating_sub(1))) {
                Some(worth) if room >= 1.0 => worth * LASTING_SHARE,
                _ => f64::INFINITY,
            };
            let mut relevance = Relevance::new(surface, self.sample);
            let rate =
                |cost: f64, smaller: Size| cost.max(0.0) / (capacity(&smaller) - room).max(0.0);
            let input =
                relevance.inputs.remove_cheapest(usize::MAX).filter(|_| size.inputs.len() > 1).map(
                    |removal| {
                        let mut smaller = size.clone();
                        smaller.inputs.remove(removal.place);
                        (rate(removal.cost, smaller), removal)
                    },
                );
            let axis = relevance.axes.remove_cheapest(usize::MAX).filter(|_| size.axes > 1).map(
                |removal| {
                    // If not even one centre fits, judge an axis by the room that its removal makes
                    // for the first.
                    let freed = Size { axes: size.axes - 1, ..size.clone() };
                    let rate = match room >= 1.0 {
                        true => rate(removal.cost, freed),
                        false => {
                            removal.cost * size.per_centre() as f64 / (size.inputs.len() + 2) as f64
                        }
                    };
                    (rate, removal)
                },
            );
            let axis_rate = axis.as_ref().map_or(f64::INFINITY, |axis| axis.0);
            match (input, axis) {
                (Some((rate, removal)), _) if rate < price.min(axis_rate) => {
                    surface.drop_input(removal.place, &removal.stand_in);
                }
                (_, Some((rate, removal))) if rate < price => {
                    surface.drop_axis(removal.place);
                    self.prune(surface, size.centres, steps);
                    self.settle(surface, steps / 3);
                    worth = self.heights(surface).worth(surface);
                }
                _ => return (room >= 1.0).then_some(room as usize),
            }
        }
    }

    /// Makes `surface` the best of `centres` centres that a few cycles find.
    ///
    /// Each cycle adds spare centres, fits, and drops the least useful. That moves centres to
    /// where they are needed, across ridges that no descent would cross.
    pub fn improve(&mut self, surface: &mut Surface, centres: usize, steps: usize) {
        let spare = if self.rounding.is_some() { centres / 5 } else { centres * 2 / 5 } + 1;
        for cycle in 0..CYCLES {
            self.grow(surface, centres + spare, steps);
            self.prune(surface, centres, steps);
            if self.rounding.is_some() && cycle + 1 < CYCLES {
                self.settle(surface, steps / 2);
            }
        }
        self.settle(surface, 2 * steps);
    }

    /// [`improve`](Self::improve) twice side by side, keeping the best of the two and of `surface`.
    pub fn race(&mut self, surface: &mut Surface, steps: usize) {
        let [first, second] = [(); 2].map(|()| {
            let mut rival =
                Self { rng: Xoshiro256PlusPlus::from_rng(&mut self.rng), ..self.clone() };
            let mut surface = surface.clone();
            move || {
                let centres = surface.size.centres;
                rival.improve(&mut surface, centres, steps);
                (surface.error(rival.sample, COMPARED_ROWS), surface)
            }
        });
        let mut lowest = surface.error(self.sample, COMPARED_ROWS);
        for (error, improved) in <[_; 2]>::from(rayon::join(first, second)) {
            if error < lowest {
                (lowest, *surface) = (error, improved);
            }
        }
    }
}
