//! The family of feed-forward networks, additive ones included, in 16 bits and in `f32`.
//!
//! A layer lists only its live links once that is smaller, so what training pruned costs neither
//! flash nor time.
//!
//! ```
//! use smolfit_core::model::network::{Activation, LayerParts, write_stack};
//! use smolfit_core::model::{FamilyId, Labels, NetworkF32, Output, Span, Writer};
//! use smolfit_core::Model;
//! use zerocopy::IntoBytes;
//!
//! // |x| = relu(x) + relu(−x)
//! let layer = |inputs, weights, activation| LayerParts { inputs, weights, activation, shift: 0 };
//! let layers = [
//!     layer(1, &[1.0_f32, 0.0, -1.0, 0.0][..], Activation::Relu),
//!     layer(2, &[1.0, 1.0, 0.0][..], Activation::Linear),
//! ];
//! let (span, mut buffer) = (Span { low: -4.0, high: 4.0 }, [0_u32; 32]);
//! let (inputs, outputs) = ([span].into_iter(), [Output::unvalidated(span)]);
//! let bytes = Writer::model(
//!     buffer.as_mut_bytes(), FamilyId::NETWORK_F32, inputs, &outputs, Labels::default(),
//!     |writer| {
//!         writer.floats([0.0_f32]); // What to subtract from the input.
//!         write_stack(writer, &layers, &[]);
//!     },
//! )?;
//!
//! let mut magnitude = [0.0];
//! let _ = Model::<NetworkF32>::load(bytes)?.predict(&[-2.5], &mut magnitude, &mut [0.0; 3])?;
//! assert_eq!(magnitude, [2.5]);
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

mod activation;
mod layer;
mod stack;
mod weight;
mod write;

pub use activation::{Activation, TANH_INPUT_BITS, TANH_OUTPUT_BITS};
pub use layer::{BLOCK, Layer};
pub use stack::{MAX_LAYERS, Stack};
pub use weight::{BIAS_BITS, Weight};
pub use write::{LayerParts, dense_len, write_stack};

use super::fixed::{Grids, saturate};
use super::loops::each;
use super::{Envelope, Family, FamilyId, IntegerBody, ModelError, Reader, Stages};

/// A network in either number format: a model by itself, or half of an
/// [`Autoencoder`](super::Autoencoder).
pub trait Feedforward<'a>: Family<'a> {
    /// The family of autoencoders whose halves are of this type.
    const AUTOENCODER: FamilyId;

    /// The type of the weights.
    type Weight: Weight;

    /// Views a network with this many inputs and outputs.
    fn read(body: &mut Reader<'a>, inputs: usize, outputs: usize) -> Result<Self, ModelError>;

    /// The layers.
    fn stack(&self) -> &Stack<'a, Self::Weight>;

    /// [`Family::evaluate`] for `LANES` rows at once, with the same bits.
    fn evaluate_lanes<const LANES: usize>(
        &self,
        inputs: &[[f32; LANES]],
        outputs: &mut [[f32; LANES]],
        scratch: &mut [[f32; LANES]],
    ) -> [bool; LANES];
}

/// The body of a network with 16-bit weights. It computes in integers.
#[derive(Clone, Copy, Debug)]
pub struct Network<'a> {
    grids: Grids<'a>,
    stack: Stack<'a, i16>,
}

/// The body of a network with `f32` weights, for data too precise for 16 bits.
#[derive(Clone, Copy, Debug)]
pub struct NetworkF32<'a> {
    /// Subtracted from the inputs, so that the first sums do not cancel.
    centres: &'a [f32],
    stack: Stack<'a, f32>,
}

