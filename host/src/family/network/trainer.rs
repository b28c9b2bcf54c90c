//! The trainer that all three kinds of network share.

use smolfit_core::Real;
use smolfit_core::early_stopping::{EarlyStopping, Patience};
use smolfit_core::optimiser::{Method, Optimiser, cosine_decay};

use super::net::Net;
use super::pass::{Pass, loss};
use super::paths;
use super::split::HoldOutSplit;
use crate::math::lanes::BATCH;
use crate::math::minibatches::Minibatches;
use crate::math::simd::vectorised;

/// What is added to the mean squared error. Biases are never penalised.
#[derive(Clone, Debug)]
pub enum Penalty {
    /// λ Σ w²
    Ridge(f32),
    /// λ ‖∂f/∂x‖², averaged over the rows.
    Jacobian(f32),
    /// Σ cᵢ |wᵢ|, with a cost for each parameter.
    Lasso(Vec<f32>),
    /// λ Σⱼ (Σₖ Gⱼₖ)², for an autoencoder's [path strengths](paths) G.
    ExclusivePaths(f32),
    /// Σ cⱼₖ Gⱼₖ
    Paths(Vec<f32>),
}

impl Penalty {
    /// The ridge that a Gaussian prior on the weights amounts to, given `rows` with this much
    /// unexplained `variance`. So precise data are hardly penalised, and few noisy rows are.
    pub fn prior(variance: f32, rows: usize) -> Self {
        Self::Ridge(3.0 * variance.min(1.0) / rows as f32)
    }
}

/// How to descend.
#[derive(Clone, Copy, Debug)]
pub struct OptimiserSettings {
    pub method: Method,
    pub rate: f32,
}

impl OptimiserSettings {
    pub fn times(self, factor: f32) -> Self {
        Self { rate: self.rate * factor, ..self }
    }
}

/// A network in training. Links that were pruned at the start stay so.
pub struct Trainer<'a> {
    pub net: Net,
    sample: &'a Minibatches,
    /// The first row of the next batch.
    cursor: usize,
    pass: Pass,
    gradient: Vec<f32>,
    /// 0 for a pruned link, and 1 for every other parameter.
    free: Vec<f32>,
}

impl<'a> Trainer<'a> {
    pub fn new(net: Net, sample: &'a Minibatches) -> Self {
        let mut free = vec![1.0; net.parameters.len()];
        for link in net.links().flatten() {
            free[link] = f32::from(net.parameters[link] != 0.0);
        }
        Self { sample, cursor: 0, pass: Pass::new(&net), gradient: free.clone(), free, net }
    }

    /// The gradient of the penalised loss on the next batch.
    pub fn next_gradient(&mut self, penalty: &Penalty) -> &[f32] {
        let Self { net, gradient, .. } = self;
        self.pass.forward(net, self.sample, self.cursor);
        self.cursor = (self.cursor + BATCH) % self.sample.rows;
        let jacobian = if let Penalty::Jacobian(lambda) = *penalty { lambda } else { 0.0 };
        self.pass.backward(net, jacobian, gradient);
        vectorised(
            #[inline(always)]
            || {
                match penalty {
                    Penalty::Jacobian(_) => {}
                    Penalty::Ridge(lambda) => {
                        for links in net.links() {
                            let pairs =
                                gradient[links.clone()].iter_mut().zip(&net.parameters[links]);
                            pairs.for_each(|(slope, weight)| *slope += 2.0 * lambda * weight);
                        }
                    }
                    Penalty::Lasso(costs) => {
                        let terms = gradient.iter_mut().zip(&net.parameters).zip(costs);
                        terms.for_each(|((slope, weight), cost)| *slope += cost * weight.sign());
                    }
                    Penalty::ExclusivePaths(lambda) => {
                        paths::add_exclusive_gradient(net, *lambda, gradient)
                    }
                    Penalty::Paths(costs) => paths::add_gradient(net, costs, gradient),
                }
                gradient.iter_mut().zip(&self.free).for_each(|(slope, free)| *slope *= free);
            },
        );
        &self.gradient
    }

    /// Takes `steps` steps while the rate falls to zero.
    pub fn anneal(mut self, steps: usize, pace: OptimiserSettings, penalty: &Penalty) -> Net {
        let mut optimiser = self.optimiser(pace);
        for step in 0..steps {
            let factor = warm_up(step) * cosine_decay(step as f32 / steps as f32);
            self.step(&mut optimiser, pace.rate * factor, penalty);
        }
        self.net
    }

