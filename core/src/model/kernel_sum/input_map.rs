//! From a row's raw inputs to the point that a kernel sees.

use zerocopy::{FromBytes, Immutable};

use crate::math::Real;
use crate::math::scaling::Scaling;
use crate::math::vector::{add_scaled, carve, pieces};

/// A bend in an input's warp: beyond `position`, the slope grows by `bend`.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, Immutable)]
#[repr(C)]
pub struct Knot<T> {
    /// Where the bend is, on the scaled input.
    pub position: T,
    /// The change of slope.
    pub bend: T,
}

/// Scales each input, then perhaps warps each, then perhaps mixes them:
///
/// u = (x − offset) · factor, v = u + Σ bend · max(0, u − position), z = Av
#[derive(Clone, Copy, Debug)]
pub struct InputMap<'a, T> {
    /// One for each input.
    pub scalings: &'a [Scaling<T>],
    /// The same number for each input, input after input.
    pub knots: &'a [Knot<T>],
    /// The square matrix A, row after row, or nothing.
    pub projection: &'a [T],
}

impl<'a, T: Real> InputMap<'a, T> {
    /// A map that only scales.
    pub const fn scaling(scalings: &'a [Scaling<T>]) -> Self {
        Self { scalings, knots: &[], projection: &[] }
    }

    /// The knots in each input's warp.
    #[inline(always)]
    pub fn knots_per_input(&self) -> usize {
        self.knots.len().checked_div(self.scalings.len()).unwrap_or(0)
    }

    /// The elements of scratch that [`apply`](Self::apply) needs.
    #[inline(always)]
    pub fn scratch_len(&self) -> usize {
        self.scalings.len() * if self.projection.is_empty() { 1 } else { 2 }
    }

    /// Maps `LANES` rows, and returns them from `scratch`. `inputs[k][lane]` is input k of one row.
    #[inline(always)]
    pub fn apply<'s, const LANES: usize>(
        &self,
        inputs: &[[T; LANES]],
        mut scratch: &'s mut [[T; LANES]],
    ) -> &'s [[T; LANES]] {
        let warped = carve(&mut scratch, inputs.len());
        for ((warped, lanes), scaling) in warped.iter_mut().zip(inputs).zip(self.scalings) {
            warped
                .iter_mut()
                .zip(lanes)
                .for_each(|(warped, &input)| *warped = scaling.apply(input));
        }
        if !self.knots.is_empty() {
            for (warped, knots) in warped.iter_mut().zip(pieces(self.knots, self.knots_per_input()))
            {
                let scaled = *warped;
                for knot in knots {
                    for (warped, &scaled) in warped.iter_mut().zip(&scaled) {
                        *warped += knot.bend * T::ZERO.larger(scaled - knot.position);
                    }
                }
            }
        }
        if self.projection.is_empty() {
            return warped;
        }
        let mixed = carve(&mut scratch, inputs.len());
        for (mixed, row) in mixed.iter_mut().zip(pieces(self.projection, inputs.len())) {
            *mixed = [T::ZERO; LANES];
            row.iter().zip(&*warped).for_each(|(&factor, lanes)| add_scaled(mixed, factor, lanes));
        }
        mixed
    }
}
