//! Fitting every parameter by Adam, which is quick and finds good minima.

use rand::Rng;
use rand::seq::SliceRandom;
use smolfit_core::optimiser::{Method, Optimiser};

use super::pass::{DerivativeSink, Pass};
use super::{Role, Surface};
use crate::math::lanes::{BATCH, CHUNKS, Vector, WIDTH, flat};
use crate::math::minibatches::Minibatches;
use crate::math::simd::vectorised;

const METHOD: Method = Method::Adam { momentum: 0.9, decay: 0.99 };
const RATE: f32 = 0.027;
/// The rate rises over this share of the steps, and falls in a straight line to zero.
const WARM_UP: f32 = 1.0 / 30.0;

/// The settings of one descent.
#[derive(Clone, Copy, Debug)]
pub struct Descent {
    pub steps: usize,
    /// The strength of a group lasso on each input's weights, in standard errors of a gradient.
    pub sparsity: f32,
}

impl Descent {
    /// Lowers the squared error of `surface` on `sample`, plus the prior.
    pub fn run(&self, surface: &mut Surface, sample: &Minibatches, rng: &mut impl Rng) {
        let count = surface.parameters.len();
        let precisions: Vec<f32> = surface.size.roles().map(Role::precision).collect();
        let mut adam = Optimiser::new(METHOD, vec![[0.0; 2]; count]);
        let (mut pass, mut sums) = (Pass::new(&surface.size), Sums::new(count));
        let mut batches: Vec<_> = sample.batches().collect();
        let mut noise = None;
        for step in 0..self.steps {
            let turn = step % batches.len();
            if turn == 0 {
                batches.shuffle(rng);
            }
            let progress = step as f32 / self.steps as f32;
            let rate = RATE * (1.0 - progress) * (progress / WARM_UP).min(1.0);
            vectorised(
                #[inline(always)]
                || {
                    pass.forward(surface, batches[turn]);
                    let error = pass.seed_with_errors(batches[turn]);
                    let noise = noise.get_or_insert(error);
                    *noise += 0.02 * (error - *noise);
                    pass.backward(surface, batches[turn], &mut sums);

                    // The gradient is a sum over the batch, so the penalties scale with it.
                    let (gradient, variance) = (sums.total(), *noise / sample.rows as f32);
                    let priors = precisions.iter().zip(&surface.parameters);
                    for (slope, (precision, parameter)) in gradient.iter_mut().zip(priors) {
                        *slope += BATCH as f32 * variance * precision * parameter;
                    }
                    if self.sparsity > 0.0 {
                        add_group_lasso(
                            gradient,
                            surface,
                            BATCH as f32 * self.sparsity * variance.sqrt(),
                        );
                    }
                    adam.step(&mut surface.parameters, gradient, rate);
                },
            );
        }
    }
}

/// Adds the gradient of `strength` · Σ over inputs of the norm of that input's weights.
#[inline(always)]
fn add_group_lasso(gradient: &mut [f32], surface: &Surface, strength: f32) {
    let mut factors = vec![1e-8_f32; surface.size.inputs.len()];
    for row in surface.axes().chain(surface.planes()) {
        factors.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * weight);
    }
    factors.iter_mut().for_each(|factor| *factor = strength / factor.sqrt());
    let mut start = 0;
    for row in surface.axes().chain(surface.planes()) {
        for ((slope, weight), factor) in gradient[start..].iter_mut().zip(row).zip(&factors) {
            *slope += factor * weight;
        }
        start += row.len();
    }
}

/// Sums derivatives over a batch. Adding up the lanes of one vector is slow, so that is left to
/// the end, when it can be done for many parameters at once.
pub struct Sums {
    lanes: Vec<Vector>,
    halves: [Vec<f32>; 2],
}

impl Sums {
    pub fn new(parameters: usize) -> Self {
        Self {
            lanes: vec![Vector::default(); parameters],
            halves: [2, 4].map(|share| vec![0.0; parameters * WIDTH / share]),
        }
    }

    /// The sum for each parameter.
    #[inline(always)]
    pub fn total(&mut self) -> &mut [f32] {
        let ([first, second], count) = (&mut self.halves, self.lanes.len());
        add_pairs(first, flat(&self.lanes));
        add_pairs(second, first);
        add_pairs(first, second);
        add_pairs(&mut second[..count], first);
        &mut second[..count]
    }
}

#[inline(always)]
fn add_pairs(sums: &mut [f32], terms: &[f32]) {
    for (sum, [even, odd]) in sums.iter_mut().zip(terms.as_chunks().0) {
        *sum = even + odd;
    }
}

impl DerivativeSink for Sums {
    #[inline(always)]
    fn put<const N: usize>(
        &mut self,
        first: usize,
        factors: [f32; N],
        mut pairs: impl FnMut(usize) -> [(Vector, Vector); N],
    ) {
        let mut sums = [Vector::default(); N];
        for chunk in 0..CHUNKS {
            let pairs = pairs(chunk);
            for (sum, &(a, b)) in sums.iter_mut().zip(&pairs) {
                *sum = a.mul_add(b, *sum);
            }
        }
        for (at, total) in self.lanes[first..][..N].iter_mut().enumerate() {
            *total = sums[at] * Vector::splat(factors[at]);
        }
    }
}
