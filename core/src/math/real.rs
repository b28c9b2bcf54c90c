//! The two number types that the algorithms run in.

use core::fmt::Debug;
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use zerocopy::{FromBytes, Immutable, IntoBytes};

/// `f32` or `f64`.
///
/// Every method is built from correctly rounded IEEE 754 operations, with no fused multiply-add,
/// so it gives the same bits on every processor.
pub trait Real:
    Copy
    + Debug
    + Default
    + PartialOrd
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + Sum
    + FromBytes
    + IntoBytes
    + Immutable
    + sealed::Sealed
{
    /// 0
    const ZERO: Self;
    /// 1
    const ONE: Self;
    /// ∞
    const INFINITY: Self;
    /// The gap between 1 and the next number.
    const EPSILON: Self;
    /// ln 2
    const LN_2: Self;
    /// log₂ e
    const LOG2_E: Self;
    /// π
    const PI: Self;
    /// The largest argument of [`exp2_neg`](Self::exp2_neg). Results stay so far above the
    /// subnormal numbers, which are slow, that products of them do too.
    const EXPONENT_LIMIT: Self;

    /// Converts exactly.
    fn from_f32(value: f32) -> Self;
    /// Converts to the nearest number.
    fn from_count(count: usize) -> Self;
    /// Rounds to the nearest `f32`.
    fn to_f32(self) -> f32;
    /// |x|
    fn abs(self) -> Self;
    /// Whether this is neither infinite nor NaN.
    fn is_finite(self) -> bool;
    /// √x
    fn sqrt(self) -> Self;
    /// ln x. In `f32` this trades accuracy for flash: the absolute error is under 1e-4.
    #[cfg(feature = "learn")]
    fn ln(self) -> Self;
    /// 2⁻ˣ for |x| ≤ [`EXPONENT_LIMIT`](Self::EXPONENT_LIMIT), with a relative error under 3e-7 in
    /// `f32` and 1e-15 in `f64`. It has no branch and no table, so loops over it vectorise.
    fn exp2_neg(self) -> Self;
    /// The smaller of two numbers that are not negative; NaN counts as the largest. It compares
    /// the bits as integers, which is one instruction on a chip with no FPU.
    fn at_most(self, limit: Self) -> Self;

    /// eˣ, clamped to 2^±[`EXPONENT_LIMIT`](Self::EXPONENT_LIMIT).
    #[inline(always)]
    fn exp(self) -> Self {
        let exponent = (self.abs() * Self::LOG2_E).at_most(Self::EXPONENT_LIMIT);
        (if self > Self::ZERO { -exponent } else { exponent }).exp2_neg()
    }

    /// The larger of two numbers, or `self` if either is NaN.
    #[inline(always)]
    fn larger(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// The smaller of two numbers, or `self` if either is NaN.
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    /// −1, 0 or 1. Unlike `signum`, it is 0 at 0.
    #[inline(always)]
    fn sign(self) -> Self {
        if self > Self::ZERO {
            Self::ONE
        } else if self < Self::ZERO {
            -Self::ONE
        } else {
            Self::ZERO
        }
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// Minimax coefficients of 2ʳ on [−½, ½], highest power first, exact at 0.
#[expect(clippy::approx_constant, reason = "the best fit is a little off ln 2")]
const EXP2_F32: [f32; 6] =
    [0.001_326_472_7, 0.009_671_513, 0.055_507_336, 0.240_222_42, 0.693_147, 1.0];

/// Taylor coefficients (ln 2)ᵏ/k! of 2ʳ, highest power first.
#[expect(clippy::indexing_slicing, reason = "evaluated by the compiler")]
const EXP2_F64: [f64; 13] = {
    let mut coefficients = [1.0; 13];
    let mut power = 1;
    while power < 13 {
        coefficients[12 - power] =
            coefficients[13 - power] * core::f64::consts::LN_2 / power as f64;
        power += 1;
    }
    coefficients
};

macro_rules! impl_real {
    ($float:ident, limit: $limit:expr, exp2: $exp2:expr, sqrt: $sqrt:path, ln: $ln:expr) => {
        impl Real for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = $float::INFINITY;
            const EPSILON: Self = $float::EPSILON;
            const LN_2: Self = core::$float::consts::LN_2;
            const LOG2_E: Self = core::$float::consts::LOG2_E;
            const PI: Self = core::$float::consts::PI;
            const EXPONENT_LIMIT: Self = $limit;

            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                value as Self
            }

            #[inline(always)]
            fn from_count(count: usize) -> Self {
                count as Self
            }

            #[inline(always)]
            fn to_f32(self) -> f32 {
                self as f32
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $float::abs(self)
            }

            #[inline(always)]
            fn is_finite(self) -> bool {
                $float::abs(self).to_bits() < $float::INFINITY.to_bits()
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                #[cfg(feature = "std")]
                return $float::sqrt(self);
                #[cfg(not(feature = "std"))]
                return $sqrt(self);
            }

            #[cfg(feature = "learn")]
            #[inline]
            fn ln(self) -> Self {
                $ln(self)
            }

            #[inline(always)]
            fn exp2_neg(self) -> Self {
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                // Adding this rounds to an integer, and leaves that integer in the low bits.
                const ROUNDER: $float = (3_u64 << (FRACTION_BITS - 1)) as $float;
                let rounded = ROUNDER - self;
                let remainder = (ROUNDER - rounded) - self;
                let [mut power, lower @ ..] = $exp2;
                for coefficient in lower {
                    power = power * remainder + coefficient;
                }
                Self::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS))
            }

            #[inline(always)]
            fn at_most(self, limit: Self) -> Self {
                Self::from_bits(self.to_bits().min(limit.to_bits()))
            }
        }
    };
}

impl_real!(f32, limit: 48.0, exp2: EXP2_F32, sqrt: libm::sqrtf, ln: |x| micromath::F32(x).ln().0);
impl_real!(f64, limit: 200.0, exp2: EXP2_F64, sqrt: libm::sqrt, ln: libm::log);
