//! How a family of models competes for a budget.

use super::pilot::TrainingSet;
use super::{Fit, Job, SizeLimit};
use crate::error::Result;

/// One family in one number format. The search offers it one size limit after another, most
/// often from large to small, and judges what it proposes on rows that the training set does not hold.
pub(crate) trait Contender: Send {
    /// The best model that it can fit within `limit`, if any. Every call has the same `training`.
    fn propose(&mut self, training: &TrainingSet, limit: SizeLimit<'_>)
    -> Result<Option<Proposal>>;
}

/// A model, and the means to train it further if it is chosen.
pub(crate) struct Proposal {
    pub fit: Fit,
    pub design: Box<dyn Design>,
}

/// The choices behind a proposal.
pub(crate) trait Design: Send {
    /// The best model of this design, and no larger, for a `training` with more rows than the last.
    fn finish(&mut self, training: &TrainingSet, job: Job<'_>) -> Result<Fit>;
}
