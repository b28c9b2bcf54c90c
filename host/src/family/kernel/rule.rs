//! What one bandwidth rule chooses for kernel ridge.

use std::time::Instant;

use super::select;
use super::spectrum::{Criteria, KernelSpectrum};
use crate::data::Data;
use crate::error::Result;
use crate::fit::{BandwidthRule, Choice, Job};

/// A bandwidth, and the λ that goes with it.
pub(crate) struct RuleChoice {
    pub bandwidth: f64,
    pub lambda: f64,
    /// The time that choosing the bandwidth took.
    pub seconds: f64,
    pub criteria: Criteria,
}

impl RuleChoice {
    /// Follows `choice` on standardised `data`.
    pub fn new(job: Job<'_>, data: &Data, choice: Choice<BandwidthRule>) -> Result<Self> {
        let start = Instant::now();
        let bandwidth = select::bandwidth(job, data, choice)?;
        let seconds = start.elapsed().as_secs_f64();
        let sample = data.sample(select::MOST_ROWS);
        let covariance = select::plain(job.options, bandwidth, data)?;
        let spectrum = KernelSpectrum::new(&sample, &covariance)?;
        let lambda = select::best_lambda(job.options, &sample, &covariance, &spectrum)?;
        Ok(Self { bandwidth, lambda, seconds, criteria: spectrum.criteria(lambda)? })
    }
}
