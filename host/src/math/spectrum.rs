//! Ridge by eigendecomposition, which is done once and then serves every λ.

use smolfit_core::FitError;

use super::linalg::{Eigen, Mat, MatRef, Par};

/// The system (G + λI) w = b, in the eigenvectors U of G. Each column of b is one target.
pub(crate) struct Spectrum {
    pub eigen: Eigen,
    /// Uᵀb
    pub projected: Mat<f64>,
}

impl Spectrum {
    /// Decomposes G, given its `lower` triangle.
    pub fn new(lower: MatRef<'_, f64>, right: MatRef<'_, f64>, par: Par) -> Result<Self, FitError> {
        Ok(Self::from_eigen(Eigen::new(lower, par)?, right))
    }

    pub fn from_eigen(eigen: Eigen, right: MatRef<'_, f64>) -> Self {
        Self { projected: eigen.project(right), eigen }
    }

    /// The weights of a fit that scales each eigenvector by the `gain` of its eigenvalue.
    pub fn filter(&self, gain: impl Fn(f64) -> f64) -> Mat<f64> {
        self.eigen.filter(self.projected.as_ref(), gain)
    }

    /// The weights of a ridge.
    pub fn solve(&self, lambda: f64) -> Mat<f64> {
        self.filter(|value| ridge_gain(lambda, value))
    }

    /// Generalised cross-validation: a ridge's `squared_error` on its own `rows`, raised for the
    /// degrees of freedom that it has used.
    pub fn gcv(&self, lambda: f64, squared_error: f64, rows: f64) -> f64 {
        let freedom: f64 = self.eigen.values.iter().map(|value| value / (value + lambda)).sum();
        squared_error / (1.0 - freedom / rows).powi(2)
    }

    pub fn largest_eigenvalue(&self) -> f64 {
        self.eigen.values.last().copied().unwrap_or(1.0)
    }
}

/// The gain that a ridge gives to an eigenvector with this eigenvalue.
pub(crate) fn ridge_gain(lambda: f64, value: f64) -> f64 {
    (value + lambda).recip()
}

/// [`ridge_gain`] for each of the eigenvalues.
pub(crate) fn ridge_gains(lambda: f64, values: &[f64]) -> Vec<f64> {
    values.iter().map(|&value| ridge_gain(lambda, value)).collect()
}

/// (1 − e^(−time · value)) / value: the gain of gradient flow. It tends to `time` at 0.
pub(crate) fn flow_gain(time: f64, value: f64) -> f64 {
    if time * value > 0.0 { -(-time * value).exp_m1() / value } else { time }
}
