//! Standardised rows, laid out in batches.

use rand::Rng;
use rand::seq::SliceRandom;

use super::lanes::{BATCH, Lanes, flat, flat_mut, splat};
use crate::math::Matrix;

/// With fewer batches than this, the rows are dealt out again, so that batches differ.
const FEWEST_BATCHES: usize = 64;

/// Standardised rows, in batches. The last batch is filled up with repeats.
#[derive(Clone, Debug)]
pub struct Sample {
    /// For each batch, every input and then every target.
    columns: Vec<Lanes>,
    pub inputs: usize,
    pub targets: usize,
    /// The number of different rows. They come first.
    pub rows: usize,
}

impl Sample {
    /// These standardised rows, in their order.
    pub fn ordered(inputs: &Matrix, targets: &Matrix) -> Self {
        let order = (0..inputs.rows()).cycle().take(inputs.rows().next_multiple_of(BATCH));
        Self::arranged(inputs, targets, &order.collect::<Vec<_>>())
    }

    /// These standardised rows, in a random order.
    pub fn shuffled(inputs: &Matrix, targets: &Matrix, rng: &mut impl Rng) -> Self {
        let length = inputs.rows().next_multiple_of(BATCH).max(FEWEST_BATCHES * BATCH);
        let mut order: Vec<usize> = (0..inputs.rows()).cycle().take(length).collect();
        order.chunks_mut(inputs.rows()).for_each(|deal| deal.shuffle(rng));
        Self::arranged(inputs, targets, &order)
    }

    fn arranged(inputs: &Matrix, targets: &Matrix, order: &[usize]) -> Self {
        let width = inputs.columns() + targets.columns();
        let mut columns = vec![splat(0.0); order.len() / BATCH * width];
        for (batch, rows) in columns.chunks_mut(width).zip(order.chunks(BATCH)) {
            for (lane, &row) in rows.iter().enumerate() {
                let values = inputs.row(row).iter().chain(targets.row(row));
                for (column, &value) in batch.iter_mut().zip(values) {
                    flat_mut(column)[lane] = value as f32;
                }
            }
        }
        Self { columns, inputs: inputs.columns(), targets: targets.columns(), rows: inputs.rows() }
    }

    /// Every batch, repeats included.
    pub fn batches(&self) -> impl ExactSizeIterator<Item = Batch<'_>> + Clone {
        self.columns.chunks(self.inputs + self.targets).map(|columns| {
            let (inputs, targets) = columns.split_at(self.inputs);
            Batch { inputs, targets }
        })
    }

    /// Enough batches to hold `rows` different rows, or all that there are.
    pub fn first(&self, rows: usize) -> impl ExactSizeIterator<Item = Batch<'_>> + Clone {
        self.batches().take(rows.min(self.rows).div_ceil(BATCH))
    }

    /// The different rows of `lanes`, which holds `width` columns for each batch.
    pub fn unbatch(&self, lanes: &[Lanes], width: usize) -> Matrix {
        Matrix::from_fn(self.rows, width, |row, column| {
            flat(&lanes[row / BATCH * width + column])[row % BATCH].into()
        })
    }
}

/// [`BATCH`] rows.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    pub inputs: &'a [Lanes],
    pub targets: &'a [Lanes],
}
