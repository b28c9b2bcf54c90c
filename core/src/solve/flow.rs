//! The flow of a descent rule, dθ/dt = −d(g): what the descent becomes as its steps shrink
//! (Allerbo, Paper III).
//!
//! A fixed step must be small enough for the stiffest direction, which on correlated inputs makes
//! it far too small for all others. Here each step goes a fixed share of the way to the lowest point
//! along d. It cannot diverge, and the error against the true flow is proportional to the share.
//!
//! ```
//! use smolfit_core::descent::Rule;
//! use smolfit_core::flow::{Flow, workspace_len};
//! use smolfit_core::gram::PackedGram;
//!
//! let mut lower = [1.0_f64];
//! let gram = PackedGram::new(&mut lower, 1)?;
//! let mut workspace = [0.0; workspace_len(1)];
//! let mut flow = Flow::new(&gram, &[1.0], Rule::Gradient, 1e-3, &mut workspace)?;
//! while flow.step(&gram, 2.0) {}
//! assert!((flow.weights()[0] - (1.0 - (-2.0_f64).exp())).abs() < 1e-3);
//! # Ok::<(), smolfit_core::FitError>(())
//! ```

use crate::math::vector::{add_scaled, carve};
use crate::math::{FitError, Real, Setting};
use crate::solve::descent::Rule;
use crate::solve::gram::{Gram, check_problem};
use crate::solve::penalty::largest_magnitude;

/// The numbers of workspace that a flow of `size` weights needs.
pub const fn workspace_len(size: usize) -> usize {
    size.saturating_mul(4)
}

/// A flow in progress on ½θᵀGθ − bᵀθ. The caller owns the loop.
#[derive(Debug)]
pub struct Flow<'a, T> {
    rule: Rule<T>,
    share: T,
    time: T,
    /// A gradient under this is rounding error.
    resolution: T,
    weights: &'a mut [T],
    gradient: &'a mut [T],
    direction: &'a mut [T],
    /// G · direction
    response: &'a mut [T],
}

impl<'a, T: Real> Flow<'a, T> {
    /// Starts at θ = 0 and t = 0 with b = `targets`. Each step goes `share` of the way, at most 1.
    /// `workspace` needs [`workspace_len`] numbers.
    pub fn new(
        gram: &impl Gram<T>,
        targets: &[T],
        rule: Rule<T>,
        share: T,
        workspace: &'a mut [T],
    ) -> Result<Self, FitError> {
        let size = check_problem(gram, targets)?;
        if let Rule::Elastic { alpha } = rule {
            Setting::Alpha.check(alpha)?;
        }
        let needed = workspace_len(size);
        let mut workspace = workspace.get_mut(..needed).ok_or(FitError::Workspace { needed })?;
        workspace.fill(T::ZERO);
        let gradient = carve(&mut workspace, size);
        add_scaled(gradient, -T::ONE, targets);
        Ok(Self {
            rule,
            share: checked_share(share)?,
            time: T::ZERO,
            resolution: largest_magnitude(targets) * T::EPSILON.sqrt(),
            gradient,
            weights: carve(&mut workspace, size),
            direction: carve(&mut workspace, size),
            response: workspace,
        })
    }

    /// Changes how far each further step goes.
    pub fn set_share(&mut self, share: T) -> Result<(), FitError> {
        self.share = checked_share(share)?;
        Ok(())
    }

    /// Takes one step, but not past the time `until`. False once it is there, or has come to rest.
    #[inline(always)]
    pub fn step(&mut self, gram: &impl Gram<T>, until: T) -> bool {
        let steepest = largest_magnitude(self.gradient);
        if !(self.time < until && steepest > self.resolution) {
            return false;
        }
        let leader = match self.rule {
            Rule::Coordinate => self.gradient.iter().position(|g| g.abs() == steepest),
            _ => None,
        };
        for (index, (direction, &g)) in self.direction.iter_mut().zip(&*self.gradient).enumerate() {
            *direction = self.rule.direction(g, steepest, Some(index) == leader);
        }
        self.response.fill(T::ZERO);
        gram.accumulate(self.direction, self.response);

        let (mut slope, mut curvature) = (T::ZERO, T::ZERO);
        let moving = self.direction.iter().zip(self.gradient.iter().zip(&*self.response));
        for (&direction, (&gradient, &response)) in moving.filter(|(d, _)| **d != T::ZERO) {
            slope += direction * gradient;
            curvature += direction * response;
        }
        let (stride, left) = (self.share * slope / curvature, until - self.time);
        let is_last = !(stride > T::ZERO && stride < left);
        let duration = if is_last { left } else { stride };
        if !duration.is_finite() {
            return false;
        }
        add_scaled(self.weights, -duration, self.direction);
        add_scaled(self.gradient, -duration, self.response);
        self.time = if is_last { until } else { self.time + duration };
        !is_last
    }

    /// θ
    pub fn weights(&self) -> &[T] {
        self.weights
    }

    /// The time t that has passed: the sum of the step sizes.
    pub fn time(&self) -> T {
        self.time
    }
}

fn checked_share<T: Real>(share: T) -> Result<T, FitError> {
    Ok(Setting::StepSize.check(share)?.smaller(T::ONE))
}
