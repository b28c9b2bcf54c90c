//! The compact model in `f32`, for fits that are more precise than 16 bits.

use super::Parameters;
use crate::math::vector::{add_scaled, carve, dot};
use crate::model::loops::{stay_rolled, uncounted};
use crate::model::{Envelope, Family, FamilyId, ModelError, Reader};

/// The body of a compact model that computes in `f32`: an origin to subtract from each input, and
/// then its [`Parameters`].
#[derive(Clone, Copy, Debug)]
pub struct CompactF32<'a> {
    origins: &'a [f32],
    parameters: Parameters<'a, f32>,
}

impl<'a> CompactF32<'a> {
    /// The model's numbers.
    pub fn parameters(&self) -> &Parameters<'a, f32> {
        &self.parameters
    }
}

impl<'a> Family<'a> for CompactF32<'a> {
    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(FamilyId::COMPACT_F32)?;
        let origins = body.many(envelope.inputs.len())?;
        Ok(Self { origins, parameters: Parameters::read(envelope, body)? })
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        self.parameters.scratch_len()
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], mut scratch: &mut [f32]) -> bool {
        let centred = carve(&mut scratch, self.origins.len());
        for ((centred, input), origin) in
            uncounted(&mut *centred).iter_mut().zip(uncounted(inputs)).zip(uncounted(self.origins))
        {
            stay_rolled::<1>();
            *centred = input - origin;
        }
        let point = scratch;
        for (coordinate, axis) in uncounted(&mut *point).iter_mut().zip(self.parameters.axes()) {
            *coordinate = dot(axis, centred);
        }

        outputs.fill(0.0);
        let rolled = Parameters { centres: uncounted(self.parameters.centres), ..self.parameters };
        for (geometry, heights) in rolled.centres() {
            let mut denominator = 1.0;
            for (coordinate, [position, sharpness]) in point.iter().zip(geometry) {
                let distance = sharpness * (coordinate - position);
                denominator += distance * distance;
            }
            add_scaled(outputs, 1.0 / (denominator * denominator), heights);
        }
        // Last, so that a large offset does not round away each small addition.
        for (output, (offset, slopes)) in outputs.iter_mut().zip(self.parameters.planes()) {
            *output = *output + dot(slopes, centred) + offset;
        }
        self.parameters.avoids_gaps(centred)
    }
}
