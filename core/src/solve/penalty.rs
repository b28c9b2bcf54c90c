//! Penalties P(θ) and their exact proximal operators (Allerbo, chapter 3).
//!
//! The proximal operator of t·P sends v to the θ that minimises ½‖θ − v‖² + t·P(θ).
//!
//! ```
//! use smolfit_core::penalty::Penalty;
//!
//! let mut weights = [3.0_f32, -0.5, -2.0];
//! Penalty::Lasso.shrink(&mut weights, 1.0);
//! assert_eq!(weights, [2.0, 0.0, -1.0]);
//! ```

use core::iter::{from_fn, repeat};

use crate::math::vector::dot;
use crate::math::{FitError, Real, Setting};

/// A convex penalty on the weights θ.
///
/// Groups are runs of neighbouring weights, given by their sizes. Each weight after the last
/// group is a group of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Penalty<'a, T> {
    /// ½‖θ‖²: shrinks every weight, and zeroes none.
    Ridge,
    /// ‖θ‖₁: zeroes weights.
    Lasso,
    /// α‖θ‖₁ + (1 − α)/2 · ‖θ‖²: zeroes weights, and keeps correlated inputs together.
    ElasticNet {
        /// From 0, which is ridge, to 1, which is the lasso.
        alpha: T,
    },
    /// Σ cⱼ|θⱼ|: a lasso that spares the weights that a first fit found large.
    AdaptiveLasso {
        /// One cⱼ ≥ 0 for each weight. Infinity holds a weight at zero.
        costs: &'a [T],
    },
    /// Σ ‖θ_group‖₂: zeroes whole groups.
    GroupLasso {
        /// The size of each group.
        groups: &'a [usize],
    },
    /// Σ ‖θ_group‖₁²: makes the weights of a group compete.
    ExclusiveLasso {
        /// The size of each group.
        groups: &'a [usize],
    },
    /// max |θⱼ|: caps the largest weights.
    Linf,
}

impl<T: Real> Penalty<'_, T> {
    /// Fails unless this is a convex penalty on `size` weights.
    pub fn check(&self, size: usize) -> Result<(), FitError> {
        let fits = match *self {
            Self::Ridge | Self::Lasso | Self::Linf => true,
            Self::ElasticNet { alpha } => return Setting::Alpha.check(alpha).map(drop),
            Self::AdaptiveLasso { costs } => {
                costs.len() == size && costs.iter().all(|&cost| cost >= T::ZERO)
            }
            Self::GroupLasso { groups } | Self::ExclusiveLasso { groups } => {
                groups.iter().try_fold(size, |left, &group| left.checked_sub(group)).is_some()
            }
        };
        if fits { Ok(()) } else { Err(FitError::Mismatched) }
    }

    /// P(`weights`)
    pub fn value(&self, weights: &[T]) -> T {
        let half_square = || dot(weights, weights) * T::from_f32(0.5);
        match *self {
            Self::Ridge => half_square(),
            Self::Lasso => l1_norm(weights),
            Self::ElasticNet { alpha } => {
                alpha * l1_norm(weights) + (T::ONE - alpha) * half_square()
            }
            Self::AdaptiveLasso { costs } => {
                let used = weights.iter().zip(costs).filter(|(weight, _)| **weight != T::ZERO);
                used.map(|(weight, &cost)| cost * weight.abs()).sum()
            }
            Self::GroupLasso { groups } => split(weights, groups).map(l2_norm).sum(),
            Self::ExclusiveLasso { groups } => {
                split(weights, groups).map(l1_norm).map(|norm| norm * norm).sum()
            }
            Self::Linf => largest_magnitude(weights),
        }
    }

    /// Applies the proximal operator of `strength` · P. In a solver, that is step size · λ.
    #[inline]
    pub fn shrink(&self, weights: &mut [T], strength: T) {
        if strength == T::ZERO {
            return;
        }
        match *self {
            Self::Ridge => shrink_elastic(weights, T::ZERO, strength),
            Self::Lasso => shrink_elastic(weights, strength, T::ZERO),
            Self::ElasticNet { alpha } => {
                shrink_elastic(weights, strength * alpha, strength * (T::ONE - alpha));
            }
            Self::AdaptiveLasso { costs } => {
                for (weight, &cost) in weights.iter_mut().zip(costs) {
                    *weight = soft_threshold(*weight, strength * cost);
                }
            }
            Self::GroupLasso { groups } => split_mut(weights, groups).for_each(|group| {
                let norm = l2_norm(group);
                let kept = if norm > strength { T::ONE - strength / norm } else { T::ZERO };
                group.iter_mut().for_each(|weight| *weight *= kept);
            }),
            Self::ExclusiveLasso { groups } => split_mut(weights, groups).for_each(|group| {
                let threshold = water_level(group, T::ZERO, T::from_f32(0.5) / strength);
                shrink_elastic(group, threshold, T::ZERO);
            }),
            // What remains of v after its projection onto the ℓ1 ball is v, capped.
            Self::Linf => {
                let cap = water_level(weights, strength, T::ZERO);
                weights.iter_mut().for_each(|weight| *weight = weight.smaller(cap).larger(-cap));
            }
        }
    }

    /// The least λ at which θ = 0 minimises ½θᵀGθ − bᵀθ + λP(θ), for b = `targets`. Ridge and the
    /// exclusive lasso have none.
    pub fn zeroing_strength(&self, targets: &[T]) -> Option<T> {
        let strength = match *self {
            Self::Ridge | Self::ExclusiveLasso { .. } => return None,
            Self::Lasso => largest_magnitude(targets),
            Self::ElasticNet { alpha } => largest_magnitude(targets) / alpha,
            Self::AdaptiveLasso { costs } => {
                let ratios = targets.iter().zip(costs).map(|(target, &cost)| target.abs() / cost);
                ratios.fold(T::ZERO, T::larger)
            }
            Self::GroupLasso { groups } => {
                split(targets, groups).map(l2_norm).fold(T::ZERO, T::larger)
            }
            Self::Linf => l1_norm(targets),
        };
        strength.is_finite().then_some(strength)
    }
}

