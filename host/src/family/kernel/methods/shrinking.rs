//! Shrinking bandwidth, stopped at the training error that does best on held-out rows.

use std::ops::Range;

use rayon::prelude::*;
use smolfit_core::kernel::{Kernel, Shape};
use smolfit_core::shrinking::{Outcome, Schedule, Shrinking, workspace_len};
use smolfit_core::{FitError, Setting};

use super::FittedExpansion;
use super::path::by_fold;
use crate::data::Data;
use crate::error::Result;
use crate::family::kernel::gram::KernelMatrix;
use crate::family::kernel::points::Points;
use crate::family::kernel::{Covariance, Expansion, bandwidth};
use crate::fit::{Hyperparameters, Job};
use crate::math::linalg::Mat;

/// The paper's limit, and its floor.
const MOST_STEPS: usize = 100_000;
const FINE_FLOOR: f64 = 1e-3;
/// With no step size given, the bandwidth halves through at most this many values.
const COARSE_BANDWIDTHS: u8 = 10;

/// The weights at each bandwidth used.
type Levels = Vec<(f64, Vec<f64>)>;

pub(super) fn fit(job: Job<'_>, data: &Data, covariance: &Covariance) -> Result<FittedExpansion> {
    let (options, diameter) = (job.options, bandwidth::diameter(&data.inputs)?);
    let Shape::Radial(radial) = covariance.terms[0].kernel.shape() else {
        return Err(FitError::Invalid(Setting::Bandwidth).into());
    };
    if diameter == 0.0 {
        return Err(FitError::NoSpread.into());
    }
    let mut schedule = Schedule::coarse(diameter, COARSE_BANDWIDTHS);
    if let Some(step_size) = options.step_size {
        schedule = Schedule {
            floor: FINE_FLOOR,
            ratio: 1.0 + step_size,
            step_size: Some(step_size),
            ..schedule
        };
    }
    schedule.speed = options.speed.unwrap_or(schedule.speed);
    schedule.floor = options.floor.unwrap_or(schedule.floor);

    let (data, folds) =
        if options.folds == Some(0) { (data.clone(), Vec::new()) } else { by_fold(data, options) };
    let points = covariance.points::<f64>(&data.inputs);
    let (mut by_target, mut steps) = (Vec::new(), 0);
    for target in 0..data.targets.columns() {
        (job.progress)("shrinking the bandwidth", target, data.targets.columns());
        let run = ShrinkingFit {
            points: &points,
            targets: data.targets.column(target).collect(),
            schedule,
        };
        let enough = run.best_training_error(&folds)?;
        by_target.push(run.follow(0..0, |unexplained, _| {
            steps += usize::from(target == 0);
            unexplained > enough
        })?);
    }

    let mut bandwidths: Vec<f64> = by_target.iter().flatten().map(|level| level.0).collect();
    bandwidths.sort_by(|a, b| b.total_cmp(a));
    bandwidths.dedup();
    let mut weights = Mat::zeros(data.rows(), bandwidths.len() * by_target.len());
    for (target, levels) in by_target.iter().enumerate() {
        for (bandwidth, level) in levels {
            let index = bandwidths.partition_point(|wider| wider > bandwidth);
            weights.col_as_slice_mut(index * by_target.len() + target).copy_from_slice(level);
        }
    }
    let narrowing = bandwidths
        .iter()
        .map(|&bandwidth| Kernel::radial(radial, bandwidth))
        .collect::<Result<_, _>>()?;
    let expansion =
        Expansion { covariance: covariance.clone(), centres: data.inputs, weights, narrowing };
    Ok(FittedExpansion::new(
        expansion,
        Hyperparameters {
            steps_taken: Some(steps as u64),
            narrowest_bandwidth: bandwidths.last().copied(),
            ..Default::default()
        },
    ))
}

struct ShrinkingFit<'a> {
    points: &'a Points<f64>,
    targets: Vec<f64>,
    schedule: Schedule<f64>,
}

impl ShrinkingFit<'_> {
    /// Steps until the method ends, or `go_on(1 − R², held-out loss)` says no.
    fn follow(
        &self,
        held_out: Range<usize>,
        mut go_on: impl FnMut(f64, f64) -> bool,
    ) -> Result<Levels, FitError> {
        let (mut matrix, rows) =
            (KernelMatrix::on_the_fly(self.points.clone()), self.targets.len());
        let mut workspace = vec![0.0; workspace_len(rows)];
        let mut shrinking =
            Shrinking::new(&mut matrix, &self.targets, held_out, self.schedule, &mut workspace)?;
        let (mut levels, mut weights) = (Levels::new(), vec![0.0; rows]);
        for step in 1.. {
            let bandwidth = shrinking.bandwidth();
            let outcome = shrinking.step(&mut matrix, &mut weights)?;
            let ended = !go_on(shrinking.unexplained(), shrinking.held_out_loss())
                || outcome == Outcome::Finished
                || step == MOST_STEPS;
            if ended || outcome == Outcome::Narrowed {
                levels.push((bandwidth, std::mem::replace(&mut weights, vec![0.0; rows])));
            }
            if ended {
                break;
            }
        }
        Ok(levels)
    }

    /// The 1 − R² at which to stop. Folds take different steps, but pass the same training errors.
    fn best_training_error(&self, folds: &[Range<usize>]) -> Result<f64, FitError> {
        let curves = folds.par_iter().map(|held_out| {
            let (mut curve, mut lowest) = (Vec::new(), (0, f64::INFINITY));
            self.follow(held_out.clone(), |unexplained, loss| {
                if loss < 0.999 * lowest.1 {
                    lowest = (curve.len(), loss);
                }
                curve.push((unexplained, loss));
                curve.len() < 2 * lowest.0 + 1000
            })?;
            Ok(curve)
        });
        let curves = curves.collect::<Result<Vec<_>, FitError>>()?;
        let loss = |enough: f64| -> f64 {
            let stops = curves
                .iter()
                .filter_map(|curve| curve.iter().find(|point| point.0 <= enough).or(curve.last()));
            stops.map(|point| point.1).sum()
        };
        let grid = (0..if folds.is_empty() { 0 } else { 70 }).map(|point| 0.9_f64.powi(point));
        Ok(grid.min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(0.0))
    }
}
