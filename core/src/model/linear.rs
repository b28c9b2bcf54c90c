//! The family of linear models: f(x) = offset + Σⱼ cⱼ (xⱼ − lowⱼ).
//!
//! lowⱼ is the start of input j's [`Span`], which every model stores anyway. Measuring from there
//! keeps an input such as 101,325 Pa ± 10 from cancelling against the offset.
//!
//! The body is one `f32` offset for each output, then each output's `f32` coefficients.

use super::{Envelope, Family, FamilyId, ModelError, Reader, Span};

/// The body of a linear model.
#[derive(Clone, Copy, Debug)]
pub struct Linear<'a> {
    spans: &'a [Span],
    offsets: &'a [f32],
    coefficients: &'a [f32],
}

impl<'a> Linear<'a> {
    /// For each output, its value where every input is lowest, and its change per unit of each input.
    #[inline(always)]
    pub fn outputs(&self) -> impl Iterator<Item = (f32, &'a [f32])> + use<'a> {
        self.offsets.iter().copied().zip(self.coefficients.chunks(self.spans.len().max(1)))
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
        let (spans, outputs) = (envelope.inputs, envelope.outputs.len());
        let offsets = body.many(outputs)?;
        Ok(Self { spans, offsets, coefficients: body.many(outputs.saturating_mul(spans.len()))? })
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        0
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], _: &mut [f32]) -> bool {
        for (output, (offset, coefficients)) in outputs.iter_mut().zip(self.outputs()) {
            let terms = inputs.iter().zip(self.spans).zip(coefficients);
            *output = offset + terms.map(|((x, span), slope)| slope * (x - span.low)).sum::<f32>();
        }
        true
    }
}
