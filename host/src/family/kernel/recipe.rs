//! From rows to a kernel model, step by step.

use super::choice::{self, Chosen, Learner};
use super::expansion::ship;
use super::methods::{self, Fitted};
use super::separately::Separately;
use super::{convex, request, ridge, select};
use crate::data::Data;
use crate::error::{Result, TrainError};
use crate::fit::{Fit, Hyperparameters, Job, Method, Recipe};
use crate::text::rounded;

/// Each kernel value costs time for every input, and so does learning its scale.
const MOST_INPUTS: usize = 2_000;

pub(crate) fn recipe(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    if job.schema.input_names().len() > MOST_INPUTS {
        return Err(TrainError::TooManyInputs { most: MOST_INPUTS }.into());
    }
    Ok(match Separately::new(job) {
        Some(separately) => Box::new(separately),
        None => Box::new(KernelRecipe { job, learner: Learner::default() }),
    })
}

struct KernelRecipe<'a> {
    job: Job<'a>,
    learner: Learner,
}

impl Recipe for KernelRecipe<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        self.learner = Learner::default();
        self.refit(data)
    }

    fn refit(&mut self, data: &Data) -> Result<Fit> {
        let (job, options) = (self.job, self.job.options);
        let (mut data, mut scales) = data.standardised(options.no_scaling);
        if methods::starts_from_median(options) {
            scales.centre_on_medians(&mut data.targets);
        }
        let Chosen { inputs, covariance, bandwidth, lambda, plan, error } =
            if request::learns(options) {
                self.learner.choose(job, &data)?
            } else {
                choice::plain(job, &data)?
            };
        data.inputs = data.inputs.select_columns(&inputs);
        scales.inputs = inputs.iter().map(|&input| scales.inputs[input]).collect();

        let (method, mut tuning) = (options.method.unwrap_or(Method::Ridge), None);
        let Fitted { expansion, hyperparameters, notices, curve } = match method {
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

        let mut fit =
            Fit { notices, unexplained: error, ..ship(&[expansion], &data, &scales, inputs)? };
        fit.findings.curve = curve.into_iter().map(|(steps, loss)| (steps.into(), loss)).collect();
        report(&mut fit, method, Hyperparameters { bandwidth, ..hyperparameters });
        if request::learns(options) {
            fit.summary.push(format!("{} learned from the rows", covariance.learned_parts()));
        }
        if let Some(tuning) = tuning {
            tuning.report(scales.target_units[0], &mut fit);
        }
        Ok(fit)
    }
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
