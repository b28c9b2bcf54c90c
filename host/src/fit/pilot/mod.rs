//! A first, quick fit. It finds the inputs that matter, and whether the data are nearly noiseless.
//!
//! Several families start from the [training set](training_set) that is built on it.

mod association;
mod ranks;
pub(crate) mod teacher;
mod training_set;

use smolfit_core::vector::add_scaled;
pub(crate) use training_set::{TrainingSet, trial};

use crate::data::{Data, Stream};
use crate::error::Result;
use crate::math::linalg::{Eigen, Par};
use crate::math::minibatches::Minibatches;
use crate::math::surface::fitter::Fitter;
use crate::math::surface::marquardt::F32_ROUNDING;
use crate::math::surface::relevance::{Relevance, covariance};
use crate::math::surface::{Size, Surface};

/// The most axes that a surface starts with.
const MOST_AXES: usize = 16;
/// Whitening treats every direction as having at least this variance.
const VARIANCE_FLOOR: f64 = 0.1;
/// Data count as nearly noiseless if a fit leaves a smaller share of the variance than this.
const QUIET: f64 = 0.02 * 0.02;
/// A direction with less variance than this holds nothing but noise, and gets no axis.
const LEAST_VARIANCE: f64 = 2e-3;

/// A squared error within this factor of the lowest is as good.
const AS_GOOD: f64 = 1.005;
const MOST_REFITS: usize = 3;
/// A correlation of this many standard errors is no accident, even among hundreds of inputs.
const CLEAR_ASSOCIATION: f64 = 4.0;
/// A refit takes back no more inputs than this, so that it still sees more sharply than the last.
const MOST_MISSED: usize = 8;
/// This many rows show a training error well enough.
const SCORED_ROWS: usize = 4096;

/// The size and the effort of a surface that is grown from nothing.
struct Growth {
    /// There is a centre for this many rows, so that the centres cannot follow the noise.
    rows_per_centre: usize,
    /// The fewest centres that can bend at all, and the most that there is time for.
    centres: [usize; 2],
    /// Adam's steps after each batch of new centres. They need only find their places.
    steps_between: usize,
    steps_at_end: usize,
}

impl Growth {
    /// It has only to rank the inputs, so it is small and short.
    const PILOT: Self =
        Self { rows_per_centre: 8, centres: [3, 36], steps_between: 800, steps_at_end: 1600 };

    /// Grows `surface` to no more than `most` centres, and returns its squared training error.
    fn run(&self, fitter: &mut Fitter<'_>, surface: &mut Surface, most: usize) -> f64 {
        let centres = (fitter.sample.rows / self.rows_per_centre).min(most);
        fitter.grow(surface, centres.clamp(self.centres[0], self.centres[1]), self.steps_between);
        fitter.settle(surface, self.steps_at_end);
        surface.error(fitter.sample, SCORED_ROWS)
    }
}

/// A second fit, by Levenberg-Marquardt, which shows whether the data are nearly noiseless.
struct NoiseTest {
    /// They are few, since the time grows with their cube.
    parameters: f64,
    /// Adam's steps while it sheds inputs and axes, and then while it moves centres.
    reshaping_steps: usize,
    moving_steps: usize,
    /// The effort of Levenberg-Marquardt, as [`Fitter::settle`] counts it.
    settling_steps: usize,
    /// It has to bring the held-out squared error down to this share of Adam's.
    to_beat: f64,
}

const NOISE_TEST: NoiseTest = NoiseTest {
    parameters: 256.0,
    reshaping_steps: 800,
    moving_steps: 300,
    settling_steps: 2400,
    to_beat: 0.8,
};

/// What the first fit found.
#[derive(Clone, Debug)]
pub struct Pilot {
    pub surface: Surface,
    /// Whether Levenberg-Marquardt lowered its held-out error.
    pub quiet: bool,
    /// The share of the variance that Adam left, on the training rows.
    pub unexplained: f64,
}

impl Pilot {
    /// Fits standardised `data`, and keeps the fewest inputs that do as well on `held_out`.
    pub fn new(data: &Data, held_out: &Data) -> Result<Self> {
        let sample = data.in_shuffled_batches(&mut data.rng(Stream::PilotBatches));
        let held_out = held_out.in_batches();
        let survey = |inputs: &[usize]| -> Result<Self> {
            let mut pilot = Self::fit(
                Fitter::new(&sample, data.rng(Stream::PilotFit)),
                inputs.to_vec(),
                &held_out,
            )?;
            pilot.screen(&sample, &held_out);
            Ok(pilot)
        };
        let mut offered: Vec<usize> = (0..sample.inputs).collect();
        let mut pilot = survey(&offered)?;
        for _ in 0..MOST_REFITS {
            // With many inputs gone a fresh fit sees more sharply, and can take in any it missed.
            let (kept, missed) = (&pilot.surface.size.inputs, pilot.missed(data));
            if missed.is_empty() && 3 * kept.len() > 2 * offered.len() {
                break;
            }
            offered = [&kept[..], &missed].concat();
            offered.sort_unstable();
            pilot = survey(&offered)?;
        }
        Ok(pilot)
    }

