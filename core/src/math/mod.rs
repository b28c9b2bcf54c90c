//! Numbers, vectors and kernels, and the errors of every fit.

pub mod cholesky;
mod error;
pub mod kernel;
pub mod lambert;
mod real;
pub mod rows;
pub mod scaling;
pub mod vector;

pub use error::{FitError, Setting, WriteError};
pub use real::Real;
