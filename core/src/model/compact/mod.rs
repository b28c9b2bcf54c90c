//! The family that a flash budget gives: a plane, and a few bumps of learned place and shape.
//!
//! f(x) = b + wᵀx + Σⱼ aⱼ / (1 + Σₖ (sⱼₖ (zₖ − cⱼₖ))²)², where z = Ax
//!
//! The projection A turns the inputs into a few axes. On each axis k, centre j has a position cⱼₖ
//! and a sharpness sⱼₖ of its own. [`Compact`] computes this in integers, and [`CompactF32`] in
//! `f32`. Both keep their numbers as [`Parameters`].

mod bump;
mod float;
mod integer;

pub use float::CompactF32;
pub use integer::Compact;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::loops::{stay_rolled, uncounted};
use super::{Envelope, ModelError, Reader};

/// The counts that start the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Shape {
    /// The number of centres.
    pub centres: u16,
    /// The rows of the projection.
    pub axes: u8,
    /// 1 if there is a gap for each input, and 0 if there are none.
    pub has_gaps: u8,
}

/// The numbers of a model, in the order in which they are stored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameters<'a, N> {
    /// The counts.
    pub shape: &'a Shape,
    /// For each input, the ends of a stretch of its range that the training data leave empty.
    pub gaps: &'a [[N; 2]],
    /// A, row after row.
    pub projection: &'a [N],
    /// For each output, w and then b.
    pub planes: &'a [N],
    /// For each centre, a pair for each axis, and then a for each output. In `f32` it is c and s.
    pub centres: &'a [N],
    inputs: usize,
    outputs: usize,
}

impl<'a, N: FromBytes + Immutable + PartialOrd> Parameters<'a, N> {
    #[inline(always)]
    fn read(envelope: &Envelope<'a>, body: &mut Reader<'a>) -> Result<Self, ModelError> {
        let (inputs, outputs) = (envelope.inputs.len(), envelope.outputs.len());
        let shape: &Shape = body.one()?;
        let (axes, centres) = (usize::from(shape.axes), usize::from(shape.centres));
        Ok(Self {
            shape,
            gaps: body.many(inputs * usize::from(shape.has_gaps))?,
            projection: body.many(axes.saturating_mul(inputs))?,
            planes: body.many(outputs.saturating_mul(inputs + 1))?,
            centres: body
                .many((2 * axes * centres).saturating_add(outputs.saturating_mul(centres)))?,
            inputs,
            outputs,
        })
    }

    /// The inputs, and then the axes.
    #[inline(always)]
    fn scratch_len(&self) -> usize {
        self.inputs + usize::from(self.shape.axes)
    }

    /// Each row of A.
    #[inline(always)]
    fn axes(&self) -> impl Iterator<Item = &'a [N]> + use<'a, N> {
        rows(uncounted(self.projection), self.inputs)
    }

    /// Each output's w and b.
    #[inline(always)]
    fn planes(&self) -> impl Iterator<Item = (&'a N, &'a [N])> + use<'a, N> {
        rows(self.planes, self.inputs + 1).map_while(<[N]>::split_last)
    }

    /// Each centre's pair for each axis, and its a for each output.
    #[inline(always)]
    fn centres(&self) -> impl Iterator<Item = (&'a [[N; 2]], &'a [N])> + use<'a, N> {
        let geometry = 2 * usize::from(self.shape.axes);
        rows(self.centres, geometry + self.outputs).map_while(
            #[inline(always)]
            move |centre| {
                let (geometry, heights) = centre.split_at_checked(geometry)?;
                Some((geometry.as_chunks().0, heights))
            },
        )
    }

    /// Whether no input is inside its gap.
    #[inline(always)]
    fn avoids_gaps<Wide: PartialOrd + From<N>>(&self, inputs: &[Wide]) -> bool
    where
        N: Copy,
    {
        let mut pairs = inputs.iter().zip(self.gaps);
        !pairs.any(|(input, &[low, high])| Wide::from(low) < *input && *input < Wide::from(high))
    }
}

/// Like `chunks_exact`, but with no division, which a Cortex-M0 would have to call for. The
/// loop over rows stays rolled, and one over a row of known width need not.
#[inline(always)]
fn rows<N>(mut numbers: &[N], width: usize) -> impl Iterator<Item = &[N]> {
    core::iter::from_fn(
        #[inline(always)]
        move || {
            stay_rolled::<1>();
            numbers.split_off(..width)
        },
    )
}
