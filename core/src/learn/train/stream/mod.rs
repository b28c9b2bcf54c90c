//! Learning from samples without end, in fixed memory and in bounded slices of work.
//!
//! The trainer keeps a pool of prototypes, each the mean of some samples. When the pool is full, a
//! new sample makes the two that are cheapest to merge become one, so every sample counts, and
//! rare ones keep a place. A refit is kernel ridge on the prototypes, weighted by their samples.
//! It is solved a block at a time, so memory grows only in step with the capacity. Each refit first
//! tries some changes to the length scales and λ, and keeps those that raise the marginal
//! likelihood. So there is nothing to set.
//!
//! ```
//! use smolfit_core::train::stream::{StreamTrainer, workspace_len};
//!
//! let mut trainer = StreamTrainer::<24, 1, { workspace_len(24, 1) }>::new();
//! for tick in 0..2000 {
//!     let angle = (tick * 37 % 600) as f32 / 100.0;
//!     trainer.push([angle], angle.sin())?;
//!     trainer.step(); // a slice of work, whenever there is time
//! }
//! let mut sine = [0.0];
//! let model = trainer.model().expect("a refit has finished");
//! let _ = model.predict(&[1.0], &mut sine, &mut [0.0])?;
//! assert!((sine[0] - 0.8415).abs() < 0.01);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod block;
mod layout;
mod pool;
mod refit;
mod trainer;
mod tuning;

pub use layout::{Stream, saved_len, workspace_len};
pub use trainer::StreamTrainer;
