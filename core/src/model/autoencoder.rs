//! The family of autoencoders: one network squeezes the inputs into a few latents, and another
//! rebuilds them.
//!
//! The model's outputs are the rebuilt inputs, so [`Model::predict`] reconstructs.
//!
//! ```
//! use smolfit_core::model::Autoencoder;
//! use smolfit_core::{Model, PredictError};
//!
//! fn sensors_agree(model: &Model<Autoencoder>, readings: &[f32; 16]) -> Result<bool, PredictError> {
//!     let (mut rebuilt, mut scratch) = ([0.0; 16], [0.0; 80]);
//!     let error = model.reconstruction_error(readings, &mut rebuilt, &mut scratch)?;
//!     Ok(error <= model.body().error_limit())
//! }
//! ```

use super::fixed::Grids;
use super::network::{Feedforward, Network, NetworkF32};
use super::{
    Coverage, Envelope, Family, FamilyId, Model, ModelError, PredictError, Reader, Span, Stages,
    Writer, conclude,
};
use crate::math::Real;

/// The body of an autoencoder, by default with 16-bit weights.
#[derive(Clone, Copy, Debug)]
pub struct Autoencoder<'a, N = Network<'a>> {
    error_limit: f32,
    factors: &'a [f32],
    latents: &'a [Span],
    encoder: N,
    decoder: N,
}

/// The body of an autoencoder with `f32` weights.
pub type AutoencoderF32<'a> = Autoencoder<'a, NetworkF32<'a>>;

/// Appends the start of an autoencoder's body. The encoder's and the decoder's must follow.
///
/// `factors` holds one over each input's standard deviation.
pub fn write_head(writer: &mut Writer<'_>, error_limit: f32, factors: &[f32], latents: &[Span]) {
    let count: u32 = writer.count::<u16>(latents.len(), "latents").into();
    writer.put(&count);
    writer.floats([error_limit].iter().chain(factors).copied());
    writer.floats(latents.iter().flat_map(|span| [span.low, span.high]));
}

impl<'a, N: Feedforward<'a>> Autoencoder<'a, N> {
    /// The training range of each latent.
    #[inline(always)]
    pub fn latents(&self) -> &'a [Span] {
        self.latents
    }

    /// The reconstruction error that 99 in 100 rows like the training data stay within.
    #[inline(always)]
    pub fn error_limit(&self) -> f32 {
        self.error_limit
    }

    /// The network from the inputs to the latents.
    pub fn encoder(&self) -> &N {
        &self.encoder
    }

    /// The network from the latents to the outputs.
    pub fn decoder(&self) -> &N {
        &self.decoder
    }

    /// The root mean square of `inputs` − `rebuilt`, each in its input's standard deviations.
    #[inline(always)]
    pub fn distance(&self, inputs: &[f32], rebuilt: &[f32]) -> f32 {
        let pairs = inputs.iter().zip(rebuilt);
        let errors =
            pairs.zip(self.factors).map(|((input, rebuilt), factor)| (input - rebuilt) * factor);
        Real::sqrt(errors.map(|error| error * error).sum::<f32>() / self.factors.len() as f32)
    }
}

impl<'a, N: Feedforward<'a>> Family<'a> for Autoencoder<'a, N> {
    const IN_INTEGERS: bool = N::IN_INTEGERS;

    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(N::AUTOENCODER)?;
        let (channels, count) = (envelope.inputs.len(), *body.one::<u32>()? as usize);
        if envelope.outputs.len() != channels || count == 0 {
            return Err(ModelError::Malformed);
        }
        Ok(Self {
            error_limit: *body.one()?,
            factors: body.many(channels)?,
            latents: body.many(count)?,
            encoder: N::read(body, channels, count)?,
            decoder: N::read(body, count, channels)?,
        })
    }

    fn verify(&self) -> Result<(), ModelError> {
        // Codes pass straight from one half to the other, so both must count them alike.
        if self.encoder.grids().map(|grids| grids.outputs)
            != self.decoder.grids().map(|grids| grids.inputs)
        {
            return Err(ModelError::Malformed);
        }
        Ok(())
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        self.latents.len() + self.encoder.scratch_len().max(self.decoder.scratch_len())
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool {
        let Some((latents, scratch)) = scratch.split_at_mut_checked(self.latents.len()) else {
            return false;
        };
        self.encoder.evaluate(inputs, latents, scratch)
            & self.decoder.evaluate(latents, outputs, scratch)
    }

    #[inline(always)]
    fn grids(&self) -> Option<Grids<'a>> {
        Some(Grids { inputs: self.encoder.grids()?.inputs, outputs: self.decoder.grids()?.outputs })
    }

    #[inline(always)]
    fn evaluate_codes(
        &self,
        inputs: impl Iterator<Item = i32>,
        outputs: &mut [i32],
        scratch: &mut [i32],
    ) -> bool {
        let Some((latents, scratch)) = scratch.split_at_mut_checked(self.latents.len()) else {
            return false;
        };
        self.encoder.evaluate_codes(inputs, latents, scratch)
            & self.decoder.evaluate_codes(latents.iter().copied(), outputs, scratch)
    }
}

/// Each of these needs [`scratch_len`](Model::scratch_len) numbers of `scratch`.
impl<'a, N: Feedforward<'a>, const SECTIONS: bool> Model<'a, Autoencoder<'a, N>, SECTIONS> {
    /// Squeezes `inputs` into `latents`, which had mean 0 and deviation 1 in training.
    #[inline(always)]
    pub fn encode(
        &self,
        inputs: &[f32],
        latents: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<Coverage, PredictError> {
        let (body, mut half) = (self.body(), self.known());
        half.output_curves = None;
        self.run(&body.encoder, &half, inputs, body.latents.len(), latents, scratch)
    }

    /// Rebuilds `outputs` from `latents`. [`predict`](Self::predict) is this after
    /// [`encode`](Self::encode).
    #[inline(always)]
    pub fn decode(
        &self,
        latents: &[f32],
        outputs: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<Coverage, PredictError> {
        let (body, mut half) = (self.body(), self.known());
        (half.inputs, half.gaps, half.input_curves) = (body.latents, &[], None);
        self.run(&body.decoder, &half, latents, body.factors.len(), outputs, scratch)
    }

    /// Rebuilds `inputs` in `rebuilt`, and returns the [`distance`](Autoencoder::distance) between
    /// them. Above [`error_limit`](Autoencoder::error_limit), the inputs do not agree with each
    /// other as they did in training: a sensor may be failing.
    #[inline(always)]
    pub fn reconstruction_error(
        &self,
        inputs: &[f32],
        rebuilt: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<f32, PredictError> {
        let _ = self.predict(inputs, rebuilt, scratch)?;
        let error = self.body().distance(inputs, rebuilt);
        conclude(&[error], true).map(|_| error)
    }

    #[inline(always)]
    fn run(
        &self,
        half: &N,
        envelope: &Envelope<'a>,
        inputs: &[f32],
        needed: usize,
        outputs: &mut [f32],
        scratch: &mut [f32],
    ) -> Result<Coverage, PredictError> {
        if outputs.len() != needed {
            return Err(PredictError::Outputs { needed });
        }
        let needed = self.scratch_len();
        let scratch = scratch.get_mut(..needed).ok_or(PredictError::Scratch { needed })?;
        let inside = envelope.covers(inputs)?;
        let supported = Stages::<SECTIONS>::of(envelope).evaluate(half, inputs, outputs, scratch);
        conclude(outputs, inside & supported)
    }
}
