//! The rows that a network trains on, and those that it is judged by.

use rand::seq::SliceRandom;

use crate::data::{Data, HoldOut, Stream};
use crate::math::minibatches::Minibatches;

/// Rows to train on, and others to judge by.
pub struct HoldOutSplit {
    pub train: Minibatches,
    pub held_out: Minibatches,
}

impl HoldOutSplit {
    /// Splits standardised `data`. With too few rows to spare any, both parts have them all.
    pub fn new(data: &Data) -> Self {
        match data.hold_out(HoldOut::CHECK).next() {
            Some(fold) => {
                Self { train: shuffled(data, fold.train), held_out: shuffled(data, fold.held_out) }
            }
            None => Self { train: all_rows(data), held_out: all_rows(data) },
        }
    }

    /// How many steps to take here, for a stage that takes `steps` on a thousand rows. More rows
    /// show finer detail, but the time has to stay bounded.
    pub fn steps(&self, steps: usize) -> usize {
        (steps as f32 * (self.train.rows as f32 / 1000.0).sqrt().clamp(1.0, 6.0)) as usize
    }
}

/// All of standardised `data`, shuffled.
pub fn all_rows(data: &Data) -> Minibatches {
    shuffled(data, (0..data.rows()).collect())
}

fn shuffled(data: &Data, mut rows: Vec<usize>) -> Minibatches {
    rows.shuffle(&mut data.rng(Stream::NetworkBatches));
    Minibatches::of_rows(&data.inputs, &data.targets, &rows)
}
