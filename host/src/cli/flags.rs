//! The flags of `smolfit train` that become the library's settings.

use std::path::PathBuf;

use clap::Args;
use smolfit::convex::Loss;
use smolfit::{
    ActivationKind, BandwidthRule, Bytes, Choice, ErrorKind, KernelKind, LambdaRule, Method,
    ModelKind, Monotone, OptimiserKind, Options, PenaltyKind, Precision, Tolerance,
};

use crate::spelling::named;

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct Flags {
    /// The largest size of the model file, such as 1KiB or 600.
    #[arg(long, value_name = "BYTES", help_heading = "Size")]
    budget: Option<Bytes>,

    /// Find the smallest model whose worst error is within this: 0.5 in the target's units, 2% of
    /// the reading, or 0.1%FS of the target's range.
    #[arg(long, value_name = "E", help_heading = "Size")]
    max_error: Option<Tolerance>,

    /// How to measure errors. By default it is chosen from the data.
    #[arg(long, value_parser = named::<ErrorKind>(), ignore_case = true)]
    error: Option<ErrorKind>,

    /// Make the prediction only rise, or only fall, as this input rises. Repeat it for more inputs.
    /// This is the default if there is one input and the data are monotone.
    #[arg(long, value_name = "COL[:up|:down]")]
    monotone: Vec<Monotone>,

    /// The kind of model.
    #[arg(long, value_parser = named::<ModelKind>(), ignore_case = true)]
    model: Option<ModelKind>,

    /// The method that fits the model.
    #[arg(long, value_parser = named::<Method>(), ignore_case = true, hide_short_help = true)]
    method: Option<Method>,

    /// The kernel.
    #[arg(long, help_heading = "Kernel", hide_short_help = true)]
    #[arg(value_parser = named::<KernelKind>(), ignore_case = true)]
    kernel: Option<KernelKind>,

    /// One bandwidth for all inputs: a number, jacobian, silverman, loo, gcv, likelihood or cv.
    #[arg(long, value_name = "NUMBER|RULE", help_heading = "Kernel", hide_short_help = true)]
    bandwidth: Option<Choice<BandwidthRule>>,

    /// The polynomial kernel's degree; 3 if left out.
    #[arg(long, help_heading = "Kernel", hide_short_help = true)]
    degree: Option<u8>,

    /// The polynomial kernel's offset; 1 if left out.
    #[arg(long, help_heading = "Kernel", hide_short_help = true)]
    offset: Option<f64>,

    /// Fit on at most this many centres: quicker to train and to run, and less accurate.
    #[arg(long, value_name = "N", help_heading = "Kernel", hide_short_help = true)]
    centres: Option<usize>,

    /// The penalty's strength: a number, loo, gcv, likelihood, cv or convex.
    #[arg(long, value_name = "NUMBER|RULE", help_heading = "Strength", hide_short_help = true)]
    lambda: Option<Choice<LambdaRule>>,

    /// The mix of elastic descent or the elastic net, from 0 (dense) to 1 (sparse).
    #[arg(long, help_heading = "Strength", hide_short_help = true)]
    alpha: Option<f64>,

    /// A linear or additive model's penalty.
    #[arg(long, help_heading = "Strength", hide_short_help = true)]
    #[arg(value_parser = named::<PenaltyKind>(), ignore_case = true)]
    penalty: Option<PenaltyKind>,

    /// The adaptive lasso's exponent; if left out, 1 for a linear model and 2 for an additive one.
    #[arg(long, help_heading = "Strength", hide_short_help = true)]
    gamma: Option<f64>,

    /// The strength of the ridge that the adaptive lasso starts from; 1 if left out.
    #[arg(long, value_name = "NUMBER", help_heading = "Strength", hide_short_help = true)]
    ridge_lambda: Option<f64>,

    /// A group of inputs for the group lasso or the exclusive lasso. Repeat it for more groups.
    #[arg(long, value_name = "A,B", help_heading = "Strength", hide_short_help = true)]
    group: Vec<String>,

    /// How --lambda convex counts a held-out error; squared if left out.
    #[arg(long, help_heading = "Strength", hide_short_help = true)]
    #[arg(value_parser = named::<Loss>(), ignore_case = true)]
    loss: Option<Loss>,

    /// Let --lambda convex tune on the last N rows, in place of folds.
    #[arg(long, value_name = "N", help_heading = "Strength", hide_short_help = true)]
    validation: Option<usize>,

    /// Write a linear model's coefficients at every strength to this CSV file.
    #[arg(
        long = "path",
        id = "coefficient_path",
        value_name = "FILE",
        help_heading = "Strength",
        hide_short_help = true
    )]
    pub path: Option<PathBuf>,

    /// The number of steps of a descent, or the most steps that a network trains for.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    steps: Option<u32>,

    /// The size of each step.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    step_size: Option<f64>,

    /// The share of each step that is added to the next step; at least 0 and below 1.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    momentum: Option<f64>,

    /// How long a gradient flow runs.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    time: Option<f64>,

    /// Shrinking bandwidth narrows its kernel when R² grows slower than this; 0.1 if left out.
    #[arg(long, help_heading = "Descent", hide_short_help = true)]
    speed: Option<f64>,

    /// Shrinking bandwidth narrows its kernel no further than this.
    #[arg(long, value_name = "BANDWIDTH", help_heading = "Descent", hide_short_help = true)]
    floor: Option<f64>,

    /// Measure the error by N-fold cross-validation; 0 fits once and measures nothing.
    #[arg(long, value_name = "N", help_heading = "Control", hide_short_help = true)]
    folds: Option<usize>,

    /// Use the numbers as they are: no standardising, and no intercept.
    #[arg(long, help_heading = "Control", hide_short_help = true)]
    no_scaling: bool,

    /// The seed for all random choices.
    #[arg(long, default_value_t = 0, help_heading = "Control", hide_short_help = true)]
    seed: u64,

    #[command(flatten)]
    network: NetworkFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Network")]
