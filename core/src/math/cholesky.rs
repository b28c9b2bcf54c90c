//! Cholesky factorisation A = LLᵀ, in place, of a matrix stored as its lower triangle.
//!
//! Row i holds i + 1 numbers, so n rows take half the RAM of a square matrix. The factor keeps
//! 1/Lᵢᵢ on its diagonal, since division is slow on a microcontroller.
//!
//! ```
//! use smolfit_core::cholesky::{factor, solve};
//!
//! let mut matrix = [4.0_f32, 2.0, 5.0]; // [[4, 2], [2, 5]]
//! factor(&mut matrix, 0..2)?;
//! let mut vector = [8.0, 12.0];
//! solve(&matrix, &mut vector);
//! assert_eq!(vector, [1.0, 2.0]);
//! # Ok::<(), smolfit_core::FitError>(())
//! ```

use core::iter::from_fn;
use core::ops::Range;

use crate::math::vector::{add_scaled, dot};
use crate::math::{FitError, Real};

/// The numbers in the lower triangle of a matrix of `size` rows.
pub const fn packed_len(size: usize) -> usize {
    size.saturating_mul(size.saturating_add(1)) / 2
}

/// The rows of a packed triangle, of which `lower` starts at row `first`.
#[inline(always)]
pub fn packed_rows<T>(mut lower: &[T], first: usize) -> impl Iterator<Item = &[T]> {
    let mut len = first;
    from_fn(move || {
        len = len.saturating_add(1);
        lower.split_off(..len)
    })
}

/// As [`packed_rows`], for writing.
#[inline(always)]
pub fn packed_rows_mut<T>(mut lower: &mut [T], first: usize) -> impl Iterator<Item = &mut [T]> {
    let mut len = first;
    from_fn(move || {
        len = len.saturating_add(1);
        lower.split_off_mut(..len)
    })
}

/// Replaces `rows` of the matrix with those of its factor. Earlier rows must be factored already,
/// so the work can be done in slices, and the bits do not depend on how it is sliced.
pub fn factor<T: Real>(lower: &mut [T], rows: Range<usize>) -> Result<(), FitError> {
    let too_short = FitError::Workspace { needed: packed_len(rows.end) };
    let lower = lower.get_mut(..packed_len(rows.end)).ok_or(too_short)?;
    // Columns of the current row that a pass over four rows has already dealt with.
    let mut eliminated = 0;
    for index in rows.clone() {
        let (done, rest) = lower.split_at_mut_checked(packed_len(index)).ok_or(too_short)?;
        if (index - rows.start).is_multiple_of(4) {
            let mut pending = packed_rows_mut(rest, index);
            eliminated = 0;
            if let (Some(a), Some(b), Some(c), Some(d)) =
                (pending.next(), pending.next(), pending.next(), pending.next())
            {
                eliminate([a, b, c, d], done, 0);
                eliminated = index;
            }
        }
        let row = rest.get_mut(..=index).ok_or(too_short)?;
        eliminate([&mut *row], done, eliminated);
        let (diagonal, row) = row.split_last_mut().ok_or(too_short)?;
        let pivot = *diagonal - dot(row, row);
        if !(pivot > T::ZERO && pivot.is_finite()) {
            return Err(FitError::Singular);
        }
        *diagonal = T::ONE / pivot.sqrt();
    }
    Ok(())
}

/// Lᵢⱼ = (Aᵢⱼ − Σₖ Lᵢₖ Lⱼₖ) / Lⱼⱼ, for each finished row j from `first`. Several rows i in one pass
/// share each load of Lⱼₖ.
#[inline(always)]
fn eliminate<T: Real, const ROWS: usize>(mut rows: [&mut [T]; ROWS], done: &[T], first: usize) {
    for finished in packed_rows(done.get(packed_len(first)..).unwrap_or_default(), first) {
        let Some((&inverse, finished)) = finished.split_last() else { return };
        let column = finished.len();
        // Slices of one known length, so that the loop below has no bounds to check.
        let mut heads = [finished; ROWS];
        for (head, row) in heads.iter_mut().zip(&rows) {
            let Some(start) = row.get(..column) else { return };
            *head = start;
        }
        let at = |slice: &[T], k: usize| slice.get(k).copied().unwrap_or_default();
        let mut sums = [T::ZERO; ROWS];
        for k in 0..column {
            for (sum, head) in sums.iter_mut().zip(heads) {
                *sum += at(finished, k) * at(head, k);
            }
        }
        for (row, sum) in rows.iter_mut().zip(sums) {
            if let Some(entry) = row.get_mut(column) {
                *entry = (*entry - sum) * inverse;
            }
        }
    }
}

/// Replaces `vector` with A⁻¹ · `vector`, given the factor of A.
pub fn solve<T: Real>(factor: &[T], vector: &mut [T]) {
    let row = |index: usize| factor.get(packed_len(index)..packed_len(index + 1))?.split_last();
    for index in 0..vector.len() {
        if let (Some((&inverse, row)), Some([solved @ .., entry])) =
            (row(index), vector.get_mut(..=index))
        {
            *entry = (*entry - dot(row, solved)) * inverse;
        }
    }
    for index in (0..vector.len()).rev() {
        if let (Some((&inverse, row)), Some([unsolved @ .., entry])) =
            (row(index), vector.get_mut(..=index))
        {
            *entry *= inverse;
            add_scaled(unsolved, -*entry, row);
        }
    }
}
