//! The few dense routines that training needs, from faer.
//!
//! Each of faer's generic routines is slow to compile, so the crate calls them only through here.
//! Those that take a [`Par`] should get [`Par::Seq`] inside a parallel loop, and [`threads`] outside.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::{matmul, triangular_solve};
pub use faer::{Accum, Mat, MatMut, MatRef, Par};
use smolfit_core::{FitError, Real};

use super::Matrix;

/// `f32` or `f64`, for both core and faer.
pub trait Float: Real + faer::traits::RealField {
    /// Rounds to the nearest number.
    fn narrow(value: f64) -> Self;
    /// Converts exactly.
    fn widen(self) -> f64;
}

impl Float for f32 {
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value as f32
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }
}

impl Float for f64 {
    #[inline(always)]
    fn narrow(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }
}

/// All the threads of the current pool.
pub fn threads() -> Par {
    Par::rayon(0)
}

/// Borrows a [`Matrix`] for faer.
pub fn view<T: Copy>(matrix: &Matrix<T>) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(matrix.as_slice(), matrix.rows(), matrix.columns())
}

/// Borrows some numbers as a matrix of one column.
pub fn column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

/// Copies faer's matrix into a [`Matrix`].
pub fn to_matrix<T: Copy>(matrix: MatRef<'_, T>) -> Matrix<T> {
    Matrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)])
}

/// `result = factor · a · b`, or `+=` with [`Accum::Add`].
pub fn multiply_into<T: Float>(
    result: MatMut<'_, T>,
    accum: Accum,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
    factor: T,
    par: Par,
) {
    matmul::matmul(result, accum, a, b, factor, par);
}

/// `a · b`
pub fn multiply<T: Float>(a: MatRef<'_, T>, b: MatRef<'_, T>, par: Par) -> Mat<T> {
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    multiply_into(result.as_mut(), Accum::Replace, a, b, T::ONE, par);
    result
}

/// `matrix · vector`, on one thread.
pub fn apply(matrix: MatRef<'_, f64>, vector: &[f64]) -> Vec<f64> {
    let mut product = vec![0.0; matrix.nrows()];
    let result = MatMut::from_column_major_slice_mut(&mut product, matrix.nrows(), 1);
    multiply_into(result, Accum::Replace, matrix, column(vector), 1.0, Par::Seq);
    product
}

/// `lower += factor · a · aᵀ`, in the lower triangle only.
pub fn add_outer<T: Float>(lower: MatMut<'_, T>, a: MatRef<'_, T>, factor: T, par: Par) {
    use BlockStructure::{Rectangular, TriangularLower};
    triangular::matmul(
        lower,
        TriangularLower,
        Accum::Add,
        a,
        Rectangular,
        a.transpose(),
        Rectangular,
        factor,
        par,
    );
}

/// The lower triangle of `factor · a · aᵀ`.
pub fn outer(a: MatRef<'_, f64>, factor: f64, par: Par) -> Mat<f64> {
    let mut lower = Mat::zeros(a.nrows(), a.nrows());
    add_outer(lower.as_mut(), a, factor, par);
    lower
}

