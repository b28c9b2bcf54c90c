//! The way into and out of a model that computes in integers, whatever its family.
//!
//! Each column has a [`Grid`], and a reading takes three forms on it:
//!
//! | Form | Type | Equals |
//! |---|---|---|
//! | value | `f32` | the reading, in the units of the training data |
//! | scaled | `i32` | value · 2^[`fraction_bits`](Grid::fraction_bits) |
//! | code | `i32` | scaled − [`origin`](Grid::origin). A 16-bit body saturates an input's to an `i16` |
//!
//! A family maps codes to codes in [`Family::evaluate_codes`]. [`Model::predict_scaled`] wraps
//! that for scaled integers, and [`evaluate`] for values.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::loops::{stay_rolled_unless, uncounted_unless};
use super::{Coverage, Envelope, Family, Model, ModelError, PredictError, Reader, Span, Stages};

/// The fixed-point format of one column: a binary point, and an origin amid the training range.
///
/// ```
/// use smolfit_core::model::{Span, fixed::Grid};
///
/// let volts = Grid::for_input(Span { low: 0.0, high: 3.3 });
/// assert_eq!(volts.fraction_bits(), 13);
/// assert_eq!(volts.scale(1.5), 3 << 12);
/// assert_eq!(volts.unscale(3 << 12), 1.5);
/// assert_eq!(volts.code(volts.scale(1e30)), i16::MAX);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(transparent)]
pub struct Grid(i32);

impl Grid {
    /// The magnitude at which [`scale`](Self::scale) saturates.
    pub const SATURATED: i32 = 1 << 30;
    /// The codes of an input's training range stay within ±2^this, which leaves an `i16` room for
    /// at least twice that range.
    pub const INPUT_BITS: u32 = 14;
    /// Within these fraction bits, every scaled integer is a normal `f32`.
    pub const FRACTION_BITS: core::ops::RangeInclusive<i8> = -96..=120;
    /// The origin is a multiple of 256, and the fraction bits take its low byte.
    const LOW_BYTE: i32 = 0xFF;

    /// The grid with its origin at zero.
    pub const fn new(fraction_bits: i8) -> Self {
        Self(fraction_bits.cast_unsigned() as i32)
    }

    /// The grid for an input with this training range.
    pub fn for_input(span: Span) -> Self {
        Self::spanning(span, Self::INPUT_BITS)
    }

    /// The finest grid on which the codes of `span` stay within ±2^`code_bits`, for 8 to 29 bits.
    pub fn spanning(span: Span, code_bits: u32) -> Self {
        let mut grid = Self(0);
        for fraction_bits in Self::FRACTION_BITS.rev() {
            grid = Self::new(fraction_bits);
            let (low, high) = (grid.scale(span.low), grid.scale(span.high));
            grid.0 |= (low.midpoint(high) + 128) & !Self::LOW_BYTE;
            let reach = low.abs_diff(grid.origin()).max(high.abs_diff(grid.origin()));
            if low.abs().max(high.abs()) <= Self::SATURATED / 2 && reach <= 1 << code_bits.min(29) {
                break;
            }
        }
        grid
    }

    /// The place of the binary point: scaled = value · 2^this. It may be negative.
    #[inline(always)]
    pub const fn fraction_bits(self) -> i8 {
        self.0 as i8
    }

    /// The scaled integer whose code is 0.
    #[inline(always)]
    pub const fn origin(self) -> i32 {
        self.0 & !Self::LOW_BYTE
    }

    /// The scaled integer nearest to `value`, up to ±[`SATURATED`](Self::SATURATED). It works on
    /// the float's bits, so it needs no floating-point routine.
    #[inline(always)]
    pub const fn scale(self, value: f32) -> i32 {
        // |value| = significand · 2^(exponent − 158)
        let significand = value.to_bits() << 8 | 1 << 31;
        let exponent = (value.to_bits() >> 23 & 0xFF).cast_signed();
        let magnitude = match (156 - exponent - self.fraction_bits() as i32).cast_unsigned() {
            to_quarters @ 0..31 => (((significand >> to_quarters) / 2 + 1) >> 1).cast_signed(),
            // Too large a value makes this negative.
            beyond => beyond.cast_signed() >> 31 & Self::SATURATED,
        };
        if value.is_sign_negative() { -magnitude } else { magnitude }
    }

    /// The value of a `scaled` integer.
    #[inline(always)]
    pub const fn unscale(self, scaled: i32) -> f32 {
        if scaled == 0 {
            return 0.0;
        }
        let exponent_step = (self.fraction_bits() as i32) << 23;
        f32::from_bits((scaled as f32).to_bits().wrapping_sub(exponent_step.cast_unsigned()))
    }

