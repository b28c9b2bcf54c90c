//! Non-linear regression for microcontrollers, with no heap, no `unsafe` and no panics.
//!
//! A model is a string of bytes that [`Model`] reads in place from flash. It takes raw sensor
//! units, and gives the same bits on every chip and on the host. The `smolfit` command trains
//! such models; [`train`] does so on the device itself, with the default feature `learn`.
//!
//! ```
//! use smolfit_core::kernel::{Kernel, Radial};
//! use smolfit_core::model::KernelSum;
//! use smolfit_core::train::{Trainer, workspace_len};
//! use smolfit_core::{Coverage, Model};
//!
//! // Up to 16 samples of 1 input. In firmware this lives in a `static`.
//! let mut trainer = Trainer::<f32, 16, 1, { workspace_len(16, 1) }>::new();
//! for step in 0..16 {
//!     let volts = step as f32 * 0.2;
//!     trainer.push([volts], 20.0 + volts * volts)?;
//! }
//! let problem = trainer.problem()?;
//! let kernel = Kernel::radial(Radial::Gaussian, problem.jacobian_bandwidth(1e-3)?)?;
//! let bytes = problem.ridge(kernel, 1e-3)?;
//!
//! let model = Model::<KernelSum>::load(bytes)?;
//! let (mut celsius, mut scratch) = ([0.0], [0.0]);
//! assert_eq!(model.predict(&[1.5], &mut celsius, &mut scratch)?, Coverage::InRange);
//! assert!((celsius[0] - 22.25).abs() < 0.05);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]
#![deny(
    clippy::indexing_slicing,
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::unreachable
)]

#[cfg(feature = "std")]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("models are little-endian and are read in place");

// Each layer imports only from those above it.
mod math;

pub mod model;

#[cfg(feature = "learn")]
mod solve;

#[cfg(feature = "learn")]
mod learn;

#[cfg(feature = "storage")]
pub mod storage;

#[cfg(feature = "sources")]
#[doc(hidden)]
pub mod sources;

#[cfg(feature = "learn")]
pub use learn::{linear, recalibration, saved::RestoreError, train};
pub use math::{FitError, Real, Setting, cholesky, kernel, lambert, rows, scaling, vector};
pub use model::{Coverage, Model, ModelError, PredictError};
#[cfg(feature = "learn")]
pub use solve::{
    bandwidth, descent, early_stopping, flow, gram, optimiser, penalty, proximal, ridge, shrinking,
};
