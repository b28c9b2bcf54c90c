//! The solvers and bandwidth rules, which the host and the device share.

pub mod bandwidth;
pub mod descent;
pub mod early_stopping;
pub mod flow;
pub mod gram;
pub mod optimiser;
pub mod penalty;
pub mod proximal;
pub mod ridge;
pub mod shrinking;
