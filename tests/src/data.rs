//! Reference values, public data and generated data.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::Value;
use smolfit::Matrix;
use smolfit::table::{Selection, Table};

/// A file of `tests/reference`.
pub fn reference(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("reference").join(name)
}

/// The cases in a `.jsonl` file of `tests/reference`.
pub fn reference_cases(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(reference(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A file of the public data, such as `data/airfoil.train.csv`.
pub fn shared(name: &str) -> PathBuf {
    let folder =
        std::env::var_os("SMOLFIT_SHARED").expect("SMOLFIT_SHARED names the folder of public data");
    Path::new(&folder).join(name)
}

/// The numbers of a plain CSV file with a header, read without the code under test.
pub fn read_csv(path: impl AsRef<Path>) -> Matrix {
    let text = fs::read_to_string(path).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    let cells = rows.lines().flat_map(|row| row.split(','));
    Matrix::new(header.split(',').count(), cells.map(|cell| cell.parse().unwrap()).collect())
}

/// The numbers of a JSON array.
pub fn numbers(array: &Value) -> Vec<f64> {
    array.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

/// A generator that gives the same numbers everywhere.
pub fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Property tests that try the same `cases` on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// `rows` rows, each made by `row` from a generator that starts at `seed`.
pub fn sampled<Row: AsRef<[f64]>>(
    rows: usize,
    seed: u64,
    mut row: impl FnMut(&mut Xoshiro256PlusPlus) -> Row,
) -> Matrix {
    let mut rng = rng(seed);
    let rows: Vec<Row> = (0..rows).map(|_| row(&mut rng)).collect();
    Matrix::new(rows[0].as_ref().len(), rows.iter().flat_map(AsRef::as_ref).copied().collect())
}

/// The columns x1, x2, …, and y for the last.
fn names(columns: usize) -> impl Iterator<Item = String> {
    (1..columns).map(|input| format!("x{input}")).chain(["y".to_owned()])
}

/// `rows` as a CSV file with the columns x1, x2, …, and y for the last.
pub fn csv_text(rows: &Matrix) -> String {
    let line = |row: &[f64]| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n";
    names(rows.columns()).collect::<Vec<_>>().join(",")
        + "\n"
        + &rows.iter_rows().map(line).collect::<String>()
}

/// `rows` as a table with the columns x1, x2, …, and the target y for the last.
pub fn table(rows: &Matrix) -> Table {
    let columns = names(rows.columns())
        .enumerate()
        .map(|(column, name)| (name, rows.column(column).collect()));
    Table::from_columns(columns, &Selection::default()).unwrap()
}

/// Asserts that there are as many numbers as expected, each within `tolerance`.
#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let close = actual.len() == expected.len()
        && actual.iter().zip(expected).all(|(a, e)| (a - e).abs() <= tolerance);
    assert!(close, "not within {tolerance}:\n  actual {actual:?}\nexpected {expected:?}");
}
