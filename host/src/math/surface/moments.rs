//! Means of products of columns, gathered batch by batch.

use crate::math::lanes::{BATCH, Lanes, flat};
use crate::math::linalg::{Mat, Par, add_outer};

/// The second moments of some columns, in `f64`.
pub struct Moments {
    batch: Mat<f64>,
    sums: Mat<f64>,
    rows: usize,
}

impl Moments {
    pub fn new(columns: usize) -> Self {
        Self { batch: Mat::zeros(BATCH, columns), sums: Mat::zeros(columns, columns), rows: 0 }
    }

    /// Takes in one batch of every column.
    pub fn add(&mut self, columns: impl Iterator<Item = Lanes>) {
        for (at, lanes) in columns.enumerate() {
            let column = self.batch.col_as_slice_mut(at).iter_mut();
            column.zip(flat(&lanes)).for_each(|(wide, &value)| *wide = value.into());
        }
        add_outer(self.sums.as_mut(), self.batch.transpose(), 1.0, Par::Seq);
        self.rows += BATCH;
    }

    /// The mean of column `i` times column `j`.
    pub fn mean(&self, i: usize, j: usize) -> f64 {
        self.sums[(i.max(j), i.min(j))] / self.rows as f64
    }

    /// The means for every pair of the first `count` columns.
    pub fn leading(&self, count: usize) -> Mat<f64> {
        Mat::from_fn(count, count, |i, j| self.mean(i, j))
    }
}
