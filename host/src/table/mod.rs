//! From files as people save them to matrices of numbers.
//!
//! [`read`] loads a whole file for training and decides what each column is. It notes those
//! decisions in a [`Schema`], which is stored in the model. [`Rows`] streams any later file
//! through that schema, in constant memory.
//!
//! ```
//! use smolfit::table::{self, Selection, Source};
//!
//! let file = "Oven 2\nvolts;batch;°C\n0,5;A;21,5\n1,5;B;48\n2,5;A;n/a\n3,5;B;97,25\n";
//! let table = table::read(&Source::from_bytes("oven.csv", file), &Selection::default())?;
//! assert_eq!(table.schema.input_names(), ["volts", "batch=A", "batch=B"]);
//! assert_eq!(table.inputs.row(1), [1.5, 0.0, 1.0]);
//! assert_eq!(table.targets.as_slice(), [21.5, 48.0, 97.25]);
//! # Ok::<(), table::TableError>(())
//! ```

// Bytes to cells.
mod delimiter;
mod grid;
mod header;
mod records;
mod source;
mod variable;
mod workbook;

// Cells to numbers.
mod cell;
mod number;

// Numbers to matrices.
mod assemble;
mod column;
mod markers;
mod origin;
mod rows;
mod schema;
mod selection;
mod training;

mod error;
mod mirror;
mod names;

pub use error::{Problem, TableError};
pub use number::DecimalMark;
pub use rows::{Batch, Rows, Wanted};
pub use schema::Schema;
pub use selection::Selection;
pub use source::Source;
pub use training::{Table, read};
pub(crate) use variable::Variable;

/// The most lines that [`read`] accepts. [`Rows`] has no such limit.
pub const MAX_LINES: u64 = 12_000_000;
/// The most values, rows times columns, that [`read`] holds in memory.
pub const MAX_VALUES: u64 = 250_000_000;
/// The most columns in a file.
pub const MAX_COLUMNS: usize = 16_384;
/// The most bytes in one row of a file.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The most categories in one column.
pub const MAX_LEVELS: usize = 64;
