//! Kernel models: first the kernel, learned or as given; then the weights, by the method asked for.

mod bandwidth;
mod cells;
mod choice;
mod convex;
mod covariance;
mod expansion;
mod gram;
mod learn;
mod merge;
mod methods;
pub(crate) mod outliers;
mod points;
mod recipe;
mod request;
mod ridge;
mod rule;
mod select;
mod separately;
mod spectrum;

pub(crate) use covariance::Covariance;
pub(crate) use expansion::Expansion;
pub(crate) use recipe::KernelSum;
pub(crate) use rule::RuleChoice;
pub use spectrum::Criteria;
