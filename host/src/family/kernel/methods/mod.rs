//! The ways to fit a kernel model's weights other than ridge, each with its own choice of strength.

mod descent;
mod flow;
mod path;
mod penalised;
mod shrinking;

use smolfit_core::descent::Rule;
use smolfit_core::penalty::Penalty;

use super::ridge::MOST_CENTRES;
use super::{Covariance, Expansion};
use crate::data::Data;
use crate::error::{Notice, Result, TrainError};
use crate::fit::{Hyperparameters, Job, Method, Options};

/// An expansion, and what was chosen on the way to it.
pub(super) struct FittedExpansion {
    pub expansion: Expansion,
    pub hyperparameters: Hyperparameters,
    pub notices: Vec<Notice>,
    /// Of early stopping: steps, and the held-out loss as a share of that at the start.
    pub curve: Vec<(u32, f64)>,
}

impl FittedExpansion {
    pub fn new(expansion: Expansion, hyperparameters: Hyperparameters) -> Self {
        Self { expansion, hyperparameters, notices: Vec::new(), curve: Vec::new() }
    }
}

pub(super) fn is_ridge(options: &Options) -> bool {
    matches!(options.method, None | Some(Method::Ridge))
}

/// Whether a sparse or robust method is choosing its own strength. It then starts from the median:
/// a few peaks or outliers move the mean, and every other row would need a weight to undo that.
pub(super) fn starts_from_median(options: &Options) -> bool {
    use Method::{Coordinate, Elastic, L1, Linf, Sign};
    let given =
        options.steps.is_some() || penalised::given_lambda(options).is_some() || options.no_scaling;
    !given && matches!(options.method, Some(Sign | Coordinate | Elastic | L1 | Linf))
}

/// The λ at which to learn a kernel for a first-order method. Ridge does best with a wide kernel and
/// a tiny λ, but a descent needs about n/λ steps to get there.
pub(super) fn lambda_within_reach(options: &Options, rows: usize) -> Option<f64> {
    const STEPS: f64 = 1e4;
    let takes_steps = !is_ridge(options) && options.method != Some(Method::Flow);
    takes_steps.then(|| (rows as f64 / STEPS).clamp(0.01, 1.0))
}

/// Fits standardised `data` by `method`, which is not ridge.
pub(super) fn fit(
    job: Job<'_>,
    method: Method,
    data: &Data,
    covariance: &Covariance,
) -> Result<FittedExpansion> {
    if data.rows() > MOST_CENTRES {
        return Err(TrainError::TooManyRows { method: method.into(), most: MOST_CENTRES }.into());
    }
    match (method, rule(job.options), penalty(method)) {
        (_, Some(rule), _) => descent::fit(job, rule, data, covariance),
        (_, _, Some(penalty)) => penalised::fit(job, penalty, data, covariance),
        (Method::Shrinking, ..) => shrinking::fit(job, data, covariance),
        _ => flow::fit(job, data, covariance),
    }
}

/// The k-fold loss at the method's best strength, if it is one that has a strength to choose.
pub(super) fn held_out_loss(
    job: Job<'_>,
    data: &Data,
    covariance: &Covariance,
) -> Result<Option<f64>> {
    let options = job.options;
    Ok(match (rule(options), options.method.and_then(penalty)) {
        (Some(rule), _) if options.steps.is_none() => {
            Some(descent::held_out_loss(job, rule, data, covariance)?)
        }
        (_, Some(penalty)) if penalised::given_lambda(options).is_none() => {
            Some(penalised::choose(job, penalty, data, covariance)?.loss)
        }
        _ if options.method == Some(Method::Flow) && options.time.is_none() => {
            Some(flow::choose(job, data, covariance)?.loss)
        }
        _ => None,
    })
}

fn rule(options: &Options) -> Option<Rule<f64>> {
    match options.method? {
        Method::Gradient => Some(Rule::Gradient),
        Method::Sign => Some(Rule::Sign),
        Method::Coordinate => Some(Rule::Coordinate),
        Method::Elastic => Some(Rule::Elastic { alpha: options.alpha.unwrap_or(0.5) }),
        _ => None,
    }
}

fn penalty(method: Method) -> Option<Penalty<'static, f64>> {
    match method {
        Method::L1 => Some(Penalty::Lasso),
        Method::Linf => Some(Penalty::Linf),
        _ => None,
    }
}
