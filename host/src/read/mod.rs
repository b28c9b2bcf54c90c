//! From files as people save them to matrices of numbers.

// Bytes to cells.
mod delimiter;
mod grid;
mod header;
mod records;
mod source;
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
mod selection;
mod training;

pub use number::DecimalMark;
pub use rows::{Batch, Rows, Wanted};
pub use selection::Selection;
pub use source::Source;
pub use training::read;
