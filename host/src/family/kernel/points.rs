//! Rows laid out for vector lanes, and blocks of kernel values between them.

use rayon::prelude::*;
use smolfit_core::Real;
use smolfit_core::kernel::Kernel;
use smolfit_core::vector::add_scaled;

use crate::math::Matrix;
use crate::math::linalg::{Float, MatMut, MatRef, Par};
use crate::math::simd::{KERNEL_LANES, interleave, vectorised};

/// Rows in a block.
pub(super) const LANES: usize = KERNEL_LANES;

/// Rows as each term of a [`Covariance`](super::Covariance) sees them.
#[derive(Clone, Debug)]
pub(crate) struct Points<T> {
    pub terms: Vec<TermPoints<T>>,
}

#[derive(Clone, Debug)]
pub(crate) struct TermPoints<T> {
    pub kernel: Kernel<T>,
    pub variance: T,
    pub rows: Matrix<T>,
    /// The rows again, in blocks of [`LANES`], input by input. The last block is padded.
    lanes: Vec<[T; LANES]>,
}

impl<T: Real> TermPoints<T> {
    pub fn new(kernel: Kernel<T>, variance: T, rows: Matrix<T>) -> Self {
        let width = rows.columns();
        let mut lanes = vec![[T::ZERO; LANES]; rows.rows().div_ceil(LANES) * width];
        for (lanes, block) in lanes.chunks_mut(width).zip(rows.as_slice().chunks(LANES * width)) {
            interleave(block.chunks(width), lanes);
        }
        Self { kernel, variance, rows, lanes }
    }

    /// The blocks of rows, from block `first`.
    #[inline(always)]
    pub fn blocks(&self, first: usize) -> impl Iterator<Item = &[[T; LANES]]> {
        self.lanes[first * self.rows.columns()..].chunks_exact(self.rows.columns())
    }
}

impl<T: Float> Points<T> {
    pub fn len(&self) -> usize {
        self.terms[0].rows.rows()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let terms = self
            .terms
            .iter()
            .map(|term| TermPoints::new(term.kernel, term.variance, term.rows.select_rows(rows)));
        Self { terms: terms.collect() }
    }

    /// k(xᵢ, xᵢ)
    pub fn diagonal(&self, row: usize) -> T {
        self.terms
            .iter()
            .map(|term| term.variance * term.kernel.between(term.rows.row(row), term.rows.row(row)))
            .sum()
    }

    /// Fills `column` with the kernel between these rows, from block `first`, and one of `centres`.
    pub fn column(&self, first: usize, centres: &Self, centre: usize, column: &mut [[T; LANES]]) {
        vectorised(
            #[inline(always)]
            || {
                for (index, (term, centres)) in self.terms.iter().zip(&centres.terms).enumerate() {
                    let centre = centres.rows.row(centre);
                    for (sum, block) in column.iter_mut().zip(term.blocks(first)) {
                        let mut total = if index == 0 { [-T::ZERO; LANES] } else { *sum };
                        let inputs = centre.iter().map(|&input| [input]);
                        let [mut values] = term.kernel.shape().compare(block, inputs);
                        term.kernel.profile(&mut values);
                        add_scaled(&mut total, term.variance, &values);
                        *sum = total;
                    }
                }
            },
        );
    }

    /// The kernel matrix between these rows and `centres`.
    pub fn between(&self, centres: &Self, par: Par) -> Dense<T> {
        self.fill(centres, |_| 0, par)
    }

    /// The lower triangle of these rows' kernel matrix. Memory far above it is never touched.
    pub fn lower(&self, par: Par) -> Dense<T> {
        self.fill(self, |centre| centre / LANES, par)
    }

