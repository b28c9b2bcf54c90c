//! The family of calibration curves: for each output, a [`Spline`] in one to three inputs.
//!
//! It computes in integers, and takes all 32 bits of its inputs. Beyond its knots a curve follows
//! its tangent, so a two-point calibration is a whole line.

use super::fixed::{self, Grids};
use super::spline::{MAX_AXES, Spline};
use super::{Envelope, Family, FamilyId, ModelError, Reader};

/// The body of a curve: its [`Grids`], and then a [`Spline`] for each output.
#[derive(Clone, Copy, Debug)]
pub struct Curve<'a> {
    grids: Grids<'a>,
    splines: Reader<'a>,
}

impl<'a> Curve<'a> {
    /// Each output's spline, from the codes of the inputs to that of the output.
    #[inline(always)]
    pub fn splines(&self) -> impl Iterator<Item = Spline<'a>> + use<'a> {
        let (mut rest, axes) = (self.splines, self.grids.inputs.len());
        self.grids.outputs.iter().map_while(
            #[inline(always)]
            move |_| Spline::read(axes, &mut rest).ok(),
        )
    }
}

impl<'a> Family<'a> for Curve<'a> {
    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(FamilyId::CURVE)?;
        if envelope.inputs.len() > MAX_AXES {
            return Err(ModelError::Malformed);
        }
        Ok(Self { grids: Grids::read(envelope, body)?, splines: body.rest() })
    }

    #[inline(always)]
    fn verify(&self) -> Result<(), ModelError> {
        let (mut rest, mut sound) = (self.splines, true);
        for _ in self.grids.outputs {
            sound &= Spline::read(self.grids.inputs.len(), &mut rest)?.is_sound();
        }
        (sound && rest.is_empty()).then_some(()).ok_or(ModelError::Malformed)
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        0
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool {
        fixed::evaluate(self, inputs, outputs, scratch)
    }

    #[inline(always)]
    fn grids(&self) -> Option<Grids<'a>> {
        Some(self.grids)
    }

    #[inline(always)]
    fn evaluate_codes(
        &self,
        inputs: impl Iterator<Item = i32>,
        outputs: &mut [i32],
        _: &mut [i32],
    ) -> bool {
        let point = inputs.fold([0; MAX_AXES], |[_, y, z], code| [y, z, code]);
        for (output, spline) in outputs.iter_mut().zip(self.splines()) {
            *output = spline.evaluate::<true>(point);
        }
        true
    }
}
