//! XᵀX and Xᵀy about the means, kept up sample by sample.

use core::array::from_fn;

use super::{Line, Problem};
use crate::math::vector::{add_scaled, dot};
use crate::math::{FitError, Real};

/// One column's range and mean.
#[derive(Clone, Copy, Debug)]
pub(super) struct Column<T> {
    pub low: T,
    pub high: T,
    /// The first sample. The mean is kept relative to it, so that it has precision to spare.
    first: T,
    drift: T,
}

impl<T: Real> Column<T> {
    const EMPTY: Self = Self { low: T::ZERO, high: T::ZERO, first: T::ZERO, drift: T::ZERO };

    fn starting_at(first: T) -> Self {
        Self { low: first, high: first, first, drift: T::ZERO }
    }

    /// How far `value` lies above the mean.
    pub fn deviation(&self, value: T) -> T {
        (value - self.first) - self.drift
    }

    /// How far the mean lies above `value`, which is near it.
    pub fn mean_above(&self, value: T) -> T {
        -self.deviation(value)
    }

    fn include(&mut self, value: T, share: T) {
        self.drift += share * self.deviation(value);
        (self.low, self.high) = (self.low.smaller(value), self.high.larger(value));
    }
}

/// All that a linear fit needs to know of any number of samples with `INPUTS` inputs.
///
/// It holds about `INPUTS`² + 5 `INPUTS` numbers. The sums are taken about the running means
/// (Welford's update), so readings far from zero lose nothing to cancellation.
#[derive(Clone, Debug)]
pub struct RunningSums<T, const INPUTS: usize> {
    count: u32,
    pub(super) inputs: [Column<T>; INPUTS],
    pub(super) target: Column<T>,
    pub(super) xx: [[T; INPUTS]; INPUTS],
    pub(super) xy: [T; INPUTS],
    pub(super) yy: T,
}

impl<T: Real, const INPUTS: usize> RunningSums<T, INPUTS> {
    /// Sums of no samples. They are all zeros, so a `static` costs no flash.
    pub const fn new() -> Self {
        const { assert!(INPUTS > 0, "a fit needs an input") };
        Self {
            count: 0,
            inputs: [Column::EMPTY; INPUTS],
            target: Column::EMPTY,
            xx: [[T::ZERO; INPUTS]; INPUTS],
            xy: [T::ZERO; INPUTS],
            yy: T::ZERO,
        }
    }

    /// Adds a sample, in raw units. After an error, nothing has changed.
    ///
    /// In `f32` the sums are [full](FitError::Full) at 2¹⁸ samples, beyond which rounding would eat
    /// into each new one. In `f64` they take 2³² − 1.
    pub fn push(&mut self, inputs: [T; INPUTS], target: T) -> Result<(), FitError> {
        let has_room = self.weight() * T::EPSILON < T::from_f32(1.0 / 32.0);
        let count = self.count.checked_add(1).filter(|_| has_room).ok_or(FitError::Full)?;
        let (mut columns, mut target_column) = match self.count {
            0 => (inputs.map(Column::starting_at), Column::starting_at(target)),
            _ => (self.inputs, self.target),
        };
        let mut deviations = inputs;
        deviations.iter_mut().zip(&columns).for_each(|(x, column)| *x = column.deviation(*x));
        let error = target_column.deviation(target);
        // This also catches a reading so wild that the sums could overflow.
        let size = dot(&deviations, &deviations) + error * error;
        if !(size * T::from_f32(4.3e9)).is_finite() {
            return Err(FitError::NotFinite);
        }

        let share = T::ONE / (self.weight() + T::ONE);
        let kept = T::ONE - share;
        for (row, &deviation) in self.xx.iter_mut().zip(&deviations) {
            add_scaled(row, kept * deviation, &deviations);
        }
        add_scaled(&mut self.xy, kept * error, &deviations);
        self.yy += kept * error * error;
        columns.iter_mut().zip(inputs).for_each(|(column, x)| column.include(x, share));
        target_column.include(target, share);
        (self.count, self.inputs, self.target) = (count, columns, target_column);
        Ok(())
    }

    /// The number of samples.
    pub fn len(&self) -> u32 {
        self.count
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Standardises the sums for fitting. More samples may be pushed afterwards.
    pub fn problem(&self) -> Result<Problem<'_, T, INPUTS>, FitError> {
        if self.count < 2 {
            return Err(FitError::TooFewRows { needed: 2 });
        }
        Problem::new(self)
    }

    /// The mean squared error of `line` on these samples, or 0 if there are none.
    pub fn mean_squared_error(&self, line: &Line<T, INPUTS>) -> T {
        if self.is_empty() {
            return T::ZERO;
        }
        let slopes = line.coefficients();
        let rows = self.xx.iter().zip(&self.xy).zip(slopes);
        let change: T = rows.map(|((row, &xy), &slope)| slope * (dot(row, slopes) - xy - xy)).sum();
        let bias = line.bias(&self.inputs, &self.target);
        ((self.yy + change) / self.weight()).larger(T::ZERO) + bias * bias
    }

    pub(super) fn weight(&self) -> T {
        T::from_count(self.count as usize)
    }

    /// Σ (x − mean)² of each input.
    pub(super) fn squares(&self) -> [T; INPUTS] {
        from_fn(|j| self.xx.get(j).and_then(|row| row.get(j)).copied().unwrap_or_default())
    }
}

impl<T: Real, const INPUTS: usize> Default for RunningSums<T, INPUTS> {
    fn default() -> Self {
        Self::new()
    }
}
