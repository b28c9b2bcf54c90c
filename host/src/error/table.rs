//! Why a file could not be read, and what to do about it.

use super::{MAX_COLUMNS, MAX_LEVELS, MAX_LINE_BYTES, MAX_LINES, MAX_VALUES, Notice, Setting};

/// A [`Problem`], and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct TableError {
    file: String,
    problem: Box<Problem>,
}

impl TableError {
    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }
}

/// What is wrong with a table. Lines and columns count from 1; names and cells come quoted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("this is neither text nor an xlsx workbook; save it as CSV (UTF-8) or xlsx")]
    NotText,
    #[error("cannot read this as an xlsx workbook ({0}); save it again as xlsx or CSV")]
    Workbook(String),
    #[error("there is no sheet {name}; {hint}")]
    NoSuchSheet { name: String, hint: String },
    #[error("there is no sheet {name}; this is a text file, so leave out {}", Setting::Sheet)]
    NotAWorkbook { name: String },
    #[error("there are no rows of data; each reading needs a row of its own")]
    NoRows,

    #[error("more than {MAX_LINES} lines, which is the limit; train on a sample of the rows")]
    TooManyLines,
    #[error(
        "more than {MAX_VALUES} values, which is the limit; train on a sample of the rows, or \
         choose columns with {} and {}",
        Setting::Inputs,
        Setting::Targets
    )]
    TooManyValues,
    #[error("the rows do not fit in memory; train on a sample of them")]
    OutOfMemory,
    #[error(
        "line {line} has more than {MAX_COLUMNS} columns, which is the limit; each reading needs \
         a row of its own"
    )]
    TooManyColumns { line: u64 },
    #[error(
        "line {line} is longer than {MAX_LINE_BYTES} bytes, which is the limit; each reading \
         needs a line of its own"
    )]
    LineTooLong { line: u64 },

    #[error("line {line} opens a quotation mark that is never closed; close or remove it")]
    UnclosedQuote { line: u64 },
    #[error(
        "line {line} ends before column {} ({name}); complete the row or remove it",
        found + 1
    )]
    ShortRow { line: u64, found: usize, name: String },
    #[error(
        "line {line}, column {}: the table has only {width} columns; name every column, and put \
         quotation marks around cells that contain the delimiter",
        width + 1
    )]
    LongRow { line: u64, width: usize },
    #[error(
        "line {line}, column {position} ({name}): {cell} is not a number; correct it, pass \
         {} {cell} if it marks a missing value, or leave the column out",
        Setting::Missing
    )]
    NotANumber { line: u64, position: usize, name: String, cell: String },
    #[error(
        "line {line}, column {position} ({name}): {cell} could have decimals or thousands; pass \
         {mark} point or {mark} comma",
        mark = Setting::DecimalMark
    )]
    AmbiguousNumber { line: u64, position: usize, name: String, cell: String },
    #[error(
        "line {line}, column {position} ({name}): the model was not trained on {cell}; it knows \
         {known}"
    )]
    UnknownLevel { line: u64, position: usize, name: String, cell: String, known: String },

    #[error("there is no column {name}; {hint}")]
    NoSuchColumn { name: String, hint: String },
    #[error(
        "cannot tell which of these {found} unnamed columns is which; add a header that names \
         {needed}, or give the {trained} columns of the training file"
    )]
    UnknownOrder { found: usize, trained: usize, needed: String },
    #[error("column {name} is given both as {first} and as {second}; choose one")]
    TwoRoles { name: String, first: &'static str, second: &'static str },
    #[error("the target {name} does not hold numbers; choose another with {}", Setting::Targets)]
    TargetNotNumbers { name: String },
    #[error("no column of numbers is left to be the target; name one with {}", Setting::Targets)]
    NoTarget,
    #[error(
        "the input {name} {reason}; an input holds numbers, or at most {MAX_LEVELS} categories"
    )]
    UnusableInput { name: String, reason: &'static str },
    #[error(
        "no input is left; a model needs at least two rows, and a column besides the target \
         whose value varies{}",
        .0.iter().map(|notice| format!("; {notice}")).collect::<String>()
    )]
    NoInputs(Vec<Notice>),
    #[error(
        "every row has a missing value, most often in {name}; fill that column or leave it out"
    )]
    NoCompleteRows { name: String },
    #[error(
        "{value} is far from all other values of {name}, in {count} of its rows, so it may be a \
         marker for missing readings; pass {missing} {value} to leave those rows out, or \
         {missing} none if it is a real reading",
        missing = Setting::Missing
    )]
    LikelyMarker { name: String, value: f64, count: usize },
    #[error(
        "column {name} reaches {value:e}, and models work in f32, which cannot hold its values or \
         tell them apart; change the column's unit"
    )]
    BeyondF32 { name: String, value: f64 },
    #[error("column {name} has {found} values where the first has {expected}")]
    UnequalColumns { name: String, found: usize, expected: usize },

    #[error("its column labels are damaged; train the model again")]
    DamagedLabels,
    #[error("this model's outputs are not columns of a file, so there is nothing to compare")]
    NoTargetColumns,
}

impl Problem {
    pub(crate) fn in_file(self, file: impl ToString) -> TableError {
        TableError { file: file.to_string(), problem: Box::new(self) }
    }
}
