//! A descent on the device, from its first step to its model.

use super::problem::StandardisedRows;
use super::stop::Phase;
use super::{Problem, Stop};
use crate::math::kernel::Kernel;
use crate::math::{FitError, Real};
use crate::solve::descent::{Descent, Settings};
use crate::solve::gram::PackedGram;

/// A descent on a [`Problem`]. A step costs n multiplications for each weight that moves.
#[derive(Debug)]
pub struct DescentRun<'a, T> {
    samples: StandardisedRows<'a, T>,
    kernel: Kernel<T>,
    matrix: &'a mut [T],
    descent: Descent<'a, T>,
    phase: Phase<T>,
}

impl<'a, T: Real> Problem<'a, T> {
    /// Computes the kernel matrix, and starts a [descent](crate::descent) on it.
    pub fn descent(
        self,
        kernel: Kernel<T>,
        settings: Settings<T>,
        stop: Stop,
    ) -> Result<DescentRun<'a, T>, FitError> {
        let Self { samples, vectors, matrix } = self;
        let gram = PackedGram::of_kernel(kernel, samples.rows, matrix)?;
        let mut descent = Descent::new(&gram, samples.targets, settings, vectors)?;
        descent.restart(stop.held_out(samples.held_out())?);
        let phase = stop.first_phase(descent.held_out_loss());
        Ok(DescentRun { samples, kernel, matrix, descent, phase })
    }
}

impl<'a, T: Real> DescentRun<'a, T> {
    /// Takes a step if any is left, and says whether another is.
    pub fn step(&mut self) -> Result<bool, FitError> {
        if !self.phase.is_finished() {
            self.descent.step(&PackedGram::new(self.matrix, self.samples.rows.len())?)?;
            if self.phase.count(self.descent.held_out_loss(), false) {
                self.descent.restart(0..0);
            }
        }
        Ok(!self.phase.is_finished())
    }

    /// Takes any steps that are left, and returns the model's bytes from the workspace.
    pub fn finish(mut self) -> Result<&'a [u8], FitError> {
        while self.step()? {}
        self.descent.check()?;
        self.samples.write_model(&[self.kernel], self.descent.weights(), self.matrix)
    }
}
