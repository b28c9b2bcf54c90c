//! The rows of a file, in memory.

use super::Schema;
use crate::error::Notice;
use crate::math::Matrix;

/// The usable rows of a file as numbers, in the file's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// What the columns are.
    pub schema: Schema,
    /// One row for each reading, less the [origins](Schema::input_origins).
    pub inputs: Matrix,
    /// One row for each reading, less the [origins](Schema::target_origins).
    pub targets: Matrix,
    /// What the user should know. For a file, the first says how it was read.
    pub notices: Vec<Notice>,
}
