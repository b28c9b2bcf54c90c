//! What the numbers that a device holds stand for.

use smolfit_core::model::fixed::Grid;
use smolfit_core::scaling::Scaling;

/// The number v stands for `origin` + v · `step`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub origin: f64,
    pub step: f64,
}

impl Affine {
    /// The codes of an integer model's column.
    pub fn of(grid: Grid) -> Self {
        let step = 0.5_f64.powi(grid.fraction_bits().into());
        Self { origin: f64::from(grid.origin()) * step, step }
    }

    /// The numbers of an `f32` model, which takes `origin` from a column.
    pub fn centred_on(origin: f32) -> Self {
        Self { origin: origin.into(), step: 1.0 }
    }

    pub fn steps_of(step: f64) -> Self {
        Self { origin: 0.0, step }
    }

    /// The number that stands for `value`.
    pub fn code(self, value: f64) -> f64 {
        (value - self.origin) / self.step
    }

    /// What the same numbers stand for, once their values have been through `scaling`.
    pub fn then(self, scaling: Scaling<f64>) -> Self {
        Self { origin: scaling.apply(self.origin), step: self.step * scaling.factor }
    }
}
