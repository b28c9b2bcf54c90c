//! From rows to a kernel model, step by step.

use super::choice::{self, ChosenKernel, KernelLearner};
use super::expansion::ship;
use super::methods::{self, FittedExpansion};
use super::{convex, request, ridge, select, separately};
use crate::data::Data;
use crate::error::{Result, TrainError};
use crate::fit::{Candidate, Family, Fit, Hyperparameters, Job, Method, SizeLimit, Training};
use crate::text::rounded;

/// The family of kernel sums, by the method that the settings ask for.
pub(crate) struct KernelSum<'a>(pub Job<'a>);

impl KernelSum<'_> {
    /// Each kernel value costs time for every input, and so does learning its scale.
    pub const MOST_INPUTS: usize = 2_000;
}

impl<'a> Family<'a> for KernelSum<'a> {
    fn fit(&mut self, training: &Training, _: SizeLimit<'_>) -> Result<Option<Candidate<'a>>> {
        if training.data.inputs.columns() > Self::MOST_INPUTS {
            return Err(TrainError::TooManyInputs { most: Self::MOST_INPUTS }.into());
        }
        // What the learners find in the first fit is where a refit starts.
        let (job, mut learners) =
            (self.0, vec![KernelLearner::default(); training.data.targets.columns()]);
        let mut refit = move |training: &Training| match separately::applies(job) {
            true => separately::fit(job, &mut learners, &training.data),
            false => together(job, &mut learners[0], &training.data),
        };
        Ok(Some(Candidate::new(refit(training)?, refit)))
    }
}

/// Fits all targets with one kernel.
fn together(job: Job<'_>, learner: &mut KernelLearner, data: &Data) -> Result<Fit> {
    let options = job.options;
    let (mut data, mut scales) = data.standardised(options.no_scaling);
    if methods::starts_from_median(options) {
        scales.centre_on_medians(&mut data.targets);
    }
    let ChosenKernel { inputs, covariance, bandwidth, lambda, plan } = if request::learns(options) {
        learner.choose(job, &data)?
    } else {
        choice::plain(job, &data)?
    };
    data.inputs = data.inputs.select_columns(&inputs);
    scales.keep_inputs(&inputs);

    let (method, mut tuning) = (options.method.unwrap_or(Method::Ridge), None);
    let FittedExpansion { expansion, hyperparameters, notices, curve } = match method {
        Method::Ridge if options.is_convex() => {
            let (fitted, found) = convex::fit(job, &data, &covariance, plan, &mut scales)?;
            tuning = Some(found);
            fitted
        }
        Method::Ridge => {
            let lambda = lambda.map_or_else(|| select::lambda(job, &data, &covariance), Ok)?;
            ridge::fit(job, &data, &covariance, lambda, plan)?
        }
        _ => methods::fit(job, method, &data, &covariance)?,
    };

    let mut fit = Fit { notices, ..ship(&[expansion], &data, &scales, inputs)? };
    fit.findings.curve = curve.into_iter().map(|(steps, loss)| (steps.into(), loss)).collect();
    report(&mut fit, method, Hyperparameters { bandwidth, ..hyperparameters });
    if request::learns(options) {
        fit.summary.push(format!("{} learned from the rows", covariance.learned_parts()));
    }
    if let Some(tuning) = tuning {
        tuning.report(scales.target_unit(0), &mut fit);
    }
    Ok(fit)
}

/// Puts the method and its numbers in the summary and the findings.
fn report(fit: &mut Fit, method: Method, used: Hyperparameters) {
    let numbers = [
        ("bandwidth", used.bandwidth),
        ("lambda", used.lambda),
        ("steps", used.steps.map(|steps| steps as f64)),
        ("step size", used.step_size),
        ("momentum", used.momentum),
        ("time", used.time),
        ("steps taken", used.steps_taken.map(|steps| steps as f64)),
        ("narrowest bandwidth", used.narrowest_bandwidth),
    ];
    let words = numbers
        .into_iter()
        .filter_map(|(name, value)| Some(format!(", {name} {}", rounded(value?))));
    fit.summary.push(format!("{method}{}", words.collect::<String>()));
    (fit.findings.method, fit.findings.hyperparameters) = (Some(method.into()), used);
}
