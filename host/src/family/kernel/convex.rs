//! Kernel ridge with λ from [convex tuning](crate::convex). With its intercept, that is the
//! least-squares SVM.

use super::Covariance;
use super::methods::FittedExpansion;
use super::ridge::{self, Approximation, MOST_CENTRES};
use crate::data::{Data, Scales};
use crate::error::Result;
use crate::fit::{Job, held_out_sets};
use crate::math::Matrix;
use crate::math::convex::{self, Tuning};
use crate::math::linalg::{self, Mat};

/// Each fold needs an eigendecomposition, so tuning looks at about this many rows at most.
const MOST_ROWS: usize = 2_000;
/// So many rows of a validation set are among them, however small its share of the file.
const SURE_ROWS: usize = 400;

/// Tunes and fits standardised `data`. The intercepts go into `scales`.
pub(super) fn fit(
    job: Job<'_>,
    data: &Data,
    covariance: &Covariance,
    plan: Approximation,
    scales: &mut Scales,
) -> Result<(FittedExpansion, Tuning)> {
    let has_intercept = !job.options.no_scaling;
    let tuning = tune(job, data, covariance, has_intercept)?;
    // With this many rows the fit is approximate, so the targets' means serve as intercepts.
    if !has_intercept || data.rows() > MOST_CENTRES {
        return Ok((ridge::fit(job, data, covariance, tuning.lambda, plan)?, tuning));
    }

    // With A = K + λI, the weights A⁻¹(y − intercept) must sum to zero. So fit a target of ones too.
    let targets = data.targets.columns();
    let with_ones = Matrix::from_fn(data.rows(), targets + 1, |row, target| {
        *data.targets.row(row).get(target).unwrap_or(&1.0)
    });
    let mut fitted = ridge::fit(
        job,
        &Data { targets: with_ones, ..data.clone() },
        covariance,
        tuning.lambda,
        plan,
    )?;
    let weights = &fitted.expansion.weights;
    let intercepts: Vec<_> =
        (0..targets).map(|target| weights.col(target).sum() / weights.col(targets).sum()).collect();
    fitted.expansion.weights = Mat::from_fn(weights.nrows(), targets, |centre, target| {
        weights[(centre, target)] - intercepts[target] * weights[(centre, targets)]
    });
    for (target, intercept) in intercepts.into_iter().enumerate() {
        scales.recentre(target, intercept);
    }
    Ok((fitted, tuning))
}

fn tune(job: Job<'_>, data: &Data, covariance: &Covariance, has_intercept: bool) -> Result<Tuning> {
    (job.progress)("convex tuning", 0, 1);
    let mut held_out = held_out_sets(data, job.options)?;
    let mut rows = data.sample_rows(MOST_ROWS);
    if let [validation] = held_out.as_slice() {
        rows.extend(validation.iter().rev().take(SURE_ROWS));
        rows.sort_unstable();
        rows.dedup();
    }
    for set in &mut held_out {
        *set = set.iter().filter_map(|row| rows.binary_search(row).ok()).collect();
    }
    held_out.retain(|set| !set.is_empty());

    let sample = data.select_rows(&rows);
    let kernel = covariance.points::<f64>(&sample.inputs).lower(linalg::threads_for(rows.len()));
    convex::tune_shared(
        kernel.view(),
        &sample.targets,
        &held_out,
        has_intercept,
        job.options.loss.unwrap_or_default(),
    )
}
