//! Choosing one bandwidth and λ by the rule that the user names.

use smolfit_core::kernel::{Kernel, Radial};

use super::learn::smallest_useful_lambda;
use super::spectrum::{Criterion, KernelSpectrum};
use super::{Covariance, bandwidth, methods};
use crate::data::Data;
use crate::error::Result;
use crate::fit::{BandwidthRule, Choice, Job, KernelKind, LambdaRule, Options};
use crate::math::LogGrid;

/// The criteria need an eigendecomposition, so they look at no more rows than this.
pub(crate) const MOST_ROWS: usize = 1500;

/// Each bandwidth costs an eigendecomposition, so this search is coarse.
const BANDWIDTHS: LogGrid = LogGrid { ratio: 2.5, halvings: 3 };
/// A k-fold score costs n³/k for each λ, so this search is coarse too.
const LAMBDAS_BY_FOLDS: LogGrid = LogGrid { ratio: 10.0, halvings: 3 };
/// The other criteria cost n² at most.
const LAMBDAS: LogGrid = LogGrid { ratio: 3.0, halvings: 6 };

/// The radial kernel of this name, if it is one.
pub(super) fn radial(kind: KernelKind) -> Option<Radial> {
    match kind {
        KernelKind::Gaussian => Some(Radial::Gaussian),
        KernelKind::Laplace => Some(Radial::Laplace),
        KernelKind::Cauchy => Some(Radial::Cauchy),
        KernelKind::Matern32 => Some(Radial::Matern32),
        KernelKind::Matern52 => Some(Radial::Matern52),
        KernelKind::Linear | KernelKind::Polynomial => None,
    }
}

/// The kernel that the options name; Gaussian if they name none.
pub(super) fn plain(options: &Options, bandwidth: f64, data: &Data) -> Result<Covariance> {
    let kind = options.kernel.unwrap_or(KernelKind::Gaussian);
    let kernel = match radial(kind) {
        Some(radial) => Kernel::radial(radial, bandwidth)?,
        None if kind == KernelKind::Linear => Kernel::linear(),
        None => Kernel::polynomial(options.degree.unwrap_or(3), options.offset.unwrap_or(1.0))?,
    };
    Ok(Covariance::plain(kernel, data.inputs.columns()))
}

pub(super) fn given_lambda(options: &Options) -> Option<f64> {
    match options.lambda {
        Some(Choice::Value(lambda)) if methods::is_ridge(options) => Some(lambda),
        _ => None,
    }
}

/// The bandwidth that `choice` gives on standardised `data`.
pub(super) fn bandwidth(job: Job<'_>, data: &Data, choice: Choice<BandwidthRule>) -> Result<f64> {
    let options = job.options;
    let criterion = match choice {
        Choice::Value(bandwidth) => return Ok(bandwidth),
        Choice::Rule(BandwidthRule::Jacobian) => {
            return Ok(bandwidth::jacobian(&data.inputs, given_lambda(options))?);
        }
        Choice::Rule(BandwidthRule::Silverman) => return Ok(bandwidth::silverman(&data.inputs)?),
        Choice::Rule(rule) => bandwidth_criterion(rule, options),
    };
    let data = &data.sample(MOST_ROWS);
    let mut tried = 0;
    BANDWIDTHS.minimise(bandwidth_range(data)?, |bandwidth| {
        (job.progress)("choosing the bandwidth", tried, 12);
        tried += 1;
        let covariance = plain(options, bandwidth, data)?;
        // k-fold can score any method. The other criteria are those of ridge.
        if matches!(criterion, Criterion::Folds(_))
            && let Some(loss) = methods::held_out_loss(job, data, &covariance)?
        {
            return Ok(loss);
        }
        let spectrum = KernelSpectrum::new(data, &covariance)?;
        let lambda = best_lambda(options, data, &covariance, &spectrum)?;
        Ok(spectrum.cost(criterion, lambda.max(smallest_useful_lambda(data.rows())))?)
    })
}

/// From a kernel that is too narrow to join neighbouring rows, to one that is flat across them all.
fn bandwidth_range(data: &Data) -> Result<[f64; 2]> {
    /// The search starts this factor below the Jacobian bandwidth.
    const BELOW_JACOBIAN: f64 = 6.0;
    /// It covers at least this factor, since with few rows both ends are close together.
    const LEAST_SPAN: f64 = 16.0;
    let narrowest = bandwidth::jacobian(&data.inputs, None)? / BELOW_JACOBIAN;
    let widest = 2.0 * bandwidth::diameter(&data.inputs)?;
    Ok([narrowest.min(widest / LEAST_SPAN), widest])
}

/// Ridge's λ: the one given, or the one that its rule finds.
pub(super) fn lambda(job: Job<'_>, data: &Data, covariance: &Covariance) -> Result<f64> {
    if let Some(lambda) = given_lambda(job.options) {
        return Ok(lambda);
    }
    (job.progress)("choosing lambda", 0, 1);
    let sample = &data.sample(MOST_ROWS);
    best_lambda(job.options, sample, covariance, &KernelSpectrum::new(sample, covariance)?)
}

pub(super) fn best_lambda(
    options: &Options,
    data: &Data,
    covariance: &Covariance,
    kernel: &KernelSpectrum<'_>,
) -> Result<f64> {
    if let Some(lambda) = given_lambda(options) {
        return Ok(lambda);
    }
    let criterion = match (options.lambda, options.bandwidth) {
        (Some(Choice::Rule(LambdaRule::Loo)), _) => Criterion::Loo,
        (Some(Choice::Rule(LambdaRule::Gcv)), _) => Criterion::Gcv,
        (Some(Choice::Rule(LambdaRule::Likelihood)), _) => Criterion::Likelihood,
        (None, Some(Choice::Rule(rule))) => bandwidth_criterion(rule, options),
        _ => Criterion::Folds(options.tuning_folds()),
    };
    let lowest = smallest_useful_lambda(data.rows()) * covariance.largest_diagonal(&data.inputs);
    let highest = 10.0 * kernel.spectrum.largest_eigenvalue().max(lowest).max(f64::MIN_POSITIVE);
    let grid = if matches!(criterion, Criterion::Folds(_)) { LAMBDAS_BY_FOLDS } else { LAMBDAS };
    let range = [lowest.max(f64::MIN_POSITIVE), highest];
    Ok(grid.minimise(range, |lambda| kernel.cost(criterion, lambda))?)
}

fn bandwidth_criterion(rule: BandwidthRule, options: &Options) -> Criterion {
    match rule {
        BandwidthRule::Loo => Criterion::Loo,
        BandwidthRule::Gcv => Criterion::Gcv,
        BandwidthRule::Likelihood => Criterion::Likelihood,
        BandwidthRule::Cv | BandwidthRule::Jacobian | BandwidthRule::Silverman => {
            Criterion::Folds(options.tuning_folds())
        }
    }
}
