//! Why the library gives up.

mod limits;
mod simulate;
mod table;

use std::io;
use std::path::{Path, PathBuf};

pub use limits::{MAX_COLUMNS, MAX_LEVELS, MAX_LINE_BYTES, MAX_LINES, MAX_VALUES};
pub use simulate::SimulateError;
use smolfit_core::model::WriteError;
use smolfit_core::{FitError, ModelError};
pub use table::{Problem, TableError};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message says where, and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options contradict each other, or one is out of range.
    #[error("{0}")]
    Usage(String),
    /// The data cannot give what was asked for.
    #[error("{0}")]
    Data(String),
    /// A data file cannot be read.
    #[error(transparent)]
    Table(#[from] TableError),
    /// A fit failed.
    #[error(transparent)]
    Fit(FitError),
    /// Bytes are not a usable model.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A fit does not go into the model format.
    #[error(transparent)]
    Write(#[from] WriteError),
    /// Firmware cannot be built or run.
    #[error(transparent)]
    Simulate(#[from] SimulateError),
    /// A file cannot be read or written, or does not hold what it should.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}

impl From<FitError> for Error {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Invalid(_) => Self::Usage(error.to_string()),
            _ => Self::Fit(error),
        }
    }
}
