//! Rows and columns in memory: what they mean, their scales, and how to hold some out.

mod gaps;
mod glitches;
mod hold_out;
mod mirror;
pub(crate) mod names;
mod random;
mod rows;
mod scales;
pub(crate) mod schema;
mod set_points;
mod table;
mod trend;
mod variable;
mod yardstick;

pub(crate) use gaps::widest_gap;
pub(crate) use glitches::glitches;
pub(crate) use hold_out::{Fold, HoldOut};
pub(crate) use random::Stream;
pub(crate) use rows::Data;
pub(crate) use scales::Scales;
pub use schema::Schema;
pub(crate) use set_points::{Means, is_sparse};
pub use table::Table;
pub(crate) use trend::{Trend, is_strictly_monotone, trend};
pub(crate) use variable::Variable;
pub(crate) use yardstick::Yardstick;
