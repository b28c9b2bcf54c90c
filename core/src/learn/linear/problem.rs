//! Running sums as a standardised problem, and the fits on it.

use super::{Line, RunningSums};
use crate::math::{FitError, Real};
use crate::solve::descent::{Descent, Settings};
use crate::solve::early_stopping::EarlyStopping;
use crate::solve::gram::Gram;
use crate::solve::penalty::Penalty;
use crate::solve::proximal::Proximal;

/// The most steps of one penalised fit. Standardised problems take tens to hundreds.
const MAX_STEPS: u32 = 20_000;
/// The strengths that [`Problem::select`] tries, each [`PATH_RATIO`] of the one before.
const PATH_POINTS: usize = 40;
const PATH_RATIO: f32 = 0.75;

/// G = XᵀX/n and b = Xᵀy/n of standardised samples. Strengths and step sizes refer to that scale.
///
/// The methods here run to their end, with at most 6 `INPUTS` numbers of workspace on the stack. To
/// go step by step, give this [`Gram`] and its [`targets`](Self::targets) to a [`Descent`] or a
/// [`Proximal`], and pass their weights to [`line`](Self::line).
#[derive(Clone, Debug)]
pub struct Problem<'a, T, const INPUTS: usize> {
    sums: &'a RunningSums<T, INPUTS>,
    /// 1/√Σ(x − mean)², or 0 for a constant input, which leaves it out.
    factors: [T; INPUTS],
    targets: [T; INPUTS],
}

impl<'a, T: Real, const INPUTS: usize> Problem<'a, T, INPUTS> {
    pub(super) fn new(sums: &'a RunningSums<T, INPUTS>) -> Result<Self, FitError> {
        let factor = |squares: T| if squares > T::ZERO { T::ONE / squares.sqrt() } else { T::ZERO };
        let (factors, target_factor) = (sums.squares().map(factor), factor(sums.yy));
        if factors.iter().all(|&factor| factor == T::ZERO) {
            return Err(FitError::NoSpread);
        }
        let mut targets = sums.xy;
        targets.iter_mut().zip(factors).for_each(|(b, factor)| *b = *b * factor * target_factor);
        Ok(Self { sums, factors, targets })
    }

    /// b: each input's correlation with the target.
    pub fn targets(&self) -> &[T; INPUTS] {
        &self.targets
    }

    /// The line in raw units that has these standardised `weights`.
    pub fn line(&self, weights: &[T]) -> Line<T, INPUTS> {
        let (mut coefficients, spread) = ([T::ZERO; INPUTS], self.sums.yy.sqrt());
        for ((coefficient, &weight), factor) in
            coefficients.iter_mut().zip(weights).zip(self.factors)
        {
            *coefficient = weight * factor * spread;
        }
        Line { coefficients, inputs: self.sums.inputs, target: self.sums.target }
    }

    /// Minimises ½‖y − Xβ‖² + `lambda` · P(β).
    pub fn penalised(
        &self,
        penalty: Penalty<'_, T>,
        lambda: T,
    ) -> Result<Line<T, INPUTS>, FitError> {
        let mut workspace = [[T::ZERO; INPUTS]; crate::solve::proximal::workspace_len(1)];
        let lambda = lambda / self.sums.weight();
        self.converge(&mut Proximal::new(
            self,
            &self.targets,
            penalty,
            lambda,
            workspace.as_flattened_mut(),
        )?)
    }

    /// Follows the penalised fit from strong to weak, and keeps the first line whose error on
    /// `held_out` no later one beats by more than chance would. Sparser lines thus win ties.
    pub fn select(
        &self,
        penalty: Penalty<'_, T>,
        held_out: &RunningSums<T, INPUTS>,
    ) -> Result<Line<T, INPUTS>, FitError> {
        if held_out.is_empty() {
            return Err(FitError::TooFewRows { needed: 1 });
        }
        let mut workspace = [[T::ZERO; INPUTS]; crate::solve::proximal::workspace_len(1)];
        let mut lambda = penalty.zeroing_strength(&self.targets).unwrap_or(T::from_f32(10.0));
        let mut solver =
            Proximal::new(self, &self.targets, penalty, lambda, workspace.as_flattened_mut())?;
        // A mean of n squared normal errors has a relative standard error of √(2/n).
        let gain = T::ONE + (T::from_f32(2.0) / held_out.weight()).sqrt();
        let mut best = (self.line(&[]), T::INFINITY);
        for _ in 0..PATH_POINTS {
            solver.set_lambda(lambda)?;
            let line = self.converge(&mut solver)?;
            let error = held_out.mean_squared_error(&line);
            if error * gain < best.1 {
                best = (line, error);
            }
            lambda *= T::from_f32(PATH_RATIO);
        }
        Ok(best.0)
    }

    /// Takes `steps` steps of a descent. With `held_out` samples it stops early, at their lowest
    /// error.
    pub fn descend(
        &self,
        settings: Settings<T>,
        steps: u32,
        held_out: Option<&RunningSums<T, INPUTS>>,
    ) -> Result<Line<T, INPUTS>, FitError> {
        if held_out.is_some_and(RunningSums::is_empty) {
            return Err(FitError::TooFewRows { needed: 1 });
        }
        let mut workspace = [[T::ZERO; INPUTS]; crate::solve::descent::workspace_len(1)];
        let mut descent =
            Descent::new(self, &self.targets, settings, workspace.as_flattened_mut())?;
        let Some(held_out) = held_out.filter(|_| steps > 0) else {
            (0..steps).try_for_each(|_| descent.step(self))?;
            return Ok(self.line(descent.weights()));
        };
        let mut best = self.line(&[]);
        let mut stopping = EarlyStopping::new(held_out.mean_squared_error(&best), steps);
        loop {
            descent.step(self)?;
            let line = self.line(descent.weights());
            let goes_on = stopping.observe(held_out.mean_squared_error(&line));
            if stopping.best_steps() == stopping.steps() {
                best = line;
            }
            if !goes_on {
                return Ok(best);
            }
        }
    }

    fn converge(&self, solver: &mut Proximal<'_, T>) -> Result<Line<T, INPUTS>, FitError> {
        let tolerance = (T::EPSILON * T::from_f32(64.0)).larger(T::from_f32(1e-10));
        if solver.solve(self, tolerance, MAX_STEPS)? {
            Ok(self.line(solver.weights()))
        } else {
            Err(FitError::Unconverged)
        }
    }
}

impl<T: Real, const INPUTS: usize> Gram<T> for Problem<'_, T, INPUTS> {
    fn size(&self) -> usize {
        INPUTS
    }

    fn accumulate(&self, weights: &[T], sum: &mut [T]) {
        let columns = self.sums.xx.iter().zip(self.factors).zip(weights);
        for ((column, factor), &weight) in columns.filter(|(_, weight)| **weight != T::ZERO) {
            for ((sum, &entry), other) in sum.iter_mut().zip(column).zip(self.factors) {
                *sum += entry * other * (factor * weight);
            }
        }
    }

    fn largest_diagonal(&self) -> T {
        T::ONE
    }
}
