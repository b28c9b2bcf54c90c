//! Why the library gives up, and what it tells the user when it goes on.

mod limits;
mod notice;
mod rows;
mod setting;
mod settings;
mod simulate;
mod table;
mod train;

use std::io;
use std::path::{Path, PathBuf};

pub use limits::{MAX_COLUMNS, MAX_LEVELS, MAX_LINE_BYTES, MAX_LINES, MAX_VALUES};
pub use notice::Notice;
pub use rows::RowsError;
pub use setting::{Setting, spell_settings};
pub use settings::{Scope, SettingsError};
pub use simulate::SimulateError;
use smolfit_core::model::WriteError;
use smolfit_core::{FitError, ModelError};
pub use table::{Problem, TableError};
pub use train::{Obstacle, TrainError};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message says where, and what to do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings contradict each other, or one is out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The rows cannot give the model that was asked for.
    #[error(transparent)]
    Train(#[from] TrainError),
    /// A model cannot be run on some rows.
    #[error(transparent)]
    Rows(#[from] RowsError),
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
            FitError::Invalid(setting) => SettingsError::Invalid(setting).into(),
            _ => Self::Fit(error),
        }
    }
}
