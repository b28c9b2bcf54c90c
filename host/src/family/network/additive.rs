//! The sparse additive network (Allerbo's Paper I): one tanh layer, pruned by an adaptive lasso
//! until its units fall into groups that read few inputs each.

use smolfit_core::model::network::Activation;
use smolfit_core::penalty::Penalty as Proximal;

use super::components::{AdditiveSummary, groups};
use super::net::Net;
use super::options::{pace, starting_units, strength};
use super::pruning::{PrunedNet, Pruner, Pruning, Schedule, adaptive_cost, search};
use super::split::HoldOutSplit;
use super::trainer::{OptimiserSettings, Penalty, Trainer};
use super::{Architecture, FineTuning, ScaledRows, TrainedNet, ship};
use crate::data::{Data, Stream};
use crate::error::Result;
use crate::fit::{Fit, Job, PenaltyKind};

/// Many rounds are allowed, since the right strength depends on the noise, over five decades.
const SCHEDULE: Schedule = Schedule {
    rate: 0.03,
    dense_steps: 3000,
    shrinking_steps: 1500,
    zeroing_steps: 100,
    recovery_steps: 1000,
    final_steps: 1000,
    growth: 3.0,
    most_rounds: 12,
};

pub struct Additive<'a> {
    job: Job<'a>,
    units: usize,
    lambda: Option<f32>,
    /// The power of the adaptive costs. 0 gives the plain lasso.
    gamma: f32,
    pace: OptimiserSettings,
}

impl<'a> Additive<'a> {
    pub fn new(job: Job<'a>) -> Self {
        let options = job.options;
        let gamma = match options.penalty {
            Some(PenaltyKind::Lasso) => 0.0,
            _ => options.gamma.unwrap_or(2.0) as f32,
        };
        let (units, lambda) = (starting_units(options), strength(options.lambda));
        Self { job, units, lambda, gamma, pace: pace(options, SCHEDULE.rate) }
    }
}

impl Architecture for Additive<'_> {
    fn search(&self, data: &Data, split: &HoldOutSplit) -> Result<TrainedNet> {
        let pruner = Pruner { architecture: self, data, split };
        let chosen = search(&pruner, self.lambda, self.job.progress);
        let (steps, penalty) = (split.steps(SCHEDULE.final_steps), pruner.faint_ridge(&chosen));
        Ok(chosen.found(FineTuning { steps, pace: self.pace.times(0.2), penalty }))
    }

    fn ship(&self, found: &TrainedNet, rows: &ScaledRows<'_>) -> Result<Fit> {
        let explanation = AdditiveSummary::new(&found.net, rows);
        let precision = self.job.options.precision;
        let mut fit = ship::network(&found.net, rows, &explanation.linear, precision)?;
        explanation.report(&self.job.schema.input_names(), &mut fit);
        Ok(fit)
    }
}

impl Pruner<'_, Additive<'_>> {
    /// Too weak to bias the survivors, but enough to stop two of them cancelling at great size.
    fn faint_ridge(&self, like: &PrunedNet) -> Penalty {
        Penalty::prior(like.loss() / 3.0, self.split.train.rows)
    }
}

impl Pruning for Pruner<'_, Additive<'_>> {
    const SCHEDULE: Schedule = SCHEDULE;

    fn dense(&self, start: u64) -> PrunedNet {
        let (inputs, targets) = (self.data.inputs.columns(), self.data.targets.columns());
        let shape = [(self.architecture.units, Activation::Tanh), (targets, Activation::Linear)];
        let net = Net::random(inputs, &shape, &mut self.data.rng(Stream::PrunedWeights(start)));
        // With no penalty, a useless link would keep its random starting weight, and the adaptive
        // lasso would then take it for a useful one.
        let faint = Penalty::Lasso(costs(&net, 0.05 / self.split.train.rows as f32, 0.0));
        let net = self.split.anneal(net, SCHEDULE.dense_steps, self.architecture.pace, &faint);
        PrunedNet::new(net, 0.0, self.split)
    }

    fn prune(&self, from: &PrunedNet, lambda: f32) -> PrunedNet {
        let &Additive { gamma, pace, .. } = self.architecture;
        let lasso = Penalty::Lasso(costs(&from.net, lambda, gamma));
        let net = self.split.anneal(from.net.clone(), SCHEDULE.shrinking_steps, pace, &lasso);
        let costs = costs(&net, lambda, gamma);
        let net = Trainer::new(net, &self.split.train).proximal(
            SCHEDULE.zeroing_steps,
            |net, step_size| {
                Proximal::AdaptiveLasso { costs: &costs }.shrink(&mut net.parameters, step_size);
            },
        );
        let net = self.split.anneal(
            net.without_idle_units(),
            SCHEDULE.recovery_steps,
            pace.times(0.5),
            &self.faint_ridge(from),
        );
        PrunedNet::new(net, lambda, self.split)
    }

    /// Fitting noise gains each weight about variance / rows.
    fn weakest(&self, dense: &PrunedNet) -> f32 {
        0.1 * dense.loss().min(1.0) / self.split.train.rows as f32
    }

    /// Squares make f(a) + g(b) simpler than f(a, b).
    fn complexity(&self, net: &Net) -> usize {
        groups(net).iter().map(|inputs| inputs.len().pow(2)).sum()
    }

    /// 1% of the RMSE, or 0.3% of the target's deviation if the data have no noise to speak of.
    fn slack(&self, lowest: f32) -> f32 {
        0.02 * lowest + 1e-5
    }
}

fn costs(net: &Net, lambda: f32, gamma: f32) -> Vec<f32> {
    let mut costs = vec![0.0; net.parameters.len()];
    for link in net.links().flatten() {
        costs[link] = adaptive_cost(lambda, net.parameters[link], gamma);
    }
    costs
}
