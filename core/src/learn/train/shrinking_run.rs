//! Shrinking bandwidth on the device, from its first step to its model.

use heapless::Vec;

use super::problem::StandardisedRows;
use super::stop::Phase;
use super::{Problem, Stop};
use crate::math::kernel::{Kernel, Radial};
use crate::math::vector::carve;
use crate::math::{FitError, Real};
use crate::solve::bandwidth;
use crate::solve::gram::KernelGram;
use crate::solve::shrinking::{Outcome, Schedule, Shrinking};

/// The most bandwidths in a model, from the diameter down to 1/128 of it.
pub(super) const BANDWIDTHS: usize = 8;

/// Shrinking bandwidth on a [`Problem`]. A step costs n² kernel values for each bandwidth it tries.
#[derive(Debug)]
pub struct ShrinkingRun<'a, T> {
    samples: StandardisedRows<'a, T>,
    gram: KernelGram<'a, T>,
    shrinking: Shrinking<'a, T>,
    phase: Phase<T>,
    /// 1 − R² at the search's best step. On all rows the steps differ, so the fit ends there instead.
    enough: T,
    /// The kernels used so far, each with a row of `weights`.
    kernels: Vec<Kernel<T>, BANDWIDTHS>,
    weights: &'a mut [T],
    model: &'a mut [T],
}

impl<'a, T: Real> Problem<'a, T> {
    /// Starts [shrinking bandwidth](crate::shrinking), which needs no bandwidth and no λ.
    pub fn shrinking(self, radial: Radial, stop: Stop) -> Result<ShrinkingRun<'a, T>, FitError> {
        let Self { samples, vectors, mut matrix } = self;
        let diameter = bandwidth::diameter(samples.rows);
        if diameter == T::ZERO {
            return Err(FitError::NoSpread);
        }
        let mut gram = KernelGram { kernel: Kernel::radial(radial, diameter)?, rows: samples.rows };
        let (held_out, schedule) =
            (stop.held_out(samples.held_out())?, Schedule::coarse(diameter, BANDWIDTHS as u8));
        let shrinking = Shrinking::new(&mut gram, samples.targets, held_out, schedule, vectors)?;
        let phase = stop.first_phase(shrinking.held_out_loss());
        let weights = carve(&mut matrix, BANDWIDTHS * samples.rows.len());
        weights.fill(T::ZERO);
        Ok(ShrinkingRun {
            samples,
            gram,
            shrinking,
            phase,
            enough: T::ZERO,
            kernels: Vec::new(),
            weights,
            model: matrix,
        })
    }
}

impl<'a, T: Real> ShrinkingRun<'a, T> {
    /// Takes a step if any is left, and says whether another is.
    pub fn step(&mut self) -> Result<bool, FitError> {
        if !self.phase.is_finished() {
            let level = self.level()?;
            let weights =
                self.weights.get_mut(level * self.samples.rows.len()..).unwrap_or_default();
            let outcome = self.shrinking.step(&mut self.gram, weights)?;
            let (loss, unexplained) =
                (self.shrinking.held_out_loss(), self.shrinking.unexplained());
            let mut exhausted = outcome == Outcome::Finished;
            match self.phase {
                Phase::Searching(stopping) if loss < stopping.best_loss() => {
                    self.enough = unexplained
                }
                Phase::Searching(_) => {}
                Phase::Fitting { .. } => exhausted |= unexplained <= self.enough,
            }
            if self.phase.count(loss, exhausted) {
                self.phase.allow_more(4);
                self.shrinking.restart(&mut self.gram, self.samples.targets, 0..0)?;
                self.kernels.clear();
                self.weights.fill(T::ZERO);
            }
        }
        Ok(!self.phase.is_finished())
    }

    /// Takes any steps that are left, and returns the model's bytes from the workspace.
    pub fn finish(mut self) -> Result<&'a [u8], FitError> {
        while self.step()? {}
        if self.kernels.is_empty() {
            self.level()?;
        }
        let weights = carve(&mut self.weights, self.kernels.len() * self.samples.rows.len());
        self.samples.write_model(&self.kernels, weights, self.model)
    }

    /// The place of the current kernel, which joins the list if it is new.
    fn level(&mut self) -> Result<usize, FitError> {
        if self.kernels.last() != Some(&self.gram.kernel) {
            self.kernels.push(self.gram.kernel).map_err(|_| FitError::Full)?;
        }
        Ok(self.kernels.len().saturating_sub(1))
    }
}
