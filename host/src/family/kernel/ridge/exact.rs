//! Kernel ridge by Cholesky factorisation: O(n³) time and n²/2 memory.

use smolfit_core::{FitError, ridge};

use crate::family::kernel::points::{Dense, Points};
use crate::math::linalg::{self, Float, Mat, MatRef, Par};

/// The Cholesky factor of K + diag(ridges).
pub(crate) struct Factor<T> {
    lower: Dense<T>,
    par: Par,
}

impl<T: Float> Factor<T> {
    /// `ridge` gives what to add to each row's diagonal entry.
    pub fn new(
        points: &Points<T>,
        ridge: impl Fn(usize) -> f64,
        par: Par,
    ) -> Result<Self, FitError> {
        let mut lower = points.lower(par);
        lower.add_to_diagonal(ridge);
        linalg::cholesky(lower.view_mut(), par)?;
        Ok(Self { lower, par })
    }

    /// L
    pub fn lower(&self) -> MatRef<'_, T> {
        self.lower.view()
    }

    /// (K + ridges)⁻¹ · `columns`
    pub fn solve(&self, columns: MatRef<'_, f64>) -> Mat<f64> {
        let mut solved = linalg::convert(columns, T::narrow);
        linalg::solve_cholesky(self.lower.view(), solved.as_mut(), self.par);
        linalg::convert(solved.as_ref(), T::widen)
    }

    /// The lower triangle of (K + ridges)⁻¹.
    pub fn inverse(&self) -> Dense<T> {
        let size = self.lower.view().nrows();
        let mut inverse = Dense::zeros(size, size);
        linalg::invert_cholesky(inverse.view_mut(), self.lower.view(), self.par);
        inverse
    }
}

/// Whether `f32`, which is twice as quick, can factor a matrix of `size` rows whose λ is this share
/// of its largest diagonal entry.
pub(crate) fn f32_suffices(size: usize, relative_lambda: f64) -> bool {
    // `smallest_lambda` is a worst case. Rounding errors mostly cancel, and grow as √n.
    relative_lambda >= 8.0 * f64::from(ridge::smallest_lambda(size.isqrt(), 1.0_f32))
}

/// Runs `quick`, in `f32`, if that is likely to be enough; otherwise, or if it fails, `careful`.
pub(crate) fn in_enough_precision<R>(
    size: usize,
    relative_lambda: f64,
    quick: impl FnOnce() -> Result<R, FitError>,
    careful: impl FnOnce() -> Result<R, FitError>,
) -> Result<R, FitError> {
    if f32_suffices(size, relative_lambda) { quick().or_else(|_| careful()) } else { careful() }
}
