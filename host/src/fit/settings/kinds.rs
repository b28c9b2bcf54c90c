//! The settings that are chosen by name. The first line on each variant is also its help text.

use serde::Serialize;
use smolfit_core::model::network::Activation;
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// A family of models.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum ModelKind {
    /// A piecewise polynomial in one to three inputs, in integers: a calibration curve.
    Curve,
    /// A plane and a few bumps: small, and quick on a chip.
    Compact,
    /// A polynomial in every input: for smooth data with no noise.
    Polynomial,
    /// A weighted sum of kernels: often the most accurate, and the largest.
    Kernel,
    /// A straight line, often in a few of the inputs: the cheapest to run.
    Linear,
    /// A small feed-forward network.
    Network,
    /// A sum of functions that each use a few inputs. It shows which inputs matter, and how.
    Additive,
    /// Compresses all columns into a few numbers, and rebuilds the columns. It has no target.
    Autoencoder,
}

/// What counts as an error.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    Serialize,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The difference, in the target's units.
    Absolute,
    /// The difference as a share of the reading: for a target that spans decades.
    Relative,
}

/// A way to fit.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Method {
    /// Ridge regression, in closed form.
    Ridge,
    /// Gradient descent, stopped early: like ridge.
    Gradient,
    /// Sign descent, stopped early: robust to outliers in the target.
    Sign,
    /// Coordinate descent, stopped early: sparse.
    Coordinate,
    /// Elastic descent, stopped early: between gradient and coordinate descent.
    Elastic,
    /// Gradient flow: gradient descent with infinitely small steps.
    Flow,
    /// Elastic descent with infinitely small steps, for linear models.
    ElasticFlow,
    /// Gradient descent while the bandwidth shrinks: for functions with several scales.
    Shrinking,
    /// An explicit ℓ1 penalty on the kernel weights: sparse.
    L1,
    /// An explicit ℓ∞ penalty on the kernel weights: robust.
    Linf,
}

/// A kernel, by name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum KernelKind {
    /// exp(−r²/2)
    Gaussian,
    /// exp(−r)
    Laplace,
    /// 1/(1 + r²)
    Cauchy,
    /// (1 + √3 r) exp(−√3 r)
    Matern32,
    /// (1 + √5 r + 5r²/3) exp(−√5 r)
    Matern52,
    /// xᵀx′
    Linear,
    /// (xᵀx′ + offset)^degree
    Polynomial,
}

/// A way to choose the bandwidth.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum BandwidthRule {
    /// Allerbo's closed form.
    Jacobian,
    /// Silverman's rule of thumb.
    Silverman,
    /// The lowest leave-one-out error.
    Loo,
    /// The lowest generalised cross-validation score.
    Gcv,
    /// The highest marginal likelihood.
    Likelihood,
    /// The lowest k-fold error.
    Cv,
}

/// A way to choose λ.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum LambdaRule {
    /// The lowest leave-one-out error.
    Loo,
    /// The lowest generalised cross-validation score.
    Gcv,
    /// The highest marginal likelihood.
    Likelihood,
    /// The lowest k-fold error.
    Cv,
    /// Pelckmans and Suykens's convex relaxation.
    Convex,
}

/// A penalty on the coefficients of a linear model.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum PenaltyKind {
    /// ½‖β‖²: shrinks every coefficient.
    Ridge,
    /// ‖β‖₁: drops inputs.
    Lasso,
    /// A mix of ridge and lasso: drops inputs, and keeps correlated ones together.
    ElasticNet,
    /// A lasso that hardly shrinks the coefficients that ridge finds large.
    AdaptiveLasso,
    /// Drops each group as a whole.
    GroupLasso,
    /// Makes the inputs of each group compete.
    ExclusiveLasso,
    /// max|β|: caps the largest coefficients.
    Linf,
}

/// A hidden unit's function, by name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum ActivationKind {
    /// Smooth, and bounded beyond the training data.
    Tanh,
    /// Piecewise linear, and quicker to run.
    Relu,
}

/// An optimiser, by name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum OptimiserKind {
    /// Momentum, and a step size for each weight.
    Adam,
    /// A step size for each weight.
    Rmsprop,
    /// Momentum, with the gradient taken a step ahead.
    Nesterov,
}

/// A number format for weights.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Precision {
    /// Integers only: a model with 16-bit weights, or a curve.
    #[strum(to_string = "i16", serialize = "16")]
    I16,
    /// 32-bit floats.
    #[strum(to_string = "f32", serialize = "32")]
    F32,
}

impl From<ActivationKind> for Activation {
    fn from(kind: ActivationKind) -> Self {
        match kind {
            ActivationKind::Tanh => Self::Tanh,
            ActivationKind::Relu => Self::Relu,
        }
    }
}
