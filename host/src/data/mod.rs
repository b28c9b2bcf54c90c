//! Rows and columns in memory: what they mean, their scales, and how to hold some out.

mod gaps;
mod hold_out;
mod mirror;
pub(crate) mod names;
mod rows;
mod scales;
pub(crate) mod schema;
mod table;
mod variable;

pub(crate) use gaps::widest_gap;
pub(crate) use hold_out::Fold;
pub(crate) use rows::Data;
pub(crate) use scales::Scales;
pub use schema::Schema;
pub use table::Table;
pub(crate) use variable::Variable;
