//! Cross-validation along a path of ever weaker regularisation.

use std::ops::Range;

use rayon::prelude::*;
use smolfit_core::early_stopping::{EarlyStopping, Patience};

use crate::data::{Data, HoldOut};
use crate::error::Result;
use crate::family::kernel::{Covariance, select};
use crate::fit::Options;
use crate::math::linalg::Mat;
use crate::math::lowest;

/// Four points past its best, a fold's loss is taken to be rising for good. A tie counts as
/// progress, since a path may be level before it falls.
const PATIENCE: Patience = Patience { progress: 1.0 + f32::EPSILON, deadline: |point| point + 4 };

/// The best point of a path.
pub(in crate::family::kernel) struct BestStrength {
    pub strength: f64,
    pub loss: f64,
}

/// The rows reordered so that each fold holds out one stretch; and the stretches to try. Unless the
/// user names a number of folds, those are as few as hold enough rows.
pub(super) fn by_fold(data: &Data, options: &Options) -> (Data, Vec<Range<usize>>) {
    let (mut order, mut stretches, mut rest) = (Vec::new(), Vec::new(), vec![true; data.rows()]);
    for fold in data.hold_out(HoldOut::PATH.or_all_of(options.folds)) {
        stretches.push(order.len()..order.len() + fold.held_out.len());
        fold.held_out.iter().for_each(|&row| rest[row] = false);
        order.extend(fold.held_out);
    }
    order.extend((0..data.rows()).filter(|&row| rest[row]));
    (data.select_rows(&order), stretches)
}

/// Scores a path on each fold of a sample of `data`.
///
/// `walk` fits the rows that it is given at each of `strengths` in turn. It shows each fit's centres
/// and weights to its callback, and may stop when that returns false.
pub(super) fn cross_validate(
    data: &Data,
    covariance: &Covariance,
    folds: usize,
    strengths: &[f64],
    loss: fn(f64) -> f64,
    walk: impl Fn(&Data, &mut dyn FnMut(&Data, Mat<f64>) -> bool) -> Result<()> + Sync,
) -> Result<BestStrength> {
    let data = data.sample(select::MOST_ROWS);
    let folds: Vec<_> = data.folds(folds).collect();
    let curves = folds.par_iter().map(|fold| {
        let held_out = data.select_rows(&fold.held_out);
        let points = covariance.points::<f32>(&held_out.inputs);
        let (mut curve, mut stopping) = (Vec::new(), EarlyStopping::new(f64::INFINITY, u32::MAX));
        walk(&data.select_rows(&fold.train), &mut |centres, weights| {
            let predicted = points.predict(&covariance.points(&centres.inputs), weights.as_ref());
            let pairs = predicted.as_slice().iter().zip(held_out.targets.as_slice());
            let total: f64 = pairs.map(|(a, b)| loss(a - b)).sum();
            curve.push(total);
            stopping.observe_after(1, total, PATIENCE)
        })?;
        Ok(curve)
    });
    let curves = curves.collect::<Result<Vec<_>>>()?;
    let total =
        |point: usize| curves.iter().filter_map(|curve| curve.get(point).or(curve.last())).sum();
    let longest = curves.iter().map(Vec::len).max().unwrap_or(0);
    let scored = strengths.iter().copied().zip((0..longest).map(total));
    let (strength, loss) = lowest(scored).unwrap_or((strengths[0], 0.0));
    Ok(BestStrength { strength, loss })
}
