//! Climbing the marginal likelihood by Adam, a few hundred rows at a time.
//!
//! A block is a random row and its nearest neighbours, so it shows the data at their true density,
//! and a step costs the same however many rows there are.

use rand::RngExt;
use rayon::prelude::*;
use smolfit_core::FitError;
use smolfit_core::optimiser::{Method, Optimiser, cosine_decay};
use smolfit_core::vector::add_scaled;

use super::likelihood::slopes;
use super::parameters::Parameters;
use crate::data::{Data, Stream};
use crate::family::kernel::cells::neighbourhood;
use crate::family::kernel::ridge::in_enough_precision;
use crate::math::linalg::Par;

const BLOCK_ROWS: usize = 384;
const BLOCKS_PER_STEP: usize = 2;
/// Neighbours are found under the kernel as it was up to this many steps ago.
const REMAP_EVERY: usize = 10;

/// The smallest λ worth having for `rows` rows. Weights are residuals over λ, so below this their
/// rounding in `f32` adds more error than the closer fit removes.
pub(crate) fn smallest_useful_lambda(rows: usize) -> f64 {
    0.5 * f64::from(f32::EPSILON) * (rows as f64).sqrt()
}

/// How long and how fast to climb.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ascent {
    pub steps: usize,
    pub rate: f64,
    /// λ, if it is not to be learned.
    pub lambda: Option<f64>,
}

impl Ascent {
    /// From a first guess, which may be far off.
    pub const FROM_START: Self = Self { steps: 100, rate: 0.2, lambda: None };
    /// From a kernel that was learned on most of the rows, and so has little way to go.
    pub const UPDATE: Self = Self { steps: 50, rate: Self::FROM_START.rate / 3.0, lambda: None };
    /// For a kernel that has only to tell outliers from the other rows.
    pub const ROUGH: Self = Self { steps: 50, rate: 0.25, lambda: None };

    /// Moves `parameters` uphill, calling `tick` at each step.
    pub fn run(
        self,
        parameters: &mut Parameters,
        data: &Data,
        tick: &(dyn Fn() + Sync),
    ) -> Result<(), FitError> {
        let (mut rng, paces) = (data.rng(Stream::KernelBlocks), parameters.paces());
        // Adam's averages decay quickly, because the gradient's scale changes a hundredfold during
        // the search.
        let mut adam = Optimiser::new(
            Method::Adam { momentum: 0.8, decay: 0.95 },
            vec![[0.0; 2]; paces.len()],
        );
        let mut mapped = data.inputs.clone();
        let constrain = |parameters: &mut Parameters| {
            parameters.set_lambda(
                self.lambda.unwrap_or(parameters.lambda()).max(smallest_useful_lambda(data.rows())),
            );
        };
        constrain(parameters);
        for step in 0..self.steps {
            tick();
            let (covariance, lambda) = (parameters.covariance(), parameters.lambda());
            if step % REMAP_EVERY == 0 {
                mapped = covariance.finest().map.apply(&data.inputs);
            }
            let blocks = if data.rows() > BLOCK_ROWS { BLOCKS_PER_STEP } else { 1 };
            let anchors: Vec<usize> =
                (0..blocks).map(|_| rng.random_range(0..data.rows())).collect();
            let gradients = anchors.par_iter().map(|&anchor| {
                let block = data.select_rows(&neighbourhood(&mapped, anchor, BLOCK_ROWS));
                let slopes = in_enough_precision(
                    block.rows(),
                    lambda,
                    || slopes::<f32>(&block, &covariance, lambda, Par::Seq),
                    || slopes::<f64>(&block, &covariance, lambda, Par::Seq),
                )?;
                Ok(parameters.gradient(&covariance, &block.inputs, &slopes))
            });

            let weight = (data.rows() as f64 / BLOCK_ROWS as f64).max(1.0) / blocks as f64;
            let mut uphill = vec![0.0; paces.len()];
            for gradient in gradients.collect::<Result<Vec<_>, FitError>>()? {
                add_scaled(&mut uphill, weight, &gradient);
            }
            parameters.add_prior(&mut uphill);
            let mut downhill = vec![0.0; paces.len()];
            adam.step(
                &mut downhill,
                &uphill,
                self.rate * f64::from(cosine_decay(step as f32 / self.steps as f32)),
            );
            for ((value, downhill), pace) in parameters.values.iter_mut().zip(downhill).zip(&paces)
            {
                *value -= pace * downhill;
            }
            constrain(parameters);
        }
        Ok(())
    }
}
