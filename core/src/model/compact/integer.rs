//! The compact model in 16-bit numbers and 32-bit arithmetic.
//!
//! No sum here can wrap in a model that has passed [`Family::verify`]. The wrapping operations
//! only keep other bytes from causing a panic.

use core::ops::RangeInclusive;

use zerocopy::transmute;

use super::{Parameters, bump};
use crate::math::vector::carve;
use crate::model::fixed::{self, Grids, saturate};
use crate::model::loops::{stay_rolled, uncounted};
use crate::model::{Envelope, Family, FamilyId, ModelError, Reader};

/// The body of a compact model that computes in integers: its [`Grids`], its [`Parameters`], which
/// apply to the codes of the inputs, and for each centre the fraction bits of its distances.
///
/// On each axis a centre holds s and an offset o, and its distance is (s(z + 1) ≫ 16) + o.
#[derive(Clone, Copy, Debug)]
pub struct Compact<'a> {
    grids: Grids<'a>,
    parameters: Parameters<'a, i16>,
    distance_bits: &'a [u8],
}

impl<'a> Compact<'a> {
    /// The fraction bits of the projection.
    pub const PROJECTION_BITS: u32 = 14;
    /// The most that the magnitudes in a row of the projection may add up to.
    pub const PROJECTION_LIMIT: u32 = u16::MAX as u32;
    /// The largest magnitude of an offset o.
    pub const OFFSET_LIMIT: u16 = (1 << 14) - 2;
    /// The bits dropped from a product of s and z.
    pub const SHARPNESS_BITS: u32 = 16;
    /// The fraction bits that a distance may have. More are finer, and fewer allow sharper bumps.
    pub const DISTANCE_BITS: RangeInclusive<u8> = 2..=12;
    /// The fraction bits of a bump's value, and of the constant 1 that b multiplies.
    pub const BUMP_BITS: u32 = bump::BITS;
    /// The bits dropped from a product with a, b or w.
    pub const WEIGHT_BITS: u32 = 12;
    /// The most inputs and centres together. Each adds up to 2^18 to an output.
    pub const MAX_TERMS: usize = (1 << 13) - 2;

    /// The model's numbers.
    pub fn parameters(&self) -> &Parameters<'a, i16> {
        &self.parameters
    }
}

impl<'a> Family<'a> for Compact<'a> {
    const IN_INTEGERS: bool = true;

    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(FamilyId::COMPACT)?;
        let grids = Grids::read(envelope, body)?;
        let parameters = Parameters::read(envelope, body)?;
        let distance_bits = body.many(parameters.shape.centres.into())?;
        body.align()?;
        if parameters.inputs + distance_bits.len() > Self::MAX_TERMS {
            return Err(ModelError::Malformed);
        }
        Ok(Self { grids, parameters, distance_bits })
    }

    #[inline(always)]
    fn verify(&self) -> Result<(), ModelError> {
        let mut sound = true;
        for axis in self.parameters.axes() {
            let magnitudes = uncounted(axis).iter().map(|weight| u32::from(weight.unsigned_abs()));
            sound &=
                magnitudes.inspect(|_| stay_rolled::<1>()).sum::<u32>() <= Self::PROJECTION_LIMIT;
        }
        for ((geometry, _), bits) in self.parameters.centres().zip(self.distance_bits) {
            sound &= Self::DISTANCE_BITS.contains(bits);
            for &[sharpness, offset] in uncounted(geometry) {
                stay_rolled::<1>();
                sound &= sharpness >= 0 && offset.unsigned_abs() <= Self::OFFSET_LIMIT;
            }
        }
        sound.then_some(()).ok_or(ModelError::Malformed)
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        self.parameters.scratch_len()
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
        mut scratch: &mut [i32],
    ) -> bool {
        let codes = carve(&mut scratch, self.parameters.inputs);
        for (code, input) in uncounted(&mut *codes).iter_mut().zip(inputs) {
            stay_rolled::<1>();
            *code = saturate(input).into();
        }
        let mut supported = self.parameters.avoids_gaps(codes);

        let point = scratch;
        for (axis, coordinate) in self.parameters.axes().zip(uncounted(&mut *point)) {
            let exact = sum_of_products(axis, codes, 0) >> Self::PROJECTION_BITS;
            *coordinate = saturate(exact).into();
            supported &= *coordinate == exact;
        }

        for (output, (&offset, slopes)) in outputs.iter_mut().zip(self.parameters.planes()) {
            let offset = i32::from(offset) << (Self::BUMP_BITS - Self::WEIGHT_BITS);
            *output = offset.wrapping_add(sum_of_products(slopes, codes, Self::WEIGHT_BITS));
        }
        for ((geometry, heights), &bits) in self.parameters.centres().zip(self.distance_bits) {
            let bits = 2 * u32::from(bits);
            let bump = bump::bump(denominator(point, geometry, bits), bits);
            for (output, &height) in outputs.iter_mut().zip(heights) {
                *output =
                    output.wrapping_add(bump.wrapping_mul(height.into()) >> Self::WEIGHT_BITS);
            }
        }
        supported
    }
}

/// Σ (weight · value) ≫ `shift`
#[inline(always)]
fn sum_of_products(weights: &[i16], values: &[i32], shift: u32) -> i32 {
    let products =
        weights.iter().zip(values).map(|(&weight, value)| value.wrapping_mul(weight.into()));
    products.fold(0, |sum, product| sum.wrapping_add(product >> shift))
}

/// 1 + Σ distance² with `bits` fraction bits, which saturates only where the bump is under one unit.
#[inline(always)]
fn denominator(point: &[i32], geometry: &[[i16; 2]], bits: u32) -> u32 {
    // Each square is below 2^30, so four of them add up without a check.
    let (point_fours, point_rest) = point.as_chunks::<4>();
    let (geometry_fours, geometry_rest) = geometry.as_chunks::<4>();
    let mut sum = sum_of_squares(point_rest, geometry_rest).wrapping_add(1_u32.wrapping_shl(bits));
    for (point, geometry) in point_fours.iter().zip(geometry_fours) {
        sum = sum.saturating_add(sum_of_squares(point, geometry));
    }
    sum
}

#[inline(always)]
fn sum_of_squares(point: &[i32], geometry: &[[i16; 2]]) -> u32 {
    let mut sum = 0_u32;
    for (&coordinate, &pair) in point.iter().zip(geometry) {
        // As one word the pair is o · 2^16 + s, so a Cortex-M4 takes one load and two instructions.
        let word: i32 = transmute!(pair);
        let product = i32::from(word as i16) * i32::from(coordinate as i16);
        let distance = product.wrapping_add(word) >> Compact::SHARPNESS_BITS;
        sum = sum.wrapping_add((distance * distance).cast_unsigned());
    }
    sum
}
