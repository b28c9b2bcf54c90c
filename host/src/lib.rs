//! Trains regression models that run on microcontrollers, through [`smolfit_core`].
//!
//! Data flows one way: a file becomes a [`table::Table`], [`train`] makes a [`Model`] of it, and
//! that model's bytes go into flash. The `smolfit` command is a thin layer over this library.
//!
//! ```
//! use smolfit::table::{Selection, Table};
//! use smolfit::{Options, train};
//!
//! let volts: Vec<f64> = (0..50).map(|step| f64::from(step) * 0.06).collect();
//! let celsius = volts.iter().map(|volts| 20.0 + volts * volts).collect();
//! let table = Table::from_columns([("volts", volts), ("celsius", celsius)], &Selection::default())?;
//!
//! let model = train(&table, &Options::default())?.model;
//! let (celsius, _coverage) = model.predict(&[1.5])?;
//! assert!((celsius[0] - 22.25).abs() < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Some items of the lower layers serve only these two. The default build still finds dead code.
#![cfg_attr(not(all(feature = "report", feature = "simulate")), allow(dead_code))]

// The layers, from the ground up. Each imports only from those before it: see docs/code-map.md.
mod text;

mod error;

mod output;

mod math;

mod data;

mod read;

mod model;

mod fit;

mod stage;

mod family;

mod train;

pub mod export;

#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "simulate")]
pub mod simulate;

pub use error::{
    Error, Notice, Obstacle, Result, RowsError, Scope, Setting, SettingsError, TrainError,
    spell_settings,
};
pub use family::kernel::Criteria;
pub use fit::{
    ActivationKind, BandwidthRule, Bytes, Choice, CoefficientPath, Direction, ErrorKind, Findings,
    Hyperparameters, KernelKind, LambdaRule, Method, ModelKind, Monotone, OptimiserKind, Options,
    OptionsBuilder, PathPoint, PenaltyKind, Precision, Progress, SetPoint, Tolerance, TriedSize,
};
pub use math::Matrix;
pub use model::{
    Adaptation, Codec, Component, Cost, Drift, Evaluation, Latent, Model, ModelFindings,
    Predictions, Score,
};
pub use train::{RuleResult, Trained, compare_bandwidths, train, train_with_progress};

pub mod table {
    //! From files as people save them to matrices of numbers.
    //!
    //! [`read`] loads a whole file for training and decides what each column is. It notes those
    //! decisions in a [`Schema`], which is stored in the model. [`Rows`] streams any later file
    //! through that schema, in constant memory.
    //!
    //! ```
    //! use smolfit::table::{self, Selection, Source};
    //!
    //! let file = "Oven 2\nvolts;batch;°C\n0,5;A;21,5\n1,5;B;48\n2,5;A;n/a\n3,5;B;97,25\n";
    //! let table = table::read(&Source::from_bytes("oven.csv", file), &Selection::default())?;
    //! assert_eq!(table.schema.input_names(), ["volts", "batch=A", "batch=B"]);
    //! assert_eq!(table.inputs.row(1), [1.5, 0.0, 1.0]);
    //! assert_eq!(table.targets.as_slice(), [21.5, 48.0, 97.25]);
    //! # Ok::<(), table::TableError>(())
    //! ```

    pub use crate::data::{Schema, Table};
    pub use crate::error::{Problem, TableError};
    pub use crate::read::{Batch, DecimalMark, Rows, Selection, Source, Wanted, read};
}

pub mod convex {
    //! Tuning a ridge by one convex problem (Pelckmans and Suykens, 2006).
    //!
    //! A ridge scales each eigenvector by the gain 1/(s + λ), where s is its eigenvalue. Held-out
    //! error is not convex in λ, but it is in the gains. So the gains are set free, subject to what
    //! every ridge satisfies, and the best of them are then projected back onto the nearest λ.
    //!
    //! ```
    //! use smolfit::Matrix;
    //! use smolfit::convex::{self, Loss};
    //!
    //! let inputs = Matrix::from_fn(30, 3, |row, input| ((row * (input + 2)) as f64).sin());
    //! let target: Vec<f64> = (0..30).map(|row| inputs[(row, 0)] + (row as f64 * 7.3).cos()).collect();
    //! let validation = [(20..30).collect()];
    //! let tuning = convex::tune_linear(&inputs, &target, &validation, Loss::Squared)?;
    //! assert!(tuning.relaxed_loss <= tuning.best_ridge_loss);
    //! # Ok::<(), smolfit::Error>(())
    //! ```

    pub use crate::family::linear::tune_linear;
    pub use crate::math::convex::{Loss, Tuning, tune_kernel};
}

/// What the `smolfit` command and the tests share with the library. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::error::{MAX_COLUMNS, MAX_LEVELS, MAX_LINE_BYTES, MAX_LINES};
    pub use crate::output::{csv_header, write_atomically};
    pub use crate::text::{abridged, rounded, widened};
}
