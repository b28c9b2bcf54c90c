//! Taking a sample into the pool of prototypes, by Ward's criterion.

use zerocopy::IntoBytes;

use super::block::squared_gap;
use super::layout::{Parts, Stream};
use crate::learn::noise::Noise;
use crate::math::{FitError, Real};
use crate::model::{Coverage, KernelSum, Model, Span};

/// A prototype counts as no more samples than this, so that old ones fade.
const MOST_SAMPLES: f32 = 1024.0;
/// A target counts as no farther from the model than this many mean absolute errors.
const GATE: f32 = 8.0;
/// Sums and differences of readings up to this are finite.
const LARGEST: f32 = 1e36;

/// The mean of some samples.
#[derive(Clone, Copy)]
struct Prototype<'a> {
    inputs: &'a [f32],
    target: f32,
    count: f32,
}

impl<'a> Prototype<'a> {
    #[inline(always)]
    fn of(row: &'a [f32]) -> Self {
        let (inputs, &[target, count]) = row.split_last_chunk().unwrap_or((&[], &[0.0; 2]));
        Self { inputs, target, count }
    }

    fn write(self, row: &mut [f32]) {
        let values = self.inputs.iter().copied().chain([self.target, self.count]);
        row.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    }

    /// What merging with `other` adds to the samples' squared distances from their prototypes.
    #[inline(always)]
    fn cost(self, other: Prototype<'_>, metric: &[f32]) -> f32 {
        squared_gap(self.inputs, other.inputs, metric) * self.count * other.count
            / (self.count + other.count)
    }
}

impl Stream<'_> {
    /// Takes in a sample, in raw units, at a cost of O(capacity · inputs). After an error, nothing
    /// has changed.
    pub fn push(&mut self, inputs: &[f32], target: f32) -> Result<(), FitError> {
        if inputs.len() != self.inputs {
            return Err(FitError::Mismatched);
        }
        if !inputs.iter().chain([&target]).all(|value| value.abs() <= LARGEST) {
            return Err(FitError::NotFinite);
        }
        self.parts().ok_or(FitError::Mismatched)?.push(inputs, target);
        Ok(())
    }
}

impl Parts<'_> {
    fn push(self, inputs: &[f32], mut target: f32) {
        let Self { model, counters, tuning, metric, spans, pool, point, scratch, .. } = self;
        let model = Model::<KernelSum<'_>>::view(model.as_bytes()).ok();
        let width = inputs.len().saturating_add(2);

        if let Some((predicted, Coverage::InRange)) = predict(model.as_ref(), inputs, scratch) {
            let (is_known, error) = (counters.noise.evidence >= Noise::MEMORY, target - predicted);
            let gate = if is_known { GATE } else { f32::INFINITY };
            let gated = counters.noise.observe(error, gate, predicted.abs() * f32::EPSILON);
            if gated != error {
                target = predicted + gated;
            }
        }
        for (span, &value) in spans.iter_mut().zip(inputs.iter().chain([&target])) {
            let Span { low, high } =
                if counters.prototypes == 0 { Span { low: value, high: value } } else { *span };
            *span = Span { low: low.smaller(value), high: high.larger(value) };
        }
        counters.owed = counters.owed.saturating_add(1).min(tuning.turns());

        let sample = Prototype { inputs, target, count: 1.0 };
        if let Some(row) = pool.chunks_exact_mut(width).nth(counters.prototypes as usize) {
            counters.prototypes = counters.prototypes.saturating_add(1);
            return sample.write(row);
        }

        // An input that was constant at the last refit is scaled by its range, as is every input
        // before the first refit.
        for ((used, &fitted), span) in point.iter_mut().zip(&*metric).zip(&*spans) {
            let spanned = if span.high > span.low { 4.0 / (span.high - span.low) } else { 0.0 };
            *used = if fitted > 0.0 { fitted } else { spanned };
        }
        // Comparing all pairs would cost O(capacity²), so the prototypes take turns.
        counters.cursor =
            counters.cursor.wrapping_add(1).checked_rem(counters.prototypes).unwrap_or(0);
        let turn = counters.cursor as usize;
        let Some(candidate) = pool.chunks_exact(width).nth(turn).map(Prototype::of) else { return };
        let (for_sample, sample_cost) = cheapest(pool, sample, None, point);
        let (for_candidate, candidate_cost) = cheapest(pool, candidate, Some(turn), point);

        let row = |index: usize| index * width..(index + 1) * width;
        let mut merge = |into: &mut [f32], from: Prototype<'_>| {
            merge(into, from, model.as_ref(), point, scratch)
        };
        if candidate_cost < sample_cost
            && let Ok([into, from]) = pool.get_disjoint_mut([row(for_candidate), row(turn)])
        {
            merge(into, Prototype::of(from));
            sample.write(from);
        } else if let Some(into) = pool.get_mut(row(for_sample)) {
            merge(into, sample);
        }
    }
}

/// The prototype, other than `except`, that is cheapest to merge with `subject`, and that cost.
fn cheapest(
    pool: &[f32],
    subject: Prototype<'_>,
    except: Option<usize>,
    metric: &[f32],
) -> (usize, f32) {
    let mut best = (0, f32::INFINITY);
    for (index, row) in pool.chunks_exact(metric.len().saturating_add(2)).enumerate() {
        let cost = subject.cost(Prototype::of(row), metric);
        if cost < best.1 && Some(index) != except {
            best = (index, cost);
        }
    }
    best
}

/// Averages `from` into the row `into`. A plain mean of targets would cut across a curve, so it is
/// their departures from the model that are averaged.
fn merge(
    into: &mut [f32],
    from: Prototype<'_>,
    model: Option<&Model<'_, KernelSum<'_>>>,
    mean: &mut [f32],
    scratch: &mut [f32],
) {
    let old = Prototype::of(into);
    let share = from.count / (old.count + from.count);
    let blend = |old: f32, new: f32| old + share * (new - old);
    for ((mean, &old), &new) in mean.iter_mut().zip(old.inputs).zip(from.inputs) {
        *mean = blend(old, new);
    }
    let [at_old, at_from, at_mean] = [old.inputs, from.inputs, mean]
        .map(|inputs| predict(model, inputs, scratch).map_or(0.0, |it| it.0));
    let target = at_mean + blend(old.target - at_old, from.target - at_from);
    Prototype { inputs: mean, target, count: (old.count + from.count).smaller(MOST_SAMPLES) }
        .write(into);
}

#[inline(never)]
fn predict(
    model: Option<&Model<'_, KernelSum<'_>>>,
    inputs: &[f32],
    scratch: &mut [f32],
) -> Option<(f32, Coverage)> {
    let mut outputs = [0.0];
    let coverage = model?.predict(inputs, &mut outputs, scratch).ok()?;
    let [output] = outputs;
    (output.abs() <= LARGEST).then_some((output, coverage))
}
