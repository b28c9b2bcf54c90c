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

mod adapt;
mod budget;
mod compact;
pub mod convex;
mod cost;
mod describe;
mod elimination;
mod error;
pub mod export;
mod kernel;
mod linalg;
mod linear;
mod matrix;
mod model;
mod network;
mod output;
mod polynomial;
mod predict;
pub mod report;
mod score;
mod simd;
pub mod simulate;
pub mod table;
mod train;

pub use adapt::{Adaptation, Drift};
pub use budget::Bytes;
pub use cost::Cost;
pub use describe::rounded;
pub use error::{Error, Result};
pub use kernel::{Criteria, RuleResult, compare_bandwidths};
pub use linear::{CoefficientPath, PathPoint, PenaltyKind};
pub use matrix::Matrix;
pub use model::Model;
pub use network::{ActivationKind, Codec, NetworkOptions, OptimiserKind, Precision};
pub use output::{check_destination, csv_header, write_atomically};
pub use predict::Predictions;
pub use score::{Evaluation, Score};
pub use train::{
    BandwidthRule, Choice, KernelKind, LambdaRule, Method, ModelKind, Options, Progress, Trained,
    train, train_with_progress,
};
