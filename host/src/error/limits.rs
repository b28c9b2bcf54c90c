//! The limits on a table. They are here because its errors quote them.

/// The most lines that [`read`](crate::table::read) accepts.
/// [`Rows`](crate::table::Rows) has no such limit.
pub const MAX_LINES: u64 = 12_000_000;
/// The most values, rows times columns, that [`read`](crate::table::read) holds in memory.
pub const MAX_VALUES: u64 = 250_000_000;
/// The most columns in a file.
pub const MAX_COLUMNS: usize = 16_384;
/// The most bytes in one row of a file.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The most categories in one column.
pub const MAX_LEVELS: usize = 64;
