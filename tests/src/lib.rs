//! What the tests share: the `smolfit` command, reference values and generated data.

mod cli;
mod data;
pub mod splines;
mod training;

// The command's own flags, so that a test of the library can spell its settings as a user does.
#[path = "../../host/src/cli/flags.rs"]
#[allow(dead_code, reason = "the command uses the rest")]
mod flags;
#[path = "../../host/src/cli/spelling.rs"]
mod spelling;

pub use cli::{Finished, Sandbox, smolfit_binary};
pub use data::{
    assert_close, csv_text, numbers, read_csv, reference, reference_cases, rng, sampled, seeded,
    shared, table,
};
pub use spelling::with_flags;
pub use training::{fit, options, predictions, rmse};
