//! Training through the library, in few words.

use clap::{Args, Command, FromArgMatches};
use smolfit::{Matrix, Model, Options};

use crate::flags::Flags;
use crate::table;

/// The options that `flags` spell.
#[track_caller]
pub fn options(flags: &str) -> Options {
    let command = Flags::augment_args(Command::new("train").no_binary_name(true));
    Flags::from_arg_matches(&command.try_get_matches_from(flags.split_whitespace()).unwrap())
        .unwrap()
        .options()
        .unwrap()
}

/// A model of the last column of `rows`, trained with `flags`.
#[track_caller]
pub fn fit(rows: &Matrix, flags: &str) -> Model {
    smolfit::train(&table(rows), &options(flags)).unwrap().model
}

/// The first output for each of `rows`, whose columns are x1, x2, ….
pub fn predictions(model: &Model, rows: &Matrix) -> Vec<f64> {
    let columns: Vec<usize> = model
        .schema()
        .input_names()
        .iter()
        .map(|name| name[1..].parse::<usize>().unwrap() - 1)
        .collect();
    rows.select_columns(&columns).iter_rows().map(|row| model.predict(row).unwrap().0[0]).collect()
}

/// The root mean squared error against the last column of `rows`.
pub fn rmse(model: &Model, rows: &Matrix) -> f64 {
    let pairs = predictions(model, rows).into_iter().zip(rows.column(rows.columns() - 1));
    (pairs.map(|(predicted, measured)| (predicted - measured).powi(2)).sum::<f64>()
        / rows.rows() as f64)
        .sqrt()
}
