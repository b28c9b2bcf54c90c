//! Honest ways to split the rows. Every error that is printed or tuned on comes from these folds.

use rand::seq::SliceRandom;

use super::set_points::is_sparse;
use super::{Data, Stream};
use crate::math::{Matrix, summaries};

/// One split of the rows. Both lists are in ascending order.
#[derive(Clone, Debug)]
pub(crate) struct Fold {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// How much to hold out, for one purpose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HoldOut {
    /// The ways in which the rows are split, unless a fold would then be over `most_rows`.
    folds: usize,
    most_rows: usize,
    /// Folds are taken until this many points have been held out.
    enough: usize,
    /// With fewer points, holding some out says little, and may leave too few to fit.
    pub fewest: usize,
    /// Whether the outermost of a few points are never held out. To predict one is to extrapolate,
    /// which a model is not asked to do.
    keeps_ends: bool,
}

impl HoldOut {
    /// For the error that is printed. More rows would sharpen the interval's coverage by under half
    /// a point.
    pub const REPORT: Self =
        Self { folds: 5, most_rows: 5_000, enough: 150, fewest: 6, keeps_ends: true };
    /// For comparing models on the same rows, which takes fewer.
    pub const COMPARISON: Self = Self { most_rows: 10_000, enough: 60, ..Self::REPORT };
    /// For one check that is made again and again, as in early stopping.
    pub const CHECK: Self =
        Self { folds: 6, most_rows: 3_000, enough: 1, fewest: 12, keeps_ends: false };
    /// For choosing between two solvers, each of which takes long.
    pub const SOLVER: Self = Self { folds: 2, most_rows: 5_000, ..Self::CHECK };
    /// For tuning along a path, where each fold costs a whole descent.
    pub const PATH: Self =
        Self { folds: 5, most_rows: usize::MAX, enough: 500, fewest: 2, keeps_ends: false };

    /// All of as many `folds` as the user asks for, if that is two or more.
    pub fn or_all_of(self, folds: Option<usize>) -> Self {
        match folds {
            Some(folds @ 2..) => Self { folds, most_rows: usize::MAX, enough: usize::MAX, ..self },
            _ => self,
        }
    }
}

impl Data {
    /// The folds for a `purpose`. There are none if the points are too few.
    pub fn hold_out(&self, purpose: HoldOut) -> impl Iterator<Item = Fold> + use<> {
        let points = self.points();
        let count = (self.rows() / purpose.most_rows).max(purpose.folds).min(points);
        let needed = purpose.enough.saturating_mul(count).div_ceil(points.max(1));
        let mut numbers = self.fold_numbers(count);
        if purpose.keeps_ends && (self.set_points.is_some() || is_sparse(self)) {
            let ends = self.outermost_points();
            for (row, number) in numbers.iter_mut().enumerate() {
                if ends.contains(&self.point_of(row)) {
                    *number = count;
                }
            }
        }
        let folds = split(numbers, if points < purpose.fewest { 0 } else { count });
        folds.filter(|fold| !fold.held_out.is_empty()).take(needed)
    }

    /// Splits all the rows `count` ways, or into single points if there are fewer.
    pub fn folds(&self, count: usize) -> impl ExactSizeIterator<Item = Fold> + Clone + use<> {
        let count = count.min(self.points());
        split(self.fold_numbers(count), count)
    }

    /// For each row, a number that it shares with the rows that must be left out along with it.
    pub fn companions(&self) -> Vec<usize> {
        const BLOCKS: usize = 10;
        match self.correlation_time {
            Some(_) => self.fold_numbers(BLOCKS.min(self.rows())),
            None => (0..self.rows()).map(|row| self.point_of(row)).collect(),
        }
    }

    /// Each row's fold. Rows are near twins if they share a set point, or follow each other in a
    /// log. To leave a held-out row's twins in training would flatter the fit.
    fn fold_numbers(&self, count: usize) -> Vec<usize> {
        let rows = self.rows();
        if let Some(time) = self.correlation_time {
            let blocks_per_fold =
                ((rows as f64 / (10.0 * time * count as f64)) as usize).clamp(2, 10);
            let blocks = (count * blocks_per_fold).min(rows);
            // The first fold, often the only one, starts away from the file's edge.
            return (0..rows)
                .map(|row| (row * blocks / rows + count.div_ceil(2)) % count)
                .collect();
        }
        let mut numbers: Vec<usize> = (0..self.points()).map(|point| point % count).collect();
        if self.inputs.columns() == 1 && (self.set_points.is_some() || is_sparse(self)) {
            // With one input, deal the points to the folds in sorted order, so that no fold holds
            // out two neighbours.
            let mut order: Vec<usize> = (0..rows).collect();
            order.sort_by(|&a, &b| self.inputs[(a, 0)].total_cmp(&self.inputs[(b, 0)]));
            let (mut is_seen, mut rank) = (vec![false; numbers.len()], 0);
            for point in order.into_iter().map(|row| self.point_of(row)) {
                if !std::mem::replace(&mut is_seen[point], true) {
                    (numbers[point], rank) = (rank % count, rank + 1);
                }
            }
        } else {
            numbers.shuffle(&mut self.rng(Stream::Folds));
        }
        (0..rows).map(|row| numbers[self.point_of(row)]).collect()
    }

    /// The points at either end of the input that has most to do with the first target.
    fn outermost_points(&self) -> Vec<usize> {
        let values = self.inputs.column(self.reading(0)).enumerate();
        let by_value = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1);
        let ends = [values.clone().min_by(by_value), values.max_by(by_value)];
        ends.into_iter().flatten().map(|(row, _)| self.point_of(row)).collect()
    }
}

fn split(numbers: Vec<usize>, count: usize) -> impl ExactSizeIterator<Item = Fold> + Clone {
    (0..count).map(move |fold| {
        let (held_out, train) = (0..numbers.len()).partition(|&row| numbers[row] == fold);
        Fold { train, held_out }
    })
}

/// Rows are serial if a target and an input both resemble their values one row earlier. A file
/// that is merely sorted, by its targets or along a sweep of its inputs, is not.
pub(super) fn correlation_time(inputs: &Matrix, targets: &Matrix) -> Option<f64> {
    let is_sorted = |matrix: &Matrix| {
        (0..matrix.columns())
            .all(|j| matrix.column(j).is_sorted() || matrix.column(j).map(|x| -x).is_sorted())
    };
    let strongest = |matrix: &Matrix| {
        let correlations = summaries(matrix).enumerate().map(|(column, summary)| {
            let scaled = matrix.column(column).map(|value| summary.scaling().apply(value));
            scaled.clone().zip(scaled.skip(1)).map(|(a, b)| a * b).sum::<f64>()
                / matrix.rows() as f64
        });
        correlations.fold(0.0, f64::max)
    };
    // Independent rows give a correlation of about 1/√n.
    let threshold = (4.0 / (inputs.rows() as f64).sqrt()).max(0.3);
    let correlation = strongest(targets);
    let serial = correlation > threshold
        && strongest(inputs) > threshold
        && !is_sorted(inputs)
        && !is_sorted(targets);
    serial.then(|| -correlation.ln().recip())
}
