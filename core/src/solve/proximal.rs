//! Accelerated proximal gradient descent (FISTA) for ½θᵀGθ − bᵀθ + λP(θ).
//!
//! The step size follows the curvature that the steps meet, and the momentum restarts when it
//! points uphill, so there is nothing to tune. A step costs one product with G.
//!
//! Each step yields a subgradient of the whole objective at the new θ. θ is optimal exactly if
//! zero is a subgradient, so the solver stops when no entry exceeds `tolerance` · max|b|.
//!
//! ```
//! use smolfit_core::gram::PackedGram;
//! use smolfit_core::penalty::Penalty;
//! use smolfit_core::proximal::{Proximal, workspace_len};
//!
//! let mut lower = [2.0_f32, 0.5, 1.0];
//! let gram = PackedGram::new(&mut lower, 2)?;
//! let mut workspace = [0.0; workspace_len(2)];
//! let mut solver = Proximal::new(&gram, &[4.0, 1.0], Penalty::Lasso, 1.0, &mut workspace)?;
//! assert!(solver.solve(&gram, 1e-5, 100)?);
//! assert!((solver.weights()[0] - 1.5).abs() < 1e-4 && solver.weights()[1] == 0.0);
//! # Ok::<(), smolfit_core::FitError>(())
//! ```

use core::mem::swap;

use crate::math::vector::carve;
use crate::math::{FitError, Real, Setting};
use crate::solve::gram::{Gram, check_problem};
use crate::solve::penalty::{Penalty, largest_magnitude};

/// The numbers of workspace that the solver needs for `size` weights.
pub const fn workspace_len(size: usize) -> usize {
    size.saturating_mul(6)
}

/// A θ, and the gradient Gθ − b there.
#[derive(Debug)]
struct Point<'a, T> {
    weights: &'a mut [T],
    gradient: &'a mut [T],
}

/// A penalised fit in progress. The caller owns the loop.
#[derive(Debug)]
pub struct Proximal<'a, T> {
    targets: &'a [T],
    penalty: Penalty<'a, T>,
    lambda: T,
    current: Point<'a, T>,
    /// Where momentum has carried θ; the next step starts here.
    ahead: Point<'a, T>,
    trial: Point<'a, T>,
    /// One over the step size.
    curvature: T,
    /// No direction has a larger curvature.
    curvature_bound: T,
    /// Steps since the momentum restarted.
    streak: T,
    violation: T,
}

impl<'a, T: Real> Proximal<'a, T> {
    /// Starts at θ = 0 with b = `targets`. `workspace` needs [`workspace_len`] numbers.
    pub fn new(
        gram: &impl Gram<T>,
        targets: &'a [T],
        penalty: Penalty<'a, T>,
        lambda: T,
        workspace: &'a mut [T],
    ) -> Result<Self, FitError> {
        let size = check_problem(gram, targets)?;
        penalty.check(size)?;
        let needed = workspace_len(size);
        let mut workspace = workspace.get_mut(..needed).ok_or(FitError::Workspace { needed })?;
        let mut point = || Point {
            weights: carve(&mut workspace, size),
            gradient: carve(&mut workspace, size),
        };
        let diagonal = Some(gram.largest_diagonal()).filter(|&d| d > T::ZERO).unwrap_or(T::ONE);
        let mut solver = Self {
            targets,
            penalty,
            lambda,
            current: point(),
            ahead: point(),
            trial: point(),
            curvature: diagonal,
            curvature_bound: diagonal * T::from_count(size.max(1)),
            streak: T::ZERO,
            violation: T::INFINITY,
        };
        solver.start_from(gram, &[]);
        solver.set_lambda(lambda)?;
        Ok(solver)
    }

    /// Changes λ and keeps θ, which is a good start for the next fit along a path.
    pub fn set_lambda(&mut self, lambda: T) -> Result<(), FitError> {
        self.lambda = Setting::Lambda.check(lambda)?;
        self.violation = T::INFINITY;
        self.stop_momentum();
        Ok(())
    }

    /// Moves θ to `weights`. Those not given are zero.
    pub fn start_from(&mut self, gram: &impl Gram<T>, weights: &[T]) {
        self.current.weights.fill(T::ZERO);
        self.current.weights.iter_mut().zip(weights).for_each(|(to, &from)| *to = from);
        self.current.update_gradient(gram, self.targets);
        self.violation = T::INFINITY;
        self.stop_momentum();
    }

