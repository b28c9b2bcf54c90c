//! Host.

mod matrix;

pub use matrix::Matrix;
