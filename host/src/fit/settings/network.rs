//! The settings that only networks take.

use clap::{Args, ValueEnum};
use smolfit_core::model::network::Activation;

use super::{Choice, LambdaRule};

/// The settings of networks, additive models and autoencoders.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Network")]
pub struct NetworkOptions {
    /// How many numbers an autoencoder squeezes its inputs into; 2 if left out.
    #[arg(long, value_name = "N", help_heading = "Model")]
    pub latent: Option<usize>,

    /// The units in each hidden layer, such as 26,26.
    #[arg(long, value_name = "N,N", value_delimiter = ',', hide_short_help = true)]
    pub hidden: Vec<usize>,

    /// What the hidden units compute.
    #[arg(long, value_enum, ignore_case = true, hide_short_help = true)]
    pub activation: Option<ActivationKind>,

    /// Penalise the network's slope in place of its weights, with a strength or with cv.
    #[arg(long, value_name = "NUMBER|cv", num_args = 0..=1, default_missing_value = "cv", hide_short_help = true)]
    pub jacobian: Option<Choice<LambdaRule>>,

    /// How gradients become steps; adam if left out.
    #[arg(long, alias = "optimizer", value_enum, ignore_case = true, hide_short_help = true)]
    pub optimiser: Option<OptimiserKind>,

    /// The weights' number format; i16 if left out, unless that loses accuracy.
    #[arg(long, value_enum, ignore_case = true, hide_short_help = true)]
    pub precision: Option<Precision>,
}

/// A hidden unit's function, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum ActivationKind {
    /// Smooth, and bounded beyond the training data.
    Tanh,
    /// Piecewise linear, and quicker to run.
    Relu,
}

/// An optimiser, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum Precision {
    /// 16 bits, computed in integers.
    #[value(alias = "16")]
    I16,
    /// 32-bit floats.
    #[value(alias = "32")]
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

impl NetworkOptions {
    /// Each flag, and whether it was given.
    pub(crate) fn given(&self) -> [(&'static str, bool); 6] {
        [
            ("latent", self.latent.is_some()),
            ("hidden", !self.hidden.is_empty()),
            ("activation", self.activation.is_some()),
            ("jacobian", self.jacobian.is_some()),
            ("optimiser", self.optimiser.is_some()),
            ("precision", self.precision.is_some()),
        ]
    }
}
