//! Kernel descent, with the number of steps chosen by k-fold cross-validation.
//!
//! The folds and the final fit advance together, so each step reads K once for all of them.

use std::ops::Range;

use smolfit_core::descent::{Descent, Rule, Settings, workspace_len};
use smolfit_core::early_stopping::EarlyStopping;
use smolfit_core::gram::{Gram, largest_eigenvalue};
use smolfit_core::{FitError, Setting};

use super::FittedExpansion;
use super::path::by_fold;
use crate::data::Data;
use crate::error::{Error, Notice, Result, TrainError};
use crate::family::kernel::gram::KernelMatrix;
use crate::family::kernel::{Covariance, Expansion};
use crate::fit::{Hyperparameters, Job};
use crate::math::linalg::{Float, Mat};

/// Above this many rows a step is bound by memory, and `f32` halves that.
const MOST_ROWS_IN_F64: usize = 512;
/// A search visits about this many entries of K at most, and takes from 1,000 to 20,000 steps.
const SEARCH_WORK: f64 = 4e9;

/// One target's descent.
struct StoppedDescent {
    weights: Vec<f64>,
    steps: u32,
    step_size: f64,
    loss: f64,
    /// The search ran out of steps while the error was still falling.
    cut_short: bool,
    curve: Vec<(u32, f64)>,
}

pub(super) fn fit(
    job: Job<'_>,
    rule: Rule<f64>,
    data: &Data,
    covariance: &Covariance,
) -> Result<FittedExpansion> {
    let (data, outcomes) = run(job, rule, data, covariance)?;
    let weights =
        Mat::from_fn(data.rows(), outcomes.len(), |row, target| outcomes[target].weights[row]);
    let used = Hyperparameters {
        steps: Some(outcomes[0].steps.into()),
        step_size: Some(outcomes[0].step_size),
        momentum: Some(momentum(job, rule)),
        ..Default::default()
    };
    let mut fitted =
        FittedExpansion::new(Expansion::new(covariance.clone(), data.inputs, weights), used);
    fitted.curve.clone_from(&outcomes[0].curve);
    if outcomes.iter().any(|outcome| outcome.cut_short) {
        fitted.notices.push(Notice::StillImproving);
    }
    Ok(fitted)
}

pub(super) fn held_out_loss(
    job: Job<'_>,
    rule: Rule<f64>,
    data: &Data,
    covariance: &Covariance,
) -> Result<f64> {
    Ok(run(job, rule, data, covariance)?.1.iter().map(|outcome| outcome.loss).sum())
}

/// Left to itself, gradient descent takes momentum, which gets as far in a tenth of the steps.
fn momentum(job: Job<'_>, rule: Rule<f64>) -> f64 {
    let free = job.options.steps.is_none() && job.options.step_size.is_none();
    job.options.momentum.unwrap_or(if free && rule == Rule::Gradient { 0.9 } else { 0.0 })
}

/// The rows in the order of the weights, and each target's outcome.
fn run(
    job: Job<'_>,
    rule: Rule<f64>,
    data: &Data,
    covariance: &Covariance,
) -> Result<(Data, Vec<StoppedDescent>)> {
    let (data, folds) = match job.options.steps {
        Some(_) => (data.clone(), Vec::new()),
        None => by_fold(data, job.options),
    };
    let outcomes = match data.rows() > MOST_ROWS_IN_F64 {
        true => run_in::<f32>(job, rule, &data, &folds, covariance)?,
        false => run_in::<f64>(job, rule, &data, &folds, covariance)?,
    };
    Ok((data, outcomes))
}

fn run_in<T: Float>(
    job: Job<'_>,
    rule: Rule<f64>,
    data: &Data,
    folds: &[Range<usize>],
    covariance: &Covariance,
) -> Result<Vec<StoppedDescent>> {
    let points = covariance.points::<T>(&data.inputs);
    // A coordinate step needs one column, which is quicker to compute than all of K is to store.
    let matrix = if rule == Rule::Coordinate {
        KernelMatrix::on_the_fly(points)
    } else {
        KernelMatrix::cached(points)
    };
    let settings = Settings {
        rule: match rule {
            Rule::Gradient => Rule::Gradient,
            Rule::Sign => Rule::Sign,
            Rule::Coordinate => Rule::Coordinate,
            Rule::Elastic { alpha } => Rule::Elastic { alpha: T::narrow(alpha) },
        },
        momentum: T::narrow(Setting::Momentum.check(momentum(job, rule))?),
        step_size: job.options.step_size.map(T::narrow),
    };
    let outcomes = (0..data.targets.columns()).map(|target| {
        let targets: Vec<T> = data.targets.column(target).map(T::narrow).collect();
        descend(job, &matrix, &targets, folds, settings)
            .map_err(|error| explain(error, &matrix, job))
    });
    outcomes.collect()
}

