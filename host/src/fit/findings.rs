//! What training chose and found.

use serde::Serialize;

use super::{ErrorKind, Monotone};
use crate::math::convex::Tuning;
use crate::model::ModelFindings;

/// What training chose and found. What does not apply to the model is `None` or empty.
///
/// It serialises as one flat object, whose keys are a stable interface.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// What the model's bytes say of it.
    #[serde(flatten)]
    pub model: ModelFindings,
    /// For each input of an additive model, its mean absolute slope in standard deviations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub importance: Option<Vec<f64>>,
    /// A linear model's first target where every input is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intercept: Option<f64>,
    /// A linear model's slopes for its first target, one for each input of the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficients: Option<Vec<f64>>,
    /// The centres of a kernel model that have a weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nonzero_weights: Option<usize>,
    /// Of early stopping: steps, and the held-out loss as a share of that of predicting the mean.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<(u64, f64)>,
    /// The name of the method, or of a linear model's penalty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<&'static str>,
    /// The numbers that the method ran with.
    #[serde(flatten)]
    pub hyperparameters: Hyperparameters,
    /// What convex tuning found, in the first target's units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub convex: Option<Tuning>,
    /// What competed for a budget or a tolerance.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<TriedSize>,
    /// The rows of the table that were left out as gross outliers or glitches, counted from 0.
    pub outliers: Vec<usize>,
    /// What counted as an error. With several targets, it is relative if that of any is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorKind>,
    /// Whether the error was worked out for readings between a few points, with none held out.
    pub error_is_between_points: bool,
    /// The inputs along which the first target's prediction never turns back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub monotone: Vec<Monotone>,
    /// The points of a calibration, in the order of the first target.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_points: Vec<SetPoint>,
}

impl Findings {
    /// Takes what was found of some `inputs` to a table of `count` inputs. The others get zeros.
    pub(crate) fn widen(&mut self, inputs: &[usize], count: usize) {
        for numbers in self.coefficients.iter_mut().chain(&mut self.importance) {
            let number = |input| inputs.binary_search(&input).map_or(0.0, |at| numbers[at]);
            *numbers = (0..count).map(number).collect();
        }
    }
}

/// One point of a calibration, in the file's units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SetPoint {
    /// The rows that it is the mean of.
    pub readings: usize,
    /// One for each input that the model takes.
    pub inputs: Vec<f64>,
    /// One for each target.
    pub targets: Vec<f64>,
    /// For each target, the model's prediction here less the target.
    pub errors: Vec<f64>,
}

/// The numbers that a method was given or chose, for the first target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hyperparameters {
    /// The kernel's bandwidth, if it has only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bandwidth: Option<f64>,
    /// The penalty's strength.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lambda: Option<f64>,
    /// The strength of a network's penalty on its slope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jacobian: Option<f64>,
    /// The steps of a descent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<u64>,
    /// The size of each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step_size: Option<f64>,
    /// The share of each step that the next repeats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub momentum: Option<f64>,
    /// The mix of elastic descent or the elastic net.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    /// How long a flow ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// The steps of shrinking bandwidth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_taken: Option<u64>,
    /// The bandwidth at which it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub narrowest_bandwidth: Option<f64>,
}

/// One model that competed for a budget or a tolerance.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TriedSize {
    /// Its family, and its number format where that varies.
    pub family: &'static str,
    /// The size of its file.
    pub bytes: usize,
    /// Its held-out RMSE, or the geometric mean of those of several targets.
    pub rmse: f64,
    /// Whether it won.
    pub chosen: bool,
}
