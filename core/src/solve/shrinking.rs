//! Kernel gradient descent with a shrinking bandwidth (Allerbo, Paper V).
//!
//! It starts with a wide kernel, and narrows it whenever R² grows too slowly, so each part of the
//! function is fitted at its own scale. The result is a sum of kernel models, one a bandwidth.

use core::ops::Range;

use crate::math::kernel::{Kernel, Shape};
use crate::math::vector::{add_scaled, carve, dot};
use crate::math::{FitError, Real, Setting};
use crate::solve::gram::{Gram, KernelGram};

/// A kernel matrix whose bandwidth can change.
pub trait Narrow<T: Real>: Gram<T> {
    /// Becomes the matrix of the same rows at `bandwidth`.
    fn set_bandwidth(&mut self, bandwidth: T) -> Result<(), FitError>;
}

impl<T: Real> Narrow<T> for KernelGram<'_, T> {
    fn set_bandwidth(&mut self, bandwidth: T) -> Result<(), FitError> {
        let Shape::Radial(radial) = self.kernel.shape() else {
            return Err(FitError::Invalid(Setting::Bandwidth));
        };
        self.kernel = Kernel::radial(radial, bandwidth)?;
        Ok(())
    }
}

/// When and how far the bandwidth shrinks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule<T> {
    /// The first bandwidth, usually the diameter of the rows.
    pub start: T,
    /// The bandwidth stops shrinking once it is at most this. The paper has 0.001.
    pub floor: T,
    /// What each narrowing divides the bandwidth by. The paper has 1 + the step size.
    pub ratio: T,
    /// The bandwidth shrinks while R² grows slower than this. The paper has 0.1.
    pub speed: T,
    /// The step size, or `None` for the one that lowers the training error most at each step.
    pub step_size: Option<T>,
}

impl<T: Real> Schedule<T> {
    /// Halves the bandwidth each time, through at most `bandwidths` values: few enough to ship.
    pub fn coarse(diameter: T, bandwidths: u8) -> Self {
        let floor =
            diameter * T::from_count(bandwidths.clamp(1, 32).saturating_sub(1).into()).exp2_neg();
        Self {
            start: diameter,
            floor,
            ratio: T::from_f32(2.0),
            speed: T::from_f32(0.1),
            step_size: None,
        }
    }
}

/// What happened in a step, after it added to the weights of the bandwidth that it began with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The next step has the same bandwidth.
    Continue,
    /// The next step has a narrower bandwidth, and so needs weights of its own.
    Narrowed,
    /// The training R² has passed 0.999, or has stalled at the narrowest bandwidth.
    Finished,
}

/// The numbers of workspace that shrinking bandwidth needs for `rows` rows.
pub const fn workspace_len(rows: usize) -> usize {
    rows.saturating_mul(3)
}

/// Shrinking bandwidth in progress. The caller owns the loop and the weights.
#[derive(Debug)]
pub struct Shrinking<'a, T> {
    schedule: Schedule<T>,
    bandwidth: T,
    held_out: Range<usize>,
    /// y − f(X), on every row.
    errors: &'a mut [T],
    /// e: the same, but zero on held-out rows.
    direction: &'a mut [T],
    /// Ke
    product: &'a mut [T],
    /// yᵀy, on the rows that train.
    total: T,
}

impl<'a, T: Real> Shrinking<'a, T> {
    /// Starts at f = 0. The rows in `held_out` play no part in the fit.
    pub fn new(
        gram: &mut impl Narrow<T>,
        targets: &[T],
        held_out: Range<usize>,
        schedule: Schedule<T>,
        workspace: &'a mut [T],
    ) -> Result<Self, FitError> {
        Setting::Speed.check(schedule.speed)?;
        Setting::Bandwidth.check(schedule.floor)?;
        Setting::StepSize.check(schedule.ratio - T::ONE)?;
        schedule.step_size.map(|given| Setting::StepSize.check(given)).transpose()?;
        let (rows, needed) = (targets.len(), workspace_len(targets.len()));
        let mut workspace = workspace.get_mut(..needed).ok_or(FitError::Workspace { needed })?;
        let (errors, direction) = (carve(&mut workspace, rows), carve(&mut workspace, rows));
        let (bandwidth, product, total) = (schedule.start, workspace, T::ZERO);
        let mut shrinking =
            Self { schedule, bandwidth, held_out: 0..0, errors, direction, product, total };
        shrinking.restart(gram, targets, held_out)?;
        Ok(shrinking)
    }

