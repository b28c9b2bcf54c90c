//! An average of several large surfaces, which labels extra rows for a small model to learn from.
//!
//! With few rows a model with free centres fits the noise, each time in another way. The average
//! does not, and it says what lies between the rows.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use smolfit_core::vector::add_scaled;

use super::ranks::Ranks;
use super::{Growth, start};
use crate::data::{Data, Stream};
use crate::error::Result;
use crate::math::Matrix;
use crate::math::lanes::{BATCH, flat, splat};
use crate::math::simd::vectorised;
use crate::math::surface::Surface;
use crate::math::surface::fitter::Fitter;
use crate::math::surface::pass::set_closeness;

/// The fewer the rows, the more a student owes to its teacher, and below this it gets a better one.
pub const FEW_ROWS: usize = 4000;
/// The parameters of each member, if there are rows enough.
const PARAMETERS: usize = 1300;
/// A member that leaves less of the variance than this is good, however well others do.
const CLOSE_FIT: f64 = 0.05 * 0.05;
const INVENTED_ROWS: usize = 24_576;
/// Measured rows are repeated up to this many, so that they keep a say.
const MEASURED_ROWS: usize = 8192;
/// The chance that an invented row takes an input from the neighbour of its row.
const SWAP: f64 = 0.3;
/// The mean deviation of the noise on an invented row's inputs.
const JITTER: f64 = 0.06;
/// A member with over this many times the best one's squared error has failed to learn.
const FAR_BEHIND: f64 = 4.0;

/// How much work goes into a teacher.
struct Ensemble {
    members: usize,
    growth: Growth,
}

impl Ensemble {
    /// Members may fit some noise, since the average cancels it.
    const USUAL: Self = Self {
        members: 6,
        growth: Growth {
            rows_per_centre: 6,
            centres: [3, 128],
            steps_between: 500,
            steps_at_end: 2000,
        },
    };
    /// For [few rows](FEW_ROWS): twice the members, each trained for twice as long.
    const THOROUGH: Self = Self {
        members: 12,
        growth: Growth { steps_between: 1000, steps_at_end: 4000, ..Self::USUAL.growth },
    };

    fn for_rows(rows: usize) -> Self {
        if rows < FEW_ROWS { Self::THOROUGH } else { Self::USUAL }
    }
}

/// The members of the average.
#[derive(Clone, Debug)]
pub struct Teacher {
    /// The odd ones see their inputs through `ranks`.
    members: Vec<Surface>,
    /// Each member's squared error on the rows that it has learnt.
    errors: Vec<f64>,
    ranks: Ranks,
}

impl Teacher {
    /// Fits standardised `data`.
    pub fn new(data: &Data) -> Result<Self> {
        let ranks = Ranks::new(&data.inputs);
        let inputs = || (0..data.inputs.columns()).collect();
        let starts = [
            start(&data.in_batches(), inputs())?,
            start(&ranks.apply(data).in_batches(), inputs())?,
        ];
        let count = Ensemble::for_rows(data.rows()).members;
        let members = starts.iter().cycle().take(count).cloned().collect();
        let mut teacher = Self { members, errors: Vec::new(), ranks };
        teacher.learn(data);
        Ok(teacher)
    }

    /// Carries on with standardised `data`, which holds the earlier rows and more.
    pub fn learn(&mut self, data: &Data) {
        let views = [data, &self.ranks.apply(data)];
        let growth = Ensemble::for_rows(data.rows()).growth;
        let errors = self.members.par_iter_mut().enumerate().map(|(index, member)| {
            let mut rng = data.rng(Stream::TeacherMember(index));
            let sample = views[index % 2].in_shuffled_batches(&mut rng);
            let most = PARAMETERS / member.size.per_centre();
            growth.run(&mut Fitter::new(&sample, rng), member, most)
        });
        self.errors = errors.collect();
    }

    /// The members that see the inputs as they are.
    pub fn plain_members(&self) -> impl Iterator<Item = &Surface> {
        self.members.iter().step_by(2)
    }

    /// The rows of standardised `data`, and many invented ones near them.
    pub fn augmented(&self, data: &Data) -> Data {
        let inputs = invent(data, &self.ranks, &mut data.rng(Stream::InventedRows));
        let targets = Matrix::zeros(inputs.rows(), data.targets.columns());
        let mut augmented = Data::independent(inputs, targets, data.seed);
        let (plain, ranked) =
            rayon::join(|| augmented.in_batches(), || self.ranks.apply(&augmented).in_batches());
        // Leave out any member that fits even its own training rows badly.
        let limit =
            (FAR_BEHIND * self.errors.iter().copied().fold(f64::INFINITY, f64::min)).max(CLOSE_FIT);
        let members =
            self.members.par_iter().enumerate().filter(|&(index, _)| self.errors[index] <= limit);
        let labels: Vec<Matrix> =
            members.map(|(index, member)| member.predict([&plain, &ranked][index % 2])).collect();
        for member in &labels {
            add_scaled(
                augmented.targets.as_mut_slice(),
                1.0 / labels.len() as f64,
                member.as_slice(),
            );
        }
        for _ in 0..MEASURED_ROWS.div_ceil(data.rows()) {
            data.inputs.iter_rows().for_each(|row| augmented.inputs.push_row(row));
            data.targets.iter_rows().for_each(|row| augmented.targets.push_row(row));
        }
        augmented
    }
}

/// Rows like those of `data`: each crosses a row with a near one, and adds a little noise.
///
/// Crossing keeps an input with a few set values on those values, where interpolating would spend
/// the model on places that never occur.
fn invent(data: &Data, ranks: &Ranks, rng: &mut impl Rng) -> Matrix {
    let sample = data.in_shuffled_batches(rng);
    let batches: Vec<_> = sample.batches().collect();
    // The neighbour is the nearest of this many rows.
    let rivals = (data.rows() / 8).clamp(1, BATCH);
    let (mut rows, mut invented) = (Matrix::zeros(0, sample.inputs), Vec::new());
    for row in data.inputs.iter_rows().cycle().take(INVENTED_ROWS) {
        let batch = batches[rng.random_range(..batches.len())];
        let centre: Vec<[f32; 2]> = row.iter().map(|&value| [value as f32, 1.0]).collect();
        let mut closeness = splat(0.0);
        vectorised(
            #[inline(always)]
            || set_closeness(&mut closeness, batch.inputs, &centre),
        );
        let others = flat(&closeness)[..rivals]
            .iter()
            .enumerate()
            .filter(|&(_, &closeness)| closeness < 1.0);
        let neighbour =
            others.max_by_key(|(_, closeness)| closeness.to_bits()).map_or(0, |(lane, _)| lane);
        let jitter = 2.0 * JITTER * rng.random::<f64>();
        invented.clear();
        invented.extend(row.iter().zip(batch.inputs).enumerate().map(|(input, (&own, column))| {
            let value = if rng.random_bool(SWAP) { flat(column)[neighbour].into() } else { own };
            // Where a skewed input's values crowd, a plain step would leap over most of them.
            let step = jitter * rng.sample::<f64, _>(StandardNormal);
            let limit = 4.0 * (ranks.nudge(input, value, step) - value).abs();
            value + step.abs().min(limit).copysign(step)
        }));
        rows.push_row(&invented);
    }
    rows
}