fn descend<T: Float>(
    job: Job<'_>,
    matrix: &KernelMatrix<T>,
    targets: &[T],
    folds: &[Range<usize>],
    settings: Settings<T>,
) -> Result<StoppedDescent, FitError> {
    let rows = targets.len();
    let mut workspace = vec![T::ZERO; workspace_len(rows) * (folds.len() + 1)];
    let step_size = settings.step_size_for(matrix, targets, &mut workspace)?;
    let mut descents = Vec::new();
    for (held_out, workspace) in
        std::iter::once(&(0..0)).chain(folds).zip(workspace.chunks_mut(workspace_len(rows)))
    {
        let mut descent = Descent::new(
            matrix,
            targets,
            Settings { step_size: Some(step_size), ..settings },
            workspace,
        )?;
        descent.restart(held_out.clone());
        descents.push(descent);
    }
    let step = |descents: &mut [Descent<'_, T>]| {
        let products =
            descents.iter_mut().map(Descent::advance).map(|product| (product.weights, product.sum));
        matrix.accumulate_many(&mut products.collect::<Vec<_>>());
        descents.iter().try_for_each(Descent::check)
    };
    let loss = |descents: &[Descent<'_, T>]| {
        descents.iter().map(|descent| descent.held_out_loss().widen()).sum::<f64>()
    };
    let weights =
        |descent: &Descent<'_, T>| descent.weights().iter().map(|weight| weight.widen()).collect();
    let mut outcome = StoppedDescent {
        weights: weights(&descents[0]),
        steps: 0,
        step_size: step_size.widen(),
        loss: 0.0,
        cut_short: false,
        curve: Vec::new(),
    };

    if let Some(steps) = job.options.steps {
        for done in 0..steps {
            if done % 16 == 0 {
                (job.progress)("descending", done as usize, steps as usize);
            }
            step(&mut descents)?;
        }
        return Ok(StoppedDescent { weights: weights(&descents[0]), steps, ..outcome });
    }
    let entries_per_step =
        rows as f64 * if matches!(settings.rule, Rule::Coordinate) { 32.0 } else { rows as f64 };
    let limit = (SEARCH_WORK / entries_per_step).clamp(1e3, 2e4) as u32;
    let first_loss = loss(&descents);
    let mut stopping = EarlyStopping::new(first_loss, limit);
    let mut searching = true;
    while searching {
        if stopping.steps() % 16 == 0 {
            (job.progress)("finding when to stop", stopping.steps() as usize, limit as usize);
        }
        step(&mut descents)?;
        let latest = (stopping.steps() + 1, loss(&descents));
        searching = stopping.observe(latest.1);
        if first_loss > 0.0
            && outcome.curve.last().is_none_or(|last| latest.0 > last.0 + last.0 / 16)
        {
            outcome.curve.push((latest.0, latest.1 / first_loss));
        }
        if stopping.best_steps() == stopping.steps() {
            outcome.weights = weights(&descents[0]);
        }
    }
    let steps = stopping.best_steps();
    if let (Err(place), true) =
        (outcome.curve.binary_search_by_key(&steps, |point| point.0), first_loss > 0.0)
    {
        outcome.curve.insert(place, (steps, stopping.best_loss() / first_loss));
    }
    Ok(StoppedDescent {
        steps,
        loss: stopping.best_loss(),
        cut_short: steps > limit - limit / 10,
        ..outcome
    })
}

/// Names the step size that diverged, and one that would not.
fn explain<T: Float>(error: FitError, matrix: &KernelMatrix<T>, job: Job<'_>) -> Error {
    let (FitError::Diverged, Some(given)) = (error, job.options.step_size) else {
        return error.into();
    };
    let scratch = || vec![T::ZERO; matrix.size()];
    let limit = 2.0 / largest_eigenvalue(matrix, &mut scratch(), &mut scratch()).widen();
    TrainError::DescentDiverged { given, limit }.into()
}
