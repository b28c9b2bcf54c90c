//! Networks, additive models and autoencoders.

mod additive;
mod autoencoder;
mod boards;
mod format;
mod plain;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde_json::Value;
use smolfit::Matrix;
use smolfit_tests::{Sandbox, csv_text, sampled};

fn noise(rng: &mut impl Rng, deviation: f64) -> f64 {
    deviation * rng.sample::<f64, _>(StandardNormal)
}

/// Rows of `INPUTS` inputs, uniform on [−1, 1], and then `function` of them plus noise.
fn uniform<const INPUTS: usize>(
    (rows, seed): (usize, u64),
    deviation: f64,
    function: impl Fn([f64; INPUTS]) -> f64,
) -> Matrix {
    sampled(rows, seed, |rng| {
        let inputs = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        [&inputs[..], &[function(inputs) + noise(rng, deviation)]].concat()
    })
}

/// Paper I's test: the first four Legendre polynomials, and an input that plays no part.
fn legendre(rows: usize, seed: u64) -> Matrix {
    uniform((rows, seed), 0.1, |[a, b, c, d, _]| {
        a + (3.0 * b * b - 1.0) / 2.0
            + (5.0 * c.powi(3) - 3.0 * c) / 2.0
            + (35.0 * d.powi(4) - 30.0 * d * d + 3.0) / 8.0
    })
}

/// Paper II's test: clusters at the corners of the 4-D cube, in order for an even `seed`.
fn clusters(seed: u64) -> Matrix {
    let mut row = 0..;
    sampled(1600, seed, |rng| {
        let corner = row.next().unwrap() / if seed.is_multiple_of(2) { 100 } else { 1 };
        [0, 1, 2, 3].map(|bit| f64::from(corner >> bit & 1) + noise(rng, 0.1))
    })
}

/// A sandbox with `train.csv` and `test.csv`.
fn sandbox(train: &Matrix, test: &Matrix) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("train.csv", csv_text(train)).write("test.csv", csv_text(test));
    sandbox
}

/// The `inputs` of each entry of a JSON list, joined by spaces.
fn input_sets(list: &Value) -> Vec<String> {
    let names = |entry: &Value| {
        let inputs = entry["inputs"].as_array().unwrap().iter();
        inputs.map(|name| name.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    list.as_array().unwrap().iter().map(names).collect()
}

/// Column `index` of a command's CSV output.
fn column(csv: &str, index: usize) -> Vec<f64> {
    csv.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
}
