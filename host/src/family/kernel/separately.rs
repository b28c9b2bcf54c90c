//! Several targets, each with a kernel and a λ of its own.
//!
//! A shared kernel would smooth a clean target as much as a noisy one.

use super::choice::{ChosenKernel, KernelLearner};
use super::expansion::ship;
use super::{request, ridge};
use crate::data::Data;
use crate::error::Result;
use crate::fit::{Fit, Job, Method};

/// The model grows as the square of the targets, so more than this share one kernel.
const MOST_TARGETS: usize = 6;

/// Whether there are a few targets, and the settings leave the kernel and λ open.
pub(super) fn applies(job: Job<'_>) -> bool {
    let (options, targets) = (job.options, job.schema.target_names().len());
    let open = request::learns(options)
        && options.method.is_none()
        && options.lambda.is_none()
        && options.centres.is_none();
    open && (2..=MOST_TARGETS).contains(&targets)
}

/// Fits each target with its own of the `learners`.
pub(super) fn fit(job: Job<'_>, learners: &mut [KernelLearner], data: &Data) -> Result<Fit> {
    let (data, mut scales) = data.standardised(false);
    let mut parts = Vec::new();
    for (target, learner) in learners.iter_mut().enumerate() {
        let alone = Data { targets: data.targets.select_columns(&[target]), ..data.clone() };
        let ChosenKernel { inputs, covariance, lambda, plan, .. } = learner.choose(job, &alone)?;
        let lambda = lambda.expect("no setting gives λ, so it is learned");
        parts.push((
            ridge::fit(job, &alone.select_inputs(&inputs), &covariance, lambda, plan)?.expansion,
            inputs,
        ));
    }

    let used = |input: &usize| parts.iter().any(|(_, inputs)| inputs.contains(input));
    let all: Vec<usize> = (0..data.inputs.columns()).filter(used).collect();
    let expansions = parts.iter().enumerate().map(|(target, (expansion, inputs))| {
        let sources: Vec<_> = all.iter().map(|input| inputs.binary_search(input).ok()).collect();
        expansion.embedded(&sources, target, parts.len())
    });
    scales.keep_inputs(&all);
    let mut fit = ship(&expansions.collect::<Vec<_>>(), &data.select_inputs(&all), &scales, all)?;
    fit.findings.method = Some(Method::Ridge.into());
    fit.summary.push("ridge, with a kernel learned for each target".into());
    Ok(fit)
}
