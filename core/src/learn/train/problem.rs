//! Standardised samples, and the model that is made of them.

use core::ops::Range;

use zerocopy::{FromBytes, IntoBytes};

use super::shrinking_run::BANDWIDTHS;
use crate::math::cholesky::packed_len;
use crate::math::kernel::Kernel;
use crate::math::rows::Rows;
use crate::math::scaling::{Scaling, Summary};
use crate::math::vector::{carve, squared_distance};
use crate::math::{FitError, Real};
use crate::model::kernel_sum::{self, InputMap, TermParts};
use crate::model::{FamilyId, Labels, Output, Span, Writer};
use crate::solve::gram::PackedGram;
use crate::solve::{bandwidth, descent, ridge};

/// Every fifth sample is held out for early stopping.
const HOLD_OUT_EVERY: usize = 5;

/// The numbers of workspace that any method needs for up to `rows` samples of `inputs` inputs.
///
/// For more than 30 rows or so, nearly all of it is the n(n + 1)/2 of the kernel matrix.
pub const fn workspace_len(rows: usize, inputs: usize) -> usize {
    let samples =
        rows.saturating_mul(inputs.saturating_add(1)).saturating_add(inputs.saturating_mul(2));
    // The model takes the kernel matrix's place. Shrinking bandwidth keeps its weights there too.
    let model = kernel_sum::encoded_len(rows, inputs, BANDWIDTHS) / size_of::<f32>();
    let model = model.saturating_add(rows.saturating_mul(BANDWIDTHS));
    let matrix = if packed_len(rows) > model { packed_len(rows) } else { model };
    samples.saturating_add(descent::workspace_len(rows)).saturating_add(matrix)
}

/// Samples, standardised and ready for one fit. Bandwidths and λ refer to that scale.
#[derive(Debug)]
pub struct Problem<'a, T> {
    pub(super) samples: StandardisedRows<'a, T>,
    pub(super) vectors: &'a mut [T],
    pub(super) matrix: &'a mut [T],
}

/// Standardised samples, with the held-out ones last, and the way back to raw units.
#[derive(Clone, Copy, Debug)]
pub(super) struct StandardisedRows<'a, T> {
    pub rows: Rows<'a, T>,
    pub targets: &'a [T],
    raw: Rows<'a, T>,
    scalings: &'a [Scaling<T>],
    target: Summary<T>,
}

impl<'a, T: Real> Problem<'a, T> {
    /// Standardises samples in raw units into `workspace`, which needs [`workspace_len`] numbers.
    #[inline(always)]
    pub fn new(
        inputs: Rows<'a, T>,
        targets: &[T],
        workspace: &'a mut [T],
    ) -> Result<Self, FitError> {
        let (count, width) = (inputs.len(), inputs.width());
        if count != targets.len() {
            return Err(FitError::Mismatched);
        }
        if count == 0 {
            return Err(FitError::TooFewRows { needed: 1 });
        }
        let needed = workspace_len(count, width);
        let mut workspace = workspace.get_mut(..needed).ok_or(FitError::Workspace { needed })?;

        let scalings = carve(&mut workspace, 2 * width);
        for (input, slot) in scalings.as_chunks_mut().0.iter_mut().enumerate() {
            let Scaling { offset, factor } = Summary::of(inputs.column(input)).scaling();
            *slot = [offset, factor];
        }
        let scalings = <[Scaling<T>]>::ref_from_bytes(scalings.as_bytes())
            .map_err(|_| FitError::Mismatched)?;
        let target = Summary::of(targets.iter().copied());
        let target_scaling = target.scaling();

        let (rows, scaled_targets) =
            (carve(&mut workspace, count * width), carve(&mut workspace, count));
        let raw = inputs.iter().zip(targets).enumerate();
        let is_held_out = |index: usize| index % HOLD_OUT_EVERY == HOLD_OUT_EVERY / 2;
        let ordered = raw
            .clone()
            .filter(|(i, _)| !is_held_out(*i))
            .chain(raw.filter(|(i, _)| is_held_out(*i)));
        let slots = rows.chunks_exact_mut(width).zip(&mut *scaled_targets);
        for ((row, scaled_target), (_, (raw_row, &raw_target))) in slots.zip(ordered) {
            for ((scaled, &input), scaling) in row.iter_mut().zip(raw_row).zip(scalings) {
                *scaled = scaling.apply(input);
            }
            *scaled_target = target_scaling.apply(raw_target);
        }
        if !rows.iter().chain(&*scaled_targets).all(|value| value.is_finite()) {
            return Err(FitError::NotFinite);
        }

        let rows = Rows::new(rows, width)?;
        let samples =
            StandardisedRows { rows, targets: scaled_targets, raw: inputs, scalings, target };
        Ok(Self {
            samples,
            vectors: carve(&mut workspace, descent::workspace_len(count)),
            matrix: workspace,
        })
    }

