//! The rows that a fit sees, and honest ways to split them.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{SliceRandom, index};
use smolfit_core::scaling::{Scaling, Summary};

use crate::Matrix;

/// Rows in the file's units and order.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub inputs: Matrix,
    pub targets: Matrix,
    /// If neighbouring rows are alike, as in a logger's file: over how many rows that fades.
    pub correlation_time: Option<f64>,
    pub seed: u64,
}

/// One split of the rows. Both lists are in ascending order.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
}

impl Data {
    pub fn new(inputs: Matrix, targets: Matrix, seed: u64) -> Self {
        Self { correlation_time: correlation_time(&inputs, &targets), inputs, targets, seed }
    }

    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    /// A generator that depends only on `--seed` and on `stream`, which tells its uses apart.
    pub fn rng(&self, stream: u64) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed ^ stream.rotate_left(32))
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select_rows(rows),
            targets: self.targets.select_rows(rows),
            ..*self
        }
    }

    pub fn select_inputs(&self, inputs: &[usize]) -> Self {
        Self { inputs: self.inputs.select_columns(inputs), targets: self.targets.clone(), ..*self }
    }

    /// Up to `count` rows, drawn at random and listed in ascending order.
    pub fn sample_rows(&self, count: usize) -> Vec<usize> {
        let mut rows =
            index::sample(&mut self.rng(1), self.rows(), count.min(self.rows())).into_vec();
        rows.sort_unstable();
        rows
    }

    /// The data of [`sample_rows`](Self::sample_rows).
    pub fn sample(&self, count: usize) -> Self {
        self.select_rows(&self.sample_rows(count))
    }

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

    /// The same rows with every column at mean 0 and deviation 1, or as they are if `keep_units`.
    pub fn standardised(&self, keep_units: bool) -> (Self, Scales) {
        let scale = |matrix: &Matrix| {
            let scalings: Vec<_> = match keep_units {
                true => vec![Scaling::IDENTITY; matrix.columns()],
                false => summaries(matrix).map(|summary| summary.scaling()).collect(),
            };
            let scaled = Matrix::from_fn(matrix.rows(), matrix.columns(), |i, j| {
                scalings[j].apply(matrix[(i, j)])
            });
            (scaled, scalings)
        };
        let ((inputs, input_scalings), (targets, target_scalings)) =
            (scale(&self.inputs), scale(&self.targets));
        let units = target_scalings
            .iter()
            .map(|target| if target.factor > 0.0 { target.factor.recip() } else { 0.0 });
        let scales = Scales {
            inputs: input_scalings,
            target_offsets: target_scalings.iter().map(|target| target.offset).collect(),
            target_units: units.collect(),
        };
        (Self { inputs, targets, ..*self }, scales)
    }
}

/// The way between the file's units and standardised ones.
#[derive(Clone, Debug)]
pub(crate) struct Scales {
    pub inputs: Vec<Scaling<f64>>,
    /// A target is its offset plus its unit times the standardised value.
    pub target_offsets: Vec<f64>,
    pub target_units: Vec<f64>,
}

impl Scales {
    /// Moves the zero of each of the standardised `targets` to its median.
    pub fn centre_on_medians(&mut self, targets: &mut Matrix) {
        for (target, (offset, unit)) in
            self.target_offsets.iter_mut().zip(&self.target_units).enumerate()
        {
            let median = percentile(targets.column(target), 50);
            (0..targets.rows()).for_each(|row| targets[(row, target)] -= median);
            *offset += unit * median;
        }
    }
}

/// The summary of each column.
pub(crate) fn summaries(matrix: &Matrix) -> impl ExactSizeIterator<Item = Summary<f64>> {
    (0..matrix.columns()).map(|column| Summary::of(matrix.column(column)))
}

/// The value that `percent` of the `values` are below. There must be at least one.
pub(crate) fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let rank = (values.len() - 1) * percent / 100;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// Rows are serial if a target and an input both resemble their values one row earlier. A file
/// that is merely sorted, by its targets or along a sweep of its inputs, is not.
fn correlation_time(inputs: &Matrix, targets: &Matrix) -> Option<f64> {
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
