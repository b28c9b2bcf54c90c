//! Host.

mod matrix;
pub mod table;

pub use matrix::Matrix;
