//! The best spline of each size, from one straight piece up to as many as are of use.

use rayon::prelude::*;
use smolfit_core::model::spline::MAX_DEGREE;

use super::knots::Pieces;
use super::solve::Space;
use super::{Axis, Samples, Spline, encoded_len};
use crate::math::{correlation, percentile};

const MOST_PIECES: usize = 96;
/// The time of a fit grows with the cube of its controls.
const MOST_CONTROLS: usize = 420;
/// A search ends after this many larger splines that are no better.
const PATIENCE: usize = 4;
/// A score within this factor of the lowest is as good.
const AS_GOOD: f64 = 1.002;
/// A knot that is chosen to suit noise flatters a fit as much as this many controls do.
const KNOT_FREEDOM: f64 = 2.5;

/// Says whether there is room for a spline.
type Fits<'a> = &'a dyn Fn(&Spline) -> bool;

struct Rung {
    spline: Spline,
    is_smooth: bool,
    /// The error to expect, or the worst one if there is no noise. Up to 1 is negligible.
    score: f64,
    squared_error: f64,
}

pub(crate) struct Ladder {
    samples: Samples,
    rungs: Vec<Rung>,
}

impl Ladder {
    /// Fits splines of up to `most_bytes`. If they `may_drop` inputs, some axes may have degree 0.
    pub fn new(samples: Samples, most_bytes: usize, may_drop: bool) -> Self {
        let rungs = match samples.ranges.len() {
            1 => curves(&samples, most_bytes),
            _ => surfaces(&samples, most_bytes, may_drop),
        };
        Self { samples, rungs }
    }

    /// The smallest spline that is as good as any that `fits`.
    pub fn best(&self, fits: Fits<'_>) -> Option<Spline> {
        self.best_rung(fits).map(|rung| rung.spline.clone())
    }

    /// As [`best`](Self::best), with the controls moved to lower the worst error. This is Lawson's
    /// method: each round gives more weight to the samples that were missed most.
    pub fn least_worst(&self, fits: Fits<'_>) -> Option<Spline> {
        const ROUNDS: usize = 12;
        let rung = self.best_rung(fits)?;
        let space = Space::new(&self.samples, rung.spline.axes.clone(), rung.is_smooth);
        let mut misses = space.misses(&rung.spline);
        let (mut best, mut emphasis) =
            ((worst(&misses), rung.spline.clone()), vec![1.0; misses.len()]);
        // Where errors do not run on from one sample to the next, the worst are noise.
        let runs_on =
            correlation(misses[1..].iter().copied(), misses[..misses.len() - 1].iter().copied())
                > 0.5;
        for _ in 0..if runs_on || !self.samples.is_noisy { ROUNDS } else { 0 } {
            emphasis
                .iter_mut()
                .zip(&misses)
                .for_each(|(emphasis, miss)| *emphasis *= miss.abs() + 0.05 * best.0);
            let largest = worst(&emphasis);
            emphasis.iter_mut().for_each(|emphasis| *emphasis = (*emphasis / largest).max(1e-4));
            let Some(spline) = space.fit(|sample| emphasis[sample]) else { break };
            misses = space.misses(&spline);
            if worst(&misses) < best.0 {
                best = (worst(&misses), spline);
            }
        }
        Some(best.1)
    }

    fn best_rung(&self, fits: Fits<'_>) -> Option<&Rung> {
        let within = self.rungs.iter().filter(|rung| fits(&rung.spline));
        let lowest = within.clone().map(|rung| rung.score).fold(f64::INFINITY, f64::min).max(1.0);
        let good = within.filter(|rung| rung.score <= AS_GOOD * lowest);
        // Numbers that are not negative are ordered as their bits are.
        good.min_by_key(|rung| (rung.spline.encoded_len(), rung.score.to_bits()))
    }
}

fn worst(misses: &[f64]) -> f64 {
    misses.iter().fold(0.0, |worst, miss| miss.abs().max(worst))
}

impl Rung {
    fn new(samples: &Samples, axes: Vec<Axis>, is_smooth: bool) -> Option<(Self, Vec<f64>)> {
        let knots: usize = axes.iter().map(|axis| axis.gains.len() - 1).sum();
        let space = Space::new(samples, axes, is_smooth);
        let spline = space.fit(|_| 1.0)?;
        let misses = space.misses(&spline);
        let (count, squared_error) =
            (misses.len() as f64, misses.iter().map(|miss| miss * miss).sum::<f64>());
        // Generalised cross-validation, with the usual 40% more freedom against overfitting.
        let spare = 1.0 - (1.4 * space.freedom() as f64 + KNOT_FREEDOM * knots as f64) / count;
        let score = if samples.is_noisy {
            (squared_error / count).sqrt() / spare.max(1e-9)
        } else {
            worst(&misses)
        };
        Some((Self { spline, is_smooth, score, squared_error }, misses))
    }
}

