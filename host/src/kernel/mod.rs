//! Kernel models: first the kernel, learned or as given; then the weights, by the method asked for.

mod bandwidth;
mod cells;
mod compare;
mod convex;
mod covariance;
mod expansion;
mod gram;
mod learn;
mod merge;
mod methods;
pub(crate) mod outliers;
mod points;
mod ridge;
mod search;
mod select;
mod spectrum;

pub use compare::{RuleResult, compare_bandwidths};
pub(crate) use covariance::Covariance;
pub(crate) use expansion::Expansion;
pub use spectrum::Criteria;

use self::learn::{Given, Learned};
use self::methods::Fitted;
use self::ridge::{MOST_LOW_RANK_CENTRES, Plan};
use crate::train::{Data, Fit, Job, Recipe, flag_value};
use crate::{
    BandwidthRule, Choice, Error, KernelKind, LambdaRule, Method, Options, Result, rounded,
};

/// Each kernel value costs time for every input, and so does learning its scale.
const MOST_INPUTS: usize = 2_000;

pub(crate) fn recipe(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    check_flags(job.options)?;
    Ok(Box::new(KernelRecipe { job, learned: None, plan: Plan::FewCentres }))
}

fn check_flags(options: &Options) -> Result<()> {
    let (method, kernel) =
        (options.method.unwrap_or(Method::Ridge), options.kernel.unwrap_or(KernelKind::Gaussian));
    let usage = |message: &str| Err(Error::Usage(message.into()));
    let of_method: &[&str] = match method {
        Method::Ridge if is_convex(options) => &["lambda", "loss", "validation"],
        Method::Ridge => &["lambda", "centres"],
        Method::Gradient | Method::Sign | Method::Coordinate => &["steps", "step-size", "momentum"],
        Method::Elastic => &["steps", "step-size", "momentum", "alpha"],
        Method::Flow => &["time"],
        Method::Shrinking => &["step-size", "speed", "floor"],
        Method::L1 | Method::Linf => &["lambda"],
        Method::ElasticFlow => return usage("--method elastic-flow is for --model linear"),
    };
    let of_kernel: &[&str] = match (kernel, method) {
        (KernelKind::Linear | KernelKind::Polynomial, Method::Shrinking) => {
            return usage("--method shrinking needs a kernel that has a bandwidth");
        }
        (KernelKind::Linear, _) | (_, Method::Shrinking) => &[],
        (KernelKind::Polynomial, _) => &["degree", "offset"],
        _ => &["bandwidth"],
    };
    let named = options
        .kernel
        .map(|kernel| format!(" and --kernel {}", flag_value(&kernel)))
        .unwrap_or_default();
    let fit = format!("a kernel model with --method {}{named}", flag_value(&method));
    options
        .allow_only(&[&["method", "kernel", "no-scaling"], of_method, of_kernel].concat(), &fit)?;
    match (options.lambda, options.centres) {
        (Some(Choice::Rule(rule)), _) if method != Method::Ridge && rule != LambdaRule::Cv => {
            usage(&format!("--lambda {} is for ridge; give a number, or cv", flag_value(&rule)))
        }

        (Some(Choice::Value(lambda)), _) if !(lambda >= 0.0 && lambda.is_finite()) => {
            usage("--lambda must be finite and not negative")
        }
        (_, Some(centres)) if !(1..=MOST_LOW_RANK_CENTRES).contains(&centres) => {
            usage(&format!("--centres must be from 1 to {MOST_LOW_RANK_CENTRES}"))
        }
        _ => Ok(()),
    }
}

fn is_convex(options: &Options) -> bool {
    options.lambda == Some(Choice::Rule(LambdaRule::Convex))
}

struct KernelRecipe<'a> {
    job: Job<'a>,
    learned: Option<Learned>,
    plan: Plan,
}