    /// A few of the dropped inputs that have clearly to do with the errors that are left.
    fn missed(&self, data: &Data) -> Vec<usize> {
        let kept = &self.surface.size.inputs;
        if kept.len() == data.inputs.columns() {
            return Vec::new();
        }
        let mut rows = data.sample(SCORED_ROWS);
        let predicted = self.surface.predict(&rows.in_batches());
        add_scaled(rows.targets.as_mut_slice(), -1.0, predicted.as_slice());
        let ranked = association::ranked(&rows).into_iter();
        let clear = ranked.take_while(|&(_, strength)| strength > CLEAR_ASSOCIATION);
        clear
            .map(|(input, _)| input)
            .filter(|input| !kept.contains(input))
            .take(MOST_MISSED)
            .collect()
    }

    fn fit(mut fitter: Fitter<'_>, inputs: Vec<usize>, held_out: &Minibatches) -> Result<Self> {
        let (sample, rows) = (fitter.sample, fitter.sample.rows);
        fitter.sparsity = if inputs.len() > MOST_AXES { 1.0 } else { 0.0 };
        let mut surface = start(sample, inputs)?;
        let unexplained = Growth::PILOT.run(&mut fitter, &mut surface, usize::MAX);
        if unexplained < 2.0 * QUIET {
            // Inputs count as free here: only the finer fit can tell which of them matter.
            let limit = NOISE_TEST.parameters.min((rows * sample.targets) as f64 / 2.0);
            let inputs = surface.size.inputs.len();
            let capacity = |size: &Size| {
                ((limit - (size.axes * inputs) as f64) / size.per_centre() as f64).max(2.0)
            };
            let mut polished = surface.clone();
            if let Some(centres) =
                fitter.reshape(&mut polished, &capacity, NOISE_TEST.reshaping_steps)
            {
                fitter.improve(
                    &mut polished,
                    centres.min(surface.size.centres),
                    NOISE_TEST.moving_steps,
                );
                fitter.rounding = Some(F32_ROUNDING);
                fitter.settle(&mut polished, NOISE_TEST.settling_steps);
                let to_beat =
                    (NOISE_TEST.to_beat * surface.error(held_out, held_out.rows)).min(QUIET);
                if polished.error(held_out, held_out.rows) < to_beat {
                    return Ok(Self { surface: polished, quiet: true, unexplained });
                }
            }
        }
        Ok(Self { surface, quiet: false, unexplained })
    }

    /// Drops inputs, the least useful first, down to the fewest with the lowest held-out error.
    fn screen(&mut self, sample: &Minibatches, held_out: &Minibatches) {
        let mut order = Relevance::new(&self.surface, sample).inputs;
        let mut surface = self.surface.clone();
        let mut lowest = surface.error(held_out, held_out.rows);
        while surface.size.inputs.len() > 1 {
            let Some(removal) = order.remove_cheapest(usize::MAX) else { return };
            surface.drop_input(removal.place, &removal.stand_in);
            let error = surface.error(held_out, held_out.rows);
            if error <= AS_GOOD * lowest {
                (self.surface, lowest) = (surface.clone(), lowest.min(error));
            }
        }
    }
}

/// A flat surface whose axes whiten these `inputs`.
///
/// If there can be an axis for each input, each stays as near its input as whitening allows, since
/// a table's columns tend to be the directions that matter. If not, they are principal components.
pub fn start(sample: &Minibatches, inputs: Vec<usize>) -> Result<Surface> {
    let count = inputs.len();
    let eigen = Eigen::new(covariance(sample, &inputs).as_ref(), Par::Seq)?;
    let gain = |variance: f64| ((1.0 + VARIANCE_FLOOR) / (variance + VARIANCE_FLOOR)).sqrt();
    let spanned = eigen.values.iter().filter(|&&variance| variance > LEAST_VARIANCE).count().max(1);
    let projection: Vec<f32> = if count <= MOST_AXES && 2 * spanned > count {
        let whitening = eigen.function(gain);
        (0..count)
            .flat_map(|axis| whitening.col_as_slice(axis))
            .map(|&weight| weight as f32)
            .collect()
    } else {
        let component = |at: usize| {
            let gain = gain(eigen.values[at]);
            eigen.vectors.col_as_slice(at).iter().map(move |weight| (weight * gain) as f32)
        };
        (0..count).rev().take(spanned.min(MOST_AXES)).flat_map(component).collect()
    };
    Ok(Surface::flat(inputs, sample.targets, projection))
}