impl<'a> Feedforward<'a> for Network<'a> {
    const AUTOENCODER: FamilyId = FamilyId::AUTOENCODER;
    type Weight = i16;

    #[inline(always)]
    fn read(body: &mut Reader<'a>, inputs: usize, outputs: usize) -> Result<Self, ModelError> {
        let grids = Grids { inputs: body.many(inputs)?, outputs: body.many(outputs)? };
        Ok(Self { grids, stack: Stack::read(body, inputs, outputs)? })
    }

    #[inline(always)]
    fn stack(&self) -> &Stack<'a, i16> {
        &self.stack
    }

    #[inline(always)]
    fn evaluate_lanes<const LANES: usize>(
        &self,
        inputs: &[[f32; LANES]],
        outputs: &mut [[f32; LANES]],
        scratch: &mut [[f32; LANES]],
    ) -> [bool; LANES] {
        Stages::NONE.around_integers(self, self.grids, inputs, outputs, scratch)
    }
}

impl<const LANES: usize> IntegerBody<LANES> for Network<'_> {
    #[inline(always)]
    fn evaluate_code_lanes(
        &self,
        inputs: impl Iterator<Item = [i32; LANES]>,
        outputs: &mut [[i32; LANES]],
        scratch: &mut [[i32; LANES]],
    ) -> [bool; LANES] {
        let narrowed = inputs.map(
            #[inline(always)]
            |lanes| each(lanes, |code| saturate(code).into()),
        );
        self.stack.run(narrowed, outputs, scratch)
    }
}

impl<'a> Feedforward<'a> for NetworkF32<'a> {
    const AUTOENCODER: FamilyId = FamilyId::AUTOENCODER_F32;
    type Weight = f32;

    #[inline(always)]
    fn read(body: &mut Reader<'a>, inputs: usize, outputs: usize) -> Result<Self, ModelError> {
        Ok(Self { centres: body.many(inputs)?, stack: Stack::read(body, inputs, outputs)? })
    }

    #[inline(always)]
    fn stack(&self) -> &Stack<'a, f32> {
        &self.stack
    }

    #[inline(always)]
    fn evaluate_lanes<const LANES: usize>(
        &self,
        inputs: &[[f32; LANES]],
        outputs: &mut [[f32; LANES]],
        scratch: &mut [[f32; LANES]],
    ) -> [bool; LANES] {
        let centred = inputs.iter().zip(self.centres).map(
            #[inline(always)]
            |(lanes, centre)| lanes.map(|value| value - centre),
        );
        self.stack.run(centred, outputs, scratch)
    }
}

/// The part of [`Family`] that both number formats share.
macro_rules! common_methods {
    ($id:ident) => {
        #[inline(always)]
        fn parse(
            id: FamilyId,
            envelope: &Envelope<'a>,
            body: &mut Reader<'a>,
        ) -> Result<Self, ModelError> {
            id.require(FamilyId::$id)?;
            Self::read(body, envelope.inputs.len(), envelope.outputs.len())
        }

        #[inline(always)]
        fn scratch_len(&self) -> usize {
            self.stack.scratch_len()
        }

        #[inline(always)]
        fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool {
            let (outputs, scratch) = (outputs.as_chunks_mut().0, scratch.as_chunks_mut().0);
            self.evaluate_lanes::<1>(inputs.as_chunks().0, outputs, scratch) == [true]
        }
    };
}

impl<'a> Family<'a> for NetworkF32<'a> {
    common_methods!(NETWORK_F32);
}

impl<'a> Family<'a> for Network<'a> {
    const IN_INTEGERS: bool = true;

    common_methods!(NETWORK);

    #[inline(always)]
    fn grids(&self) -> Option<Grids<'a>> {
        Some(self.grids)
    }

    #[inline(always)]
    fn evaluate_codes(
        &self,
        inputs: impl Iterator<Item = i32>,
        outputs: &mut [i32],
        scratch: &mut [i32],
    ) -> bool {
        let (outputs, scratch) = (outputs.as_chunks_mut().0, scratch.as_chunks_mut().0);
        self.evaluate_code_lanes(inputs.map(|code| [code]), outputs, scratch) == [true]
    }
}
