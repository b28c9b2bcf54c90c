//! How a family of models competes for a budget.

use super::line::Line;
use super::{Room, polynomial};
use crate::compact::{Entrant, Format, Lesson};
use crate::train::{Fit, Job};
use crate::{ModelKind, Options, Precision, Result};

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

/// The contenders that `--model` and `--precision` allow. With too few rows to judge by, only a
/// line can be trusted.
pub(super) fn contenders(options: &Options, can_judge: bool) -> Vec<Box<dyn Contender>> {
    let allows = |model, precision| {
        options.model.is_none_or(|wanted| wanted == model)
            && options.network.precision.is_none_or(|wanted| wanted == precision)
            && (can_judge || model == ModelKind::Linear)
    };
    let all: [(_, _, Box<dyn Contender>); _] = [
        (ModelKind::Kernel, Precision::I16, Box::new(Entrant::new(Format::Integer, true))),
        (
            ModelKind::Kernel,
            Precision::F32,
            Box::new(Entrant::new(Format::Float, !allows(ModelKind::Kernel, Precision::I16))),
        ),
        (ModelKind::Kernel, Precision::F32, Box::new(polynomial::Ridge)),
        (ModelKind::Linear, Precision::F32, Box::new(Line::default())),
    ];
    all.into_iter()
        .filter(|&(model, precision, _)| allows(model, precision))
        .map(|(.., contender)| contender)
        .collect()
}
