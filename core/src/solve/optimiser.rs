//! First-order optimisers, for losses that are not quadratic.
//!
//! ```
//! use smolfit_core::optimiser::{Method, Optimiser, cosine_decay};
//!
//! // Minimise (x − 3)².
//! let mut x = [0.0_f32];
//! let mut adam = Optimiser::new(Method::ADAM, [[0.0; 2]; 1]);
//! for step in 0..300 {
//!     let gradient = [2.0 * (x[0] - 3.0)];
//!     adam.step(&mut x, &gradient, 0.1 * cosine_decay(step as f32 / 300.0));
//! }
//! assert!((x[0] - 3.0).abs() < 1e-3);
//! ```

use crate::math::Real;

/// Added to the root of the mean squared gradient, so that a zero gradient gives a zero step.
const EPSILON: f32 = 1e-8;
/// A running mean below this counts as zero. It would decay through the slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-30;

/// How gradients g become steps. Each step subtracts the rate times d.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Method {
    /// m ← μm + g and d = g + μm: momentum, with the gradient taken a step ahead.
    Nesterov {
        /// μ, in [0, 1).
        momentum: f32,
    },
    /// v ← ρv + (1 − ρ)g² and d = g / √v.
    RmsProp {
        /// ρ, in [0, 1).
        decay: f32,
    },
    /// m ← μm + (1 − μ)g, v as in RMSprop, and d = m / √v, both corrected for starting at zero.
    Adam {
        /// μ, in [0, 1).
        momentum: f32,
        /// ρ, in [0, 1).
        decay: f32,
    },
}

impl Method {
    /// Nesterov's method with the usual momentum.
    pub const NESTEROV: Self = Self::Nesterov { momentum: 0.9 };
    /// RMSprop with the usual decay.
    pub const RMSPROP: Self = Self::RmsProp { decay: 0.9 };
    /// Adam with the usual settings.
    pub const ADAM: Self = Self::Adam { momentum: 0.9, decay: 0.999 };
}

/// A [`Method`] and its memory, which is one pair of numbers for each parameter, in an array, a
/// slice or a vector.
#[derive(Clone, Debug)]
pub struct Optimiser<T, Memory> {
    method: Method,
    memory: Memory,
    /// μᵗ and ρᵗ: the share that the initial zeros still have in each running mean.
    initial_shares: [T; 2],
}

impl<T: Real, Memory: AsMut<[[T; 2]]>> Optimiser<T, Memory> {
    /// Starts afresh, whatever `memory` holds.
    pub fn new(method: Method, mut memory: Memory) -> Self {
        memory.as_mut().fill([T::ZERO; 2]);
        Self { method, memory, initial_shares: [T::ONE; 2] }
    }

    /// Moves `parameters` one step against `gradient`. Both should be as long as the memory.
    ///
    /// The loop vectorises, in whatever instruction set the caller is compiled for.
    #[inline(always)]
    pub fn step(&mut self, parameters: &mut [T], gradient: &[T], rate: T) {
        let entries = parameters.iter_mut().zip(gradient).zip(self.memory.as_mut());
        let epsilon = T::from_f32(EPSILON);
        match self.method {
            Method::Nesterov { momentum } => {
                let momentum = T::from_f32(momentum);
                for ((parameter, &slope), [velocity, _]) in entries {
                    *velocity = flush(momentum * *velocity + slope);
                    *parameter -= rate * (slope + momentum * *velocity);
                }
            }
            Method::RmsProp { decay } => {
                let decay = T::from_f32(decay);
                for ((parameter, &slope), [_, square]) in entries {
                    *square = blend(*square, slope * slope, decay);
                    *parameter -= rate * slope / (square.sqrt() + epsilon);
                }
            }
            Method::Adam { momentum, decay } => {
                let (momentum, decay) = (T::from_f32(momentum), T::from_f32(decay));
                let [mean_share, square_share] = &mut self.initial_shares;
                *mean_share = flush(*mean_share * momentum);
                *square_share = flush(*square_share * decay);
                let rate = rate / (T::ONE - *mean_share);
                let correction = T::ONE / (T::ONE - *square_share);
                for ((parameter, &slope), [mean, square]) in entries {
                    *mean = blend(*mean, slope, momentum);
                    *square = blend(*square, slope * slope, decay);
                    *parameter -= rate * *mean / ((*square * correction).sqrt() + epsilon);
                }
            }
        }
    }
}

/// The factor ½(1 + cos πt), which takes a rate from full to zero as `progress` t goes from 0 to 1.
pub fn cosine_decay(progress: f32) -> f32 {
    0.5 * (1.0 + libm::cosf(core::f32::consts::PI * progress))
}

#[inline(always)]
fn blend<T: Real>(mean: T, value: T, decay: T) -> T {
    flush(decay * mean + (T::ONE - decay) * value)
}

#[inline(always)]
fn flush<T: Real>(value: T) -> T {
    if value.abs() < T::from_f32(NEGLIGIBLE) { T::ZERO } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where three steps of rate 0.1 down x² lead from x = 1.
    fn third_step(method: Method) -> f64 {
        let mut optimiser = Optimiser::new(method, [[9.0; 2]]);
        let mut x = 1.0;
        for _ in 0..3 {
            let slope = 2.0 * x;
            optimiser.step(core::slice::from_mut(&mut x), &[slope], 0.1);
        }
        x
    }

    #[test]
    fn steps_match_the_textbook_recurrences() {
        for (method, expected) in
            [(Method::NESTEROV, -0.108352), (Method::RMSPROP, 0.369181), (Method::ADAM, 0.701586)]
        {
            assert!((third_step(method) - expected).abs() < 1e-6, "{method:?}");
        }
    }
}
