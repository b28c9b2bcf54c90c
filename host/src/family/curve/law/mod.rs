//! What a few points say of the curve between them.
//!
//! An expert straightens a sensor's law with a logarithm, a reciprocal or a divider's logit, and
//! fits something plain to what is left. Here every such account is a [hypothesis](prior), and is
//! weighed by how well it [predicts the points](process). The curve is their average, and their
//! spread is its error between the points.

mod basis;
mod points;
mod prior;
mod process;

pub(super) use points::Points;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rayon::prelude::*;

use self::prior::{COORDINATES, Hypothesis};
use self::process::Process;
use crate::math::monte_carlo::{Effort, sample};
use crate::math::{Matrix, percentile};

/// The hypotheses that are averaged.
const MEMBERS: usize = 96;
/// More points than this show their noise, whatever the prior expects.
const SHOWS_NOISE: usize = 24;

/// The curve at some probes.
#[derive(Clone, Debug)]
pub(super) struct Law {
    /// The best guess at each probe.
    pub targets: Vec<f64>,
    /// The distance from it that two curves in three stay within.
    pub doubts: Vec<f64>,
    /// A row for each of several curves that the points allow as well.
    pub draws: Matrix,
    /// For each of those, the deviation at each point of any noise that repeats do not show.
    noise: Matrix,
}

impl Law {
    /// The law of `points` at `probes`, which have the same columns.
    pub fn infer(points: &Points, probes: &Matrix, rng: &mut impl Rng) -> Option<Self> {
        let mut law = Self::average(points, probes, rng)?;
        if points.inputs.columns() == 1 && !points.show_their_error() && !points.is_repeated {
            law.bend_through(points, probes.as_slice());
        }
        if points.is_repeated || !points.show_their_error() || points.len() > SHOWS_NOISE {
            return Some(law);
        }
        // The curve trusts a few points, but its error allows that they were noisy readings.
        let mut readings = points.clone();
        (readings.is_table, readings.may_be_rough) = (false, true);
        let Self { draws, noise, .. } = Self::average(&readings, probes, rng)?;
        Some(Self { draws, noise, ..law })
    }

    /// The rows of [`noise`](Self::noise), but for the noisiest twentieth.
    pub fn credible_noise(&self) -> Vec<&[f64]> {
        let mut rows: Vec<&[f64]> = self.noise.iter_rows().collect();
        // Numbers that are not negative are ordered as their bits are.
        rows.sort_by_cached_key(|row| row.iter().sum::<f64>().to_bits());
        rows.truncate(rows.len() - rows.len() / 20);
        rows
    }

    /// Makes a curve meet a handful of `points`, but for a trace. What it took for noise is spread
    /// evenly over the gaps beside each point, and so cannot bow a long gap further on.
    fn bend_through(&mut self, points: &Points, probes: &[f64]) {
        const TRACE: f64 = 5e-5;
        let ([low, high], last) = (points.target_range, probes.len() - 1);
        let misses = points.inputs.column(0).zip(&points.targets).map(|(reading, target)| {
            let probe = probes.partition_point(|&probe| (probe as f32) < reading as f32).min(last);
            let (miss, trace) =
                (target - self.targets[probe], TRACE * (high - low).min(10.0 * target.abs()));
            (probe, miss - miss.clamp(-trace, trace))
        });
        let misses: Vec<(usize, f64)> = misses.collect();
        for &[(start, first), (end, second)] in misses.array_windows() {
            for probe in start..end + usize::from(end == last && start < end) {
                let share = (probes[probe] - probes[start]) / (probes[end] - probes[start]);
                self.targets[probe] += first + share * (second - first);
            }
        }
    }

    fn average(points: &Points, probes: &Matrix, rng: &mut impl Rng) -> Option<Self> {
        let process =
            |place: &[f64; COORDINATES]| Process::new(&Hypothesis::new(place, points), points);
        let likelihood =
            |place: &_| process(place).map_or(f64::NAN, |process| process.log_likelihood());
        let places = sample(effort(points), rng, &likelihood);
        let members = places.iter().step_by(places.len().div_ceil(MEMBERS).max(1));
        let members: Vec<(_, u64)> = members.map(|place| (place, rng.random())).collect();

        let sides = points.scaled_sides(probes);
        let curves = members.par_iter().filter_map(|&(place, seed)| {
            let process = process(place)?;
            let weights =
                [process.mean(), process.draw(&mut Xoshiro256PlusPlus::seed_from_u64(seed))];
            let [mean, draw] = weights
                .map(|weights| process.curve(&weights, probes.column(0).zip(sides.iter_rows())));
            mean.iter()
                .chain(&draw)
                .all(|target| target.is_finite())
                .then_some(((mean, draw), process.noise))
        });
        let ((means, draws), noise): ((Vec<_>, Vec<_>), Vec<_>) = curves.unzip();
        let at =
            |probe: usize| trimmed_mean(means.iter().map(|mean: &Vec<f64>| mean[probe]).collect());
        (!means.is_empty()).then_some(())?;
        let (targets, draws): (Vec<f64>, _) =
            ((0..probes.rows()).map(at).collect(), Matrix::new(probes.rows(), draws.concat()));
        let doubt = |(probe, target): (usize, &f64)| {
            percentile(draws.column(probe).map(|draw| (draw - target).abs()), 68)
        };
        let doubts = targets.iter().enumerate().map(doubt).collect();
        Some(Self { targets, doubts, draws, noise: Matrix::new(points.len(), noise.concat()) })
    }
}

/// Each trial costs the square of the points or more, and many points leave less to doubt.
fn effort(points: &Points) -> Effort {
    let particles = (512 * 20 / points.len().max(20)).max(96);
    // Other data go through folds, and so are fitted many times.
    let particles =
        if points.is_calibration() || points.is_invertible { particles } else { particles / 3 };
    Effort { particles, moves: 10 }
}

/// The mean of the middle three fifths, which no wild member can move.
fn trimmed_mean(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    let middle = &values[values.len() / 5..values.len() - values.len() / 5];
    middle.iter().sum::<f64>() / middle.len() as f64
}
