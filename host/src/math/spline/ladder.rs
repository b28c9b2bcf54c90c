//! The best spline of each size, from one straight piece up to as many as are of use.

use rayon::prelude::*;
use smolfit_core::model::spline::MAX_DEGREE;

use super::knots::{Aim, Pieces};
use super::solve::Space;
use super::{Axis, Samples, Spline, encoded_len};
use crate::math::correlation;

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
    /// With one input, what each possible piece would achieve.
    pieces: Option<Pieces>,
    rungs: Vec<Rung>,
}

impl Ladder {
    /// Fits splines of up to `most_bytes`. If they `may_drop` inputs, some axes may have degree 0.
    pub fn new(samples: Samples, most_bytes: usize, may_drop: bool) -> Self {
        let pieces = (samples.ranges.len() == 1).then(|| Pieces::new(&samples));
        let rungs = match &pieces {
            Some(pieces) => curves(&samples, pieces, most_bytes),
            None => surfaces(&samples, most_bytes, may_drop),
        };
        Self { samples, pieces, rungs }
    }

    /// The smallest spline that is as good as any that `fits`.
    pub fn best(&self, fits: Fits<'_>) -> Option<Spline> {
        self.best_rung(fits).map(|rung| rung.spline.clone())
    }

    /// As [`best`](Self::best), with the knots and controls moved to lower the worst error.
    pub fn least_worst(&self, fits: Fits<'_>) -> Option<Spline> {
        let Rung { spline, is_smooth, .. } = self.best_rung(fits)?;
        let space = Space::new(&self.samples, spline.axes.clone(), *is_smooth);
        let misses = space.misses(spline);
        // Where errors do not run on from one sample to the next, the worst are noise.
        let [later, earlier] =
            [&misses[1..], &misses[..misses.len() - 1]].map(|part| part.iter().copied());
        if self.samples.is_noisy && correlation(later, earlier) < 0.5 {
            return Some(spline.clone());
        }
        let Axis { gains, degree, .. } = &spline.axes[0];
        let knots = self
            .pieces
            .as_ref()
            .and_then(|pieces| pieces.knots(*degree, Aim::Even).nth(gains.len() - 1));
        let even = knots.map(|knots| {
            Space::new(&self.samples, vec![axis_at(&self.samples, &knots, *degree)], false)
        });
        let tries = [Some(space), even]
            .into_iter()
            .flatten()
            .filter_map(|space| lawson(&space, misses.len()));
        tries.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, spline)| spline)
    }

    fn best_rung(&self, fits: Fits<'_>) -> Option<&Rung> {
        let within = self.rungs.iter().filter(|rung| fits(&rung.spline));
        let lowest = within.clone().map(|rung| rung.score).fold(f64::INFINITY, f64::min).max(1.0);
        let good = within.filter(|rung| rung.score <= AS_GOOD * lowest);
        // Numbers that are not negative are ordered as their bits are.
        good.min_by_key(|rung| (rung.spline.encoded_len(), rung.score.to_bits()))
    }
}

/// Lawson's way to a low worst error: each round of least squares gives more weight to the samples
/// that the last one missed most.
fn lawson(space: &Space<'_>, samples: usize) -> Option<(f64, Spline)> {
    const ROUNDS: usize = 16;
    let mut emphasis = vec![1.0; samples];
    let rounds = (0..ROUNDS).map_while(|_| {
        let spline = space.fit(|sample| emphasis[sample])?;
        let misses = space.misses(&spline);
        let error = worst(&misses);
        emphasis
            .iter_mut()
            .zip(&misses)
            .for_each(|(emphasis, miss)| *emphasis *= miss.abs() + 0.02 * error);
        let largest = worst(&emphasis);
        emphasis.iter_mut().for_each(|emphasis| *emphasis = (*emphasis / largest).max(1e-5));
        Some((error, spline))
    });
    rounds.min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The one axis whose inner knots are at these samples.
fn axis_at(samples: &Samples, knots: &[usize], degree: usize) -> Axis {
    let knots: Vec<f64> = knots.iter().map(|&sample| samples.inputs[(sample, 0)]).collect();
    Axis::new(samples.ranges[0], &knots, degree)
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
fn curves(samples: &Samples, pieces: &Pieces, most_bytes: usize) -> Vec<Rung> {
    // Corners get more out of each byte. With noise they would follow it, so both ways are tried.
    let kinds = (1..=MAX_DEGREE).flat_map(|degree| [(degree, false), (degree, true)]);
    let kinds: Vec<_> = kinds
        .filter(|&(degree, is_smooth)| !is_smooth || (samples.is_noisy && degree > 1))
        .collect();
    let ladders = kinds.into_par_iter().flat_map_iter(|(degree, is_smooth)| {
        let counts = pieces
            .knots(degree, if samples.is_noisy { Aim::LeastSquares } else { Aim::Even })
            .take(MOST_PIECES);
        // Among many pieces, one more changes little.
        let counts = counts.filter(|knots| (knots.len() + 1).is_multiple_of(1 + knots.len() / 16));
        let axes = counts.map(|knots| vec![axis_at(samples, &knots, degree)]);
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
    let mut within: Vec<f64> = values.filter(|&x| axis.piece(x) == piece).collect();
    within.sort_by(f64::total_cmp);
    within.dedup();
    // Each half needs samples to spare, or it would swing between them.
    let cut = (axis.degree == MAX_DEGREE && within.len() >= 2 * (MAX_DEGREE + 2)).then(|| {
        let mut knots = axis.knots[1..axis.gains.len()].to_vec();
        knots.insert(piece, within[within.len() / 2]);
        Axis::new(samples.ranges[index], &knots, axis.degree)
    });
    higher.chain(cut.filter(|cut| cut.gains.len() > axis.gains.len()).map(with)).collect()
}
