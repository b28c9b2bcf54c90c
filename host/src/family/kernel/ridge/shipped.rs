//! Kernel ridge as it ships: with a λ that `f32` can bear, and a solver that suits the rows.

use super::{LOW_RANK_CENTRES, MOST_CENTRES, solve};
use crate::data::{Data, HoldOut};
use crate::error::{Notice, Result};
use crate::family::kernel::learn::LearnedKernel;
use crate::family::kernel::merge::merge_repeats;
use crate::family::kernel::methods::FittedExpansion;
use crate::family::kernel::{Covariance, Expansion};
use crate::fit::{Hyperparameters, Job, Progress};
use crate::math::summaries;

/// Rounding may move a prediction by at most this share of the target's spread.
const MOST_ROUNDING: f64 = 2e-3;

/// How to fit more rows than can all be centres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::family::kernel) enum Approximation {
    /// Few centres, fitted to all the rows: best where noise is the limit.
    FewCentres,
    /// An exact fit to as many rows as can be centres: best where detail is.
    FewerRows,
}

impl Approximation {
    /// Tries few centres, and fewer rows too if that falls short of what exact fits reached on
    /// small cells while the kernel was `learned`.
    pub fn choose(data: &Data, learned: &LearnedKernel, progress: Progress<'_>) -> Result<Self> {
        const MOST_ROWS: usize = 3 * MOST_CENTRES;
        /// Within this factor of the exact fits, a second solver is not worth its time.
        const NEAR_ENOUGH: f64 = 1.05;
        if data.rows() <= MOST_CENTRES || merge_repeats(data).0.rows() <= MOST_CENTRES {
            return Ok(Self::FewCentres);
        }
        let data = data.sample(MOST_ROWS).select_inputs(&learned.candidate.inputs);
        let (covariance, lambda) = (&learned.candidate.covariance(), learned.lambda());
        let Some(fold) = data.hold_out(HoldOut::SOLVER).next() else {
            return Ok(Self::FewCentres);
        };
        let (train, held_out) = (data.select_rows(&fold.train), data.select_rows(&fold.held_out));
        let error = |expansion: Expansion| {
            let predicted = expansion.predict(&held_out.inputs);
            let errors = predicted
                .as_slice()
                .iter()
                .zip(held_out.targets.as_slice())
                .map(|(a, b)| (a - b).powi(2));
            errors.sum::<f64>() / predicted.as_slice().len() as f64
        };
        let few_centres =
            error(solve(&train, covariance, lambda, Some(LOW_RANK_CENTRES), progress)?);
        let good_enough = few_centres <= NEAR_ENOUGH * learned.error
            || few_centres
                <= error(solve(&train.sample(MOST_CENTRES), covariance, lambda, None, progress)?);
        Ok(if good_enough { Self::FewCentres } else { Self::FewerRows })
    }
}

/// Fits ridge, raising `lambda` if its weights are so large that they cancel in `f32`.
pub(in crate::family::kernel) fn fit(
    job: Job<'_>,
    data: &Data,
    covariance: &Covariance,
    lambda: f64,
    plan: Approximation,
) -> Result<FittedExpansion> {
    let sample = (plan == Approximation::FewerRows).then(|| data.sample(MOST_CENTRES));
    let data = sample.as_ref().unwrap_or(data);
    let scale = covariance.largest_diagonal(&data.inputs);
    let spread = summaries(&data.targets)
        .map(|target| target.deviation.max(1e-3 * target.mean.abs()))
        .fold(0.0, f64::max);
    let mut used = lambda;
    let expansion = loop {
        let expansion = solve(data, covariance, used, job.options.centres, job.progress)?;
        let excess = expansion.rounding_error(scale) / (MOST_ROUNDING * spread);
        if !(excess > 1.0 && used < scale) {
            break expansion;
        }
        // The weights shrink no faster than λ grows.
        used = used.max(1e-12 * scale) * excess.clamp(3.0, 1e4);
    };
    let mut fitted = FittedExpansion::new(
        expansion,
        Hyperparameters { lambda: Some(used), ..Default::default() },
    );
    if used != lambda && job.options.lambda.is_some() {
        fitted.notices.push(Notice::LambdaRaised { given: lambda, used });
    }
    Ok(fitted)
}