    /// Takes `steps` plain gradient steps on the error alone, each followed by `shrink`, which
    /// gets the step size. Unlike Adam's steps, these reach exact zeros.
    pub fn proximal(mut self, steps: usize, mut shrink: impl FnMut(&mut Net, f32)) -> Net {
        const STEP_SIZE: f32 = 2e-3;
        // One batch's noise would keep knocking weights off zero.
        let batches = self.sample.rows.div_ceil(BATCH).min(8);
        for _ in 0..steps {
            let mut mean = vec![0.0; self.gradient.len()];
            for _ in 0..batches {
                let pairs = mean.iter_mut().zip(self.next_gradient(&Penalty::Ridge(0.0)));
                pairs.for_each(|(mean, slope)| *mean += slope / batches as f32);
            }
            for (weight, slope) in self.net.parameters.iter_mut().zip(mean) {
                // The clamp keeps a stiff network from diverging at this fixed step size.
                *weight -= STEP_SIZE * slope.clamp(-1.0, 1.0);
            }
            shrink(&mut self.net, STEP_SIZE);
        }
        self.net
    }

    fn optimiser(&self, pace: OptimiserSettings) -> Optimiser<f32, Vec<[f32; 2]>> {
        Optimiser::new(pace.method, vec![[0.0; 2]; self.gradient.len()])
    }

    fn step(
        &mut self,
        optimiser: &mut Optimiser<f32, Vec<[f32; 2]>>,
        rate: f32,
        penalty: &Penalty,
    ) {
        self.next_gradient(penalty);
        vectorised(
            #[inline(always)]
            || optimiser.step(&mut self.net.parameters, &self.gradient, rate),
        );
    }
}

impl HoldOutSplit {
    /// [Anneals](Trainer::anneal) on the training rows, for `steps` scaled to their number.
    pub fn anneal(
        &self,
        net: Net,
        steps: usize,
        pace: OptimiserSettings,
        penalty: &Penalty,
    ) -> Net {
        Trainer::new(net, &self.train).anneal(self.steps(steps), pace, penalty)
    }
}

/// An optimiser's first steps rest on few gradients, so they are short.
fn warm_up(step: usize) -> f32 {
    ((step + 1) as f32 / 20.0).min(1.0)
}

/// Where early stopping ended.
#[derive(Clone, Debug)]
pub struct StoppedNet {
    pub net: Net,
    /// The held-out mean squared error.
    pub loss: f32,
    pub steps: usize,
    /// The step and held-out error of every check.
    pub curve: Vec<(usize, f32)>,
}

/// Trains until the held-out error stops falling, or for `most_steps`, and returns the best seen.
///
/// The rate stays high, and each check judges the mean of the weights since the last one. That
/// mean is about as good as an annealed network, with no need to know the length beforehand.
/// `penalty` is given the latest held-out error.
pub fn stop_early(
    net: Net,
    split: &HoldOutSplit,
    pace: OptimiserSettings,
    most_steps: usize,
    penalty: impl Fn(f32) -> Penalty,
) -> StoppedNet {
    /// Weights that are a step apart are much alike, so the mean can skip some.
    const AVERAGED_EVERY: usize = 4;
    /// A check reads every held-out row, so at least this many steps come between two.
    const FEWEST_BETWEEN_CHECKS: usize = 40;
    /// After this many steps the rate starts to fall, as one over their square root.
    const STEADY_STEPS: f32 = 1000.0;
    /// It stops when 800 steps, and half of all those before, have not gained 2%.
    const PATIENCE: Patience =
        Patience { progress: 0.98, deadline: |step| step.saturating_add(step / 2 + 801) };
    let mut best =
        StoppedNet { net: net.clone(), loss: f32::INFINITY, steps: 0, curve: Vec::new() };
    let (mut mean, mut trainer) = (net.clone(), Trainer::new(net, &split.train));
    let mut optimiser = trainer.optimiser(pace);
    let (mut step, mut current) = (0, penalty(0.0));
    let mut stopping = EarlyStopping::new(best.loss, u32::MAX);
    while step < most_steps {
        let length = (step / 10).max(FEWEST_BETWEEN_CHECKS).min(most_steps - step);
        for taken in 0..length {
            let slowing = (1.0 + (step + taken) as f32 / STEADY_STEPS).sqrt();
            trainer.step(&mut optimiser, pace.rate * warm_up(step + taken) / slowing, &current);
            if taken % AVERAGED_EVERY == 0 {
                let share = 1.0 / (taken / AVERAGED_EVERY + 1) as f32;
                let pairs = mean.parameters.iter_mut().zip(&trainer.net.parameters);
                pairs.for_each(|(mean, weight)| *mean += share * (weight - *mean));
            }
        }
        step += length;
        let loss = loss(&mean, &split.held_out);
        best.curve.push((step, loss));
        if loss < best.loss {
            (best.loss, best.steps) = (loss, step);
            best.net.clone_from(&mean);
        }
        if !stopping.observe_after(length as u32, loss, PATIENCE) || loss.is_infinite() {
            break;
        }
        current = penalty(best.loss);
    }
    best
}
