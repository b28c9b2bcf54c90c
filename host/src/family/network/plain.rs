//! A dense network, stopped early.

use rayon::prelude::*;
use smolfit_core::model::network::Activation;

use super::net::Net;
use super::options::{pace, strength};
use super::pass::squared_errors;
use super::split::HoldOutSplit;
use super::trainer::{Penalty, StoppedNet, stop_early};
use super::{Architecture, FineTuning, ScaledRows, TrainedNet, diverged, ship};
use crate::data::{Data, Stream};
use crate::error::Result;
use crate::fit::{Fit, Hyperparameters, Job};
use crate::math::lanes::BATCH;
use crate::text::widened;

/// The strengths of the Jacobian penalty to choose from.
const JACOBIAN_STRENGTHS: [f32; 5] = [1e-4, 1e-3, 1e-2, 3e-2, 1e-1];
/// Unless it stops early, training takes this many passes over the rows, within these steps. The
/// lower bound gives few rows time to converge, and the upper one bounds the wait.
const MOST_PASSES: usize = 10;
const STEP_LIMITS: [usize; 2] = [20_000, 100_000];

pub struct PlainNetwork<'a> {
    job: Job<'a>,
    hidden: Vec<usize>,
    /// The penalties to try. `None` is a ridge that follows the held-out error.
    penalties: Vec<Option<Penalty>>,
}

impl<'a> PlainNetwork<'a> {
    pub fn new(job: Job<'a>) -> Self {
        let (options, jacobian) = (job.options, |lambda| Some(Penalty::Jacobian(lambda)));
        let penalties = match (options.jacobian, strength(options.jacobian)) {
            (None, _) => vec![strength(options.lambda).map(Penalty::Ridge)],
            (_, Some(lambda)) => vec![jacobian(lambda)],
            _ => JACOBIAN_STRENGTHS.map(jacobian).to_vec(),
        };
        Self { job, hidden: options.hidden.clone(), penalties }
    }

    fn hidden_layers(&self, data: &Data) -> Vec<usize> {
        // Few rows cannot tell wide layers from narrow ones, which are quicker and smaller.
        let width = data.rows().isqrt().next_multiple_of(16).clamp(32, 64);
        if self.hidden.is_empty() { vec![width; 2] } else { self.hidden.clone() }
    }
}

impl Architecture for PlainNetwork<'_> {
    fn search(&self, data: &Data, split: &HoldOutSplit) -> Result<TrainedNet> {
        let (options, hidden) = (self.job.options, self.hidden_layers(data));
        let pace = pace(options, adam_rate(&hidden));
        let activations = match options.activation {
            Some(kind) => vec![kind.into()],
            None => vec![Activation::Tanh, Activation::Relu],
        };
        let usual_steps = (MOST_PASSES * data.rows() / BATCH).clamp(STEP_LIMITS[0], STEP_LIMITS[1]);
        let most_steps = options.steps.map_or(usual_steps, |steps| steps as usize);
        let penalty_at = |given: &Option<Penalty>, loss| {
            given.clone().unwrap_or_else(|| Penalty::prior(loss, split.train.rows))
        };
        (self.job.progress)("training", 0, 1);
        let candidates = self
            .penalties
            .iter()
            .flat_map(|penalty| activations.iter().map(move |&activation| (activation, penalty)));
        let runs: Vec<(StoppedNet, _)> = candidates
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(|(activation, penalty)| {
                let shape = shape(&hidden, activation, data.targets.columns());
                let net =
                    Net::random(data.inputs.columns(), &shape, &mut data.rng(Stream::PlainWeights));
                (
                    stop_early(net, split, pace, most_steps, |loss| penalty_at(penalty, loss)),
                    penalty,
                )
            })
            .collect();
        let (best, penalty) = runs
            .into_iter()
            .min_by(|(a, _), (b, _)| a.loss.total_cmp(&b.loss))
            .filter(|(best, _)| best.loss.is_finite())
            .ok_or_else(diverged)?;

        let penalty = penalty_at(penalty, best.loss);
        let mut hyperparameters =
            Hyperparameters { steps: Some(best.steps as u64), ..Default::default() };
        match penalty {
            Penalty::Jacobian(lambda) => hyperparameters.jacobian = Some(widened(lambda)),
            Penalty::Ridge(lambda) => hyperparameters.lambda = Some(widened(lambda)),
            _ => {}
        }
        Ok(TrainedNet {
            errors: squared_errors(&best.net, &split.held_out),
            polish: FineTuning {
                steps: (best.steps / 2).min(most_steps / 4),
                pace: pace.times(0.5),
                penalty,
            },
            net: best.net,
            hyperparameters,
            curve: best.curve.iter().map(|&(steps, loss)| (steps as u64, widened(loss))).collect(),
        })
    }

    fn ship(&self, found: &TrainedNet, rows: &ScaledRows<'_>) -> Result<Fit> {
        ship::network(&found.net, rows, &[], self.job.options.precision)
    }
}

/// The units and activation of each layer.
pub fn shape(hidden: &[usize], activation: Activation, outputs: usize) -> Vec<(usize, Activation)> {
    hidden.iter().map(|&units| (units, activation)).chain([(outputs, Activation::Linear)]).collect()
}

/// A step moves a unit's sum by about the rate times its number of inputs, so wide layers go slowly.
pub fn adam_rate(hidden: &[usize]) -> f32 {
    0.6 / hidden.iter().fold(20, |most, &units| most.max(units)) as f32
}
