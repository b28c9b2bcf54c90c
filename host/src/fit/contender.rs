//! How a family of models competes for a budget.

use super::pilot::Lesson;
use super::{Fit, Job, Room};
use crate::error::Result;

/// One family in one number format. The search offers it one room after another, most often from
/// large to small, and judges what it proposes on rows that the lesson does not hold.
pub(crate) trait Contender: Send {
    /// The best model that it can put in `room`, if any. Every call has the same `lesson`.
    fn propose(&mut self, lesson: &Lesson, room: Room<'_>) -> Result<Option<Proposal>>;
}

/// A model, and the means to train it further if it is chosen.
pub(crate) struct Proposal {
    pub fit: Fit,
    pub design: Box<dyn Design>,
}

/// The choices behind a proposal.
pub(crate) trait Design: Send {
    /// The best model of this design, and no larger, for a `lesson` with more rows than the last.
    fn finish(&mut self, lesson: &Lesson, job: Job<'_>) -> Result<Fit>;
}
