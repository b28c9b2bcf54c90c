//! Training rows, laid out so that a batch is a copy of consecutive numbers.

use rand::seq::SliceRandom;

use crate::data::{Data, HoldOut, Scales};
use crate::math::Matrix;

/// Standardised rows in a shuffled order, column by column.
#[derive(Clone, Debug)]
pub struct Sample {
    pub inputs: Vec<Vec<f32>>,
    pub targets: Vec<Vec<f32>>,
    pub rows: usize,
}

impl Sample {
    /// How many steps to take here, for a stage that takes `steps` on a thousand rows.
    pub fn steps(&self, steps: usize) -> usize {
        (steps as f32 * (self.rows as f32 / 1000.0).sqrt().clamp(1.0, 6.0)) as usize
    }

    /// All of `data`.
    pub fn whole(data: &Data, scales: &Scales) -> Self {
        Self::new(data, scales, (0..data.rows()).collect())
    }

    /// Rows that are standardised already.
    pub fn as_given(data: &Data) -> Self {
        let (rows, scales) = data.standardised(true);
        Self::whole(&rows, &scales)
    }

    fn new(data: &Data, scales: &Scales, mut rows: Vec<usize>) -> Self {
        rows.shuffle(&mut data.rng(70));
        let inputs = columns(&data.inputs, &rows, |at, value| scales.inputs[at].apply(value));
        let targets = columns(&data.targets, &rows, |at, value| {
            let unit = scales.target_units[at];
            if unit > 0.0 { (value - scales.target_offsets[at]) / unit } else { 0.0 }
        });
        Self { inputs, targets, rows: rows.len() }
    }
}

fn columns(matrix: &Matrix, rows: &[usize], scale: impl Fn(usize, f64) -> f64) -> Vec<Vec<f32>> {
    let mut columns = vec![vec![0.0; rows.len()]; matrix.columns()];
    for (place, &row) in rows.iter().enumerate() {
        for (at, (column, &value)) in columns.iter_mut().zip(matrix.row(row)).enumerate() {
            column[place] = scale(at, value) as f32;
        }
    }
    columns
}

/// Rows to train on, and others to judge by.
pub struct Split {
    pub train: Sample,
    pub held_out: Sample,
}

impl Split {
    /// With too few rows to spare any, both parts have them all.
    pub fn new(data: &Data, scales: &Scales) -> Self {
        match data.hold_out(HoldOut::CHECK).next() {
            Some(fold) => Self {
                train: Sample::new(data, scales, fold.train),
                held_out: Sample::new(data, scales, fold.held_out),
            },
            None => {
                Self { train: Sample::whole(data, scales), held_out: Sample::whole(data, scales) }
            }
        }
    }
}

/// Fills `batch` from `column`, starting at row `first` and going round as often as it takes.
pub fn copy_cyclic(column: &[f32], first: usize, batch: &mut [f32]) {
    let (mut source, mut rest) = (&column[first..], batch);
    while !rest.is_empty() {
        let (head, tail) = rest.split_at_mut(source.len().min(rest.len()));
        head.copy_from_slice(&source[..head.len()]);
        (source, rest) = (column, tail);
    }
}
