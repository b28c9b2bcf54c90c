//! What a user can ask of training. Whatever is left out is chosen from the data.

mod applicable;
mod choice;
mod kinds;
mod monotone;
mod ranges;
mod tolerance;

pub use choice::Choice;
pub use kinds::{
    ActivationKind, BandwidthRule, ErrorKind, KernelKind, LambdaRule, Method, ModelKind,
    OptimiserKind, PenaltyKind, Precision,
};
pub use monotone::{Direction, Monotone};
pub(crate) use ranges::MOST_UNITS;
pub use tolerance::Tolerance;

use super::Bytes;
use crate::error::{Scope, Setting, SettingsError};
use crate::math::convex::Loss;

/// Makes a field of [`Options`] and a method of [`OptionsBuilder`] of each line. A setting counts
/// as given when it differs from its type's default.
macro_rules! settings {
    ($($(#[$doc:meta])* $setting:ident => $name:ident: $type:ty,)*) => {
        /// The settings of [`train`](crate::train()), checked against each other.
        ///
        /// The default asks for the most accurate model. Bandwidths and λ refer to standardised
        /// data.
        ///
        /// ```
        /// use smolfit::{Bytes, ModelKind, Options};
        ///
        /// let options = Options::builder().budget(Bytes(1024)).model(ModelKind::Network).build()?;
        /// assert!(Options::builder().model(ModelKind::Linear).centres(50).build().is_err());
        /// # Ok::<(), smolfit::Error>(())
        /// ```
        #[derive(Clone, Debug, Default)]
        pub struct Options {
            $(pub(crate) $name: $type,)*
            pub(crate) seed: u64,
        }

        impl Options {
            fn given(&self) -> impl Iterator<Item = Setting> {
                [$((self.$name != <$type>::default()).then_some(Setting::$setting)),*]
                    .into_iter()
                    .flatten()
            }
        }

        impl OptionsBuilder {
            $(
                $(#[$doc])*
                pub fn $name(mut self, $name: impl Into<$type>) -> Self {
                    self.0.$name = $name.into();
                    self
                }
            )*
        }
    };
}

settings! {
    /// The most that the model file may weigh.
    Budget => budget: Option<Bytes>,
    /// Find the smallest model whose worst held-out error is within this.
    MaxError => max_error: Option<Tolerance>,
    /// What counts as an error.
    Error => error: Option<ErrorKind>,
    /// The inputs along which the prediction must never turn back.
    Monotone => monotone: Vec<Monotone>,
    /// The kind of model.
    Model => model: Option<ModelKind>,
    /// How to fit it.
    Method => method: Option<Method>,
    /// The kernel.
    Kernel => kernel: Option<KernelKind>,
    /// One bandwidth for all inputs.
    Bandwidth => bandwidth: Option<Choice<BandwidthRule>>,
    /// The polynomial kernel's degree; 3 if left out.
    Degree => degree: Option<u8>,
    /// The polynomial kernel's offset; 1 if left out.
    Offset => offset: Option<f64>,
    /// Fit on at most this many centres: quicker to train and to run, and less accurate.
    Centres => centres: Option<usize>,
    /// The penalty's strength.
    Lambda => lambda: Option<Choice<LambdaRule>>,
    /// The mix of elastic descent or the elastic net, from 0 (dense) to 1 (sparse).
    Alpha => alpha: Option<f64>,
    /// A linear or additive model's penalty.
    Penalty => penalty: Option<PenaltyKind>,
    /// The adaptive lasso's exponent; if left out, 1 for a linear model and 2 for an additive one.
    Gamma => gamma: Option<f64>,
    /// The strength of the ridge that the adaptive lasso starts from; 1 if left out.
    RidgeLambda => ridge_lambda: Option<f64>,
    /// How convex tuning counts a held-out error; squared if left out.
    Loss => loss: Option<Loss>,
    /// Let convex tuning tune on the last N rows, in place of folds.
    Validation => validation: Option<usize>,
    /// Follow a linear model's whole [path](crate::Trained::path), past the point chosen.
    Path => path: bool,
    /// The names of the inputs in each group, for the group lasso or the exclusive lasso.
    Groups => groups: Vec<Vec<String>>,
    /// The number of steps of a descent, or the most that a network takes before it stops.
    Steps => steps: Option<u32>,
    /// The size of each step.
    StepSize => step_size: Option<f64>,
    /// The share of each step that the next repeats, at least 0 and below 1.
    Momentum => momentum: Option<f64>,
    /// How long a gradient flow runs.
    Time => time: Option<f64>,
    /// Shrinking bandwidth narrows its kernel when R² grows slower than this; 0.1 if left out.
    Speed => speed: Option<f64>,
    /// Shrinking bandwidth narrows its kernel no further than this.
    Floor => floor: Option<f64>,
    /// Measure the error by N-fold cross-validation; 0 fits once and measures nothing.
    Folds => folds: Option<usize>,
    /// Use the numbers as they are: no standardising, and no intercept.
    NoScaling => no_scaling: bool,
    /// How many numbers an autoencoder squeezes its inputs into; 2 if left out.
    Latent => latent: Option<usize>,
    /// The units in each hidden layer.
    Hidden => hidden: Vec<usize>,
    /// What the hidden units compute.
    Activation => activation: Option<ActivationKind>,
    /// Penalise the network's slope in place of its weights, with a strength or with cv.
    Jacobian => jacobian: Option<Choice<LambdaRule>>,
    /// How gradients become steps; adam if left out.
    Optimiser => optimiser: Option<OptimiserKind>,
    /// The weights' number format; i16 if left out, unless that loses accuracy.
    Precision => precision: Option<Precision>,
}

/// [`Options`] that are yet to be checked. Where a method takes an `Option`, a bare value will do.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OptionsBuilder(Options);

impl OptionsBuilder {
    /// Where every random choice starts from; 0 if left out.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.seed = seed;
        self
    }

    /// Runs every check that needs no data.
    ///
    /// # Errors
    ///
    /// If a setting is of no use to the fit that the others ask for, or is out of its range.
    pub fn build(self) -> Result<Options, SettingsError> {
        let (scope, applicable) = applicable::settings(&self.0)?;
        self.0.check_applies(scope, &applicable)?;
        ranges::check(&self.0, scope)?;
        Ok(self.0)
    }
}

impl Options {
    /// Starts from the default.
    pub fn builder() -> OptionsBuilder {
        OptionsBuilder::default()
    }

    /// Starts from these settings.
    pub(crate) fn to_builder(&self) -> OptionsBuilder {
        OptionsBuilder(self.clone())
    }

    /// Whether the table must be read with [`no_target`](crate::table::Selection::no_target).
    pub fn has_no_target(&self) -> bool {
        self.model == Some(ModelKind::Autoencoder)
    }

    /// Fails unless these settings suit a comparison of bandwidths.
    pub(crate) fn check_comparison(&self) -> Result<(), SettingsError> {
        self.check_applies(Scope::BandwidthComparison, applicable::TO_COMPARISON)
    }

    /// Whether no setting names a family or a method, so that they all compete.
    pub(crate) fn leaves_all_open(&self) -> bool {
        let is_open =
            |setting| applicable::ALWAYS.contains(&setting) || setting == Setting::Precision;
        self.model.is_none() && self.given().all(is_open)
    }

    /// Whether the size of the model is to be chosen.
    pub(crate) fn limits_size(&self) -> bool {
        self.budget.is_some() || self.max_error.is_some()
    }

    /// Whether λ is to come from convex tuning.
    pub(crate) fn is_convex(&self) -> bool {
        self.lambda == Some(Choice::Rule(LambdaRule::Convex))
    }

    /// The folds with which a fit chooses its own settings.
    pub(crate) fn tuning_folds(&self) -> usize {
        self.folds.filter(|&folds| folds >= 2).unwrap_or(5)
    }

    fn check_applies(&self, scope: Scope, applicable: &[Setting]) -> Result<(), SettingsError> {
        let applies =
            |setting| applicable::ALWAYS.contains(&setting) || applicable.contains(&setting);
        let stray = self.given().find(|&setting| !applies(setting));
        stray.map_or(Ok(()), |setting| Err(SettingsError::NotApplicable { setting, scope }))
    }
}
