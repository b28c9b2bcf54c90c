//! The Nyström approximation K ≈ FᵀF, from a few landmark rows.

use smolfit_core::FitError;

use super::exact::Factor;
use crate::family::kernel::points::{Dense, Points};
use crate::math::linalg::{self, Float, MatRef, Par};

/// Landmarks, and the factor L of their kernel matrix.
pub(super) struct Nystrom<T> {
    pub landmarks: Points<T>,
    factor: Factor<T>,
}

impl<T: Float> Nystrom<T> {
    pub fn new(landmarks: Points<T>) -> Result<Self, FitError> {
        // Landmarks of a smooth kernel are nearly dependent; this keeps rounding from mattering.
        let largest =
            (0..landmarks.len()).map(|row| landmarks.diagonal(row).widen()).fold(0.0, f64::max);
        let mut jitter = 16.0 * T::EPSILON.widen() * (landmarks.len() as f64).sqrt() * largest;
        for _ in 0..4 {
            if let Ok(factor) = Factor::new(&landmarks, |_| jitter, linalg::threads()) {
                return Ok(Self { landmarks, factor });
            }
            jitter *= 10.0;
        }
        Err(FitError::Singular)
    }

    /// L
    pub fn lower(&self) -> MatRef<'_, T> {
        self.factor.lower()
    }

    /// F = L⁻¹ K(landmarks, points), with a column for each point.
    pub fn features(&self, points: &Points<T>, par: Par) -> Dense<T> {
        let mut features = self.landmarks.between(points, par);
        linalg::solve_lower(self.lower(), features.view_mut(), par);
        features
    }
}
