//! From rows to a kernel model, step by step.

use super::learn::{Given, Learned};
use super::methods::{self, Fitted};
use super::ridge::{self, Plan};
use super::{Covariance, convex, flags, outliers, select};
use crate::train::{Data, Fit, Job, Recipe, flag_value};
use crate::{BandwidthRule, Choice, Error, Method, Result, rounded};

/// Each kernel value costs time for every input, and so does learning its scale.
const MOST_INPUTS: usize = 2_000;

pub(crate) fn recipe(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    flags::check(job.options)?;
    if job.schema.input_names().len() > MOST_INPUTS {
        return Err(Error::Data(format!(
            "a kernel model takes at most {MOST_INPUTS} inputs; choose some with --inputs, or use --model linear"
        )));
    }
    Ok(Box::new(KernelRecipe { job, learned: None }))
}

struct KernelRecipe<'a> {
    job: Job<'a>,
    /// What the last fit learned, for a refit to start from.
    learned: Option<(Learned, Plan)>,
}

/// The kernel that a fit will use.
struct Chosen {
    inputs: Vec<usize>,
    covariance: Covariance,
    /// Its one bandwidth, if it has one.
    bandwidth: Option<f64>,
    /// Ridge's λ, if it was learned along with the kernel.
    lambda: Option<f64>,
    plan: Plan,
}

impl Recipe for KernelRecipe<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        self.learned = None;
        self.refit(data)
    }

    fn refit(&mut self, data: &Data) -> Result<Fit> {
        let (job, options) = (self.job, self.job.options);
        let (mut data, mut scales) = data.standardised(options.no_scaling);
        if methods::starts_from_median(options) {
            scales.centre_on_medians(&mut data.targets);
        }
        let Chosen { inputs, covariance, bandwidth, lambda, plan } =
            if flags::learns(options) { self.learn(&data)? } else { self.select(&data)? };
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

        let nonzero_weights = expansion.used_centres().len();
        let mut fit = Fit { notices, ..expansion.into_fit(&data, &scales, inputs)? };
        if !curve.is_empty() {
            fit.detail("curve", serde_json::json!(curve));
        }
        fit.detail("nonzero_weights", nonzero_weights);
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

impl KernelRecipe<'_> {
    /// One kernel, as the flags or a bandwidth rule give it.
    fn select(&self, data: &Data) -> Result<Chosen> {
        let options = self.job.options;
        let choice = options.bandwidth.unwrap_or(Choice::Rule(BandwidthRule::Cv));
        let bandwidth = flags::has_bandwidth(options)
            .then(|| select::bandwidth(self.job, data, choice))
            .transpose()?;
        Ok(Chosen {
            inputs: (0..data.inputs.columns()).collect(),
            covariance: select::plain(options, bandwidth.unwrap_or(1.0), data)?,
            bandwidth,
            lambda: None,
            plan: Plan::FewCentres,
        })
    }

    fn learn(&mut self, data: &Data) -> Result<Chosen> {
        let (options, progress) = (self.job.options, self.job.progress);
        // The likelihood would chase wild targets, even for a method that does not.
        let tamed =
            if outliers::screens(options) { None } else { outliers::without(data, progress)? };
        let data = tamed.as_ref().map_or(data, |(tamed, _)| tamed);
        let (learned, plan) = match self.learned.take() {
            Some((mut learned, plan)) => {
                learned.update(data, progress).map(|()| (learned, plan))?
            }
            None => {
                let given = Given {
                    radial: options.kernel.and_then(select::radial),
                    lambda: select::given_lambda(options)
                        .or(methods::lambda_within_reach(options, data.rows())),
                    single_term: options.centres.is_some() || !methods::is_ridge(options),
                };
                let learned = Learned::new(data, given, progress)?;
                let plan = if given.single_term {
                    Plan::FewCentres
                } else {
                    Plan::choose(data, &learned, progress)?
                };
                (learned, plan)
            }
        };
        let (learned, plan) = &*self.learned.insert((learned, plan));
        Ok(Chosen {
            inputs: learned.candidate.inputs.clone(),
            covariance: learned.candidate.covariance(),
            bandwidth: None,
            lambda: options.lambda.is_none().then(|| learned.lambda()),
            plan: *plan,
        })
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