    /// Tries one step. If it proves too long, θ stays and the next is shorter.
    pub fn step(&mut self, gram: &impl Gram<T>) -> Result<(), FitError> {
        let step_size = T::ONE / self.curvature;
        for (trial, (weight, gradient)) in self.trial.weights.iter_mut().zip(self.ahead.iter()) {
            *trial = weight - step_size * gradient;
        }
        self.penalty.shrink(self.trial.weights, step_size * self.lambda);
        self.trial.update_gradient(gram, self.targets);

        let (mut length, mut bend, mut progress, mut violation) =
            (T::ZERO, T::ZERO, T::ZERO, T::ZERO);
        let points = self.trial.iter().zip(self.ahead.iter()).zip(&*self.current.weights);
        for (((weight, gradient), (start, start_gradient)), &previous) in points {
            let (moved, change) = (weight - start, gradient - start_gradient);
            length += moved * moved;
            bend += moved * change;
            progress += moved * (weight - previous);
            violation = violation.larger((change - self.curvature * moved).abs());
        }
        if !bend.is_finite() {
            return Err(FitError::Diverged);
        }
        if bend > self.curvature * length && self.curvature < self.curvature_bound {
            let steeper = (bend / length).larger(self.curvature * T::from_f32(1.5));
            self.curvature = steeper.smaller(self.curvature_bound);
            return Ok(());
        }

        self.violation = violation;
        let floor = self.curvature_bound * T::EPSILON;
        self.curvature = (self.curvature * T::from_f32(0.98)).larger(floor);
        self.streak = if progress < T::ZERO { T::ZERO } else { self.streak + T::ONE };
        swap(&mut self.current, &mut self.trial);
        self.look_ahead(self.streak / (self.streak + T::from_f32(3.0)));
        Ok(())
    }

    /// Steps until θ [is optimal](Self::is_optimal), and says whether `max_steps` were enough.
    pub fn solve(
        &mut self,
        gram: &impl Gram<T>,
        tolerance: T,
        max_steps: u32,
    ) -> Result<bool, FitError> {
        let bound = tolerance * largest_magnitude(self.targets);
        for _ in 0..max_steps {
            if self.violation <= bound {
                break;
            }
            self.step(gram)?;
        }
        Ok(self.violation <= bound)
    }

    /// Whether the objective has a subgradient at θ with no entry above `tolerance` · max|b|.
    pub fn is_optimal(&self, tolerance: T) -> bool {
        self.violation <= tolerance * largest_magnitude(self.targets)
    }

    /// θ
    pub fn weights(&self) -> &[T] {
        self.current.weights
    }

    /// Gθ − b
    pub fn gradient(&self) -> &[T] {
        self.current.gradient
    }

    /// Ends the fit and keeps θ.
    pub fn into_weights(self) -> &'a [T] {
        self.current.weights
    }

    fn stop_momentum(&mut self) {
        self.streak = T::ZERO;
        let ahead = self.ahead.weights.iter_mut().zip(&mut *self.ahead.gradient);
        for ((weight, gradient), current) in ahead.zip(self.current.iter()) {
            (*weight, *gradient) = current;
        }
    }

    /// The gradient is linear in θ, so it extrapolates too, and needs no product of its own.
    fn look_ahead(&mut self, momentum: T) {
        let ahead = self.ahead.weights.iter_mut().zip(&mut *self.ahead.gradient);
        for ((weight, gradient), (now, before)) in
            ahead.zip(self.current.iter().zip(self.trial.iter()))
        {
            *weight = now.0 + momentum * (now.0 - before.0);
            *gradient = now.1 + momentum * (now.1 - before.1);
        }
    }
}

impl<T: Real> Point<'_, T> {
    fn iter(&self) -> impl Iterator<Item = (T, T)> {
        self.weights.iter().copied().zip(self.gradient.iter().copied())
    }

    fn update_gradient(&mut self, gram: &impl Gram<T>, targets: &[T]) {
        self.gradient.iter_mut().zip(targets).for_each(|(gradient, &target)| *gradient = -target);
        gram.accumulate(self.weights, self.gradient);
    }
}
