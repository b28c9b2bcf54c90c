//! What training asks of a family, and what a family hands back.

mod affine;
mod convex;
mod errors;
mod family;
mod findings;
mod fitted;
mod path;
pub(crate) mod pilot;
mod sections;
mod settings;
mod size_limit;
pub(crate) mod spline;

pub(crate) use affine::Affine;
pub(crate) use convex::held_out_sets;
pub(crate) use errors::{Errors, Miss};
pub use family::Progress;
pub(crate) use family::{Boxed, Candidate, Family, FoldFits, Job, Training};
pub use findings::{Findings, Hyperparameters, SetPoint, TriedSize};
pub(crate) use fitted::Fit;
pub use path::{CoefficientPath, PathPoint};
pub(crate) use sections::{Sections, StageCurve};
pub(crate) use settings::MOST_UNITS;
pub use settings::{
    ActivationKind, BandwidthRule, Choice, Direction, ErrorKind, KernelKind, LambdaRule, Method,
    ModelKind, Monotone, OptimiserKind, Options, OptionsBuilder, PenaltyKind, Precision, Tolerance,
};
pub use size_limit::Bytes;
pub(crate) use size_limit::SizeLimit;
