//! What the tests share: the `smolfit` command, reference values and generated data.

mod cli;
mod data;
mod training;

pub use cli::{Finished, Sandbox, smolfit_binary};
pub use data::{
    assert_close, csv_text, numbers, read_csv, reference, reference_cases, rng, sampled, seeded,
    shared, table,
};
pub use training::{fit, options, predictions, rmse};
