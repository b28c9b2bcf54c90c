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
        "no model{} keeps its worst error within {tolerance}; the closest reaches {} in {bytes} \
         bytes. Ask for that much, or give rows with less noise",
        budget.map(|bytes| format!(" of up to {bytes} bytes")).unwrap_or_default(),
        rounded(*closest)
    )]
    ToleranceMissed { tolerance: f64, budget: Option<usize>, closest: f64, bytes: usize },
    #[error(
        "with fewer than {needed} rows only a line in f32 can be fitted; leave out {model} and \
         {precision}",
        model = Setting::Model,
        precision = Setting::Precision
    )]
    TooFewRowsToChoose { needed: usize },
    #[error("the model overflows f32 on held-out rows; try a milder kernel, or scaling")]
    Overflow,

    #[error(
        "a kernel model takes at most {most} inputs; choose some with {inputs}, or use {model} \
         linear",
        inputs = Setting::Inputs,
        model = Setting::Model
    )]
    TooManyInputs { most: usize },
    #[error(
        "{method_setting} {method} makes every row a centre, and takes at most {most} rows; leave \
         it out to fit any number",
        method_setting = Setting::Method
    )]
    TooManyRows { method: &'static str, most: usize },
    #[error(
        "the descent diverged with step size {given} (gradient descent on these rows does from \
         about {}); lower {step_size}, or leave it out",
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