struct NetworkFlags {
    /// How many numbers (latents) an autoencoder compresses its inputs into; 2 if left out.
    #[arg(long, value_name = "N", help_heading = "Model")]
    latent: Option<usize>,

    /// The units in each hidden layer, such as 26,26.
    #[arg(long, value_name = "N,N", value_delimiter = ',', hide_short_help = true)]
    hidden: Vec<usize>,

    /// The activation function of the hidden units.
    #[arg(long, hide_short_help = true)]
    #[arg(value_parser = named::<ActivationKind>(), ignore_case = true)]
    activation: Option<ActivationKind>,

    /// Penalise the network's slope in place of its weights. Give a strength, or cv to choose one.
    #[arg(long, value_name = "NUMBER|cv", num_args = 0..=1, default_missing_value = "cv", hide_short_help = true)]
    jacobian: Option<Choice<LambdaRule>>,

    /// The optimiser that trains the network; adam if left out.
    #[arg(long, alias = "optimizer", hide_short_help = true)]
    #[arg(value_parser = named::<OptimiserKind>(), ignore_case = true)]
    optimiser: Option<OptimiserKind>,

    /// The model's number format. By default a network uses i16, unless that loses accuracy.
    #[arg(long, value_parser = named::<Precision>(), ignore_case = true, hide_short_help = true)]
    precision: Option<Precision>,
}

impl Flags {
    /// Whether the model asked for takes no target.
    pub fn has_no_target(&self) -> bool {
        self.model == Some(ModelKind::Autoencoder)
    }

    /// The settings that the flags spell, checked.
    pub fn options(&self) -> smolfit::Result<Options> {
        let network = &self.network;
        let groups = self.group.iter().map(|group| group.split(',').map(String::from).collect());
        let builder = Options::builder()
            .budget(self.budget)
            .max_error(self.max_error)
            .error(self.error)
            .monotone(self.monotone.clone())
            .model(self.model)
            .method(self.method)
            .kernel(self.kernel)
            .bandwidth(self.bandwidth)
            .degree(self.degree)
            .offset(self.offset)
            .centres(self.centres)
            .lambda(self.lambda)
            .alpha(self.alpha)
            .penalty(self.penalty)
            .gamma(self.gamma)
            .ridge_lambda(self.ridge_lambda)
            .loss(self.loss)
            .validation(self.validation)
            .path(self.path.is_some())
            .groups(groups.collect::<Vec<_>>())
            .steps(self.steps)
            .step_size(self.step_size)
            .momentum(self.momentum)
            .time(self.time)
            .speed(self.speed)
            .floor(self.floor)
            .folds(self.folds)
            .no_scaling(self.no_scaling)
            .latent(network.latent)
            .hidden(network.hidden.clone())
            .activation(network.activation)
            .jacobian(network.jacobian)
            .optimiser(network.optimiser)
            .precision(network.precision)
            .seed(self.seed);
        Ok(builder.build()?)
    }
}
