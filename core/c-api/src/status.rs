//! Core's errors as numbers.

use smolfit_core::recalibration::CorrectError;
use smolfit_core::{Coverage, FitError, ModelError, PredictError, RestoreError};

/// How a call went. Errors are negative. These numbers never change.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(i32)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace")]
pub enum Status {
    /// Done.
    SmolfitOk = 0,
    /// There is a prediction, but the inputs are unlike the training data.
    SmolfitOutOfRange = 1,
    /// A slice of work is done, and more is waiting.
    SmolfitMore = 2,
    /// A pointer is null.
    SmolfitNull = -1,
    /// A pointer is not aligned for its type, or a model does not start at a multiple of 4.
    SmolfitMisaligned = -2,
    /// A count is not the model's, or a buffer is too short.
    SmolfitLength = -3,
    /// A number is NaN or infinite, or the inputs are so large that the result would be.
    SmolfitNotFinite = -4,
    /// The bytes are not a model, or not saved state. Erased flash gives this.
    SmolfitUnrecognised = -5,
    /// The bytes come from a later release.
    SmolfitVersion = -6,
    /// The bytes are cut short or damaged.
    SmolfitDamaged = -7,
    /// The model is of another family than this function takes.
    SmolfitFamily = -8,
    /// There is no model yet, or it was not loaded for this function.
    SmolfitNotLoaded = -9,
    /// The state belongs to another model, or to a stream of another size.
    SmolfitForeign = -10,
    /// A setting is out of its range.
    SmolfitSetting = -11,
    /// There are too few samples, or all have the same inputs.
    SmolfitTooFewSamples = -12,
    /// The fit failed. Raise lambda.
    SmolfitFitFailed = -13,
    /// The model has a section that this release does not know, or it has any and was given to a
    /// _plain loader.
    SmolfitSection = -14,
}

/// Runs the body of a function, in which `?` returns an error's status.
#[inline(always)]
pub fn attempt<T: Into<Status>>(body: impl FnOnce() -> Result<T, Status>) -> Status {
    body().map_or_else(|error| error, T::into)
}

impl From<()> for Status {
    fn from((): ()) -> Self {
        Self::SmolfitOk
    }
}

impl From<Coverage> for Status {
    fn from(coverage: Coverage) -> Self {
        match coverage {
            Coverage::InRange => Self::SmolfitOk,
            Coverage::OutOfRange => Self::SmolfitOutOfRange,
        }
    }
}

impl From<ModelError> for Status {
    fn from(error: ModelError) -> Self {
        match error {
            ModelError::NotAModel => Self::SmolfitUnrecognised,
            ModelError::Misaligned => Self::SmolfitMisaligned,
            ModelError::Version { .. } => Self::SmolfitVersion,
            ModelError::Section { .. } => Self::SmolfitSection,
            ModelError::Family { .. } => Self::SmolfitFamily,
            _ => Self::SmolfitDamaged,
        }
    }
}

impl From<PredictError> for Status {
    fn from(error: PredictError) -> Self {
        match error {
            PredictError::NotFinite { .. } | PredictError::Overflow => Self::SmolfitNotFinite,
            PredictError::NeedsFloats => Self::SmolfitFamily,
            _ => Self::SmolfitLength,
        }
    }
}

impl From<CorrectError> for Status {
    fn from(error: CorrectError) -> Self {
        match error {
            CorrectError::OtherModel => Self::SmolfitForeign,
            CorrectError::NotFinite => Self::SmolfitNotFinite,
            _ => Self::SmolfitLength,
        }
    }
}

impl From<RestoreError> for Status {
    fn from(error: RestoreError) -> Self {
        match error {
            RestoreError::NotState => Self::SmolfitUnrecognised,
            RestoreError::Version => Self::SmolfitVersion,
            RestoreError::Foreign => Self::SmolfitForeign,
            _ => Self::SmolfitDamaged,
        }
    }
}

impl From<FitError> for Status {
    fn from(error: FitError) -> Self {
        match error {
            FitError::Invalid(_) => Self::SmolfitSetting,
            FitError::TooFewRows { .. } | FitError::NoSpread => Self::SmolfitTooFewSamples,
            FitError::NotFinite => Self::SmolfitNotFinite,
            FitError::Mismatched | FitError::Workspace { .. } => Self::SmolfitLength,
            _ => Self::SmolfitFitFailed,
        }
    }
}
