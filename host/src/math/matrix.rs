//! A dense matrix, stored row by row.

use std::ops::{Index, IndexMut};

/// A dense matrix, stored row by row, which is how files hold readings and models take them.
///
/// ```
/// use smolfit::Matrix;
///
/// let matrix = Matrix::new(2, vec![1.0, 2.0, 3.0, 4.0]);
/// assert_eq!(matrix.row(1), [3.0, 4.0]);
/// assert_eq!(matrix[(0, 1)], 2.0);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix<T = f64> {
    // Kept apart from `values`, so that a matrix without columns still has rows.
    rows: usize,
    columns: usize,
    values: Vec<T>,
}

impl<T: Copy> Matrix<T> {
    /// Takes `values` as rows of `columns` values each.
    ///
    /// # Panics
    ///
    /// If the values do not fill whole rows.
    pub fn new(columns: usize, values: Vec<T>) -> Self {
        let rows = values.len().checked_div(columns).unwrap_or(0);
        assert_eq!(rows * columns, values.len(), "the last row is incomplete");
        Self { rows, columns, values }
    }

    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self
    where
        T: Default,
    {
        Self { rows, columns, values: vec![T::default(); rows * columns] }
    }

    /// The matrix whose entries are `entry(row, column)`, asked for row by row.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            values.extend((0..columns).map(|column| entry(row, column)));
        }
        Self { rows, columns, values }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row.
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// One row, to change.
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    /// The rows, from the top.
    pub fn iter_rows(&self) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator + Clone {
        (0..self.rows).map(|row| self.row(row))
    }

    /// The values of one column, from the top.
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = T> + Clone {
        self.iter_rows().map(move |row| row[column])
    }

    /// All values, row by row.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// All values, row by row, to change.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.values
    }

    /// Appends a row.
    ///
    /// # Panics
    ///
    /// If the row is not as wide as the matrix.
    pub fn push_row(&mut self, row: &[T]) {
        assert_eq!(row.len(), self.columns, "the row is not as wide as the matrix");
        self.values.extend_from_slice(row);
        self.rows += 1;
    }

    /// A copy of the given rows, in the given order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * self.columns);
        for &row in rows {
            values.extend_from_slice(self.row(row));
        }
        Self { rows: rows.len(), columns: self.columns, values }
    }

    /// A copy of the given columns, in the given order.
    pub fn select_columns(&self, columns: &[usize]) -> Self {
        Self::from_fn(self.rows, columns.len(), |row, column| self[(row, columns[column])])
    }

    /// The matrix with `convert` applied to every value.
    pub fn map<U>(&self, convert: impl FnMut(T) -> U) -> Matrix<U> {
        Matrix {
            rows: self.rows,
            columns: self.columns,
            values: self.values.iter().copied().map(convert).collect(),
        }
    }
}

impl<T: Copy> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    fn index(&self, (row, column): (usize, usize)) -> &T {
        &self.row(row)[column]
    }
}

impl<T: Copy> IndexMut<(usize, usize)> for Matrix<T> {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut T {
        &mut self.row_mut(row)[column]
    }
}
