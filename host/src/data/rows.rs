//! The rows that a fit sees.

use rand::Rng;
use rand::seq::index;

use super::Stream;
use super::hold_out::correlation_time;
use super::set_points::{SetPoints, is_sparse};
use crate::math::minibatches::Minibatches;
use crate::math::{Matrix, correlation};

/// Rows in the file's units and order.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub inputs: Matrix,
    pub targets: Matrix,
    /// If neighbouring rows are alike, as in a logger's file: over how many rows that fades.
    pub correlation_time: Option<f64>,
    /// If the rows are repeated readings of a few set points: which rows belong together.
    pub set_points: Option<SetPoints>,
    pub seed: u64,
}

impl Data {
    pub fn new(inputs: Matrix, targets: Matrix, seed: u64) -> Self {
        let mut data = Self::independent(inputs, targets, seed);
        data.set_points = SetPoints::find(&data);
        // A bench visits its set points in order, but that does not make the rows a time series.
        if data.set_points.is_none() && !is_sparse(&data) {
            data.correlation_time = correlation_time(&data.inputs, &data.targets);
        }
        data
    }

    /// Rows that have nothing to do with each other.
    pub fn independent(inputs: Matrix, targets: Matrix, seed: u64) -> Self {
        Self { inputs, targets, correlation_time: None, set_points: None, seed }
    }

    /// The same rows, with other columns.
    pub fn with(&self, inputs: Matrix, targets: Matrix) -> Self {
        Self { inputs, targets, set_points: self.set_points.clone(), ..*self }
    }

    /// The number of set points, or of rows if there are none.
    pub fn points(&self) -> usize {
        self.set_points.as_ref().map_or(self.rows(), |points| points.count)
    }

    pub fn point_of(&self, row: usize) -> usize {
        self.set_points.as_ref().map_or(row, |points| points.of_row[row])
    }

    /// The rows that have the same inputs, for each distinct row in the order of first appearance.
    pub fn repeats(&self) -> Vec<Vec<usize>> {
        let mut order: Vec<usize> = (0..self.rows()).collect();
        order.sort_by(|&a, &b| {
            self.inputs.row(a).partial_cmp(self.inputs.row(b)).expect("inputs are finite")
        });
        let groups = order.chunk_by(|&a, &b| self.inputs.row(a) == self.inputs.row(b));
        let mut groups: Vec<Vec<usize>> = groups.map(<[usize]>::to_vec).collect();
        groups.sort_unstable_by_key(|group| group[0]);
        groups
    }

    /// The input that is most correlated with a `target`. On a bench, that is the sensor's reading.
    pub fn reading(&self, target: usize) -> usize {
        let strength =
            |input| correlation(self.inputs.column(input), self.targets.column(target)).abs();
        let strengths = (0..self.inputs.columns()).map(|input| (input, strength(input)));
        strengths.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(input, _)| input)
    }

    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            inputs: self.inputs.select_rows(rows),
            targets: self.targets.select_rows(rows),
            set_points: self.set_points.as_ref().map(|points| points.select_rows(rows)),
            ..*self
        }
    }

    pub fn select_inputs(&self, inputs: &[usize]) -> Self {
        self.with(self.inputs.select_columns(inputs), self.targets.clone())
    }

    /// Up to `count` rows, drawn at random and listed in ascending order.
    pub fn sample_rows(&self, count: usize) -> Vec<usize> {
        let mut rows =
            index::sample(&mut self.rng(Stream::Sample), self.rows(), count.min(self.rows()))
                .into_vec();
        rows.sort_unstable();
        rows
    }

    /// The data of [`sample_rows`](Self::sample_rows).
    pub fn sample(&self, count: usize) -> Self {
        self.select_rows(&self.sample_rows(count))
    }

    /// These rows, which are standardised, in batches in their order.
    pub fn in_batches(&self) -> Minibatches {
        Minibatches::ordered(&self.inputs, &self.targets)
    }

    /// These rows, which are standardised, in batches in a random order.
    pub fn in_shuffled_batches(&self, rng: &mut impl Rng) -> Minibatches {
        Minibatches::shuffled(&self.inputs, &self.targets, rng)
    }
}