    /// Goes back to f = 0 and the first bandwidth.
    pub fn restart(
        &mut self,
        gram: &mut impl Narrow<T>,
        targets: &[T],
        held_out: Range<usize>,
    ) -> Result<(), FitError> {
        if gram.size() != self.errors.len() || targets.len() != self.errors.len() {
            return Err(FitError::Mismatched);
        }
        self.errors.iter_mut().zip(targets).for_each(|(error, &target)| *error = target);
        (self.bandwidth, self.held_out) = (self.schedule.start, held_out);
        gram.set_bandwidth(self.bandwidth)?;
        self.multiply(gram);
        self.total = dot(self.direction, self.direction);
        Ok(())
    }

    /// Takes one step, adding to `weights`, which belong to the current [`bandwidth`](Self::bandwidth).
    pub fn step(
        &mut self,
        gram: &mut impl Narrow<T>,
        weights: &mut [T],
    ) -> Result<Outcome, FitError> {
        let before = dot(self.direction, self.direction);
        let step_size = self.schedule.step_size.unwrap_or_else(|| self.best_step_size());
        add_scaled(weights, step_size, self.direction);
        add_scaled(self.errors, -step_size, self.product);
        self.multiply(gram);
        let remaining = dot(self.direction, self.direction);
        if !remaining.is_finite() || remaining > T::from_f32(2.0) * self.total {
            return Err(FitError::Diverged);
        }
        // Rows with equal inputs and different targets keep R² below 1, so also stop on a stall.
        let stalled = self.bandwidth <= self.schedule.floor
            && before - remaining <= T::from_f32(1e-5) * before;
        if remaining <= T::from_f32(1e-3) * self.total || stalled {
            return Ok(Outcome::Finished);
        }
        let mut outcome = Outcome::Continue;
        while self.growth() < self.schedule.speed && self.bandwidth > self.schedule.floor {
            self.bandwidth = self.bandwidth / self.schedule.ratio;
            gram.set_bandwidth(self.bandwidth)?;
            self.multiply(gram);
            outcome = Outcome::Narrowed;
        }
        Ok(outcome)
    }

    /// The bandwidth of the next step.
    pub fn bandwidth(&self) -> T {
        self.bandwidth
    }

    /// 1 − R², on the rows that train.
    pub fn unexplained(&self) -> T {
        dot(self.direction, self.direction) / self.total
    }

    /// The total squared error on the held-out rows.
    pub fn held_out_loss(&self) -> T {
        let errors = self.errors.get(self.held_out.clone()).unwrap_or_default();
        dot(errors, errors)
    }

    /// dR²/dt = 2eᵀKe / yᵀy
    fn growth(&self) -> T {
        T::from_f32(2.0) * dot(self.direction, self.product) / self.total
    }

    /// eᵀKe / ‖Ke‖², over the rows that train, minimises the next ‖e‖ and so cannot diverge.
    fn best_step_size(&self) -> T {
        let trained =
            self.product.iter().enumerate().filter(|(row, _)| !self.held_out.contains(row));
        let length: T = trained.map(|(_, &entry)| entry * entry).sum();
        if length > T::ZERO { dot(self.direction, self.product) / length } else { T::ZERO }
    }

    fn multiply(&mut self, gram: &impl Gram<T>) {
        for (row, (direction, &error)) in self.direction.iter_mut().zip(&*self.errors).enumerate() {
            *direction = if self.held_out.contains(&row) { T::ZERO } else { error };
        }
        self.product.fill(T::ZERO);
        gram.accumulate(self.direction, self.product);
    }
}
