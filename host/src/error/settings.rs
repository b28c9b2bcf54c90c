//! Why settings cannot be followed.

use std::fmt;

use smolfit_core::{FitError, PredictError};

use super::Setting;

/// The settings contradict each other, or one is out of range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SettingsError {
    #[error("{setting} does not apply to {scope}; leave it out")]
    NotApplicable { setting: Setting, scope: Scope },
    #[error("{setting} must be {range}")]
    OutOfRange { setting: Setting, range: String },
    #[error("{}", FitError::Invalid(*.0))]
    Invalid(smolfit_core::Setting),
    #[error(
        "{budget} and {max_error} do not apply to {model_setting} {model}{}",
        clause("with", Setting::Precision, *precision),
        budget = Setting::Budget,
        max_error = Setting::MaxError,
        model_setting = Setting::Model
    )]
    NoBudgetedForm { model: &'static str, precision: Option<&'static str> },
    #[error(
        "a model of the {model} family cannot be kept monotone; with {monotone}, give \
         {model_setting} curve or linear, or no model and no method",
        monotone = Setting::Monotone,
        model_setting = Setting::Model
    )]
    CannotBeMonotone { model: &'static str },
    #[error("{monotone}: {cause}", monotone = Setting::Monotone)]
    UnknownMonotoneInput { cause: String },

    #[error(
        "{method_setting} {method} is for {model} linear",
        method_setting = Setting::Method,
        model = Setting::Model
    )]
    MethodIsLinear { method: &'static str },
    #[error("{method} shrinking needs a kernel that has a bandwidth", method = Setting::Method)]
    ShrinkingNeedsBandwidth,
    #[error("{lambda} {rule} is for ridge; give a number, or cv", lambda = Setting::Lambda)]
    RuleIsForKernelRidge { rule: &'static str },

    #[error(
        "{method_setting} {method} is for kernel models; a linear model takes a {penalty}, such \
         as lasso or linf",
        method_setting = Setting::Method,
        penalty = Setting::Penalty
    )]
    MethodIsForKernels { method: &'static str },
    #[error(
        "{lambda} {rule} tunes only ridge; for {penalty}, give a number or cv",
        lambda = Setting::Lambda
    )]
    RuleIsForLinearRidge { rule: &'static str, penalty: &'static str },
    #[error(
        "this penalty needs groups of inputs, such as {groups} A,B {groups} C,D",
        groups = Setting::Groups
    )]
    NoGroups,
    #[error("{name:?} is in two groups; groups may not overlap")]
    OverlappingGroups { name: String },
    #[error("convex tuning must hold out some of the {rows} rows, in ascending order, but not all")]
    HeldOutRows { rows: usize },

    #[error(
        "{hidden} takes up to {most_layers} layers of 1 to {most_units} units",
        hidden = Setting::Hidden
    )]
    HiddenLayers { most_layers: usize, most_units: usize },
    #[error("this model has one hidden layer; give {hidden} one number", hidden = Setting::Hidden)]
    OneHiddenLayer,
    #[error("for this model, {setting} is cv or a number from 0 to 1e6")]
    NetworkStrength { setting: Setting },
    #[error(
        "{jacobian} takes the place of {lambda}; give one of them, not both",
        jacobian = Setting::Jacobian,
        lambda = Setting::Lambda
    )]
    TwoPenalties,
    #[error(
        "an additive model takes {penalty} lasso, or adaptive-lasso with {gamma} from 0 to 4",
        penalty = Setting::Penalty,
        gamma = Setting::Gamma
    )]
    AdditivePenalty,
    #[error("with {inputs} inputs, {latent} must be from 1 to {most}", latent = Setting::Latent)]
    Latents { inputs: usize, most: usize },
    #[error(
        "{targets} does not apply to an autoencoder, which rebuilds its inputs; leave it out",
        targets = Setting::Targets
    )]
    AutoencoderTarget,

    #[error("{}; leave out {scaled}", PredictError::NeedsFloats, scaled = Setting::Scaled)]
    NeedsFloats,
}

/// The kind of fit that has no use for a setting. Methods, kernels and penalties are by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the text of each documents it")]
pub enum Scope {
    Budgeted,
    Family(&'static str),
    Kernel { method: &'static str, kernel: Option<&'static str> },
    LinearPenalty(&'static str),
    LinearMethod(&'static str),
    Network,
    Additive,
    Autoencoder,
    Rmsprop,
    BandwidthComparison,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Setting::{Budget, Kernel, MaxError, Method};
        match *self {
            Self::Budgeted => write!(f, "a model chosen by {Budget} or {MaxError}"),
            Self::Family(model) => write!(f, "a {model} model"),
            Self::Kernel { method, kernel } => {
                write!(f, "a kernel model with {Method} {method}{}", clause("and", Kernel, kernel))
            }
            Self::LinearPenalty(penalty) => write!(f, "a linear model with the {penalty} penalty"),
            Self::LinearMethod(method) => write!(f, "a linear model with {Method} {method}"),
            Self::Network => f.write_str("a network"),
            Self::Additive => f.write_str("an additive model"),
            Self::Autoencoder => f.write_str("an autoencoder"),
            Self::Rmsprop => f.write_str("rmsprop"),
            Self::BandwidthComparison => f.write_str("a comparison of bandwidths"),
        }
    }
}

/// A few words on `setting`, if it was given a `value`.
fn clause(conjunction: &str, setting: Setting, value: Option<&str>) -> String {
    value.map(|value| format!(" {conjunction} {setting} {value}")).unwrap_or_default()
}
