//! Gradient, sign, coordinate and elastic descent, with momentum (Allerbo, Papers III and V).
//!
//! All four minimise ½θᵀGθ − bᵀθ from θ = 0, with the gradient g = Gθ − b:
//!
//! θ ← θ + momentum · (θ − θ_previous) − step_size · d(g)
//!
//! A kernel problem has G = K and b = y; a linear one has G = XᵀX/n and b = Xᵀy/n.
//!
//! ```
//! use smolfit_core::descent::{Descent, Rule, Settings, workspace_len};
//! use smolfit_core::gram::PackedGram;
//!
//! let mut lower = [2.0_f32, 0.0, 1.0];
//! let gram = PackedGram::new(&mut lower, 2)?;
//! let mut workspace = [0.0; workspace_len(2)];
//! let mut descent = Descent::new(&gram, &[4.0, 1.0], Settings::new(Rule::Gradient), &mut workspace)?;
//! for _ in 0..30 {
//!     descent.step(&gram)?;
//! }
//! assert!((descent.weights()[0] - 2.0).abs() < 1e-5);
//! # Ok::<(), smolfit_core::FitError>(())
//! ```

use core::ops::Range;

use crate::math::vector::carve;
use crate::math::{FitError, Real, Setting};
use crate::solve::gram::{Gram, check_problem, largest_eigenvalue};

/// How a step's direction d follows from the gradient g.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Rule<T> {
    /// d = g. Stopped early, it acts like ridge.
    Gradient,
    /// d = sign g. It acts like an ℓ∞ penalty, and shrugs off outliers in the target.
    Sign,
    /// d = sign g at the first largest |g|, and 0 elsewhere. It acts like the lasso.
    Coordinate,
    /// d = α sign g + (1 − α) g where |g| ≥ α max|g|, and 0 elsewhere. It acts like the elastic net.
    Elastic {
        /// From 0, which is gradient descent, to 1, which is coordinate descent.
        alpha: T,
    },
}

impl<T: Real> Rule<T> {
    /// One entry of d from that of g, given max|g| and whether this entry is the first to reach it.
    #[inline(always)]
    pub(crate) fn direction(self, gradient: T, steepest: T, is_leader: bool) -> T {
        match self {
            Self::Gradient => gradient,
            Self::Sign => gradient.sign(),
            Self::Coordinate if is_leader => gradient.sign(),
            Self::Elastic { alpha } if gradient.abs() >= alpha * steepest => {
                alpha * gradient.sign() + (T::ONE - alpha) * gradient
            }
            Self::Coordinate | Self::Elastic { .. } => T::ZERO,
        }
    }
}

/// What a descent is to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings<T> {
    /// The direction of each step.
    pub rule: Rule<T>,
    /// The share of the last step that the next repeats, at least 0 and below 1.
    pub momentum: T,
    /// The step size, or `None` for a safe one derived from the problem.
    pub step_size: Option<T>,
}

impl<T: Real> Settings<T> {
    /// `rule` with a safe step size and no momentum.
    pub const fn new(rule: Rule<T>) -> Self {
        Self { rule, momentum: T::ZERO, step_size: None }
    }

    /// The step size: the one given, or else one that is safe for `gram`.
    ///
    /// `scratch` needs twice the length of `targets`.
    pub fn step_size_for(
        &self,
        gram: &impl Gram<T>,
        targets: &[T],
        mut scratch: &mut [T],
    ) -> Result<T, FitError> {
        let inertia = T::ONE - Setting::Momentum.check(self.momentum)?;
        let alpha = match self.rule {
            Rule::Gradient => T::ZERO,
            Rule::Sign | Rule::Coordinate => T::ONE,
            Rule::Elastic { alpha } => Setting::Alpha.check(alpha)?,
        };
        if let Some(given) = self.step_size {
            return Setting::StepSize.check(given);
        }
        let size = targets.len();
        if scratch.len() / 2 < size {
            return Err(FitError::Workspace { needed: size.saturating_mul(2) });
        }
        let eigenvalue =
            largest_eigenvalue(gram, carve(&mut scratch, size), carve(&mut scratch, size));
        let typical = targets.iter().map(|target| target.abs()).sum::<T>() / T::from_count(size);
        if !(eigenvalue > T::ZERO && typical > T::ZERO) {
            return Ok(T::ONE); // The gradient is constant or zero, so nothing can diverge.
        }
        // How much a signed step of 1 can change g: from one entry of G if one weight moves, to
        // the largest eigenvalue if all do.
        let breadth = if matches!(self.rule, Rule::Sign) { T::ONE } else { T::ONE - alpha };
        let diagonal = gram.largest_diagonal();
        let gain = diagonal * ((eigenvalue / diagonal).ln() * breadth).exp();
        // Gradient descent diverges from 2/λ_max. A signed step never settles, so it may move g
        // by only a small share of a typical target.
        let ripple = T::from_f32(0.04) * typical * inertia;
        Setting::StepSize.check(T::ONE / ((T::ONE - alpha) * eigenvalue + alpha * gain / ripple))
    }
}

/// The numbers of workspace that a descent on `size` weights needs.
pub const fn workspace_len(size: usize) -> usize {
    size.saturating_mul(3)
}

/// A descent in progress. The caller owns the loop.
#[derive(Debug)]
pub struct Descent<'a, T> {
    rule: Rule<T>,
    momentum: T,
    step_size: T,
    targets: &'a [T],
    weights: &'a mut [T],
    velocity: &'a mut [T],
    gradient: &'a mut [T],
    held_out: Range<usize>,
    /// A gradient beyond this means divergence.
    ceiling: T,
    /// Columns added to the running gradient since it was last computed afresh.
    staleness: usize,
}

