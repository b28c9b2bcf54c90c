//! What a unit does with its sum.

use crate::math::Real;

/// The function that a layer applies to each unit's weighted sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u8)]
pub enum Activation {
    /// x
    Linear = 0,
    /// tanh x, with an absolute error under 3e-7 in `f32`.
    Tanh = 1,
    /// max(x, 0)
    Relu = 2,
}

impl Activation {
    /// The activation that a model's byte stands for.
    #[inline(always)]
    pub(super) fn from_code(code: u8) -> Option<Self> {
        match code {
            0 => Some(Self::Linear),
            1 => Some(Self::Tanh),
            2 => Some(Self::Relu),
            _ => None,
        }
    }

    /// Applies the function to each of `sums`. The loops vectorise.
    #[inline(always)]
    pub fn apply(self, sums: &mut [f32]) {
        match self {
            Self::Linear => {}
            Self::Tanh => sums.iter_mut().for_each(|sum| *sum = tanh(*sum)),
            Self::Relu => sums.iter_mut().for_each(|sum| *sum = sum.larger(0.0)),
        }
    }
}

/// (1 − e) / (1 + e) with e = exp(−2|x|), and the sign of x.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    let e = (x.abs() * (2.0 * f32::LOG2_E)).at_most(f32::EXPONENT_LIMIT).exp2_neg();
    let magnitude = (1.0 - e) / (1.0 + e);
    // Processors disagree on the sign of a NaN, so that counts as positive.
    let is_negative = x.to_bits().cast_signed() <= f32::NEG_INFINITY.to_bits().cast_signed();
    if is_negative { -magnitude } else { magnitude }
}

/// The fraction bits of the argument of the integer tanh.
pub const TANH_INPUT_BITS: u32 = 16;
/// The fraction bits of its result.
pub const TANH_OUTPUT_BITS: u32 = 14;

/// The table has 2^this entries for each unit of its argument.
const STEP_BITS: u32 = 5;
/// It ends at 5.5, from where tanh rounds to 1.
const STEPS: usize = 176;

#[expect(clippy::indexing_slicing, reason = "evaluated by the compiler")]
static TANH_TABLE: [u16; STEPS + 1] = {
    const TANH_OF_STEP: f64 = 0.031_239_831_446_031_256;
    let (mut table, mut tanh, mut step) = ([0; STEPS + 1], 0.0, 0);
    while step <= STEPS {
        table[step] = (tanh * (2 << TANH_OUTPUT_BITS) as f64 + 0.5) as u16;
        tanh = (tanh + TANH_OF_STEP) / (1.0 + tanh * TANH_OF_STEP);
        step += 1;
    }
    table
};

/// tanh in fixed point, interpolated in a table with one spare bit. The error is under 2e-4.
#[inline(always)]
pub(super) fn integer_tanh(x: i32) -> i32 {
    const BETWEEN_BITS: u32 = TANH_INPUT_BITS - STEP_BITS;
    // All ones if negative. Flipping bits negates, to within the last one.
    let sign = x >> 31;
    let position = (x ^ sign).cast_unsigned().min(((STEPS as u32) << BETWEEN_BITS) - 1);
    let (step, between) = ((position >> BETWEEN_BITS) as usize, position % (1 << BETWEEN_BITS));
    let entry = |step: usize| TANH_TABLE.get(step).map_or(0, |&entry| u32::from(entry));
    let (below, above) = (entry(step), entry(step + 1));
    let rise = above.wrapping_sub(below).wrapping_mul(between) >> BETWEEN_BITS;
    (((below + rise).cast_signed() ^ sign) + 1) >> 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_tanhs_keep_their_error_bounds() {
        for code in (-(20 << TANH_INPUT_BITS)..20 << TANH_INPUT_BITS).step_by(7) {
            let x = f64::from(code) / f64::from(1 << TANH_INPUT_BITS);
            let integer = f64::from(integer_tanh(code)) / f64::from(1 << TANH_OUTPUT_BITS);
            assert!((integer - libm::tanh(x)).abs() < 2e-4, "{x}");
            assert!((f64::from(tanh(x as f32)) - libm::tanh(x)).abs() < 3e-7, "{x}");
        }
        assert_eq!([i32::MIN, i32::MAX].map(integer_tanh), [-1, 1].map(|s| s << TANH_OUTPUT_BITS));
        assert_eq!([f32::NAN, -f32::NAN, f32::NEG_INFINITY].map(tanh), [1.0, 1.0, -1.0]);
    }
}
