//! What training asks of a family, and what a family hands back.

mod contender;
mod convex;
mod errors;
mod findings;
mod path;
pub(crate) mod pilot;
mod recipe;
mod settings;
mod size_limit;

pub(crate) use contender::{Contender, Design, Proposal};
pub(crate) use convex::held_out_sets;
pub(crate) use errors::Errors;
pub use findings::{Findings, Hyperparameters, TriedSize};
pub use path::{CoefficientPath, PathPoint};
pub use recipe::Progress;
pub(crate) use recipe::{CrossValidated, Fit, Job, Recipe};
pub(crate) use settings::MOST_UNITS;
pub use settings::{
    ActivationKind, BandwidthRule, Choice, KernelKind, LambdaRule, Method, ModelKind,
    OptimiserKind, Options, OptionsBuilder, PenaltyKind, Precision,
};
pub use size_limit::Bytes;
pub(crate) use size_limit::{SizeLimit, envelope_bytes, file_bytes};
