//! Learning in the field, on the host: recalibration, the stream trainer and the store.

mod flash;
mod recalibration;
mod storage;
mod stream;

use rand::Rng;
use rand_distr::{Distribution, StandardNormal};
use smolfit::{Model, ModelKind, Options, train};
use smolfit_tests::{sampled, table};

fn normal(rng: &mut impl Rng) -> f32 {
    StandardNormal.sample(rng)
}

/// A linear model of the sum of `inputs` standard normal inputs, with noise of deviation 0.1.
fn model_of_a_sum(inputs: usize, seed: u64) -> Model {
    let rows = sampled(300, seed, |rng| {
        let mut row: Vec<f64> = (0..inputs).map(|_| normal(rng).into()).collect();
        row.push(row.iter().sum::<f64>() + 0.1 * f64::from(normal(rng)));
        row
    });
    train(&table(&rows), &Options::builder().model(ModelKind::Linear).build().unwrap())
        .unwrap()
        .model
}
