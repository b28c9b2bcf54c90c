//! The compact model in 16-bit numbers and 32-bit arithmetic.
//!
//! No sum here can wrap in a model that has passed [`Family::verify`]. The wrapping operations
//! only keep other bytes from causing a panic.

use core::ops::RangeInclusive;

use super::Parameters;
use crate::model::fixed::{self, Grids, saturate};
use crate::model::{Envelope, Family, FamilyId, ModelError, Reader};
use crate::vector::carve;

/// The body of a compact model that computes in integers: its [`Grids`], its [`Parameters`], which
/// apply to the codes of the inputs, and for each centre the fraction bits of its distances.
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
    /// The bits dropped from a product s(z − c).
    pub const SHARPNESS_BITS: u32 = 16;
    /// The fraction bits that a distance may have. More are finer, and fewer allow sharper bumps.
    pub const DISTANCE_BITS: RangeInclusive<u8> = 2..=15;
    /// The fraction bits of a bump's value, and of the constant 1 that b multiplies.
    pub const BUMP_BITS: u32 = 15;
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

    fn verify(&self) -> Result<(), ModelError> {
        let magnitude = |number: &i16| u32::from(number.unsigned_abs());
        let bounded =
            |axis: &[i16]| axis.iter().map(magnitude).sum::<u32>() <= Self::PROJECTION_LIMIT;
        let mut geometry = self.parameters.centres().flat_map(|(geometry, _)| geometry);
        let sound = self.parameters.axes().all(bounded)
            && geometry.all(|&[_, sharpness]| sharpness >= 0)
            && self.distance_bits.iter().all(|bits| Self::DISTANCE_BITS.contains(bits));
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
        inputs: impl Iterator<Item = i16>,
        outputs: &mut [i32],
        mut scratch: &mut [i32],
    ) -> bool {
        let codes = carve(&mut scratch, self.parameters.inputs);
        codes.iter_mut().zip(inputs).for_each(|(code, input)| *code = input.into());
        let mut supported = self.parameters.avoids_gaps(codes);

        let point = scratch;
        for (coordinate, axis) in point.iter_mut().zip(self.parameters.axes()) {
            let exact = sum_of_products(axis, codes, 0) >> Self::PROJECTION_BITS;
            *coordinate = saturate(exact).into();
            supported &= *coordinate == exact;
        }

        for (output, (&offset, slopes)) in outputs.iter_mut().zip(self.parameters.planes()) {
            let offset = i32::from(offset) << (Self::BUMP_BITS - Self::WEIGHT_BITS);
            *output = offset.wrapping_add(sum_of_products(slopes, codes, Self::WEIGHT_BITS));
        }
        for ((geometry, heights), &bits) in self.parameters.centres().zip(self.distance_bits) {
            let bump = bump(squared_distance(point, geometry), 2 * u32::from(bits));
            for (output, &height) in outputs.iter_mut().zip(heights) {
                *output =
                    output.wrapping_add(bump.wrapping_mul(height.into()) >> Self::WEIGHT_BITS);
            }
        }
        supported
    }
}

/// 1/(1 + d²)² with [`Compact::BUMP_BITS`] fraction bits, given d² with `bits` of them.
#[inline(always)]
fn bump(squared_distance: u32, bits: u32) -> i32 {
    // The numerator leaves the denominator 16 fraction bits at most.
    let kept = bits.min(u32::BITS - 1 - Compact::BUMP_BITS);
    let one: u32 = 1 << kept;
    let denominator = one.saturating_add(squared_distance.wrapping_shr(bits - kept));
    let closeness = (one << Compact::BUMP_BITS).checked_div(denominator).unwrap_or(0);
    (closeness.wrapping_mul(closeness) >> Compact::BUMP_BITS).cast_signed()
}

/// Σ (weight · value) ≫ `shift`
#[inline(always)]
fn sum_of_products(weights: &[i16], values: &[i32], shift: u32) -> i32 {
    let products =
        weights.iter().zip(values).map(|(&weight, value)| value.wrapping_mul(weight.into()));
    products.fold(0, |sum, product| sum.wrapping_add(product >> shift))
}

/// Σ (s(z − c))², which saturates where the bump has long been zero.
#[inline(always)]
fn squared_distance(point: &[i32], geometry: &[[i16; 2]]) -> u32 {
    // Each square is below 2^30, so four of them add up without a check.
    let (point_fours, point_rest) = point.as_chunks::<4>();
    let (geometry_fours, geometry_rest) = geometry.as_chunks::<4>();
    let mut sum = sum_of_squares(point_rest, geometry_rest);
    for (point, geometry) in point_fours.iter().zip(geometry_fours) {
        sum = sum.saturating_add(sum_of_squares(point, geometry));
    }
    sum
}

#[inline(always)]
fn sum_of_squares(point: &[i32], geometry: &[[i16; 2]]) -> u32 {
    const HALF: i32 = 1 << (Compact::SHARPNESS_BITS - 1);
    let mut sum = 0_u32;
    for (coordinate, &[position, sharpness]) in point.iter().zip(geometry) {
        let product = coordinate.wrapping_sub(position.into()).wrapping_mul(sharpness.into());
        let distance = product.wrapping_add(HALF) >> Compact::SHARPNESS_BITS;
        sum = sum.wrapping_add((distance * distance).cast_unsigned());
    }
    sum
}
