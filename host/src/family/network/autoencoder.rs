//! The path lasso autoencoder (Allerbo's Paper II), whose latents each use few of the inputs.

use smolfit_core::model::network::Activation::{Linear, Tanh};

use super::net::Net;
use super::options::{pace, starting_units, strength};
use super::pruning::{PrunedNet, Pruner, Pruning, Schedule, adaptive_cost, search};
use super::split::HoldOutSplit;
use super::trainer::{OptimiserSettings, Penalty, Trainer};
use super::{Architecture, FineTuning, ScaledRows, TrainedNet, paths, ship};
use crate::data::{Data, Stream};
use crate::error::{Result, SettingsError, TrainError};
use crate::fit::{Fit, Job, MOST_UNITS};

/// It is short, since a step goes through four layers and the strengths of all their paths.
const SCHEDULE: Schedule = Schedule {
    rate: 0.03,
    dense_steps: 1500,
    shrinking_steps: 500,
    zeroing_steps: 20,
    recovery_steps: 800,
    final_steps: 800,
    growth: 3.0,
    most_rounds: 5,
};

pub struct PathLasso<'a> {
    job: Job<'a>,
    units: usize,
    latents: usize,
    lambda: Option<f32>,
    pace: OptimiserSettings,
}

impl<'a> PathLasso<'a> {
    pub fn new(job: Job<'a>) -> Result<Self> {
        let options = job.options;
        let channels = job.schema.input_names().len();
        if channels < 2 {
            return Err(TrainError::TooFewColumnsToEncode.into());
        }
        let most = MOST_UNITS.min(channels - 1);
        let latents = options.latent.unwrap_or(most.min(2));
        if !(1..=most).contains(&latents) {
            return Err(SettingsError::Latents { inputs: channels, most }.into());
        }
        Ok(Self {
            job,
            units: starting_units(options),
            latents,
            lambda: strength(options.lambda),
            pace: pace(options, SCHEDULE.rate),
        })
    }
}

impl Architecture for PathLasso<'_> {
    fn search(&self, data: &Data, split: &HoldOutSplit) -> Result<TrainedNet> {
        let chosen =
            search(&Pruner { architecture: self, data, split }, self.lambda, self.job.progress);
        let (steps, pace) = (split.steps(SCHEDULE.final_steps), self.pace.times(0.3));
        Ok(chosen.found(FineTuning { steps, pace, penalty: Penalty::Ridge(0.0) }))
    }

    fn ship(&self, found: &TrainedNet, rows: &ScaledRows<'_>) -> Result<Fit> {
        ship::autoencoder(found, rows, self.job.options.precision)
    }
}

impl Pruner<'_, PathLasso<'_>> {
    /// The error is a mean over the channels, and the penalties are sums.
    fn per_channel(&self, amount: f32) -> f32 {
        amount / self.data.inputs.columns() as f32
    }
}

impl Pruning for Pruner<'_, PathLasso<'_>> {
    const SCHEDULE: Schedule = SCHEDULE;

    fn dense(&self, start: u64) -> PrunedNet {
        let (&PathLasso { units, latents, pace, .. }, channels) =
            (self.architecture, self.data.inputs.columns());
        let shape = [(units, Tanh), (latents, Linear), (units, Tanh), (channels, Linear)];
        let net = Net::random(channels, &shape, &mut self.data.rng(Stream::PrunedWeights(start)));
        let exclusive = Penalty::ExclusivePaths(self.per_channel(0.001));
        PrunedNet::new(
            self.split.anneal(net, SCHEDULE.dense_steps, pace, &exclusive),
            0.0,
            self.split,
        )
    }

    fn prune(&self, from: &PrunedNet, lambda: f32) -> PrunedNet {
        let costs = |net: &Net| -> Vec<f32> {
            paths::strengths(net).iter().map(|&size| adaptive_cost(lambda, size, 2.0)).collect()
        };
        let (pace, lasso) = (self.architecture.pace, Penalty::Paths(costs(&from.net)));
        let net =
            self.split.anneal(from.net.clone(), SCHEDULE.shrinking_steps, pace.times(0.5), &lasso);
        let costs = costs(&net);
        let net = Trainer::new(net, &self.split.train)
            .proximal(SCHEDULE.zeroing_steps, |net, step_size| {
                paths::shrink(net, &costs, step_size)
            });
        let net = self.split.anneal(
            net.without_idle_units(),
            SCHEDULE.recovery_steps,
            pace,
            &Penalty::Ridge(0.0),
        );
        PrunedNet::new(net, lambda, self.split)
    }

    fn weakest(&self, _dense: &PrunedNet) -> f32 {
        self.per_channel(0.01)
    }

    /// How many latents the inputs are tied to, beyond one each. Dropping an input earns nothing.
    fn complexity(&self, net: &Net) -> usize {
        let ties = |input: &[bool]| input.iter().filter(|&&joined| joined).count();
        paths::connections(net)
            .chunks(self.architecture.latents)
            .map(|input| ties(input).max(1) - 1)
            .sum()
    }

    /// 5% of the RMSE, and a twentieth of one channel's variance.
    fn slack(&self, lowest: f32) -> f32 {
        0.1 * lowest + self.per_channel(0.05)
    }
}
