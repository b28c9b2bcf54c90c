//! Kernel models: first the kernel, learned or as given; then the weights, by the method asked for.

mod bandwidth;
mod cells;
mod choice;
mod compare;
mod convex;
mod covariance;
mod expansion;
mod flags;
mod gram;
mod learn;
mod merge;
mod methods;
pub(crate) mod outliers;
mod points;
mod recipe;
mod ridge;
mod search;
mod select;
mod separately;
mod spectrum;

pub use compare::{RuleResult, compare_bandwidths};
pub(crate) use covariance::Covariance;
pub(crate) use expansion::Expansion;
pub(crate) use recipe::recipe;
pub use spectrum::Criteria;