/// Takes `rungs` until one has a negligible error, or they have stopped getting better.
fn climb(rungs: impl Iterator<Item = Rung>) -> Vec<Rung> {
    let (mut taken, mut best) = (Vec::<Rung>::new(), 0);
    for rung in rungs {
        if taken.get(best).is_none_or(|best| rung.score < best.score) {
            best = taken.len();
        }
        taken.push(rung);
        if taken[best].score <= 1.0 || taken.len() > best + PATIENCE + best / 2 {
            break;
        }
    }
    taken
}

/// For each degree, ever more pieces with the best knots.
fn curves(samples: &Samples, most_bytes: usize) -> Vec<Rung> {
    let pieces = Pieces::new(samples);
    // Corners get more out of each byte. With noise they would follow it, so both ways are tried.
    let kinds = (1..=MAX_DEGREE).flat_map(|degree| [(degree, false), (degree, true)]);
    let kinds: Vec<_> = kinds
        .filter(|&(degree, is_smooth)| !is_smooth || (samples.is_noisy && degree > 1))
        .collect();
    let ladders = kinds.into_par_iter().flat_map_iter(|(degree, is_smooth)| {
        let counts = pieces.knots(degree).take(MOST_PIECES);
        // Among many pieces, one more changes little.
        let counts = counts.filter(|knots| (knots.len() + 1).is_multiple_of(1 + knots.len() / 16));
        let axes = counts.map(|knots| {
            let knots: Vec<f64> = knots.iter().map(|&sample| samples.inputs[(sample, 0)]).collect();
            vec![Axis::new(samples.ranges[0], &knots, degree)]
        });
        let axes = axes.take_while(|axes| encoded_len(axes) <= most_bytes);
        climb(axes.filter_map(|axes| Some(Rung::new(samples, axes, is_smooth)?.0)))
    });
    ladders.collect()
}

/// From a plane on, each time with the one refinement that gains most for its bytes.
fn surfaces(samples: &Samples, most_bytes: usize, may_drop: bool) -> Vec<Rung> {
    let is_smooth = samples.is_noisy;
    let flat = samples.ranges.iter().map(|&range| Axis::new(range, &[], usize::from(!may_drop)));
    let first = Rung::new(samples, flat.collect(), is_smooth);
    let rungs = std::iter::successors(first, |(last, misses)| {
        let choices = (0..samples.ranges.len())
            .flat_map(|axis| refinements(samples, &last.spline.axes, axis, misses));
        let is_small = |axes: &Vec<Axis>| {
            encoded_len(axes) <= most_bytes
                && axes.iter().map(Axis::controls).product::<usize>() <= MOST_CONTROLS
        };
        let choices: Vec<Vec<Axis>> = choices.filter(is_small).collect();
        let gain = |rung: &Rung| {
            (last.squared_error / rung.squared_error).ln()
                / (rung.spline.encoded_len() - last.spline.encoded_len()) as f64
        };
        let rungs: Vec<_> = choices
            .into_par_iter()
            .filter_map(|axes| Rung::new(samples, axes, is_smooth))
            .collect();
        rungs.into_iter().max_by(|a, b| gain(&a.0).total_cmp(&gain(&b.0)))
    });
    climb(
        rungs
            .map(|(rung, _)| rung)
            .filter(|rung| rung.spline.axes.iter().any(|axis| axis.degree > 0)),
    )
}

/// The `axes` with a higher degree along one, or with its worst piece cut in two.
fn refinements(samples: &Samples, axes: &[Axis], index: usize, misses: &[f64]) -> Vec<Vec<Axis>> {
    let (axis, values) = (&axes[index], samples.inputs.column(index));
    let with = |axis: Axis| [&axes[..index], &[axis], &axes[index + 1..]].concat();
    let higher =
        (axis.degree + 1..=MAX_DEGREE).take(2).map(|degree| with(Axis { degree, ..axis.clone() }));

    let mut errors = vec![0.0; axis.gains.len()];
    values.clone().zip(misses).for_each(|(x, miss)| errors[axis.piece(x)] += miss * miss);
    let piece = (0..errors.len()).max_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
    let within: Vec<f64> = values.filter(|&x| axis.piece(x) == piece).collect();
    let cut = (axis.degree == MAX_DEGREE && !within.is_empty()).then(|| {
        let mut knots = axis.knots[1..axis.gains.len()].to_vec();
        knots.insert(piece, percentile(within.into_iter(), 50));
        Axis::new(samples.ranges[index], &knots, axis.degree)
    });
    higher.chain(cut.filter(|cut| cut.gains.len() > axis.gains.len()).map(with)).collect()
}
