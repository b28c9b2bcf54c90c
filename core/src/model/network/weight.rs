//! The two arithmetics that a layer runs in.

use core::fmt::Debug;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::Activation;
use super::activation::{TANH_OUTPUT_BITS, integer_tanh};
use crate::model::fixed::saturate;
use crate::model::loops::{apart, stay_rolled};

/// A 16-bit bias counts in units of 2^this.
pub const BIAS_BITS: u32 = 15;

/// The type of a network's weights: `f32`, or `i16` with sums in `i32`.
pub trait Weight:
    Copy + Debug + Default + PartialEq + FromBytes + IntoBytes + Immutable + 'static
{
    /// What units hold.
    type Value: Copy + Default;

    /// `sum` + `self` · `value`
    fn accumulate(self, value: Self::Value, sum: Self::Value) -> Self::Value;

    /// Adds `self` as the bias, and then drops `shift` fraction bits.
    fn complete(self, sum: Self::Value, shift: u8) -> Self::Value;

    /// Turns a hidden layer's sums into its outputs, and clears `fits` for a row that saturates.
    fn activate<const LANES: usize>(
        activation: Activation,
        sums: &mut [[Self::Value; LANES]],
        fits: &mut [bool; LANES],
    );

    /// Whether a unit's sum is sure to fit, whatever a layer with the activation `below` gives it.
    fn cannot_overflow(weights: impl Iterator<Item = Self>, bias: Self, below: Activation) -> bool;
}

impl Weight for f32 {
    type Value = f32;

    #[inline(always)]
    fn accumulate(self, value: f32, sum: f32) -> f32 {
        sum + self * value
    }

    #[inline(always)]
    fn complete(self, sum: f32, _shift: u8) -> f32 {
        sum + self
    }

    #[inline(always)]
    fn activate<const LANES: usize>(
        activation: Activation,
        sums: &mut [[f32; LANES]],
        _fits: &mut [bool; LANES],
    ) {
        match activation {
            Activation::Linear => {}
            Activation::Tanh => for_each(
                sums,
                #[inline(always)]
                |lanes| Activation::Tanh.apply(lanes),
            ),
            Activation::Relu => for_each(
                sums,
                #[inline(always)]
                |lanes| Activation::Relu.apply(lanes),
            ),
        }
    }

    fn cannot_overflow(
        mut weights: impl Iterator<Item = f32>,
        bias: f32,
        _below: Activation,
    ) -> bool {
        weights.all(crate::math::Real::is_finite) && crate::math::Real::is_finite(bias)
    }
}

/// A bound on Σ|w|, checked when the model is written, takes the place of a shift or a check per product.
impl Weight for i16 {
    type Value = i32;

    #[inline(always)]
    fn accumulate(self, value: i32, sum: i32) -> i32 {
        sum.wrapping_add(i32::from(self).wrapping_mul(value))
    }

    #[inline(always)]
    fn complete(self, sum: i32, shift: u8) -> i32 {
        sum.wrapping_add(i32::from(self) << BIAS_BITS).wrapping_shr(shift.into())
    }

    #[inline(always)]
    fn activate<const LANES: usize>(
        activation: Activation,
        sums: &mut [[i32; LANES]],
        fits: &mut [bool; LANES],
    ) {
        if activation == Activation::Tanh {
            return for_each(
                sums,
                #[inline(always)]
                |lanes| lanes.iter_mut().for_each(|sum| *sum = integer_tanh(*sum)),
            );
        }
        let floor = if activation == Activation::Relu { 0 } else { i32::MIN };
        for_each(
            sums,
            #[inline(always)]
            move |lanes| {
                for (sum, fits) in lanes.iter_mut().zip(&mut *fits) {
                    let exact = floor.max(*sum);
                    *sum = saturate(exact).into();
                    *fits &= *sum == exact;
                }
            },
        );
    }

    fn cannot_overflow(weights: impl Iterator<Item = i16>, bias: i16, below: Activation) -> bool {
        let value_bits = if below == Activation::Tanh { TANH_OUTPUT_BITS } else { i16::BITS - 1 };
        let terms = weights.map(|weight| u32::from(weight.unsigned_abs()) << value_bits);
        let bound = terms.fold(u32::from(bias.unsigned_abs()) << BIAS_BITS, u32::saturating_add);
        i32::try_from(bound).is_ok()
    }
}

#[inline(always)]
fn for_each<T, const LANES: usize>(
    units: &mut [[T; LANES]],
    mut visit: impl FnMut(&mut [T; LANES]),
) {
    apart::<LANES, _>(
        #[inline(always)]
        move || {
            for lanes in units {
                stay_rolled::<LANES>();
                visit(lanes);
            }
        },
    );
}
