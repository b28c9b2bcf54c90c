//! Kernel regression with an explicit ℓ1 or ℓ∞ penalty: minimise ½aᵀKa − yᵀa + λP(a).

use smolfit_core::penalty::Penalty;
use smolfit_core::proximal::{Proximal, workspace_len};

use super::FittedExpansion;
use super::path::{BestStrength, cross_validate};
use crate::data::Data;
use crate::error::{Notice, Result};
use crate::family::kernel::gram::KernelMatrix;
use crate::family::kernel::merge::merge_repeats;
use crate::family::kernel::{Covariance, Expansion};
use crate::fit::{Choice, Hyperparameters, Job, Options};
use crate::math::linalg::Mat;

/// The path runs from the λ that makes every weight zero, down by this ratio.
const PATH_RATIO: f64 = 0.7;
const PATH_POINTS: i32 = 20;

/// How closely to solve: a tolerance on the optimality test, and the most steps.
#[derive(Clone, Copy)]
struct Convergence {
    tolerance: f64,
    steps: u32,
}

/// Each point of a path starts from the last, and has only to be ranked.
const SEARCH: Convergence = Convergence { tolerance: 1e-4, steps: 300 };
/// A λ that the user gives is solved to this tolerance, unless that would visit more entries of K
/// than this.
const EXACT: f64 = 1e-8;
const MOST_WORK: f64 = 2e10;

pub(super) fn given_lambda(options: &Options) -> Option<f64> {
    if let Some(Choice::Value(lambda)) = options.lambda { Some(lambda) } else { None }
}

pub(super) fn fit(
    job: Job<'_>,
    penalty: Penalty<'_, f64>,
    data: &Data,
    covariance: &Covariance,
) -> Result<FittedExpansion> {
    // With repeated rows the objective can fall without bound.
    let (merged, _) = merge_repeats(data);
    let steps = (MOST_WORK / (merged.rows() as f64).powi(2)).clamp(1e3, 1e5) as u32;
    let (lambda, effort) = match given_lambda(job.options) {
        Some(lambda) => (lambda, Convergence { tolerance: EXACT, steps }),
        // Solve only as precisely as on the folds, because their scores include the effect of
        // stopping early.
        None => (
            choose(job, penalty, data, covariance)?.strength * zeroing_lambda(penalty, &merged),
            SEARCH,
        ),
    };
    (job.progress)("solving", 0, 1);
    let mut solution = Mat::new();
    let lambdas: Vec<f64> = match given_lambda(job.options) {
        Some(_) => vec![lambda],
        None => fractions()
            .map(|fraction| fraction * zeroing_lambda(penalty, &merged))
            .take_while(|&on_path| on_path >= lambda)
            .collect(),
    };
    let converged = walk(penalty, &merged, covariance, &lambdas, effort, &mut |weights| {
        solution = weights;
        true
    })?;
    let mut fitted = FittedExpansion::new(
        Expansion::new(covariance.clone(), merged.inputs, solution),
        Hyperparameters { lambda: Some(lambda), ..Default::default() },
    );
    if !converged && given_lambda(job.options).is_some() {
        fitted.notices.push(Notice::KernelUnconverged { steps });
    }
    Ok(fitted)
}

/// The best λ, as a fraction of the one that makes every weight zero: that of ℓ∞ grows with the rows.
pub(in crate::family::kernel) fn choose(
    job: Job<'_>,
    penalty: Penalty<'_, f64>,
    data: &Data,
    covariance: &Covariance,
) -> Result<BestStrength> {
    (job.progress)("choosing lambda", 0, 1);
    let loss: fn(f64) -> f64 =
        if matches!(penalty, Penalty::Linf) { f64::abs } else { |error| error * error };
    cross_validate(
        data,
        covariance,
        job.options.tuning_folds(),
        &fractions().collect::<Vec<_>>(),
        loss,
        |train, show| {
            let (merged, _) = merge_repeats(train);
            let lambdas: Vec<f64> =
                fractions().map(|fraction| fraction * zeroing_lambda(penalty, &merged)).collect();
            walk(penalty, &merged, covariance, &lambdas, SEARCH, &mut |weights| {
                show(&merged, weights)
            })
            .map(drop)
        },
    )
}

/// From 1 down. For ℓ∞, λ is the total absolute residual, of which outliers can be nearly all, so
/// the path starts with small steps.
fn fractions() -> impl Iterator<Item = f64> {
    (-PATH_POINTS / 2..PATH_POINTS).map(|point| 1.0 / (1.0 + PATH_RATIO.powi(-point)))
}

fn zeroing_lambda(penalty: Penalty<'_, f64>, data: &Data) -> f64 {
    let targets =
        (0..data.targets.columns()).map(|target| data.targets.column(target).collect::<Vec<_>>());
    targets.filter_map(|targets| penalty.zeroing_strength(&targets)).fold(0.0, f64::max)
}

/// Solves for each of `lambdas` from the last solution, until `show` declines. Says whether the
/// last passed the optimality test.
fn walk(
    penalty: Penalty<'_, f64>,
    data: &Data,
    covariance: &Covariance,
    lambdas: &[f64],
    Convergence { tolerance, steps }: Convergence,
    show: &mut dyn FnMut(Mat<f64>) -> bool,
) -> Result<bool> {
    let matrix = KernelMatrix::cached(covariance.points::<f64>(&data.inputs));
    let targets: Vec<Vec<f64>> =
        (0..data.targets.columns()).map(|target| data.targets.column(target).collect()).collect();
    let mut workspaces = vec![vec![0.0; workspace_len(data.rows())]; targets.len()];
    let solvers = targets.iter().zip(&mut workspaces).map(|(targets, workspace)| {
        Proximal::new(&matrix, targets, penalty, lambdas[0], workspace)
    });
    let mut solvers = solvers.collect::<Result<Vec<_>, _>>()?;
    let mut converged = true;
    for &lambda in lambdas {
        converged = true;
        for solver in &mut solvers {
            solver.set_lambda(lambda)?;
            converged &= solver.solve(&matrix, tolerance, steps)?;
        }
        if !show(Mat::from_fn(data.rows(), solvers.len(), |row, target| {
            solvers[target].weights()[row]
        })) {
            break;
        }
    }
    Ok(converged)
}