    fn fill(&self, centres: &Self, first_block: fn(usize) -> usize, par: Par) -> Dense<T> {
        let mut matrix = Dense::zeros(self.len(), centres.len());
        let fill_column = |(centre, column): (usize, &mut [T])| {
            let first = first_block(centre);
            self.column(first, centres, centre, &mut column.as_chunks_mut().0[first..]);
        };
        let stride = matrix.stride;
        match par {
            Par::Seq => {
                matrix.values_mut().chunks_exact_mut(stride).enumerate().for_each(fill_column)
            }
            _ => matrix.values_mut().par_chunks_exact_mut(stride).enumerate().for_each(fill_column),
        }
        matrix
    }

    /// `K(self, centres) · weights`, without storing K. Both have a column for each target.
    pub fn predict(&self, centres: &Self, weights: MatRef<'_, f64>) -> Matrix {
        const BLOCKS: usize = 8;
        let mut result = Matrix::zeros(self.len(), weights.ncols());
        let chunks = result.as_mut_slice().par_chunks_mut(BLOCKS * LANES * weights.ncols());
        chunks.enumerate().for_each(|(chunk, result)| {
            let mut column = [[T::ZERO; LANES]; BLOCKS];
            let mut sums = vec![column; weights.ncols()];
            for centre in 0..centres.len() {
                if weights.row(centre).iter().any(|&weight| weight != 0.0) {
                    self.column(chunk * BLOCKS, centres, centre, &mut column);
                    for (sum, &weight) in sums.iter_mut().zip(weights.row(centre).iter()) {
                        vectorised(
                            #[inline(always)]
                            || {
                                add_scaled(
                                    sum.as_flattened_mut(),
                                    T::narrow(weight),
                                    column.as_flattened(),
                                )
                            },
                        );
                    }
                }
            }
            for (row, result) in result.chunks_mut(weights.ncols()).enumerate() {
                result
                    .iter_mut()
                    .zip(&sums)
                    .for_each(|(result, sum)| *result = sum.as_flattened()[row].widen());
            }
        });
        result
    }
}

/// A column-major matrix whose columns hold whole blocks of lanes. Its pages are mapped only when
/// first written, which halves the cost of a triangle.
#[derive(Clone, Debug)]
pub(crate) struct Dense<T> {
    values: Vec<T>,
    /// Where the first column starts, on a cache line.
    start: usize,
    shape: (usize, usize),
    stride: usize,
}

impl<T: Float> Dense<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        const CACHE_LINE: usize = 64;
        // The extra line keeps a power-of-two height from mapping every column to one cache set.
        let stride = rows.next_multiple_of(LANES) + CACHE_LINE / size_of::<T>();
        let values = vec![T::ZERO; stride * columns + CACHE_LINE];
        Self {
            start: values.as_ptr().align_offset(CACHE_LINE),
            values,
            shape: (rows, columns),
            stride,
        }
    }

    pub fn view(&self) -> MatRef<'_, T> {
        MatRef::from_column_major_slice_with_stride(
            &self.values[self.start..],
            self.shape.0,
            self.shape.1,
            self.stride,
        )
    }

    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        let ((rows, columns), stride) = (self.shape, self.stride);
        MatMut::from_column_major_slice_with_stride_mut(self.values_mut(), rows, columns, stride)
    }

    /// One column, padding included.
    #[inline(always)]
    pub fn blocks(&self, column: usize) -> &[[T; LANES]] {
        self.values[self.start + column * self.stride..][..self.stride].as_chunks().0
    }

    /// As [`blocks`](Self::blocks), for writing.
    pub fn blocks_mut(&mut self, column: usize) -> &mut [[T; LANES]] {
        let stride = self.stride;
        self.values_mut()[column * stride..][..stride].as_chunks_mut().0
    }

    pub fn add_to_diagonal(&mut self, amount: impl Fn(usize) -> f64) {
        let mut matrix = self.view_mut();
        (0..matrix.ncols()).for_each(|index| matrix[(index, index)] += T::narrow(amount(index)));
    }

    fn values_mut(&mut self) -> &mut [T] {
        &mut self.values[self.start..][..self.stride * self.shape.1]
    }
}
