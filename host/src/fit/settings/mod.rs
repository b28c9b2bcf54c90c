//! What a user can ask of training. Whatever is left out is chosen from the data.

mod network;

use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};
pub use network::{ActivationKind, NetworkOptions, OptimiserKind, Precision};

use super::Bytes;
use crate::error::{Error, Result};
use crate::math::convex::Loss;

/// The settings of [`train`](crate::train()), which are also the flags of `smolfit train`.
///
/// The default asks for the most accurate model. Bandwidths and λ refer to standardised data.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Model")]
pub struct Options {
    /// The most that the model file may weigh, such as 1KiB or 600.
    #[arg(long, value_name = "BYTES", help_heading = "Size")]
    pub budget: Option<Bytes>,

    /// Find the smallest model whose worst held-out error is within this, in the target's units.
    #[arg(long, value_name = "E", help_heading = "Size")]
    pub max_error: Option<f64>,

    /// The kind of model.
    #[arg(long, value_enum, ignore_case = true)]
    pub model: Option<ModelKind>,

    /// How to fit it.
    #[arg(long, value_enum, ignore_case = true, hide_short_help = true)]
    pub method: Option<Method>,

    /// The kernel.
    #[arg(long, value_enum, ignore_case = true, help_heading = "Kernel", hide_short_help = true)]
    pub kernel: Option<KernelKind>,

    /// One bandwidth for all inputs: a number, jacobian, silverman, loo, gcv, likelihood or cv.
    #[arg(long, value_name = "NUMBER|RULE", help_heading = "Kernel", hide_short_help = true)]
    pub bandwidth: Option<Choice<BandwidthRule>>,

    /// The polynomial kernel's degree; 3 if left out.
    #[arg(long, help_heading = "Kernel", hide_short_help = true)]
    pub degree: Option<u8>,

    /// The polynomial kernel's offset; 1 if left out.
    #[arg(long, help_heading = "Kernel", hide_short_help = true)]
    pub offset: Option<f64>,

    /// Fit on at most this many centres: quicker to train and to run, and less accurate.
    #[arg(long, value_name = "N", help_heading = "Kernel", hide_short_help = true)]
    pub centres: Option<usize>,

    /// The penalty's strength: a number, loo, gcv, likelihood, cv or convex.
    #[arg(long, value_name = "NUMBER|RULE", help_heading = "Strength", hide_short_help = true)]
    pub lambda: Option<Choice<LambdaRule>>,

    /// The mix of elastic descent or the elastic net, from 0 (dense) to 1 (sparse).
    #[arg(long, help_heading = "Strength", hide_short_help = true)]
    pub alpha: Option<f64>,

    /// A linear or additive model's penalty.
    #[arg(long, value_enum, ignore_case = true, help_heading = "Strength", hide_short_help = true)]
    pub penalty: Option<PenaltyKind>,

    /// The adaptive lasso's exponent; if left out, 1 for a linear model and 2 for an additive one.
    #[arg(long, help_heading = "Strength", hide_short_help = true)]
    pub gamma: Option<f64>,

    /// The strength of the ridge that the adaptive lasso starts from; 1 if left out.
    #[arg(long, value_name = "NUMBER", help_heading = "Strength", hide_short_help = true)]
    pub ridge_lambda: Option<f64>,

    /// Inputs that the group lasso or the exclusive lasso takes together. Repeat it for more.
    #[arg(long, value_name = "A,B", help_heading = "Strength", hide_short_help = true)]
    pub group: Vec<String>,

    /// How --lambda convex counts a held-out error; squared if left out.
    #[arg(long, value_enum, ignore_case = true, help_heading = "Strength", hide_short_help = true)]
    pub loss: Option<Loss>,

    /// Let --lambda convex tune on the last N rows, in place of folds.
    #[arg(long, value_name = "N", help_heading = "Strength", hide_short_help = true)]
    pub validation: Option<usize>,