/// The product that completes a step: `sum += G · weights`.
#[derive(Debug)]
#[must_use = "the step is incomplete until the product is added"]
pub struct Product<'a, T> {
    /// What to multiply by G.
    pub weights: &'a [T],
    /// What to add the result to.
    pub sum: &'a mut [T],
}

impl<'a, T: Real> Descent<'a, T> {
    /// Starts at θ = 0 with b = `targets`. `workspace` needs [`workspace_len`] numbers.
    pub fn new(
        gram: &impl Gram<T>,
        targets: &'a [T],
        settings: Settings<T>,
        workspace: &'a mut [T],
    ) -> Result<Self, FitError> {
        let size = check_problem(gram, targets)?;
        let needed = workspace_len(size);
        let mut workspace = workspace.get_mut(..needed).ok_or(FitError::Workspace { needed })?;
        let step_size = settings.step_size_for(gram, targets, workspace)?;
        // A stable descent keeps ‖g‖ near ‖b‖₂ ≤ ‖b‖₁.
        let scale: T = targets.iter().map(|target| target.abs()).sum();
        let mut descent = Self {
            rule: settings.rule,
            momentum: settings.momentum,
            step_size,
            targets,
            weights: carve(&mut workspace, size),
            velocity: carve(&mut workspace, size),
            gradient: workspace,
            held_out: 0..0,
            ceiling: T::from_f32(10.0) * scale / (T::ONE - settings.momentum),
            staleness: 0,
        };
        descent.restart(0..0);
        Ok(descent)
    }

    /// Goes back to θ = 0, and from now on keeps the weights in `held_out` at zero. In a kernel
    /// problem their gradient is then the error on rows that play no part in the fit.
    pub fn restart(&mut self, held_out: Range<usize>) {
        self.held_out = held_out;
        self.weights.fill(T::ZERO);
        self.velocity.fill(T::ZERO);
        self.reset_gradient();
    }

    /// Takes one step.
    pub fn step(&mut self, gram: &impl Gram<T>) -> Result<(), FitError> {
        let product = self.advance();
        gram.accumulate(product.weights, product.sum);
        self.check()
    }

    /// The first part of [`step`](Self::step): moves θ, and leaves the product to the caller, who
    /// can do those of several descents in one pass over G and then [`check`](Self::check) each.
    pub fn advance(&mut self) -> Product<'_, T> {
        let (leader, steepest) = self.steepest();
        let negligible = self.step_size * T::EPSILON * T::EPSILON;
        let mut moved = 0;
        let state = self.weights.iter_mut().zip(&mut *self.velocity).zip(&*self.gradient);
        for (index, ((weight, velocity), &gradient)) in state.enumerate() {
            let direction = if self.held_out.contains(&index) {
                T::ZERO
            } else {
                self.rule.direction(gradient, steepest, index == leader)
            };
            // Momentum that has died away must reach zero, or its column would cost forever.
            let carried =
                if velocity.abs() > negligible { self.momentum * *velocity } else { T::ZERO };
            *velocity = carried - self.step_size * direction;
            *weight += *velocity;
            moved += usize::from(*velocity != T::ZERO);
        }
        // A running gradient drifts. Renewing it costs up to n columns, so do that every 64 dense
        // steps, or every n sparse ones.
        const RENEWAL: usize = 64;
        self.staleness = self.staleness.saturating_add(moved.max(RENEWAL));
        if self.staleness / RENEWAL < self.weights.len().max(RENEWAL) {
            return Product { weights: self.velocity, sum: self.gradient };
        }
        self.reset_gradient();
        Product { weights: self.weights, sum: self.gradient }
    }

    /// Fails if the descent has diverged.
    pub fn check(&self) -> Result<(), FitError> {
        let bounded = self.gradient.iter().fold(true, |all, g| all & (g.abs() <= self.ceiling));
        if bounded { Ok(()) } else { Err(FitError::Diverged) }
    }

    /// θ
    pub fn weights(&self) -> &[T] {
        self.weights
    }

    /// g = Gθ − b
    pub fn gradient(&self) -> &[T] {
        self.gradient
    }

    /// The step size in use.
    pub fn step_size(&self) -> T {
        self.step_size
    }

    /// The total error on the held-out rows of a kernel problem: absolute for sign descent, or
    /// the outliers among them would decide, and squared otherwise.
    pub fn held_out_loss(&self) -> T {
        let errors = self.gradient.get(self.held_out.clone()).unwrap_or_default().iter();
        match self.rule {
            Rule::Sign => errors.map(|error| error.abs()).sum(),
            _ => errors.map(|&error| error * error).sum(),
        }
    }

    /// Ends the descent and keeps θ.
    pub fn into_weights(self) -> &'a [T] {
        self.weights
    }

    /// The place and size of the first largest |g|, for the rules that need them.
    fn steepest(&self) -> (usize, T) {
        let mut steepest = (usize::MAX, T::ZERO);
        if matches!(self.rule, Rule::Coordinate | Rule::Elastic { .. }) {
            for (index, gradient) in self.gradient.iter().enumerate() {
                if gradient.abs() > steepest.1 && !self.held_out.contains(&index) {
                    steepest = (index, gradient.abs());
                }
            }
        }
        steepest
    }

    fn reset_gradient(&mut self) {
        self.gradient
            .iter_mut()
            .zip(self.targets)
            .for_each(|(gradient, &target)| *gradient = -target);
        self.staleness = 0;
    }
}
