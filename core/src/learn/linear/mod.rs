//! Linear fits on the device from running sums, so that no rows need storing.
//!
//! [`RunningSums`] takes a stream of samples. Its [`Problem`] gives a [`Line`] by a penalised fit or
//! a descent. With a second set of sums, of held-out samples, both choose their own strength.
//!
//! ```
//! use smolfit_core::linear::RunningSums;
//! use smolfit_core::penalty::Penalty;
//!
//! let mut sums = RunningSums::<f32, 3>::new();
//! for step in 0..200 {
//!     let inputs = [step % 7, step % 11, step % 13].map(|reading| reading as f32);
//!     sums.push(inputs, 5.0 + 2.0 * inputs[1])?;
//! }
//! let line = sums.problem()?.penalised(Penalty::Lasso, 0.1)?;
//! assert!(line.selected().eq([1]));
//! assert!((line.coefficients()[1] - 2.0).abs() < 0.01);
//! # Ok::<(), smolfit_core::FitError>(())
//! ```

mod line;
mod problem;
mod sums;

pub use line::{Line, encoded_len};
pub use problem::Problem;
pub use sums::RunningSums;