    /// A `scaled` integer on another grid, rounded and saturated as by [`scale`](Self::scale).
    #[inline(always)]
    pub(super) fn convert(self, scaled: i32, to: Self) -> i32 {
        let (magnitude, most) = (scaled.unsigned_abs(), Self::SATURATED.cast_unsigned());
        let magnitude = match i32::from(self.fraction_bits()) - i32::from(to.fraction_bits()) {
            dropped @ 1..=32 => ((magnitude >> (dropped - 1)) + 1) >> 1,
            33.. => 0,
            gained @ -30..=0 if magnitude <= most >> -gained => magnitude << -gained,
            _ => most * u32::from(magnitude != 0),
        };
        if scaled < 0 { -magnitude.cast_signed() } else { magnitude.cast_signed() }
    }

    #[inline(always)]
    fn is_within(self, scaled: i32, span: Span) -> bool {
        (self.scale(span.low)..=self.scale(span.high)).contains(&scaled)
    }

    /// The 16-bit code of a `scaled` input. One that saturates is far beyond the training range.
    #[inline(always)]
    pub fn code(self, scaled: i32) -> i16 {
        saturate(scaled.saturating_sub(self.origin()))
    }

    /// Turns an output's code into its scaled integer, and says whether that fits.
    #[inline(always)]
    pub(super) fn restore(self, output: &mut i32) -> bool {
        // Unlike `checked_add`, this test of the signs has a form in vector instructions.
        let (origin, sum) = (self.origin(), output.wrapping_add(self.origin()));
        let fits = (*output ^ sum) & (origin ^ sum) >= 0;
        *output = if fits { sum } else { origin >> 31 ^ i32::MAX };
        fits
    }
}

/// The `i16` nearest to `value`.
#[inline(always)]
pub fn saturate(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// The grids of a model's columns.
#[derive(Clone, Copy, Debug)]
pub struct Grids<'a> {
    /// One for each input.
    pub inputs: &'a [Grid],
    /// One for each output.
    pub outputs: &'a [Grid],
}

impl<'a> Grids<'a> {
    /// Reads the inputs' grids and then the outputs'.
    #[inline(always)]
    pub fn read(envelope: &Envelope<'a>, body: &mut Reader<'a>) -> Result<Self, ModelError> {
        Ok(Self {
            inputs: body.many(envelope.inputs.len())?,
            outputs: body.many(envelope.outputs.len())?,
        })
    }
}

/// [`Family::evaluate`] for a family that computes in integers.
#[inline(always)]
pub fn evaluate<'a>(
    family: &impl Family<'a>,
    inputs: &[f32],
    outputs: &mut [f32],
    scratch: &mut [f32],
) -> bool {
    let Some(grids) = family.grids() else { return false };
    Stages::NONE.around_integer_row(family, grids, inputs, outputs, scratch)
}

impl<'a, F: Family<'a>, const SECTIONS: bool> Model<'a, F, SECTIONS> {
    /// The formats of the scaled integers, if the model computes in integers.
    #[inline(always)]
    pub fn grids(&self) -> Option<Grids<'a>> {
        Some(self.stages().outside(self.body.grids()?))
    }

    /// [`predict`](Self::predict) for firmware that links no floating-point code.
    ///
    /// Each input and output is its value times 2^[`fraction_bits`](Grid::fraction_bits) of its
    /// own grid. An input too large for the model saturates, and is out of range.
    #[inline(always)]
    pub fn predict_scaled(
        &self,
        inputs: &[i32],
        outputs: &mut [i32],
        scratch: &mut [i32],
    ) -> Result<Coverage, PredictError> {
        let (grids, envelope) = (self.body.grids().ok_or(PredictError::NeedsFloats)?, self.known());
        let scratch = self.check_buffers(outputs, scratch)?;
        if inputs.len() != grids.inputs.len() {
            return Err(PredictError::Inputs { needed: grids.inputs.len() });
        }
        let (outer, mut inside) = (self.stages().outside(grids).inputs, true);
        for ((&scaled, grid), &span) in uncounted_unless(F::FEW_INPUTS, inputs)
            .iter()
            .zip(uncounted_unless(F::FEW_INPUTS, outer))
            .zip(uncounted_unless(F::FEW_INPUTS, envelope.inputs))
        {
            stay_rolled_unless(F::FEW_INPUTS);
            inside &= grid.is_within(scaled, span);
        }
        for gap in envelope.gaps {
            let column = inputs.get(gap.input as usize).zip(outer.get(gap.input as usize));
            inside &= !column.is_some_and(|(&scaled, grid)| grid.is_within(scaled, gap.span));
        }
        inside &= self.stages().around_integer_row(&self.body, grids, inputs, outputs, scratch);
        Ok(inside.into())
    }
}
