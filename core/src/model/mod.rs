//! The model format: versioned, checksummed bytes that are read in place.
//!
//! A model is an [`Envelope`], which every model has, and the body of one [`Family`]. Firmware that
//! names the family, as in `Model<KernelSum>`, links only that family's code. Any
//! family may have a [`Stage`] before it and after it.

mod any;
pub mod autoencoder;
pub mod compact;
mod curve;
mod envelope;
mod error;
pub mod fixed;
mod header;
pub mod kernel_sum;
mod linear;
mod loops;
pub mod network;
pub mod polynomial;
mod reader;
mod section;
pub mod spline;
mod stage;
mod stages;
mod writer;

pub use any::Any;
pub use autoencoder::{Autoencoder, AutoencoderF32};
pub use compact::{Compact, CompactF32};
pub use curve::Curve;
pub use envelope::{Envelope, Output, Span};
pub use error::{ModelError, PredictError};
pub use header::{FORMAT_VERSION, FamilyId, MAX_INPUTS, MAX_OUTPUTS};
pub use kernel_sum::KernelSum;
pub use linear::Linear;
pub use network::{Network, NetworkF32};
pub use polynomial::Polynomial;
pub use reader::Reader;
pub use section::{Gap, Relative, SectionId};
pub use stage::Stage;
pub use stages::{IntegerBody, Reading, Stages};
pub use writer::{Labels, Writer};

use crate::math::Real;
pub use crate::math::WriteError;
use fixed::Grids;
use header::Header;
#[cfg(feature = "learn")]
pub(crate) use header::crc32;

/// Whether the training data speak for a prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use = "a prediction out of range is a guess"]
pub enum Coverage {
    /// The inputs are like some that the model was trained on.
    InRange,
    /// An input is beyond its training range, or the inputs fall in a wide gap in the data.
    OutOfRange,
}

impl From<bool> for Coverage {
    #[inline(always)]
    fn from(in_range: bool) -> Self {
        if in_range { Self::InRange } else { Self::OutOfRange }
    }
}

/// One kind of model body. [`Model`] checks everything that all kinds share before it calls this.
pub trait Family<'a>: Sized {
    /// Whether every body of the family has [`grids`](Self::grids), so that no code is linked for
    /// one that computes in `f32`.
    const IN_INTEGERS: bool = false;

    /// Whether the family takes so few inputs that a loop over them is smaller unrolled, with their
    /// ranges folded in.
    const FEW_INPUTS: bool = false;

    /// Views `body`, which must be read to its end. This checks structure only, with no pass over
    /// the numbers, so that it costs nothing when the compiler can see the bytes.
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError>;

    /// Checks whatever needs a pass over the numbers. [`evaluate`](Self::evaluate) must not panic
    /// even if this is skipped.
    fn verify(&self) -> Result<(), ModelError> {
        Ok(())
    }

    /// The numbers of scratch that [`evaluate`](Self::evaluate) needs.
    fn scratch_len(&self) -> usize;

    /// Predicts from finite `inputs`, and says whether the body itself counts them as in range.
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool;

    /// The grids of a body that computes in integers. Its [`evaluate`](Self::evaluate) is then
    /// [`fixed::evaluate`].
    #[inline(always)]
    fn grids(&self) -> Option<Grids<'a>> {
        None
    }

    /// Maps the inputs' codes to the outputs', if the body has [`grids`](Self::grids). It saturates
    /// where it would wrap, and then says that the inputs are out of range.
    #[inline(always)]
    fn evaluate_codes(
        &self,
        _inputs: impl Iterator<Item = i32>,
        _outputs: &mut [i32],
        _scratch: &mut [i32],
    ) -> bool {
        false
    }
}

/// A valid model, borrowed from its bytes. The [crate's example](crate) shows it in use.
///
/// Its fields lie in order with the body last, so the C library can read the rest whatever the
/// family.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Model<'a, F = Any<'a>, const SECTIONS: bool = true> {
    bytes: &'a [u8],
    header: &'a Header,
    envelope: Envelope<'a>,
    body: F,
}

/// A [`Model`] that refuses sections, and so links no code for stages or gaps. It saves flash where
/// the compiler cannot see the model's bytes.
pub type PlainModel<'a, F = Any<'a>> = Model<'a, F, false>;

