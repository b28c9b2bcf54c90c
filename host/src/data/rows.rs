//! The rows that a fit sees.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index;
use rand::{Rng, SeedableRng};

use super::hold_out::correlation_time;
use crate::math::Matrix;
use crate::math::surface::sample::Sample;

/// Rows in the file's units and order.
#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub inputs: Matrix,
    pub targets: Matrix,
    /// If neighbouring rows are alike, as in a logger's file: over how many rows that fades.
    pub correlation_time: Option<f64>,
    pub seed: u64,
}

impl Data {
    pub fn new(inputs: Matrix, targets: Matrix, seed: u64) -> Self {
        Self { correlation_time: correlation_time(&inputs, &targets), inputs, targets, seed }
    }

    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    /// A generator that depends only on the seed and on `stream`, which tells its uses apart.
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

    /// These rows, which are standardised, in batches in their order.
    pub fn in_batches(&self) -> Sample {
        Sample::ordered(&self.inputs, &self.targets)
    }

    /// These rows, which are standardised, in batches in a random order.
    pub fn in_shuffled_batches(&self, rng: &mut impl Rng) -> Sample {
        Sample::shuffled(&self.inputs, &self.targets, rng)
    }
}
