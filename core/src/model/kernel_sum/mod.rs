//! The family of kernel models: f(x) = offset + Σ over terms of Σⱼ aⱼ k(z(x), cⱼ).
//!
//! Each [`Term`] has its own kernel, centres and [`InputMap`] z. A plain ridge fit has one term.

mod input_map;
mod term;
mod write;

pub use input_map::{InputMap, Knot};
pub use term::{BLOCK, Term};
pub use write::{TermParts, encoded_len, squared_reach, write};

use super::{Envelope, Family, FamilyId, ModelError, Reader};

/// The body of a kernel model.
#[derive(Clone, Copy, Debug)]
pub struct KernelSum<'a> {
    inputs: usize,
    offsets: &'a [f32],
    term_count: u32,
    terms: Reader<'a>,
    scratch_len: usize,
}

impl<'a> KernelSum<'a> {
    /// The terms of the sum.
    #[inline(always)]
    pub fn terms(&self) -> impl Iterator<Item = Term<'a>> + use<'a> {
        let (mut reader, inputs, outputs) = (self.terms, self.inputs, self.offsets.len());
        (0..self.term_count).map_while(
            #[inline(always)]
            move |_| Term::read(&mut reader, inputs, outputs).ok(),
        )
    }

    /// [`Family::evaluate`] for `LANES` rows at once, with `GROUP` centres (1, 2, 4 or 8) in
    /// flight. Neither changes a bit of the result.
    #[inline(always)]
    pub fn evaluate_lanes<const LANES: usize, const GROUP: usize>(
        &self,
        inputs: &[[f32; LANES]],
        outputs: &mut [[f32; LANES]],
        scratch: &mut [[f32; LANES]],
    ) -> [bool; LANES] {
        let mut supported = [true; LANES];
        outputs.fill([0.0; LANES]);
        let mut reader = self.terms;
        for _ in 0..self.term_count {
            let Ok(term) = Term::read(&mut reader, inputs.len(), outputs.len()) else { break };
            let near = term.accumulate::<LANES, GROUP>(term.map().apply(inputs, scratch), outputs);
            supported.iter_mut().zip(near).for_each(|(supported, near)| *supported &= near);
        }
        // Last, so that a large offset does not round away each small addition.
        for (lanes, offset) in outputs.iter_mut().zip(self.offsets) {
            lanes.iter_mut().for_each(|output| *output += offset);
        }
        supported
    }
}

impl<'a> Family<'a> for KernelSum<'a> {
    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(FamilyId::KERNEL_SUM)?;
        let (inputs, outputs) = (envelope.inputs.len(), envelope.outputs.len());
        let term_count = *body.one()?;
        let offsets = body.many(outputs)?;
        let mut sum = Self { inputs, offsets, term_count, terms: *body, scratch_len: 0 };
        for _ in 0..term_count {
            sum.scratch_len =
                sum.scratch_len.max(Term::read(body, inputs, outputs)?.map().scratch_len());
        }
        Ok(sum)
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        self.scratch_len
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool {
        let [supported] = self.evaluate_lanes::<1, BLOCK>(
            inputs.as_chunks().0,
            outputs.as_chunks_mut().0,
            scratch.as_chunks_mut().0,
        );
        supported
    }
}
