//! Which settings apply to which family and method.

use super::{KernelKind, Method, ModelKind, Options, PenaltyKind};
use crate::error::{Scope, Setting as S, SettingsError};

pub(super) const ALWAYS: &[S] =
    &[S::Budget, S::MaxError, S::Error, S::Monotone, S::Model, S::Folds];
pub(super) const TO_COMPARISON: &[S] = &[S::Kernel, S::Bandwidth, S::Lambda, S::NoScaling];

const DESCENT: &[S] = &[S::Steps, S::StepSize, S::Momentum];
const ELASTIC: &[S] = &[S::Steps, S::StepSize, S::Momentum, S::Alpha];
const ANY_NETWORK: &[S] =
    &[S::Hidden, S::Optimiser, S::Precision, S::Lambda, S::StepSize, S::Momentum];

type Applicable = Result<(Scope, Vec<S>), SettingsError>;

/// The fit that `options` ask for, and the settings that it takes besides [`ALWAYS`].
pub(super) fn settings(options: &Options) -> Applicable {
    if options.limits_size() {
        return Ok((Scope::Budgeted, vec![S::Precision]));
    }
    let network = |scope, own: &[S]| Ok((scope, [ANY_NETWORK, own].concat()));
    match options.model.unwrap_or(ModelKind::Kernel) {
        ModelKind::Kernel => kernel(options),
        ModelKind::Linear => linear(options),
        model @ (ModelKind::Curve | ModelKind::Polynomial) => {
            Ok((Scope::Family(model.into()), Vec::new()))
        }
        model @ ModelKind::Compact => Ok((Scope::Family(model.into()), vec![S::Precision])),
        ModelKind::Network => network(Scope::Network, &[S::Activation, S::Jacobian, S::Steps]),
        ModelKind::Additive => network(Scope::Additive, &[S::Penalty, S::Gamma]),
        ModelKind::Autoencoder => network(Scope::Autoencoder, &[S::Latent]),
    }
}

fn kernel(options: &Options) -> Applicable {
    let method = options.method.unwrap_or(Method::Ridge);
    let of_method: &[S] = match method {
        Method::Ridge if options.is_convex() => &[S::Lambda, S::Loss, S::Validation],
        Method::Ridge => &[S::Lambda, S::Centres],
        Method::Gradient | Method::Sign | Method::Coordinate => DESCENT,
        Method::Elastic => ELASTIC,
        Method::Flow => &[S::Time],
        Method::Shrinking => &[S::StepSize, S::Speed, S::Floor],
        Method::L1 | Method::Linf => &[S::Lambda],
        Method::ElasticFlow => return Err(SettingsError::MethodIsLinear { method: method.into() }),
    };
    let of_kernel: &[S] = match (options.kernel, method) {
        (Some(KernelKind::Linear | KernelKind::Polynomial), Method::Shrinking) => {
            return Err(SettingsError::ShrinkingNeedsBandwidth);
        }
        (Some(KernelKind::Linear), _) | (_, Method::Shrinking) => &[],
        (Some(KernelKind::Polynomial), _) => &[S::Degree, S::Offset],
        _ => &[S::Bandwidth],
    };
    let scope = Scope::Kernel { method: method.into(), kernel: options.kernel.map(Into::into) };
    Ok((scope, [&[S::Method, S::Kernel, S::NoScaling], of_method, of_kernel].concat()))
}

fn linear(options: &Options) -> Applicable {
    const ANY_LINE: &[S] = &[S::NoScaling, S::Path];
    let method = options.method.unwrap_or(Method::Ridge);
    let of_method: &[S] = match method {
        Method::Ridge => {
            let penalty = options.penalty.unwrap_or(PenaltyKind::Ridge);
            let of_penalty: &[S] = match penalty {
                PenaltyKind::Ridge if options.is_convex() => &[S::Method, S::Loss, S::Validation],
                PenaltyKind::Ridge => &[S::Method],
                PenaltyKind::ElasticNet => &[S::Alpha],
                PenaltyKind::AdaptiveLasso => &[S::Gamma, S::RidgeLambda],
                PenaltyKind::GroupLasso | PenaltyKind::ExclusiveLasso => &[S::Groups],
                PenaltyKind::Lasso | PenaltyKind::Linf => &[],
            };
            let settings = [ANY_LINE, &[S::Penalty, S::Lambda], of_penalty].concat();
            return Ok((Scope::LinearPenalty(penalty.into()), settings));
        }
        Method::Gradient | Method::Sign | Method::Coordinate => DESCENT,
        Method::Elastic => ELASTIC,
        Method::Flow => &[S::Time],
        Method::ElasticFlow => &[S::Time, S::Alpha],
        Method::Shrinking | Method::L1 | Method::Linf => {
            return Err(SettingsError::MethodIsForKernels { method: method.into() });
        }
    };
    Ok((Scope::LinearMethod(method.into()), [ANY_LINE, &[S::Method], of_method].concat()))
}
