//! Training a kernel model on the device, in memory whose size is known at compile time.
//!
//! A [`Trainer`] collects samples in a `static`. A [`Problem`] is those samples, standardised, with
//! a workspace; it can also borrow both from the caller. Each method leaves an ordinary model in
//! that workspace. The [crate's example](crate) fits a ridge. The other methods go step by step,
//! so that the caller can feed a watchdog:
//!
//! ```
//! use smolfit_core::descent::{Rule, Settings};
//! use smolfit_core::kernel::{Kernel, Radial};
//! use smolfit_core::train::{Stop, Trainer, workspace_len};
//!
//! let mut trainer = Trainer::<f32, 20, 1, { workspace_len(20, 1) }>::new();
//! for step in 0..20 {
//!     trainer.push([step as f32], (step as f32 / 4.0).sin())?;
//! }
//! let kernel = Kernel::radial(Radial::Gaussian, 0.5)?;
//! let stop = Stop::Early { limit: 500 };
//! let mut run = trainer.problem()?.descent(kernel, Settings::new(Rule::Sign), stop)?;
//! while run.step()? {}
//! let model: &[u8] = run.finish()?;
//! assert!(model.starts_with(b"SMOL"));
//! # Ok::<(), smolfit_core::FitError>(())
//! ```

mod descent_run;
mod problem;
mod shrinking_run;
mod stop;
pub mod stream;
mod trainer;

pub use descent_run::DescentRun;
pub use problem::{Problem, workspace_len};
pub use shrinking_run::ShrinkingRun;
pub use stop::Stop;
pub use trainer::Trainer;
