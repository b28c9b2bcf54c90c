//! Why a model cannot be run on some rows.

use smolfit_core::PredictError;
use smolfit_core::recalibration::CorrectError;

/// A model cannot predict, score or replay some rows. Lines count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RowsError {
    #[error("{}", PredictError::Inputs { needed: *needed })]
    Width { needed: usize },
    #[error(
        "line {line}: `{name}` is infinite, or too large for f32; correct that row, or empty the \
         cell"
    )]
    Infinite { line: u64, name: String },
    #[error("line {line}: {cause}; correct that row, or empty the cell")]
    Unpredictable { line: u64, cause: PredictError },
    #[error("no row has all its inputs and targets, so there is nothing to score")]
    NothingToScore,

    #[error("{0}")]
    NoCorrector(CorrectError),
    #[error("line {line}: {cause}")]
    Uncorrectable { line: u64, cause: CorrectError },
    #[error("no row has all its inputs and `{name}`, so there is nothing to replay")]
    NothingToReplay { name: String },
}