impl KernelRecipe<'_> {
    /// Whether the options leave the kernel's geometry open.
    fn learns(&self) -> bool {
        let options = self.job.options;
        let radial = options.kernel.is_none_or(|kind| select::radial(kind).is_some());
        radial
            && options.bandwidth.is_none()
            && !options.no_scaling
            && options.method != Some(Method::Shrinking)
    }

    fn learn(&mut self, data: &Data, refit: bool) -> Result<&Learned> {
        let (options, progress) = (self.job.options, self.job.progress);
        // The likelihood would chase wild targets, even for a method that does not.
        let tamed = if outliers::screens(options) {
            None
        } else {
            outliers::without(data, progress)?.map(|screened| screened.0)
        };
        let data = tamed.as_ref().unwrap_or(data);
        let learned = match self.learned.take().filter(|_| refit) {
            Some(mut learned) => learned.update(data, progress).map(|()| learned)?,
            None => {
                let single_term = options.centres.is_some() || !methods::is_ridge(options);
                let given = Given {
                    radial: options.kernel.and_then(select::radial),
                    lambda: select::given_lambda(options),
                    single_term,
                };
                Learned::new(data, given, progress)?
            }
        };
        Ok(self.learned.insert(learned))
    }

    fn run(&mut self, data: &Data, refit: bool) -> Result<Fit> {
        let (job, options) = (self.job, self.job.options);
        if data.inputs.columns() > MOST_INPUTS {
            return Err(Error::Data(format!(
                "a kernel model takes at most {MOST_INPUTS} inputs; choose some with --inputs, or use --model linear"
            )));
        }
        let (mut data, mut scales) = data.standardised(options.no_scaling);
        let mut inputs: Vec<usize> = (0..data.inputs.columns()).collect();
        let (mut bandwidth, mut learned_lambda) = (None, None);
        let covariance = if self.learns() {
            let learned = self.learn(&data, refit)?.clone();
            inputs.clone_from(&learned.candidate.inputs);
            data = data.select_inputs(&inputs);
            scales.inputs = inputs.iter().map(|&input| scales.inputs[input]).collect();
            learned_lambda = options.lambda.is_none().then(|| learned.lambda());
            if !refit && methods::is_ridge(options) {
                self.plan = Plan::choose(
                    job,
                    &data,
                    &learned.candidate.covariance(),
                    learned.lambda(),
                    learned.error,
                )?;
            }
            learned.candidate.covariance()
        } else {
            if options.kernel.is_none_or(|kind| select::radial(kind).is_some())
                && options.method != Some(Method::Shrinking)
            {
                bandwidth = Some(select::bandwidth(
                    job,
                    &data,
                    options.bandwidth.unwrap_or(Choice::Rule(BandwidthRule::Cv)),
                )?);
            }
            select::plain(options, bandwidth.unwrap_or(1.0), &data)?
        };

        let method = options.method.unwrap_or(Method::Ridge);
        let mut tuning = None;
        let Fitted { expansion, settings, notices } = match (method, learned_lambda) {
            (Method::Ridge, _) if is_convex(options) => {
                let (fitted, found) = convex::fit(job, &data, &covariance, self.plan, &mut scales)?;
                tuning = Some(found);
                fitted
            }
            (Method::Ridge, Some(lambda)) => {
                ridge::fit(job, &data, &covariance, lambda, self.plan)?
            }
            (Method::Ridge, None) => ridge::fit(
                job,
                &data,
                &covariance,
                select::lambda(job, &data, &covariance)?,
                self.plan,
            )?,
            _ => methods::fit(job, method, &data, &covariance)?,
        };
        let nonzero = expansion
            .weights
            .row_iter()
            .filter(|row| row.iter().any(|&weight| weight != 0.0))
            .count();
        let mut fit = expansion.into_fit(&data, &scales, inputs)?;
        fit.notices = notices;
        fit.detail("method", flag_value(&method));
        fit.detail("nonzero_weights", nonzero);
        let mut words = vec![flag_value(&method)];
        for (key, value) in
            bandwidth.map(|bandwidth| ("bandwidth", bandwidth)).into_iter().chain(settings)
        {
            words.push(format!("{} {}", key.replace('_', " "), rounded(value)));
            if key.starts_with("steps") {
                fit.detail(key, value as u64)
            } else {
                fit.detail(key, value)
            }
        }
        if self.learns() {
            words.push(format!("with {} learned from the rows", covariance.learned_parts()));
        }
        fit.summary.push(words.join(", "));
        if let Some(tuning) = tuning {
            tuning.report(scales.target_units[0], &mut fit);
        }
        Ok(fit)
    }
}

impl Recipe for KernelRecipe<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        self.run(data, false)
    }

    fn refit(&mut self, data: &Data) -> Result<Fit> {
        self.run(data, true)
    }
}
