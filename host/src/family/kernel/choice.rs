//! The first step of a fit: which kernel, on which inputs.

use super::learn::{FixedSettings, LearnedKernel};
use super::ridge::Approximation;
use super::{Covariance, methods, outliers, request, select};
use crate::data::Data;
use crate::error::Result;
use crate::fit::{BandwidthRule, Choice, Job};

/// The kernel that a fit will use.
pub(super) struct ChosenKernel {
    pub inputs: Vec<usize>,
    pub covariance: Covariance,
    /// Its one bandwidth, if it has one.
    pub bandwidth: Option<f64>,
    /// Ridge's λ, if it was learned along with the kernel.
    pub lambda: Option<f64>,
    pub plan: Approximation,
}

/// One kernel, as the settings or a bandwidth rule give it.
pub(super) fn plain(job: Job<'_>, data: &Data) -> Result<ChosenKernel> {
    let options = job.options;
    let choice = options.bandwidth.unwrap_or(Choice::Rule(BandwidthRule::Cv));
    let bandwidth = request::has_bandwidth(options)
        .then(|| select::bandwidth(job, data, choice))
        .transpose()?;
    Ok(ChosenKernel {
        inputs: (0..data.inputs.columns()).collect(),
        covariance: select::plain(options, bandwidth.unwrap_or(1.0), data)?,
        bandwidth,
        lambda: None,
        plan: Approximation::FewCentres,
    })
}

/// Learns a kernel, and keeps it for a refit to start from.
#[derive(Clone, Default)]
pub(super) struct KernelLearner(Option<(LearnedKernel, Approximation)>);

impl KernelLearner {
    pub fn choose(&mut self, job: Job<'_>, data: &Data) -> Result<ChosenKernel> {
        let (options, progress) = (job.options, job.progress);
        // The likelihood would chase wild targets, even for a method that does not.
        let tamed =
            if outliers::screens(options) { None } else { outliers::without(data, progress)? };
        let data = tamed.as_ref().map_or(data, |(tamed, _)| tamed);
        let (learned, plan) = match self.0.take() {
            Some((mut learned, plan)) => {
                learned.update(data, progress).map(|()| (learned, plan))?
            }
            None => {
                let given = FixedSettings {
                    radial: options.kernel.and_then(select::radial),
                    lambda: select::given_lambda(options)
                        .or(methods::lambda_within_reach(options, data.rows())),
                    single_term: options.centres.is_some() || !methods::is_ridge(options),
                };
                let learned = LearnedKernel::new(data, given, progress)?;
                let plan = if given.single_term {
                    Approximation::FewCentres
                } else {
                    Approximation::choose(data, &learned, progress)?
                };
                (learned, plan)
            }
        };
        let (learned, plan) = &*self.0.insert((learned, plan));
        Ok(ChosenKernel {
            inputs: learned.candidate.inputs.clone(),
            covariance: learned.candidate.covariance(),
            bandwidth: None,
            lambda: options.lambda.is_none().then(|| learned.lambda()),
            plan: *plan,
        })
    }
}