/// Replaces the lower triangle of a symmetric matrix A with L, where A = LLᵀ.
pub fn cholesky<T: Float>(lower: MatMut<'_, T>, par: Par) -> Result<(), FitError> {
    let needs = llt::factor::cholesky_in_place_scratch::<T>(lower.nrows(), par, Default::default());
    let mut scratch = MemBuffer::new(needs);
    llt::factor::cholesky_in_place(
        lower,
        Default::default(),
        par,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map(drop)
    .map_err(|_| FitError::Singular)
}

/// Replaces `columns` with L⁻¹ · `columns`.
pub fn solve_lower<T: Float>(factor: MatRef<'_, T>, columns: MatMut<'_, T>, par: Par) {
    triangular_solve::solve_lower_triangular_in_place(factor, columns, par);
}

/// Replaces `columns` with L⁻ᵀ · `columns`.
pub fn solve_transposed<T: Float>(factor: MatRef<'_, T>, columns: MatMut<'_, T>, par: Par) {
    solve_lower(factor.transpose().reverse_rows_and_cols(), columns.reverse_rows_mut(), par);
}

/// Replaces `columns` with A⁻¹ · `columns`, given A's [`cholesky`] factor.
pub fn solve_cholesky<T: Float>(factor: MatRef<'_, T>, mut columns: MatMut<'_, T>, par: Par) {
    use faer::reborrow::ReborrowMut;
    solve_lower(factor, columns.rb_mut(), par);
    solve_transposed(factor, columns, par);
}

/// Sets the lower triangle of `inverse` to that of A⁻¹, given A's [`cholesky`] factor.
pub fn invert_cholesky<T: Float>(inverse: MatMut<'_, T>, factor: MatRef<'_, T>, par: Par) {
    let mut scratch = MemBuffer::new(llt::inverse::inverse_scratch::<T>(factor.nrows(), par));
    llt::inverse::inverse(inverse, factor, par, MemStack::new(&mut scratch));
}

/// A symmetric matrix as U · diag(values) · Uᵀ.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, in ascending order.
    pub values: Vec<f64>,
    /// U: an eigenvector in each column.
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Decomposes a positive semi-definite matrix, given its lower triangle. Eigenvalues that
    /// rounding made negative become zero.
    pub fn new(lower: MatRef<'_, f64>, par: Par) -> Result<Self, FitError> {
        use faer::linalg::evd;
        let size = lower.nrows();
        let (mut values, mut vectors) =
            (faer::diag::Diag::<f64>::zeros(size), Mat::zeros(size, size));
        let needs = evd::self_adjoint_evd_scratch::<f64>(
            size,
            evd::ComputeEigenvectors::Yes,
            par,
            Default::default(),
        );
        let mut scratch = MemBuffer::new(needs);
        // faer's iteration can fail to converge on a cluster of exact zeros, so move them off zero.
        let shift = 1e-10 * lower.diagonal().column_vector().iter().fold(1e-280, |a, &b| b.max(a));
        let mut shifted = lower.to_owned();
        (0..size).for_each(|index| shifted[(index, index)] += shift);
        evd::self_adjoint_evd(
            shifted.as_ref(),
            values.as_mut(),
            Some(vectors.as_mut()),
            par,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .map_err(|_| FitError::NotFinite)?;
        Ok(Self {
            values: values.column_vector().iter().map(|value| (value - shift).max(0.0)).collect(),
            vectors,
        })
    }

    /// Uᵀ · `columns`
    pub fn project(&self, columns: MatRef<'_, f64>) -> Mat<f64> {
        multiply(self.vectors.transpose(), columns, Par::Seq)
    }

    /// U · diag(gain(value)) · `projected`: a function of the matrix, applied to columns that have
    /// been through [`project`](Self::project).
    pub fn filter(&self, projected: MatRef<'_, f64>, gain: impl Fn(f64) -> f64) -> Mat<f64> {
        let scaled = Mat::from_fn(projected.nrows(), projected.ncols(), |i, j| {
            gain(self.values[i]) * projected[(i, j)]
        });
        multiply(self.vectors.as_ref(), scaled.as_ref(), Par::Seq)
    }

    /// The symmetric matrix that scales each eigenvector by `gain`. If this is a covariance, a gain
    /// of 1/√value whitens it, and keeps each direction as near its own input as can be.
    pub fn function(&self, gain: impl Fn(f64) -> f64) -> Mat<f64> {
        self.filter(self.vectors.transpose(), gain)
    }
}

/// Copies a matrix into another precision.
pub fn convert<T: Copy, U>(matrix: MatRef<'_, T>, convert: impl Fn(T) -> U) -> Mat<U> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| convert(matrix[(row, column)]))
}

/// Replaces `columns` with A⁻¹ · `columns`, given the lower triangle of a positive definite A.
pub fn solve_positive(
    mut lower: Mat<f64>,
    columns: MatMut<'_, f64>,
    par: Par,
) -> Result<(), FitError> {
    cholesky(lower.as_mut(), par)?;
    solve_cholesky(lower.as_ref(), columns, par);
    Ok(())
}

/// The weights of the columns of a narrow `design` that come closest to `targets`. A trace of a
/// ridge settles those of collinear columns.
pub fn least_squares(design: &Matrix, targets: &[f64]) -> Vec<f64> {
    let (design, count) = (view(design), design.columns());
    let mut gram = multiply(design.transpose(), design, Par::Seq);
    (0..count)
        .for_each(|at| gram[(at, at)] = gram[(at, at)].mul_add(1.0 + 1e-11, f64::MIN_POSITIVE));
    let mut weights = multiply(design.transpose(), column(targets), Par::Seq);
    match solve_positive(gram, weights.as_mut(), Par::Seq) {
        Ok(()) => weights.col_as_slice(0).to_vec(),
        Err(_) => vec![0.0; count],
    }
}

/// [`threads`], unless a matrix of `size` rows is too small to be worth sharing out.
pub fn threads_for(size: usize) -> Par {
    if size > 256 { threads() } else { Par::Seq }
}
