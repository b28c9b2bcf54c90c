//! Honest ways to split the rows.

use rand::seq::SliceRandom;

use super::Data;
use crate::math::{Matrix, summaries};

/// One split of the rows. Both lists are in ascending order.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
}

impl Data {
    /// Splits the rows `count` ways, or into single rows if there are fewer.
    ///
    /// Serially correlated rows are held out in contiguous blocks: a shuffled fold would leave each
    /// held-out row's near twins in training, and flatter the fit.
    pub fn folds(&self, count: usize) -> impl ExactSizeIterator<Item = Fold> + Clone + use<> {
        let (rows, count) = (self.rows(), count.min(self.rows()));
        let numbers: Vec<usize> = match self.correlation_time {
            Some(time) => {
                let blocks_per_fold =
                    ((rows as f64 / (10.0 * time * count as f64)) as usize).clamp(2, 10);
                let blocks = (count * blocks_per_fold).min(rows);
                // The first fold, often the only one, starts away from the file's edge.
                (0..rows).map(|row| (row * blocks / rows + count.div_ceil(2)) % count).collect()
            }
            None => {
                let mut numbers: Vec<usize> = (0..rows).map(|row| row % count).collect();
                numbers.shuffle(&mut self.rng(2));
                numbers
            }
        };
        (0..count).map(move |fold| {
            let (held_out, train) = (0..rows).partition(|&row| numbers[row] == fold);
            Fold { train, held_out }
        })
    }
}

/// Rows are serial if a target and an input both resemble their values one row earlier. A file
/// that is merely sorted, by its targets or along a sweep of its inputs, is not.
pub(super) fn correlation_time(inputs: &Matrix, targets: &Matrix) -> Option<f64> {
    let is_sorted = |matrix: &Matrix| {
        (0..matrix.columns())
            .all(|j| matrix.column(j).is_sorted() || matrix.column(j).map(|x| -x).is_sorted())
    };
    let strongest = |matrix: &Matrix| {
        let correlations = summaries(matrix).enumerate().map(|(column, summary)| {
            let scaled = matrix.column(column).map(|value| summary.scaling().apply(value));
            scaled.clone().zip(scaled.skip(1)).map(|(a, b)| a * b).sum::<f64>()
                / matrix.rows() as f64
        });
        correlations.fold(0.0, f64::max)
    };
    // Independent rows give a correlation of about 1/√n.
    let threshold = (4.0 / (inputs.rows() as f64).sqrt()).max(0.3);
    let correlation = strongest(targets);
    let serial = correlation > threshold
        && strongest(inputs) > threshold
        && !is_sorted(inputs)
        && !is_sorted(targets);
    serial.then(|| -correlation.ln().recip())
}
