//! The values that each setting may take.

use smolfit_core::Setting as Core;
use smolfit_core::model::network::MAX_LAYERS;

use super::{
    Choice, LambdaRule, Method, ModelKind, OptimiserKind, Options, PenaltyKind, Precision,
};
use crate::error::{Scope, Setting, SettingsError};

/// The most units in a layer, hidden or latent.
pub(crate) const MOST_UNITS: usize = 1024;
/// The most centres that the low-rank solver takes; its memory grows as their square.
const MOST_CENTRES: usize = 8_192;

type Checked = Result<(), SettingsError>;

/// Checks the values in `options`, each of which applies to `scope`.
pub(super) fn check(options: &Options, scope: Scope) -> Checked {
    requirements(options)?;
    match scope {
        Scope::Family(_) => {}
        Scope::Budgeted => budgeted(options)?,
        Scope::Network | Scope::Additive | Scope::Autoencoder => network(options, scope)?,
        Scope::LinearPenalty(_) | Scope::LinearMethod(_) => linear(options)?,
        _ => kernel(options)?,
    }
    not_negative(Setting::Time, options.time)?;
    not_negative(Setting::Gamma, options.gamma)?;
    not_negative(Setting::RidgeLambda, options.ridge_lambda)?;
    require(Setting::Folds, options.folds != Some(1), "0, for no validation, or at least 2")?;

    // Core has the ranges of what a device can also train.
    for (setting, value) in [
        (Core::Bandwidth, options.bandwidth.and_then(Choice::value)),
        (Core::Degree, options.degree.map(f64::from)),
        (Core::Offset, options.offset),
        (Core::Lambda, options.lambda.and_then(Choice::value)),
        (Core::Momentum, options.momentum),
        (Core::Alpha, options.alpha),
        (Core::Speed, options.speed),
        (Core::Bandwidth, options.floor),
        (Core::StepSize, options.step_size),
    ] {
        if value.is_some_and(|value| setting.check(value).is_err()) {
            return Err(SettingsError::Invalid(setting));
        }
    }
    Ok(())
}

fn requirements(options: &Options) -> Checked {
    let can_be_monotone = match options.model {
        None => options.leaves_all_open(),
        Some(model) => matches!(model, ModelKind::Curve | ModelKind::Linear),
    };
    if !options.monotone.is_empty() && !can_be_monotone {
        return Err(SettingsError::CannotBeMonotone {
            model: options.model.unwrap_or(ModelKind::Kernel).into(),
        });
    }
    if options.has_no_target() && options.error.is_some() {
        return Err(SettingsError::NotApplicable {
            setting: Setting::Error,
            scope: Scope::Autoencoder,
        });
    }
    Ok(())
}

fn budgeted(options: &Options) -> Checked {
    let is_positive =
        options.max_error.is_none_or(|error| error.amount() > 0.0 && error.amount().is_finite());
    require(Setting::MaxError, is_positive, "above 0")?;
    match (options.model, options.precision) {
        (Some(model @ (ModelKind::Additive | ModelKind::Autoencoder)), precision)
        | (
            Some(model @ (ModelKind::Linear | ModelKind::Polynomial)),
            precision @ Some(Precision::I16),
        )
        | (Some(model @ ModelKind::Curve), precision @ Some(Precision::F32)) => {
            let (model, precision) = (model.into(), precision.map(Into::into));
            Err(SettingsError::NoBudgetedForm { model, precision })
        }
        _ => Ok(()),
    }
}

fn kernel(options: &Options) -> Checked {
    if let Some(rule) = ridge_rule(options)
        && options.method.is_some_and(|method| method != Method::Ridge)
    {
        return Err(SettingsError::RuleIsForKernelRidge { rule });
    }
    not_negative(Setting::Lambda, options.lambda.and_then(Choice::value))?;
    let fits = options.centres.is_none_or(|centres| (1..=MOST_CENTRES).contains(&centres));
    require(Setting::Centres, fits, &format!("from 1 to {MOST_CENTRES}"))
}

fn linear(options: &Options) -> Checked {
    let lacks_groups = options.groups.is_empty() || options.groups.iter().any(Vec::is_empty);
    match (options.penalty, ridge_rule(options)) {
        (Some(penalty), Some(rule)) if penalty != PenaltyKind::Ridge => {
            Err(SettingsError::RuleIsForLinearRidge { rule, penalty: penalty.into() })
        }
        (Some(PenaltyKind::GroupLasso | PenaltyKind::ExclusiveLasso), _) if lacks_groups => {
            Err(SettingsError::NoGroups)
        }
        _ => Ok(()),
    }
}

fn network(options: &Options, scope: Scope) -> Checked {
    if options.jacobian.is_some() && options.lambda.is_some() {
        return Err(SettingsError::TwoPenalties);
    }
    match (options.penalty, options.gamma) {
        (Some(PenaltyKind::Lasso), None)
        | (None | Some(PenaltyKind::AdaptiveLasso), None | Some(0.0..=4.0)) => {}
        _ => return Err(SettingsError::AdditivePenalty),
    }
    for (setting, strength) in
        [(Setting::Lambda, options.lambda), (Setting::Jacobian, options.jacobian)]
    {
        if !matches!(strength, None | Some(Choice::Rule(LambdaRule::Cv) | Choice::Value(0.0..=1e6)))
        {
            return Err(SettingsError::NetworkStrength { setting });
        }
    }
    require(Setting::Steps, options.steps != Some(0), "at least 1")?;

    let (hidden, most_layers) = (&options.hidden, MAX_LAYERS - 1);
    if hidden.len() > most_layers || hidden.iter().any(|units| !(1..=MOST_UNITS).contains(units)) {
        return Err(SettingsError::HiddenLayers { most_layers, most_units: MOST_UNITS });
    }
    if hidden.len() > 1 && scope != Scope::Network {
        return Err(SettingsError::OneHiddenLayer);
    }

    // A network trains in `f32`, so that is where these must be in range.
    if let Some(momentum) = options.momentum {
        require(
            Setting::Momentum,
            (0.0..1.0).contains(&(momentum as f32)),
            "at least 0 and below 1",
        )?;
        if options.optimiser == Some(OptimiserKind::Rmsprop) {
            let (setting, scope) = (Setting::Momentum, Scope::Rmsprop);
            return Err(SettingsError::NotApplicable { setting, scope });
        }
    }
    let rate = options.step_size.map(|rate| rate as f32);
    require(
        Setting::StepSize,
        rate.is_none_or(|rate| rate > 0.0 && rate.is_finite()),
        "a number above 0",
    )
}

/// The name of the rule for λ, if it is one that only ridge can follow.
fn ridge_rule(options: &Options) -> Option<&'static str> {
    match options.lambda? {
        Choice::Rule(rule) if rule != LambdaRule::Cv => Some(rule.into()),
        _ => None,
    }
}

fn not_negative(setting: Setting, value: Option<f64>) -> Checked {
    let is_valid = value.is_none_or(|value| value >= 0.0 && value.is_finite());
    require(setting, is_valid, "finite and not negative")
}

fn require(setting: Setting, is_valid: bool, range: &str) -> Checked {
    if is_valid { Ok(()) } else { Err(SettingsError::OutOfRange { setting, range: range.into() }) }
}
