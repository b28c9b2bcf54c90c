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
pub use writer::{Labels, Writer};

use crate::math::Real;
pub use crate::math::WriteError;
use crate::math::vector::carve;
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
#[derive(Clone, Copy, Debug)]
pub struct Model<'a, F = Any<'a>> {
    bytes: &'a [u8],
    header: &'a Header,
    envelope: Envelope<'a>,
    body: F,
}

impl<'a, F: Family<'a>> Model<'a, F> {
    /// Checks and opens a model. `bytes` must start at a multiple of 4, and may run on past the
    /// model's end, as a slot in flash does.
    #[inline(always)]
    pub fn load(bytes: &'a [u8]) -> Result<Self, ModelError> {
        let (header, bytes) = Header::read(bytes)?;
        if header::checksum(bytes) != header.checksum {
            return Err(ModelError::Checksum);
        }
        let model = Self::view(bytes)?;
        model.body.verify()?;
        model.envelope.input_curves.map_or(Ok(()), Stage::verify)?;
        model.envelope.output_curves.map_or(Ok(()), Stage::verify)?;
        Ok(model)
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
        let envelope = Envelope::read(header, &mut reader)?;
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
        let inside = self.envelope.covers(inputs)?;
        let supported = match self.body.grids() {
            Some(grids) => {
                fixed::evaluate_staged(&self.body, grids, self.stages(), inputs, outputs, scratch)
            }
            None => self.evaluate_floats(inputs, outputs, scratch),
        };
        conclude(outputs, inside & supported)
    }

    #[inline(always)]
    fn evaluate_floats(
        &self,
        inputs: &[f32],
        outputs: &mut [f32],
        mut scratch: &mut [f32],
    ) -> bool {
        let (mut inputs, [before, after]) = (inputs, self.stages());
        if let Some(stage) = before {
            let warped = carve(&mut scratch, inputs.len());
            warped.iter_mut().zip(inputs).for_each(|(warped, input)| *warped = *input);
            stage.before(warped);
            inputs = warped;
        }
        let supported = self.body.evaluate(inputs, outputs, scratch);
        if let Some(stage) = after {
            stage.after(outputs);
        }
        supported
    }

    #[inline(always)]
    fn stages(&self) -> [Option<Stage<'a>>; 2] {
        [self.envelope.input_curves, self.envelope.output_curves]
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
        let keeps_inputs = self.envelope.input_curves.is_some() && self.body.grids().is_none();
        self.body.scratch_len().saturating_add(if keeps_inputs {
            self.envelope.inputs.len()
        } else {
            0
        })
    }
}

impl<'a, F> Model<'a, F> {
    /// All that does not depend on the family. It cannot predict.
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

    /// The CRC-32 of the model, which serves as its identity.
    pub fn checksum(&self) -> u32 {
        self.header.checksum
    }

    /// The model's bytes, without any that followed them.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }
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
