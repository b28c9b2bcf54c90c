//! Choosing how hard to prune, on held-out rows.

use rayon::prelude::*;

use super::net::Net;
use super::pass::{mean, squared_errors};
use super::split::HoldOutSplit;
use super::{FineTuning, TrainedNet};
use crate::data::Data;
use crate::fit::{Hyperparameters, Progress};
use crate::math::PairedDifference;
use crate::text::widened;

/// A pruned network, and how it does.
#[derive(Clone, Debug)]
pub struct PrunedNet {
    pub net: Net,
    /// The strength that pruned it.
    pub lambda: f32,
    /// Its squared error on each held-out row.
    pub errors: Vec<f32>,
}

impl PrunedNet {
    pub fn new(net: Net, lambda: f32, split: &HoldOutSplit) -> Self {
        Self { errors: squared_errors(&net, &split.held_out), net, lambda }
    }

    pub fn loss(&self) -> f32 {
        mean(&self.errors).min(f32::INFINITY)
    }

    /// The result of a search that chose this.
    pub fn found(self, polish: FineTuning) -> TrainedNet {
        let hyperparameters =
            Hyperparameters { lambda: Some(widened(self.lambda)), ..Default::default() };
        TrainedNet {
            net: self.net,
            errors: self.errors,
            polish,
            hyperparameters,
            curve: Vec::new(),
        }
    }

    /// Whether the held-out rows leave it plausible that this loses no more than `slack` to `best`:
    /// the excess, taken row by row, is within a standard error of that.
    fn rivals(&self, best: &Self, slack: f32) -> bool {
        let gaps = self.errors.iter().zip(&best.errors).map(|(a, b)| f64::from(a - b));
        let gap = PairedDifference::of_rows(gaps);
        gap.mean <= f64::from(slack) + gap.standard_error
    }
}

/// The lengths and strengths of a pruning. [`HoldOutSplit::steps`] scales Adam's steps.
pub struct Schedule {
    /// The rate under Adam, of which later stages take a share.
    pub rate: f32,
    /// The steps from random weights, which is the longest way.
    pub dense_steps: usize,
    /// The steps under the lasso, which bring the weights that will go near zero.
    pub shrinking_steps: usize,
    /// The proximal steps. They are few, since those weights have little way left.
    pub zeroing_steps: usize,
    /// The steps in which the survivors undo the lasso's bias.
    pub recovery_steps: usize,
    /// The steps on all rows, once a network is chosen.
    pub final_steps: usize,
    /// How much stronger each round's penalty is than the last one's.
    pub growth: f32,
    pub most_rounds: usize,
}

/// An `architecture`, and the rows that it is pruned on.
pub struct Pruner<'a, A> {
    pub architecture: &'a A,
    pub data: &'a Data,
    pub split: &'a HoldOutSplit,
}

/// A way to prune in four stages, which both papers share.
pub trait Pruning: Sync {
    const SCHEDULE: Schedule;

    /// Stage 1: a dense network from the `start`-th random weights.
    fn dense(&self, start: u64) -> PrunedNet;

    /// Stages 2 to 4: shrink with Adam, reach exact zeros, and let the survivors recover.
    fn prune(&self, from: &PrunedNet, lambda: f32) -> PrunedNet;

    /// A strength so low that it prunes next to nothing.
    fn weakest(&self, dense: &PrunedNet) -> f32;

    /// How hard a network is to read. There is no need to prune one that scores 0.
    fn complexity(&self, net: &Net) -> usize;

    /// How much above the `lowest` held-out error a simpler network may go.
    fn slack(&self, lowest: f32) -> f32;
}

/// Prunes once with the `given` strength, or else ever harder while the held-out error bears it.
///
/// That runs from two starts. The winner is the simplest candidate that [rivals](PrunedNet::rivals)
/// the most accurate one.
pub fn search<P: Pruning>(pruning: &P, given: Option<f32>, progress: Progress<'_>) -> PrunedNet {
    let path = |start| {
        let dense = pruning.dense(start);
        let mut lambda = given.unwrap_or_else(|| pruning.weakest(&dense));
        let mut path = vec![pruning.prune(&dense, lambda)];
        for round in (1..P::SCHEDULE.most_rounds).take_while(|_| given.is_none()) {
            let (last, lowest) = (&path[round - 1], most_accurate(&path).loss());
            if pruning.complexity(&last.net) == 0
                || last.loss() > 2.0 * lowest + pruning.slack(lowest)
            {
                break;
            }
            progress("pruning", round, P::SCHEDULE.most_rounds);
            lambda *= P::SCHEDULE.growth;
            path.push(pruning.prune(last, lambda));
        }
        path
    };
    progress("training", 0, 1);
    let candidates: Vec<PrunedNet> = (0..2).into_par_iter().flat_map_iter(path).collect();
    let best = most_accurate(&candidates);
    let rivals = candidates.iter().filter(|each| each.rivals(best, pruning.slack(best.loss())));
    // Errors are ordered as their bits are.
    let rank = |rival: &&PrunedNet| (pruning.complexity(&rival.net), rival.loss().to_bits());
    rivals.min_by_key(rank).unwrap_or(best).clone()
}

fn most_accurate(candidates: &[PrunedNet]) -> &PrunedNet {
    candidates.iter().min_by(|a, b| a.loss().total_cmp(&b.loss())).expect("there is a candidate")
}

/// The costs λ / |size|^γ of an adaptive lasso: they spare what an earlier fit found large.
pub fn adaptive_cost(lambda: f32, size: f32, gamma: f32) -> f32 {
    // Larger costs prune no harder, and their squares would overflow in the optimiser.
    (lambda / size.abs().powf(gamma).max(f32::MIN_POSITIVE)).min(1e6)
}
