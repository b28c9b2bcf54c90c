//! Linear models, their penalties, and convex tuning.

mod convex;
mod device;
mod fits;
mod proximal;
mod references;

use rand::RngExt;
use rand_distr::StandardNormal;
use smolfit::table::Table;
use smolfit::{Matrix, ModelKind, Options, OptionsBuilder, Trained};
use smolfit_tests::{numbers, sampled};

/// Normal inputs with this pairwise `correlation`, and a last column of `slopes` times the first
/// few of them plus `noise`.
fn correlated(
    shape: (usize, usize),
    correlation: f64,
    slopes: &[f64],
    noise: f64,
    seed: u64,
) -> Matrix {
    sampled(shape.0, seed, |rng| {
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let common = correlation.sqrt() * normal();
        let mut row: Vec<f64> =
            (0..shape.1).map(|_| common + (1.0 - correlation).sqrt() * normal()).collect();
        row.push(dot(&row, slopes) + noise * normal());
        row
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The inputs of `rows`, and their last column.
fn split(rows: &Matrix) -> (Matrix, Vec<f64>) {
    let last = rows.columns() - 1;
    (rows.select_columns(&(0..last).collect::<Vec<_>>()), rows.column(last).collect())
}

fn train(table: &Table, options: OptionsBuilder) -> Trained {
    smolfit::train(table, &options.model(ModelKind::Linear).build().unwrap()).unwrap()
}

fn coefficients(trained: &Trained) -> Vec<f64> {
    trained.findings.coefficients.clone().unwrap()
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(6);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
