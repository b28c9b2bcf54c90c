//! A model as source code.
//!
//! The source holds the model's bytes and names for its columns. It has no arithmetic of its own:
//! it calls [`smolfit_core`], as the host does.

mod c;
mod column;
mod rust;

pub use c::c;
pub use rust::rust;
