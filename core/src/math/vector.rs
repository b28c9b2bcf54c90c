//! Small operations on slices. Sums run in order, so their bits are the same everywhere.

use crate::math::Real;

/// aᵀb
#[inline(always)]
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).map(|(&a, &b)| a * b).sum()
}

/// ‖a − b‖²
#[inline(always)]
pub fn squared_distance<T: Real>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).map(|(&a, &b)| (a - b) * (a - b)).sum()
}

/// `sum += factor · term`
#[inline(always)]
pub fn add_scaled<T: Real>(sum: &mut [T], factor: T, term: &[T]) {
    for (sum, &term) in sum.iter_mut().zip(term) {
        *sum += factor * term;
    }
}

/// `values` in pieces of `len`, or of 1 if that is 0. Unlike `chunks`, it keeps no panic path in
/// firmware that is optimised for size.
#[inline(always)]
pub(crate) fn pieces<T>(mut values: &[T], len: usize) -> impl Iterator<Item = &[T]> {
    core::iter::from_fn(
        #[inline(always)]
        move || values.split_off(..len.max(1)),
    )
}

/// Takes the first `len` elements off `workspace`, or all that are left.
pub(crate) fn carve<'a, T>(workspace: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    workspace.split_off_mut(..len.min(workspace.len())).unwrap_or_default()
}
