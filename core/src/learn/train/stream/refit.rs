//! A refit, slice by slice: copy the pool, standardise it, tune, solve and publish.

use zerocopy::IntoBytes;

use super::block::{Block, KERNEL, insert_sorted};
use super::layout::{FEWEST, Parts, Progress, Stream};
use crate::learn::noise::clip;
use crate::learn::train::problem::write_unlabelled;
use crate::math::rows::Rows;
use crate::math::scaling::Scaling;
use crate::math::{FitError, Real};
use crate::model::Output;
use crate::model::kernel_sum::{self, InputMap, TermParts};

/// The changes of tuning that a refit tries.
const TRIALS: usize = 4;
/// The passes of block Gauss-Seidel over all prototypes. One block needs only one.
const SWEEPS: usize = 8;
/// The slices that a block's residuals are spread over.
const RESIDUAL_SLICES: usize = 2;
/// The farthest that a prototype of one sample may put its standardised target.
const LONE_TARGET: f32 = 8.0;

const IDLE: u32 = 0;
const STANDARDISING: u32 = 1;
const TUNING: u32 = 2;
const SOLVING: u32 = 3;

impl Stream<'_> {
    /// Does one slice of refitting, and says whether more is waiting.
    ///
    /// Samples may arrive between any two slices. The model changes only as a refit ends well.
    pub fn step(&mut self) -> bool {
        let Some(mut parts) = self.parts() else { return false };
        if parts.has_work() && parts.advance().unwrap_or(true) {
            // Whether it was published or failed, this refit is over.
            parts.counters.owed -= 1;
            parts.progress.stage = IDLE;
        }
        parts.has_work()
    }
}

