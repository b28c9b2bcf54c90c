//! Numerical tools that know nothing of files, settings or stored models.

pub(crate) mod convex;
pub(crate) mod elimination;
pub(crate) mod lanes;
pub(crate) mod linalg;
mod matrix;
pub(crate) mod minibatches;
pub(crate) mod monte_carlo;
mod search;
pub(crate) mod simd;
pub(crate) mod spectrum;
pub(crate) mod spline;
mod statistics;
pub(crate) mod surface;
pub(crate) mod transform;

pub use matrix::Matrix;
pub(crate) use search::{LogGrid, lowest};
pub(crate) use statistics::{
    PairedDifference, Quantiles, correlation, last_digit, order_statistic, percentile, range,
    summaries,
};
