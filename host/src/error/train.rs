//! Why the rows cannot give the model that was asked for.

use super::{Problem, Setting};
use crate::text::rounded;

/// The rows cannot give the model that was asked for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum TrainError {
    #[error(
        "no model fits in {bytes} bytes; with these columns and their names, the minimum is \
         {budget} {smallest}",
        budget = Setting::Budget
    )]
    BudgetTooSmall { bytes: usize, smallest: usize },
    #[error(
        "no model of this kind fits in {bytes} bytes; raise {budget}, or leave out {model} and \
         {precision}",
        budget = Setting::Budget,
        model = Setting::Model,
        precision = Setting::Precision
    )]
    NothingFits { bytes: usize },
    #[error(
        "no model{} keeps its worst error within {tolerance}; the closest reaches {closest} in \
         {bytes} bytes. {obstacle}",
        budget.map(|bytes| format!(" of up to {bytes} bytes")).unwrap_or_default()
    )]
    ToleranceMissed {
        tolerance: String,
        budget: Option<usize>,
        closest: String,
        bytes: usize,
        obstacle: Obstacle,
    },
    #[error(
        "these rows are too few for a model of this kind; leave out {model} and {precision}",
        model = Setting::Model,
        precision = Setting::Precision
    )]
    TooFewRowsToChoose,
    #[error(
        "a curve takes at most {most} inputs; choose them with {inputs}, or leave out {model}",
        inputs = Setting::Inputs,
        model = Setting::Model
    )]
    TooManyCurveInputs { most: usize },
    #[error(
        "the rows go against the direction in {monotone}; check it, or give the input's name alone",
        monotone = Setting::Monotone
    )]
    AgainstTheTrend,
    #[error(
        "the model overflows f32 on held-out rows; try another kernel, or standardise the data"
    )]
    Overflow,

    #[error(
        "a kernel model takes at most {most} inputs; choose some with {inputs}, or use {model} \
         linear",
        inputs = Setting::Inputs,
        model = Setting::Model
    )]
    TooManyInputs { most: usize },
    #[error(
        "{method_setting} {method} makes every row a centre, and takes at most {most} rows; for \
         more rows, leave out {method_setting}",
        method_setting = Setting::Method
    )]
    TooManyRows { method: &'static str, most: usize },
    #[error(
        "the descent diverged with step size {given} (on these rows, gradient descent diverges \
         above about {}); lower {step_size}, or leave it out",
        rounded(*limit),
        step_size = Setting::StepSize
    )]
    DescentDiverged { given: f64, limit: f64 },
    #[error("{groups}: {0}", groups = Setting::Groups)]
    UnknownGroupInput(Box<Problem>),
    #[error("convex tuning failed ({cause}); try {lambda} cv", lambda = Setting::Lambda)]
    ConvexSolver { cause: String },

    #[error(
        "training diverged; lower {step_size}, or leave it out",
        step_size = Setting::StepSize
    )]
    NetworkDiverged,
    #[error(
        "this network's weights do not fit 16 bits; leave out {precision}",
        precision = Setting::Precision
    )]
    WeightsOutgrow16Bits,
    #[error("an autoencoder needs two or more columns of numbers")]
    TooFewColumnsToEncode,
}

/// What keeps every model from meeting a tolerance.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Obstacle {
    #[error(
        "The cause is noise: rows with much the same inputs have different targets. Allow that \
         error, average more readings for each row, or check whether the sensor saturates"
    )]
    Noise,
    #[error(
        "The curve is not known well enough {place}. Add set points there, or allow that error"
    )]
    MissingPoints { place: String },
    #[error("A larger model would do better. Raise {}, or allow that error", Setting::Budget)]
    Budget,
    #[error("The numbers in a model are not precise enough to do better. Allow that error")]
    Resolution,
}
