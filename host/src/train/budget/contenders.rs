//! The families that compete for a budget.

use crate::family::compact::{Entrant, Format};
use crate::family::linear::Line;
use crate::family::{network, polynomial};
use crate::fit::{Contender, ModelKind, Options, Precision};

/// The contenders that the model and precision allow. With too few rows to judge by, only a
/// line can be trusted.
pub(super) fn contenders(options: &Options, can_judge: bool) -> Vec<Box<dyn Contender>> {
    let allows = |model, precision| {
        options.model.is_none_or(|wanted| wanted == model)
            && options.precision.is_none_or(|wanted| wanted == precision)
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
