//! What only an autoencoder does.

use smolfit_core::PredictError;
use smolfit_core::model::Autoencoder;
use smolfit_core::model::network::Feedforward;

use crate::model::{Entries, Handle, Loaded, dispatch, with_model};
use crate::status::Status;

/// An autoencoder, and the type of its halves.
pub trait Halves {
    type Half: Feedforward<'static>;
}

impl<N: Feedforward<'static>> Halves for Autoencoder<'static, N> {
    type Half = N;
}

/// Adds the entries of an autoencoder whose halves are `N`.
pub const fn entries<N: Feedforward<'static>, const SECTIONS: bool>(others: Entries) -> Entries {
    // SAFETY: `load` pairs these entries with their own family.
    unsafe {
        Entries {
            encode: Some(|loaded, inputs, latents, scratch| {
                with_model::<Autoencoder<N>, SECTIONS>(loaded, |model| {
                    model.encode(inputs, latents, scratch)
                })
            }),
            decode: Some(|loaded, latents, outputs, scratch| {
                with_model::<Autoencoder<N>, SECTIONS>(loaded, |model| {
                    model.decode(latents, outputs, scratch)
                })
            }),
            reconstruction_error: Some(reconstruction_error::<N, SECTIONS>),
            ..others
        }
    }
}

unsafe fn reconstruction_error<N: Feedforward<'static>, const SECTIONS: bool>(
    loaded: *const Loaded<()>,
    inputs: &[f32],
    error: &mut [f32],
    scratch: &mut [f32],
) -> Status {
    // SAFETY: `load` pairs this entry with its own family.
    unsafe {
        with_model::<Autoencoder<N>, SECTIONS>(loaded, |model| {
            let needed = model.scratch_len().saturating_add(inputs.len());
            let (rebuilt, scratch) = scratch
                .split_at_mut_checked(inputs.len())
                .ok_or(PredictError::Scratch { needed })?;
            let distance = model.reconstruction_error(inputs, rebuilt, scratch)?;
            error.fill(distance);
            Ok((distance <= model.body().error_limit()).into())
        })
    }
}

/// Squeezes `inputs` into an autoencoder's `latents`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_encode(
    model: *const Handle,
    inputs: *const f32,
    inputs_len: usize,
    latents: *mut f32,
    latents_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        dispatch(
            model,
            |it| it.encode,
            (inputs, inputs_len),
            (latents, latents_len),
            (scratch, scratch_len),
        )
    }
}

/// Rebuilds `outputs` from an autoencoder's `latents`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_decode(
    model: *const Handle,
    latents: *const f32,
    latents_len: usize,
    outputs: *mut f32,
    outputs_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        dispatch(
            model,
            |it| it.decode,
            (latents, latents_len),
            (outputs, outputs_len),
            (scratch, scratch_len),
        )
    }
}

/// Finds how far an autoencoder's rebuilt inputs are from `inputs`, in their standard deviations.
/// SMOLFIT_OUT_OF_RANGE says that 99 in 100 training rows did better: a sensor may be failing.
/// `scratch` needs the model's scratch_len numbers, and one more for each input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_reconstruction_error(
    model: *const Handle,
    inputs: *const f32,
    inputs_len: usize,
    error: *mut f32,
    scratch: *mut f32,
    scratch_len: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        dispatch(
            model,
            |it| it.reconstruction_error,
            (inputs, inputs_len),
            (error, 1),
            (scratch, scratch_len),
        )
    }
}
