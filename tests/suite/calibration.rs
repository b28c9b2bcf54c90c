//! Calibrations: set points, curves, stages, monotony, and errors as data sheets give them.

mod bench;
mod curves;
mod faults;
mod requirements;
mod set_points;

use rand::RngExt;
use rand::seq::SliceRandom;
use smolfit::{Matrix, Model, Trained};
use smolfit_tests::*;

/// The counts of a 12-bit converter on a divider with a thermistor, by Steinhart and Hart's law.
fn thermistor(celsius: f64) -> f64 {
    let inverse = 1.0 / (celsius + 273.15) - 1.0 / 298.15;
    4095.0 / (1.0 + (-3950.0 * inverse + 1e5 * inverse * inverse).exp())
}

/// `count` even steps from `low` to `high`.
fn steps(low: f64, high: f64, count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |step| low + (high - low) * step as f64 / (count - 1) as f64)
}

/// A row of the reading and the target for each of the `targets`, with no noise.
fn sweep(targets: impl Iterator<Item = f64>, law: impl Fn(f64) -> f64) -> Matrix {
    Matrix::new(2, targets.flat_map(|target| [law(target), target]).collect())
}

/// Each of the `points` many times, with uniform noise of these amplitudes in its columns.
fn repeated(points: &Matrix, times: usize, noise: &[f64], seed: u64) -> Matrix {
    let mut rng = rng(seed);
    Matrix::from_fn(points.rows() * times, points.columns(), |row, column| {
        points[(row / times, column)] + noise[column] * rng.random_range(-1.0..1.0)
    })
}

fn shuffled(rows: &Matrix) -> Matrix {
    let mut order: Vec<usize> = (0..rows.rows()).collect();
    order.shuffle(&mut rng(0));
    rows.select_rows(&order)
}

#[track_caller]
fn trained(rows: &Matrix, flags: &str) -> Trained {
    smolfit::train(&table(rows), &options(flags)).unwrap()
}

/// The largest error on `rows`, each divided by `unit` of its target.
fn worst_by(model: &Model, rows: &Matrix, unit: fn(f64) -> f64) -> f64 {
    let pairs = predictions(model, rows).into_iter().zip(rows.column(rows.columns() - 1));
    pairs.map(|(predicted, target)| (predicted - target).abs() / unit(target)).fold(0.0, f64::max)
}

fn worst(model: &Model, rows: &Matrix) -> f64 {
    worst_by(model, rows, |_| 1.0)
}

fn is_monotone(values: &[f64]) -> bool {
    values.is_sorted() || values.iter().rev().is_sorted()
}
