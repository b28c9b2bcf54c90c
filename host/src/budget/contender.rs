//! How a family of models competes for a budget.

use super::line::Line;
use super::{Room, polynomial};
use crate::compact::{Entrant, Format, Lesson};
use crate::train::{Fit, Job};
use crate::{ModelKind, Options, Precision, Result, network};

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
    let is_alone = options.model.is_some();
    let all: [(_, _, Box<dyn Contender>); _] = [
        (ModelKind::Kernel, Precision::I16, Box::new(Entrant::new(Format::Integer, true))),
        (
            ModelKind::Kernel,
            Precision::F32,
            Box::new(Entrant::new(Format::Float, !allows(ModelKind::Kernel, Precision::I16))),
        ),
        (ModelKind::Kernel, Precision::F32, Box::new(polynomial::Ridge)),
        (
            ModelKind::Network,
            Precision::I16,
            Box::new(network::Entrant::new(Precision::I16, is_alone)),
        ),
        (
            ModelKind::Network,
            Precision::F32,
            Box::new(network::Entrant::new(Precision::F32, is_alone)),
        ),
        (ModelKind::Linear, Precision::F32, Box::new(Line::default())),
    ];
    all.into_iter()
        .filter(|&(model, precision, _)| allows(model, precision))
        // Where a network can win, 16 bits cost it no accuracy and hold twice the weights.
        .filter(|&(model, precision, _)| {
            (model, precision) != (ModelKind::Network, Precision::F32)
                || !allows(model, Precision::I16)
        })
        .map(|(.., contender)| contender)
        .collect()
}
