//! Standardised rows, laid out in batches.

use rand::Rng;
use rand::seq::SliceRandom;

use super::lanes::{BATCH, Lanes, flat, flat_mut, splat};
use crate::Matrix;
use crate::train::Data;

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
    /// The rows of `data`, which is standardised, in their order.
    pub fn ordered(data: &Data) -> Self {
        let order = (0..data.rows()).cycle().take(data.rows().next_multiple_of(BATCH));
        Self::arranged(data, &order.collect::<Vec<_>>())
    }

    /// The rows of `data`, which is standardised, in a random order.
    pub fn shuffled(data: &Data, rng: &mut impl Rng) -> Self {
        let length = data.rows().next_multiple_of(BATCH).max(FEWEST_BATCHES * BATCH);
        let mut order: Vec<usize> = (0..data.rows()).cycle().take(length).collect();
        order.chunks_mut(data.rows()).for_each(|deal| deal.shuffle(rng));
        Self::arranged(data, &order)
    }

    fn arranged(data: &Data, order: &[usize]) -> Self {
        let (inputs, targets) = (data.inputs.columns(), data.targets.columns());
        let mut columns = vec![splat(0.0); order.len() / BATCH * (inputs + targets)];
        for (batch, rows) in columns.chunks_mut(inputs + targets).zip(order.chunks(BATCH)) {
            for (lane, &row) in rows.iter().enumerate() {
                let values = data.inputs.row(row).iter().chain(data.targets.row(row));
                for (column, &value) in batch.iter_mut().zip(values) {
                    flat_mut(column)[lane] = value as f32;
                }
            }
        }
        Self { columns, inputs, targets, rows: data.rows() }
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
