//! From rows to a kernel model, step by step.

use super::choice::{self, Chosen, Learner};
use super::expansion::ship;
use super::methods::{self, Fitted};
use super::separately::Separately;
use super::{convex, flags, ridge, select};
use crate::data::Data;
use crate::error::{Error, Result};
use crate::fit::{Fit, Job, Method, Recipe, flag_value};
use crate::text::rounded;

/// Each kernel value costs time for every input, and so does learning its scale.
const MOST_INPUTS: usize = 2_000;

pub(crate) fn recipe(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    flags::check(job.options)?;
    if job.schema.input_names().len() > MOST_INPUTS {
        return Err(Error::Data(format!(
            "a kernel model takes at most {MOST_INPUTS} inputs; choose some with --inputs, or use --model linear"
        )));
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
            if flags::learns(options) {
                self.learner.choose(job, &data)?
            } else {
                choice::plain(job, &data)?
            };
        data.inputs = data.inputs.select_columns(&inputs);
        scales.inputs = inputs.iter().map(|&input| scales.inputs[input]).collect();

        let (method, mut tuning) = (options.method.unwrap_or(Method::Ridge), None);
        let Fitted { expansion, settings, notices, curve } = match method {
            Method::Ridge if flags::is_convex(options) => {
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
        if !curve.is_empty() {
            fit.detail("curve", serde_json::json!(curve));
        }
        report(
            &mut fit,
            method,
            bandwidth.map(|bandwidth| ("bandwidth", bandwidth)).into_iter().chain(settings),
        );
        if flags::learns(options) {
            fit.summary.push(format!("{} learned from the rows", covariance.learned_parts()));
        }
        if let Some(tuning) = tuning {
            tuning.report(scales.target_units[0], &mut fit);
        }
        Ok(fit)
    }
}

/// Puts the method and its settings in the summary and in `--json`.
fn report(fit: &mut Fit, method: Method, settings: impl Iterator<Item = (&'static str, f64)>) {
    fit.detail("method", flag_value(&method));
    let mut words = vec![flag_value(&method)];
    for (key, value) in settings {
        words.push(format!("{} {}", key.replace('_', " "), rounded(value)));
        let is_count = key.starts_with("steps");
        if is_count { fit.detail(key, value as u64) } else { fit.detail(key, value) }
    }
    fit.summary.push(words.join(", "));
}