/// Moves `value` towards zero by `threshold`, and no further: the lasso's proximal operator.
#[inline(always)]
pub fn soft_threshold<T: Real>(value: T, threshold: T) -> T {
    value - value.smaller(threshold).larger(-threshold)
}

#[inline(always)]
fn shrink_elastic<T: Real>(weights: &mut [T], l1: T, l2: T) {
    let factor = T::ONE / (T::ONE + l2);
    weights.iter_mut().for_each(|weight| *weight = soft_threshold(*weight, l1) * factor);
}

/// The τ ≥ 0 at which Σ max(|vⱼ| − τ, 0) = `volume` + `slope` · τ, or 0 if there is none.
///
/// This is Newton's method on a convex, piecewise linear function. It climbs to
/// the exact root in a few passes, and needs neither sorting nor scratch.
fn water_level<T: Real>(values: &[T], volume: T, slope: T) -> T {
    let mut level = T::ZERO;
    loop {
        let above = values.iter().map(|value| value.abs()).filter(|&size| size > level);
        let (count, sum) =
            above.fold((T::ZERO, T::ZERO), |(n, sum), size| (n + T::ONE, sum + size));
        let next = (sum - volume) / (count + slope);
        if next > level {
            level = next;
        } else {
            return level;
        }
    }
}

fn l1_norm<T: Real>(values: &[T]) -> T {
    values.iter().map(|value| value.abs()).sum()
}

fn l2_norm<T: Real>(values: &[T]) -> T {
    dot(values, values).sqrt()
}

/// max |vⱼ|
pub(crate) fn largest_magnitude<T: Real>(values: &[T]) -> T {
    values.iter().map(|value| value.abs()).fold(T::ZERO, T::larger)
}

fn split<'a, T>(mut rest: &'a [T], groups: &[usize]) -> impl Iterator<Item = &'a [T]> {
    let mut sizes = groups.iter().copied().chain(repeat(1));
    from_fn(move || rest.split_off(..sizes.next()?))
}

fn split_mut<'a, T>(mut rest: &'a mut [T], groups: &[usize]) -> impl Iterator<Item = &'a mut [T]> {
    let mut sizes = groups.iter().copied().chain(repeat(1));
    from_fn(move || rest.split_off_mut(..sizes.next()?))
}
