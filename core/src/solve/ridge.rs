//! Ridge regression: a = (G + λI)⁻¹ y.

use crate::math::cholesky::{self, packed_rows_mut};
use crate::math::{FitError, Real, Setting};
use crate::solve::gram::{Gram, PackedGram};

/// The smallest λ that a factorisation in `T` can tell from rounding error: 8ε · max(n, 32) · max Gᵢᵢ.
pub fn smallest_lambda<T: Real>(size: usize, largest_diagonal: T) -> T {
    T::from_f32(8.0) * T::EPSILON * T::from_count(size.max(32)) * largest_diagonal
}

/// Replaces `targets` with the ridge weights, and uses `gram` up.
///
/// A `lambda` below [`smallest_lambda`] is raised to it, so that repeated rows are averaged.
///
/// ```
/// use smolfit_core::{gram::PackedGram, ridge};
///
/// let mut lower = [3.0_f32, 0.0, 15.0];
/// let mut weights = [8.0, 8.0];
/// ridge::solve(PackedGram::new(&mut lower, 2)?, 1.0, &mut weights)?;
/// assert_eq!(weights, [2.0, 0.5]);
/// # Ok::<(), smolfit_core::FitError>(())
/// ```
pub fn solve<T: Real>(
    gram: PackedGram<'_, T>,
    lambda: T,
    targets: &mut [T],
) -> Result<(), FitError> {
    let size = gram.size();
    if targets.len() != size {
        return Err(FitError::Mismatched);
    }
    let lambda =
        Setting::Lambda.check(lambda)?.larger(smallest_lambda(size, gram.largest_diagonal()));
    for diagonal in packed_rows_mut(gram.lower, 0).filter_map(|row| row.last_mut()) {
        *diagonal += lambda;
    }
    cholesky::factor(gram.lower, 0..size)?;
    cholesky::solve(gram.lower, targets);
    Ok(())
}