    /// The standardised rows, such as for [`bandwidth::silverman`].
    pub fn rows(&self) -> Rows<'a, T> {
        self.samples.rows
    }

    /// The [Jacobian bandwidth](bandwidth::jacobian) of the samples, from their exact diameter.
    #[inline(always)]
    pub fn jacobian_bandwidth(&self, lambda: T) -> Result<T, FitError> {
        let rows = self.samples.rows;
        bandwidth::jacobian(rows.len(), rows.width(), bandwidth::diameter(rows), lambda)
    }

    /// Fits [kernel ridge](ridge::solve), and returns the model's bytes from the workspace.
    #[inline(always)]
    pub fn ridge(mut self, kernel: Kernel<T>, lambda: T) -> Result<&'a [u8], FitError> {
        let weights = carve(&mut self.vectors, self.samples.targets.len());
        weights.iter_mut().zip(self.samples.targets).for_each(|(weight, &target)| *weight = target);
        ridge::solve(
            PackedGram::of_kernel(kernel, self.samples.rows, self.matrix)?,
            lambda,
            weights,
        )?;
        self.samples.write_model(&[kernel], weights, self.matrix)
    }
}

impl<T: Real> StandardisedRows<'_, T> {
    pub fn held_out(&self) -> Range<usize> {
        let count = self.targets.len();
        count - (count + HOLD_OUT_EVERY / 2) / HOLD_OUT_EVERY..count
    }

    /// Writes the model that has a row of `weights` for each of `kernels`.
    pub fn write_model<'b>(
        &self,
        kernels: &[Kernel<T>],
        weights: &[T],
        buffer: &'b mut [T],
    ) -> Result<&'b [u8], FitError> {
        let weights = Rows::new(weights, self.rows.len())?;
        let term = TermParts {
            kernels,
            map: InputMap::scaling(self.scalings),
            centres: self.rows,
            weights,
            units: &[self.target.deviation],
            squared_reach: kernel_sum::squared_reach(
                widest_squared_gap(self.rows, weights),
                T::ONE,
            ),
        };
        let spans = (0..self.raw.width()).map(|input| Summary::of(self.raw.column(input)).into());
        let output = Output::unvalidated(self.target.into());
        write_unlabelled(buffer.as_mut_bytes(), spans, output, self.target.mean, term)
    }
}

/// Writes a model of one `term`, whose one `output` also gets an `offset`.
pub(super) fn write_unlabelled<'b, T: Real>(
    buffer: &'b mut [u8],
    spans: impl ExactSizeIterator<Item = Span>,
    output: Output,
    offset: T,
    term: TermParts<'_, T>,
) -> Result<&'b [u8], FitError> {
    let body = |writer: &mut Writer<'_>| kernel_sum::write(writer, &[offset], &[term]);
    Ok(Writer::model(buffer, FamilyId::KERNEL_SUM, spans, &[output], Labels::default(), body)?)
}

/// The largest distance from a row to the nearest centre apart from itself, squared.
fn widest_squared_gap<T: Real>(rows: Rows<'_, T>, weights: Rows<'_, T>) -> T {
    let mut widest = T::ZERO;
    for (index, row) in rows.iter().enumerate() {
        let mut nearest = T::INFINITY;
        for (other, centre) in rows.iter().enumerate() {
            let gap = squared_distance(row, centre);
            if gap < nearest && other != index && weights.column(other).any(|w| w != T::ZERO) {
                nearest = gap;
                // Most rows soon meet a centre that shows theirs is not the widest gap.
                if nearest <= widest {
                    break;
                }
            }
        }
        widest = widest.larger(nearest);
    }
    widest
}