impl Parts<'_> {
    fn has_work(&self) -> bool {
        self.counters.owed > 0 && self.counters.prototypes as usize >= FEWEST
    }

    pub(super) fn inputs(&self) -> usize {
        self.point.len().max(1)
    }

    pub(super) fn rows(&self) -> usize {
        (self.progress.rows as usize).min(self.targets.len())
    }

    /// Does the next slice, and says whether that has published the model.
    fn advance(&mut self) -> Result<bool, FitError> {
        let Progress { stage, place, .. } = *self.progress;
        let stage_is_over = match stage {
            IDLE => {
                self.copy_pool();
                true
            }
            STANDARDISING => self.standardise(place as usize),
            TUNING => self.tune(place as usize),
            SOLVING => self.solve(place as usize)?,
            _ => return self.publish().map(|()| true),
        };
        (self.progress.stage, self.progress.place) =
            if stage_is_over { (stage + 1, 0) } else { (stage, place.saturating_add(1)) };
        Ok(false)
    }

    fn copy_pool(&mut self) {
        let rows = self.counters.prototypes;
        *self.progress = Progress { stage: IDLE, place: 0, rows, gain: 0.0, widest_gap: 0.0 };
        let inputs = self.inputs();
        let copies =
            self.centres.chunks_exact_mut(inputs).zip(&mut *self.targets).zip(&mut *self.counts);
        for (row, ((centre, target), count)) in
            self.pool.chunks_exact(inputs.saturating_add(2)).zip(copies)
        {
            centre
                .iter_mut()
                .chain([target, count])
                .zip(row)
                .for_each(|(copy, &value)| *copy = value);
        }
    }

    /// Standardises one column. The last is the target.
    fn standardise(&mut self, column: usize) -> bool {
        let (inputs, rows) = (self.inputs(), self.rows());
        let (values, stride) = match self.centres.get_mut(column..) {
            Some(centres) if column < inputs => (centres, inputs),
            _ => (&mut *self.targets, 1),
        };
        let sorted = self.weights.get_mut(..rows).unwrap_or_default();
        let scaling = robust_scaling(values.iter().copied().step_by(stride), sorted);
        for value in values.iter_mut().step_by(stride).take(rows) {
            *value = clip(scaling.apply(*value), 1e6);
        }
        if let Some(slot) = self.scalings.get_mut(column) {
            *slot = scaling;
        }
        if column < inputs {
            return false;
        }
        // One sample alone does not get to pull the whole fit to a wild target.
        for (target, _) in
            self.targets.iter_mut().zip(&*self.counts).filter(|(_, count)| **count <= 1.0)
        {
            *target = clip(*target, LONE_TARGET);
        }
        self.weights.fill(0.0);
        true
    }

    /// Scores one block, with or without the change on trial. After the last block it judges.
    fn tune(&mut self, slice: usize) -> bool {
        let (blocks, turn) = (Block::count(self.rows()), self.counters.turn);
        let (trial, index, is_changed) = (slice / 2 / blocks, slice / 2 % blocks, slice % 2 == 1);
        let block = self.neighbourhood(&Block::new(self.rows(), trial + turn as usize, index));
        let misfit = self.misfit(&block, is_changed.then_some(turn)).unwrap_or(f32::INFINITY);
        self.progress.gain += if is_changed { -misfit } else { misfit };
        if !(is_changed && index + 1 == blocks) {
            return false;
        }
        if self.progress.gain > self.tuning.price(turn) * blocks as f32 {
            self.tuning.accept(turn); // and it is tried again
        } else {
            self.counters.turn = turn.wrapping_add(1).checked_rem(self.tuning.turns()).unwrap_or(0);
        }
        self.progress.gain = 0.0;
        trial + 1 >= TRIALS
    }

    /// Finds some of a block's residuals or, once it has them all, the weights that remove them.
    fn solve(&mut self, slice: usize) -> Result<bool, FitError> {
        let (blocks, visit) = (Block::count(self.rows()), slice / (RESIDUAL_SLICES + 1));
        let block = Block::new(self.rows(), visit / blocks, visit % blocks);
        match slice % (RESIDUAL_SLICES + 1) {
            RESIDUAL_SLICES => self.relax(&block)?,
            share => {
                self.find_residuals(&block, share, RESIDUAL_SLICES);
                return Ok(false);
            }
        }
        Ok(blocks == 1 || visit + 1 >= SWEEPS * blocks)
    }

    fn publish(&mut self) -> Result<(), FitError> {
        let (inputs, rows, levels) = (self.inputs(), self.rows(), self.tuning.after(None));
        let (Some((target, scalings)), Some((&target_span, spans))) =
            (self.scalings.split_last_mut(), self.spans.split_last())
        else {
            return Err(FitError::Mismatched);
        };
        let centres = self.centres.get_mut(..rows * inputs).unwrap_or_default();
        let mut widest = 0.0;
        for (input, (scaling, metric)) in scalings.iter_mut().zip(&mut *self.metric).enumerate() {
            let relevance = levels.relevance(input);
            *metric = scaling.factor * levels.pooling(input);
            scaling.factor *= relevance;
            centres.iter_mut().skip(input).step_by(inputs).for_each(|value| *value *= relevance);
            widest = relevance.larger(widest);
        }

        let centres = Rows::new(centres, inputs)?;
        let weights = Rows::new(self.weights.get(..rows).unwrap_or_default(), rows)?;
        let term = TermParts {
            kernels: &[KERNEL],
            map: InputMap::scaling(scalings),
            centres,
            weights,
            units: &[if target.factor > 0.0 { 1.0 / target.factor } else { 0.0 }],
            squared_reach: kernel_sum::squared_reach(self.progress.widest_gap, widest * widest),
        };
        let (spans, output) = (spans.iter().copied(), Output::unvalidated(target_span));
        let bytes =
            write_unlabelled(self.matrix.as_mut_bytes(), spans, output, target.offset, term)?;
        bytes.write_to_prefix(self.model.as_mut_bytes()).map_err(|_| FitError::Mismatched)
    }
}

/// The scaling that sends the 10th and 90th percentiles to ∓1.25, as standardising does to normal
/// values, and that a few wild ones do not move. It takes as many values as `sorted` holds.
fn robust_scaling(values: impl Iterator<Item = f32>, sorted: &mut [f32]) -> Scaling<f32> {
    sorted.fill(f32::INFINITY);
    for (filled, value) in values.take(sorted.len()).enumerate() {
        insert_sorted(sorted.get_mut(..=filled).unwrap_or_default(), value, |it| it);
    }
    let between = |tail: usize| match sorted.get(tail..sorted.len() - tail) {
        Some(&[low, .., high]) if high > low => {
            Some(Scaling { offset: 0.5 * (low + high), factor: 2.5 / (high - low) })
        }
        _ => None,
    };
    let constant = Scaling { offset: sorted.first().copied().unwrap_or_default(), factor: 0.0 };
    between(sorted.len() / 10).or_else(|| between(0)).unwrap_or(constant)
}
