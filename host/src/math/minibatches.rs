//! Standardised rows in `f32`, laid out in the batches that surfaces and networks train on.

use rand::Rng;
use rand::seq::SliceRandom;

use super::lanes::{BATCH, Lanes, flat, flat_mut, splat};
use crate::math::Matrix;

/// With fewer batches than this, the rows are dealt out again, so that batches differ.
const FEWEST_BATCHES: usize = 64;

/// Standardised rows, in batches. The last batch is filled up with repeats.
#[derive(Clone, Debug)]
pub struct Minibatches {
    /// For each batch, every input and then every target.
    columns: Vec<Lanes>,
    pub inputs: usize,
    pub targets: usize,
    /// The number of different rows. They come first.
    pub rows: usize,
}

impl Minibatches {
    /// These standardised rows, in their order.
    pub fn ordered(inputs: &Matrix, targets: &Matrix) -> Self {
        Self::of_rows(inputs, targets, &Vec::from_iter(0..inputs.rows()))
    }

    /// The listed `rows` of these, in the order of the list.
    pub fn of_rows(inputs: &Matrix, targets: &Matrix, rows: &[usize]) -> Self {
        let order = rows.iter().copied().cycle().take(rows.len().next_multiple_of(BATCH));
        Self { rows: rows.len(), ..Self::arranged(inputs, targets, &order.collect::<Vec<_>>()) }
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

    /// Copies a batch of the different rows, from row `first` on and round again as often as it
    /// takes. `lanes` gets one column each, from `column` on. The targets follow the inputs.
    pub fn copy_cyclic(&self, mut first: usize, column: usize, lanes: &mut [Lanes]) {
        let (width, mut done) = (self.inputs + self.targets, 0);
        while done < BATCH {
            let (batch, lane) = (first / BATCH, first % BATCH);
            let count = (BATCH - lane.max(done)).min(self.rows - first);
            for (copy, source) in lanes.iter_mut().zip(&self.columns[batch * width + column..]) {
                flat_mut(copy)[done..][..count].copy_from_slice(&flat(source)[lane..][..count]);
            }
            (first, done) = ((first + count) % self.rows, done + count);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cyclic_copy_crosses_batches_and_skips_the_padding() {
        for (rows, first) in [(1, 0), (5, 3), (128, 127), (300, 100), (300, 250)] {
            let inputs = Matrix::from_fn(rows, 1, |row, _| row as f64);
            let mut copy = [splat(0.0)];
            Minibatches::ordered(&inputs, &inputs.map(|x| -x)).copy_cyclic(first, 1, &mut copy);
            let expected = (first..first + BATCH).map(|row| -((row % rows) as f32));
            assert_eq!(flat(&copy[0]), Vec::from_iter(expected));
        }
    }
}