    /// Write a linear model's coefficients at every strength to this CSV file.
    #[arg(
        long = "path",
        id = "coefficient_path",
        value_name = "FILE",
        help_heading = "Strength",
        hide_short_help = true
    )]
    pub path: Option<PathBuf>,

    /// The number of steps of a descent, or the most that a network takes before it stops.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    pub steps: Option<u32>,

    /// The size of each step.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    pub step_size: Option<f64>,

    /// The share of each step that the next repeats, at least 0 and below 1.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    pub momentum: Option<f64>,

    /// How long a gradient flow runs.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    pub time: Option<f64>,

    /// Shrinking bandwidth narrows its kernel when R² grows slower than this; 0.1 if left out.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    pub speed: Option<f64>,

    /// Shrinking bandwidth narrows its kernel no further than this.
    #[arg(long, value_name = "BANDWIDTH", help_heading = "Descent", hide_short_help = true)]
    pub floor: Option<f64>,

    /// Measure the error by N-fold cross-validation; 0 fits once and measures nothing.
    #[arg(long, value_name = "N", help_heading = "Control", hide_short_help = true)]
    pub folds: Option<usize>,

    /// Use the numbers as they are: no standardising, and no intercept.
    #[arg(long, help_heading = "Control", hide_short_help = true)]
    pub no_scaling: bool,

    /// Where every random choice starts from.
    #[arg(long, default_value_t = 0, help_heading = "Control", hide_short_help = true)]
    pub seed: u64,

    /// What only networks take.
    #[command(flatten)]
    pub network: NetworkOptions,
}

impl Options {
    /// Whether the table must be read with [`no_target`](crate::table::Selection::no_target).
    pub fn has_no_target(&self) -> bool {
        self.model == Some(ModelKind::Autoencoder)
    }

    /// Fails if a flag was given that `fit` has no use for. `--model`, `--folds` and `--seed`
    /// always apply.
    pub(crate) fn allow_only(&self, allowed: &[&str], fit: &str) -> Result<()> {
        let given = [
            ("method", self.method.is_some()),
            ("kernel", self.kernel.is_some()),
            ("bandwidth", self.bandwidth.is_some()),
            ("degree", self.degree.is_some()),
            ("offset", self.offset.is_some()),
            ("centres", self.centres.is_some()),
            ("lambda", self.lambda.is_some()),
            ("alpha", self.alpha.is_some()),
            ("penalty", self.penalty.is_some()),
            ("gamma", self.gamma.is_some()),
            ("ridge-lambda", self.ridge_lambda.is_some()),
            ("loss", self.loss.is_some()),
            ("validation", self.validation.is_some()),
            ("path", self.path.is_some()),
            ("group", !self.group.is_empty()),
            ("steps", self.steps.is_some()),
            ("step-size", self.step_size.is_some()),
            ("momentum", self.momentum.is_some()),
            ("time", self.time.is_some()),
            ("speed", self.speed.is_some()),
            ("floor", self.floor.is_some()),
            ("no-scaling", self.no_scaling),
        ];
        match given
            .into_iter()
            .chain(self.network.given())
            .find(|(flag, given)| *given && !allowed.contains(flag))
        {
            Some((flag, _)) => {
                Err(Error::Usage(format!("--{flag} does not apply to {fit}; leave it out")))
            }
            None => Ok(()),
        }
    }

    /// Whether no flag says how to fit.
    pub(crate) fn leaves_all_open(&self) -> bool {
        self.allow_only(&[], "the default").is_ok()
    }

    /// The folds with which a fit chooses its own settings.
    pub(crate) fn tuning_folds(&self) -> usize {
        self.folds.filter(|&folds| folds >= 2).unwrap_or(5)
    }
}

/// A family of models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum ModelKind {
    /// A weighted sum of kernels: the most accurate.
    Kernel,
    /// A straight line, often in a few of the inputs: the cheapest to run.
    Linear,
    /// A small feed-forward network.
    Network,
    /// A sum of functions of few inputs each: it says which inputs matter, and how.
    Additive,
    /// Squeezes every column into a few latents, and rebuilds them. It has no target.
    Autoencoder,
}

/// A way to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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

/// A number, or a rule that finds one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice<Rule> {
    /// Use this.
    Value(f64),
    /// Choose so.
    Rule(Rule),
}

impl<Rule: ValueEnum> FromStr for Choice<Rule> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse()
            .map(Self::Value)
            .or_else(|_| Rule::from_str(text, true).map(Self::Rule))
            .map_err(|_| {
                let rules: Vec<String> = Rule::value_variants().iter().map(flag_value).collect();
                format!("give a number, or one of {}", rules.join(", "))
            })
    }
}

/// How `value` is spelt on the command line.
pub(crate) fn flag_value(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// A penalty on the coefficients of a linear model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum PenaltyKind {
    /// ½‖β‖²: shrinks every coefficient.
    Ridge,
    /// ‖β‖₁: drops inputs.
    Lasso,
    /// A mix of those two: drops inputs, and keeps correlated ones together.
    ElasticNet,
    /// A lasso that spares the coefficients that ridge finds large.
    AdaptiveLasso,
    /// Drops each --group as a whole.
    GroupLasso,
    /// Makes the inputs of each --group compete.
    ExclusiveLasso,
    /// max|β|: caps the largest coefficients.
    Linf,
}
