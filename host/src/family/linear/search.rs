//! Cross-validation: all folds walk a path together, until their held-out error stops falling.

use rayon::prelude::*;
use smolfit_core::descent::Rule;

use super::design::LeastSquares;
use super::plan::PathMethod;
use super::walker;
use crate::error::Result;
use crate::math::PairedDifference;

/// Positions that folds pass between two looks at their total, which keeps the threads busy.
const STRIDE: usize = 4;
/// The walk ends when this many positions, a factor of 2.5 in λ or in steps, have gained nothing.
const PATIENCE: usize = 8;
/// The first positions may be too close together to show progress.
const LEAST_POSITIONS: usize = 24;
/// A loss this share above its least is past its best, and not just level.
const OVERFITTED: f64 = 0.01;
/// With no more inputs than this, a whole path costs little.
const FEW_INPUTS: usize = 32;
/// A smaller share of the loss is no gain.
const NEGLIGIBLE: f64 = 1e-4;

/// One fold at one position.
pub struct FoldPoint {
    pub weights: Vec<f64>,
    /// Summed over the held-out rows.
    loss: f64,
    pub squared_error: f64,
}

/// What the folds found along one plan's path.
pub struct ValidationPath {
    pub positions: Vec<f64>,
    /// For each fold, a stop at each position that was reached.
    pub stops: Vec<Vec<FoldPoint>>,
}

impl ValidationPath {
    pub fn run(plan: &PathMethod, positions: Vec<f64>, folds: &[LeastSquares<'_>]) -> Result<Self> {
        let mut memories = vec![Vec::new(); folds.len()];
        let starts = folds.par_iter().zip(&mut memories);
        let mut walkers = starts
            .map(|(fold, memory)| walker::start(plan, fold, memory))
            .collect::<Result<Vec<_>>>()?;
        let mut trial = Self { positions, stops: folds.iter().map(|_| Vec::new()).collect() };
        let (rows, size) = (folds[0].subset.rows(), folds[0].moments.len());
        // An error can have several minima, so a path that is cheap is walked to its end.
        let is_exhaustive =
            size <= FEW_INPUTS || matches!(plan, PathMethod::Ridge | PathMethod::GradientFlow);
        // A level error may fall again, unless the fit is about to interpolate its rows.
        let rise = if size < rows { OVERFITTED } else { 0.0 };

        for stretch in trial.positions.clone().chunks(STRIDE) {
            let walks = walkers.par_iter_mut().zip(folds).zip(&mut trial.stops);
            let walks = walks.map(|((walker, fold), stops)| {
                let mut has_more = true;
                for &position in stretch {
                    has_more = walker.reach(position)?;
                    stops.push(FoldPoint::new(plan, fold, walker.weights()));
                }
                Ok(has_more)
            });
            let has_more = walks.collect::<Result<Vec<_>>>()?.contains(&true);
            if !has_more || !is_exhaustive && trial.has_stalled(rise) {
                break;
            }
        }
        Ok(trial)
    }

    /// How many positions were reached.
    pub fn len(&self) -> usize {
        self.stops[0].len()
    }

    /// Whether this path's least loss is under the `other`'s by more than a standard error.
    pub fn beats(&self, other: &Self, except: Option<usize>) -> bool {
        let [own, others] =
            [self, other].map(|trial| trial.losses(trial.best_position(except), except));
        let gains: Vec<_> = others.zip(own).map(|(other, own)| other - own).collect();
        let gain = PairedDifference::of_folds(&gains);
        gain.mean > gain.standard_error
    }

    /// Among near ties for the least loss this is the earliest, and so the sparsest.
    fn best_position(&self, except: Option<usize>) -> usize {
        let least = (0..self.len()).map(|at| self.loss(at, except)).fold(f64::INFINITY, f64::min);
        (0..self.len()).find(|&at| self.loss(at, except) <= least * (1.0 + NEGLIGIBLE)).unwrap_or(0)
    }

    /// The loss at a position, summed over all folds but `except`.
    fn loss(&self, at: usize, except: Option<usize>) -> f64 {
        self.losses(at, except).sum()
    }

    fn losses(&self, at: usize, except: Option<usize>) -> impl Iterator<Item = f64> {
        let counted = self.stops.iter().enumerate().filter(move |&(fold, _)| Some(fold) != except);
        counted.map(move |(_, stops)| stops[at].loss)
    }

    /// Whether the loss has stopped falling, and stands at least the share `rise` above its least.
    fn has_stalled(&self, rise: f64) -> bool {
        if self.len() < LEAST_POSITIONS {
            return false;
        }
        let least = |end| (0..end).map(|at| self.loss(at, None)).fold(f64::INFINITY, f64::min);
        let (first, earlier, now) = (least(1), least(self.len() - PATIENCE), least(self.len()));
        // Go on while the recent gain is a large share of the whole gain: the search is still at
        // its start.
        earlier - now <= (NEGLIGIBLE * now).min(0.1 * (first - now))
            && self.loss(self.len() - 1, None) >= now * (1.0 + rise)
    }
}

impl FoldPoint {
    fn new(plan: &PathMethod, fold: &LeastSquares<'_>, weights: &[f64]) -> Self {
        let errors = fold.held_out_errors(weights);
        let squared_error = errors.iter().map(|error| error * error).sum();
        let loss = match plan.rule() {
            Some(Rule::Sign) => errors.iter().map(|error| error.abs()).sum(),
            _ => squared_error,
        };
        Self { weights: weights.to_vec(), loss, squared_error }
    }
}

/// The trial and the position to use, leaving the fold `except` out of the choice. Trials come
/// sparsest first, and a later one must clearly beat the best so far.
pub fn best(trials: &[ValidationPath], except: Option<usize>) -> (usize, usize) {
    let contest = |holder: usize, next: usize| {
        if trials[next].beats(&trials[holder], except) { next } else { holder }
    };
    let winner = (1..trials.len()).fold(0, contest);
    (winner, trials[winner].best_position(except))
}
