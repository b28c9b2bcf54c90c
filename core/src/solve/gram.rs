//! The seam between the solvers and the matrices that they work on.

use crate::math::cholesky::{packed_len, packed_rows, packed_rows_mut};
use crate::math::kernel::Kernel;
use crate::math::rows::Rows;
use crate::math::vector::{add_scaled, dot};
use crate::math::{FitError, Real};

/// A symmetric positive semi-definite matrix G, such as K or XᵀX, known by what it does.
pub trait Gram<T: Real> {
    /// The number of rows, and of columns.
    fn size(&self) -> usize;

    /// `sum += G · weights`. A zero weight should cost nothing, so that a coordinate step costs
    /// one column.
    fn accumulate(&self, weights: &[T], sum: &mut [T]);

    /// The largest entry of the diagonal.
    fn largest_diagonal(&self) -> T;
}

/// The number of weights in ½θᵀGθ − bᵀθ, if `targets` is a valid b for `gram`.
pub(crate) fn check_problem<T: Real>(
    gram: &impl Gram<T>,
    targets: &[T],
) -> Result<usize, FitError> {
    if gram.size() != targets.len() {
        return Err(FitError::Mismatched);
    }
    if !targets.iter().all(|target| target.is_finite()) {
        return Err(FitError::NotFinite);
    }
    Ok(targets.len())
}

/// Estimates the largest eigenvalue of `gram` from below, by power iteration.
///
/// `vector` and `product` are scratch, each as long as the matrix.
pub fn largest_eigenvalue<T: Real>(gram: &impl Gram<T>, vector: &mut [T], product: &mut [T]) -> T {
    // Each product favours the top eigenvalue at least 4 to 1, in squared length, over those under
    // half of it. A step size is safe as soon as the estimate is over half.
    const PRODUCTS: usize = 8;
    // A kernel's leading vector is positive, but a constant start can be orthogonal to that of XᵀX.
    let mut phase = 0_u8;
    vector.fill_with(|| {
        phase = phase.wrapping_mul(5).wrapping_add(157);
        T::from_count(usize::from(phase) + 1)
    });
    let mut estimate = T::ZERO;
    for _ in 0..PRODUCTS {
        let length = dot(vector, vector).sqrt();
        if length == T::ZERO {
            break;
        }
        let inverse = T::ONE / length;
        vector.iter_mut().for_each(|entry| *entry *= inverse);
        product.fill(T::ZERO);
        gram.accumulate(vector, product);
        estimate = dot(product, product).sqrt();
        vector.iter_mut().zip(&*product).for_each(|(entry, &next)| *entry = next);
    }
    estimate.larger(gram.largest_diagonal())
}

/// The kernel matrix of some rows, computed as it is used. It needs no memory.
#[derive(Clone, Copy, Debug)]
pub struct KernelGram<'a, T> {
    /// The kernel.
    pub kernel: Kernel<T>,
    /// The rows.
    pub rows: Rows<'a, T>,
}

impl<T: Real> Gram<T> for KernelGram<'_, T> {
    fn size(&self) -> usize {
        self.rows.len()
    }

    fn accumulate(&self, weights: &[T], sum: &mut [T]) {
        for (centre, &weight) in self.rows.iter().zip(weights).filter(|(_, w)| **w != T::ZERO) {
            for (row, sum) in self.rows.iter().zip(&mut *sum) {
                *sum += weight * self.kernel.between(row, centre);
            }
        }
    }

    fn largest_diagonal(&self) -> T {
        self.rows.iter().map(|row| self.kernel.between(row, row)).fold(T::ZERO, T::larger)
    }
}

/// A stored symmetric matrix: its lower triangle, row after row.
#[derive(Debug)]
pub struct PackedGram<'a, T> {
    pub(crate) lower: &'a mut [T],
    size: usize,
}

impl<'a, T: Real> PackedGram<'a, T> {
    /// Views the first [`packed_len`]`(size)` numbers of `lower` as a matrix.
    pub fn new(lower: &'a mut [T], size: usize) -> Result<Self, FitError> {
        let needed = packed_len(size);
        Ok(Self { lower: lower.get_mut(..needed).ok_or(FitError::Workspace { needed })?, size })
    }

    /// Computes the kernel matrix of `rows` into `workspace`, which needs [`packed_len`] numbers.
    #[inline(always)]
    pub fn of_kernel(
        kernel: Kernel<T>,
        rows: Rows<'_, T>,
        workspace: &'a mut [T],
    ) -> Result<Self, FitError> {
        let gram = Self::new(workspace, rows.len())?;
        for (entries, row) in packed_rows_mut(gram.lower, 0).zip(rows.iter()) {
            for (entry, other) in entries.iter_mut().zip(rows.iter()) {
                [[*entry]] = kernel.shape.compare(row.as_chunks().0, other.iter().map(|&x| [x]));
            }
        }
        kernel.profile(gram.lower);
        Ok(gram)
    }
}

impl<T: Real> Gram<T> for PackedGram<'_, T> {
    fn size(&self) -> usize {
        self.size
    }

    fn accumulate(&self, weights: &[T], sum: &mut [T]) {
        for (index, &weight) in weights.iter().enumerate().filter(|(_, w)| **w != T::ZERO) {
            // Column `index` is that row up to the diagonal, then one entry of each later row.
            let mut rows =
                packed_rows(self.lower.get(packed_len(index)..).unwrap_or_default(), index);
            add_scaled(sum, weight, rows.next().unwrap_or_default());
            for (sum, row) in sum.iter_mut().skip(index + 1).zip(rows) {
                *sum += weight * row.get(index).copied().unwrap_or_default();
            }
        }
    }

    fn largest_diagonal(&self) -> T {
        packed_rows(self.lower, 0).filter_map(|row| row.last().copied()).fold(T::ZERO, T::larger)
    }
}
