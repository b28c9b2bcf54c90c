//! The family of linear models: f(x) = offset + Σⱼ slopeⱼ (xⱼ − centreⱼ).
//!
//! Measuring from a centre keeps an input such as 101,325 Pa ± 10 from cancelling against the
//! offset. The body is all `f32`: the centres, each output's offset, then each output's slopes.

use super::loops::{stay_rolled, uncounted};
use super::{Envelope, Family, FamilyId, ModelError, Reader, Writer};
use crate::math::Real;
use crate::math::vector::pieces;

/// The body of a linear model.
#[derive(Clone, Copy, Debug)]
pub struct Linear<'a> {
    centres: &'a [f32],
    offsets: &'a [f32],
    slopes: &'a [f32],
}

impl<'a> Linear<'a> {
    /// The bytes of a body.
    pub const fn encoded_len(inputs: usize, outputs: usize) -> usize {
        let numbers = inputs.saturating_add(1).saturating_mul(outputs).saturating_add(inputs);
        numbers.saturating_mul(size_of::<f32>())
    }

    /// For each output, its value at the centre, and its change per unit of each input.
    #[inline(always)]
    pub fn outputs(&self) -> impl Iterator<Item = (f32, &'a [f32])> + use<'a> {
        self.offsets.iter().copied().zip(pieces(self.slopes, self.centres.len()))
    }

    /// Appends a body. Round the `centres` to `f32` before working out the `offsets` there.
    pub fn write<T: Real>(
        writer: &mut Writer<'_>,
        centres: impl IntoIterator<Item = f32>,
        offsets: impl IntoIterator<Item = T>,
        slopes: impl IntoIterator<Item = T>,
    ) {
        writer.floats(centres);
        writer.floats(offsets);
        writer.floats(slopes);
    }
}

impl<'a> Family<'a> for Linear<'a> {
    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(FamilyId::LINEAR)?;
        let (inputs, outputs) = (envelope.inputs.len(), envelope.outputs.len());
        let (centres, offsets) = (body.many(inputs)?, body.many(outputs)?);
        Ok(Self { centres, offsets, slopes: body.many(outputs.saturating_mul(inputs))? })
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        0
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], _: &mut [f32]) -> bool {
        for (output, (offset, slopes)) in outputs.iter_mut().zip(self.outputs()) {
            let terms =
                uncounted(inputs).iter().zip(uncounted(self.centres)).zip(uncounted(slopes));
            let terms = terms.inspect(|_| stay_rolled::<1>());
            *output = offset + terms.map(|((x, centre), slope)| slope * (x - centre)).sum::<f32>();
        }
        true
    }
}