impl<'a, F: Family<'a>, const SECTIONS: bool> Model<'a, F, SECTIONS> {
    /// Checks and opens a model. `bytes` must start at a multiple of 4, and may run on past the
    /// model's end, as a slot in flash does.
    #[inline(always)]
    pub fn load(bytes: &'a [u8]) -> Result<Self, ModelError> {
        verify_checksum(bytes)?;
        let model = Self::view(bytes)?;
        model.body.verify()?;
        let Envelope { inputs, gaps, .. } = model.envelope;
        let sound = gaps.iter().all(|gap| {
            loops::stay_rolled::<1>();
            (gap.input as usize) < inputs.len()
        });
        let sound = sound && model.stages().are_sound(model.body.grids());
        sound.then_some(model).ok_or(ModelError::Malformed)
    }

    /// Opens bytes that have passed [`load`](Self::load) before, without reading them through.
    ///
    /// On a `static` the compiler does this work, and then knows the model's every count as it
    /// compiles [`predict`](Self::predict). Damaged bytes give wrong numbers, never a panic.
    #[inline(always)]
    pub fn view(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let (header, bytes) = Header::read(bytes)?;
        let mut reader = Reader::new(bytes);
        reader.one::<Header>()?;
        let envelope = Envelope::read::<SECTIONS>(header, &mut reader)?;
        let body = F::parse(header.family, &envelope, &mut reader)?;
        if !reader.is_empty() {
            return Err(ModelError::Malformed);
        }
        Ok(Self { bytes, header, envelope, body })
    }

    /// Predicts `outputs` from `inputs`, both in the units of the training data.
    ///
    /// `scratch` needs [`scratch_len`](Self::scratch_len) numbers. After an error, `outputs` holds
    /// nothing of use.
    #[inline(always)]
    pub fn predict(
        &self,
        inputs: &[f32],
        outputs: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<Coverage, PredictError> {
        let scratch = self.check_buffers(outputs, scratch)?;
        let envelope = self.known();
        let inside = envelope::covers(envelope.inputs, envelope.gaps, inputs, F::FEW_INPUTS)?;
        let supported = self.stages().evaluate(&self.body, inputs, outputs, scratch);
        conclude(outputs, inside & supported)
    }

    #[inline(always)]
    fn stages(&self) -> Stages<'a, SECTIONS> {
        Stages::of(&self.envelope)
    }

    /// The envelope, in a form that tells the compiler if it can have no sections.
    #[inline(always)]
    fn known(&self) -> Envelope<'a> {
        let Envelope { inputs, outputs, labels, .. } = self.envelope;
        if SECTIONS { self.envelope } else { Envelope::plain(inputs, outputs, labels) }
    }

    /// Checks the lengths of a prediction's buffers, and returns the part of `scratch` to use.
    #[inline(always)]
    fn check_buffers<'s, T>(
        &self,
        outputs: &[T],
        scratch: &'s mut [T],
    ) -> Result<&'s mut [T], PredictError> {
        let needed = self.envelope.outputs.len();
        if outputs.len() != needed {
            return Err(PredictError::Outputs { needed });
        }
        let needed = self.scratch_len();
        scratch.get_mut(..needed).ok_or(PredictError::Scratch { needed })
    }

    /// The numbers of scratch that [`predict`](Self::predict) needs.
    #[inline(always)]
    pub fn scratch_len(&self) -> usize {
        let keeps_inputs = self.known().input_curves.is_some() && self.body.grids().is_none();
        let warped = if keeps_inputs { self.envelope.inputs.len() } else { 0 };
        self.body.scratch_len().saturating_add(warped)
    }
}

impl<'a, F, const SECTIONS: bool> Model<'a, F, SECTIONS> {
    /// All that does not depend on the family. It cannot predict. Recalibration and the store take
    /// a [`PlainModel`] in this form.
    #[inline(always)]
    pub fn outline(&self) -> Model<'a, ()> {
        Model { bytes: self.bytes, header: self.header, envelope: self.envelope, body: () }
    }

    /// The model's inputs and outputs.
    #[inline(always)]
    pub fn envelope(&self) -> &Envelope<'a> {
        &self.envelope
    }

    /// The part that belongs to the model's family.
    #[inline(always)]
    pub fn body(&self) -> &F {
        &self.body
    }

    /// The model's family.
    pub fn family(&self) -> FamilyId {
        self.header.family
    }

    /// Whether the model has sections. If not, it also opens as a [`PlainModel`].
    pub fn has_sections(&self) -> bool {
        self.header.labels_and_sections().1 > 0
    }

    /// The CRC-32 of the model, which serves as its identity.
    pub fn checksum(&self) -> u32 {
        self.header.checksum
    }

    /// The model's bytes, without any that followed them.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }
}

/// Checks that a model's bytes are as they were written. For bytes that have passed
/// [`Model::load`] before, as exported ones have, no other check is needed.
#[inline(always)]
pub fn verify_checksum(bytes: &[u8]) -> Result<(), ModelError> {
    let (header, bytes) = Header::read(bytes)?;
    (header::checksum(bytes) == header.checksum).then_some(()).ok_or(ModelError::Checksum)
}

/// The verdict on a finished prediction. Processors disagree on a NaN's bits, so none gets out.
#[inline(always)]
pub fn conclude(outputs: &[f32], in_range: bool) -> Result<Coverage, PredictError> {
    if outputs.iter().all(|&output| Real::is_finite(output)) {
        Ok(in_range.into())
    } else {
        Err(PredictError::Overflow)
    }
}
