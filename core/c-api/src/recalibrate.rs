//! Following a drifting sensor.

use core::ffi::c_void;

use smolfit_core::recalibration;

use crate::model::{Handle, loaded};
use crate::pointers::{many, many_mut, one, one_mut, put};
use crate::status::{Status, attempt};

/// The bytes of a saved corrector.
pub const SMOLFIT_CORRECTOR_SAVED_SIZE: usize = 668;

/// What has been learned of the drift of one output of one model.
#[repr(C)]
pub struct Corrector {
    /// The library's own.
    pub opaque: [u32; 164],
}

// Core's corrector is plain numbers, so any bits are one.
type Inner = recalibration::Corrector;
const _: () = assert!(size_of::<Corrector>() == size_of::<Inner>() && align_of::<Inner>() == 4);
const _: () = assert!(SMOLFIT_CORRECTOR_SAVED_SIZE == Inner::SAVED_LEN);

/// A corrected prediction.
#[repr(C)]
pub struct Estimate {
    /// The best guess.
    pub value: f32,
    /// About nine reference readings in ten fall within this of the value.
    pub interval: f32,
}

/// Starts a corrector for the model's `output`, from 0. It corrects nothing yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_corrector_init(
    corrector: *mut Corrector,
    model: *const Handle,
    output: usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe { put(corrector.cast(), Inner::new(&(*loaded(model)?).model, output)?) })
}

/// Corrects what `model` has `predicted` from `inputs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_corrector_correct(
    corrector: *const Corrector,
    model: *const Handle,
    inputs: *const f32,
    inputs_len: usize,
    predicted: f32,
    estimate: *mut Estimate,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        let (model, inputs) = (&(*loaded(model)?).model, many(inputs, inputs_len)?);
        let corrected = one(corrector.cast::<Inner>())?.correct(model, inputs, predicted)?;
        put(estimate, Estimate { value: corrected.value, interval: corrected.interval })
    })
}

/// Learns from a `reference` reading of what `model` has `predicted` from `inputs`. After an error,
/// the corrector is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_corrector_update(
    corrector: *mut Corrector,
    model: *const Handle,
    inputs: *const f32,
    inputs_len: usize,
    predicted: f32,
    reference: f32,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        let (model, inputs) = (&(*loaded(model)?).model, many(inputs, inputs_len)?);
        Ok(one_mut(corrector.cast::<Inner>())?.update(model, inputs, predicted, reference)?)
    })
}

/// Writes the state, with a checksum, to the first SMOLFIT_CORRECTOR_SAVED_SIZE of `bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_corrector_save(
    corrector: *const Corrector,
    bytes: *mut c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        let saved = many_mut(bytes.cast(), size)?.first_chunk_mut().ok_or(Status::SmolfitLength)?;
        *saved = one(corrector.cast::<Inner>())?.to_bytes();
        Ok(())
    })
}

/// Carries on from saved `bytes`, if they were saved for this `model`. After an error, the
/// corrector is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_corrector_restore(
    corrector: *mut Corrector,
    model: *const Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    attempt(|| unsafe {
        let saved = many(bytes.cast(), size.min(SMOLFIT_CORRECTOR_SAVED_SIZE))?;
        put(corrector.cast(), Inner::from_bytes(&(*loaded(model)?).model, saved)?)
    })
}
