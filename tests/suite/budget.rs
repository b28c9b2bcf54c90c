//! `--budget` and `--max-error`, and the families that they bring.

mod arithmetic;
mod choice;
mod device;
mod numbers;

use rand::RngExt;
use smolfit::{Matrix, Model};
use smolfit_tests::*;

/// A smooth function of the first two of three inputs, plus uniform noise of this amplitude.
fn ripples(rows: usize, seed: u64, noise: f64) -> Matrix {
    sampled(rows, seed, |rng| {
        let [a, b, idle, error] = [(); 4].map(|()| rng.random_range(-1.0..1.0_f64));
        [a, b, idle, (3.0 * a).sin() * (2.0 * b).cos() + noise * error]
    })
}

/// The absolute errors of `model` on `rows`, whose columns are x1, x2, …, y.
fn errors(model: &Model, rows: &Matrix) -> Vec<f64> {
    let measured = rows.column(rows.columns() - 1);
    predictions(model, rows)
        .iter()
        .zip(measured)
        .map(|(predicted, y)| (predicted - y).abs())
        .collect()
}
