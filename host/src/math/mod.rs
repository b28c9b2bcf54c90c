//! Numerical tools that know nothing of files, settings or stored models.

pub(crate) mod convex;
pub(crate) mod elimination;
pub(crate) mod linalg;
mod matrix;
mod search;
pub(crate) mod simd;
mod statistics;
pub(crate) mod surface;

pub use matrix::Matrix;
pub(crate) use search::minimise;
pub(crate) use statistics::{percentile, summaries};
