//! A way to load each family, so that the linker can drop the others.

use core::ffi::c_void;

use smolfit_core::model::{
    Any, Autoencoder, AutoencoderF32, Compact, CompactF32, Family, KernelSum, Linear, Network,
    NetworkF32, Polynomial,
};

use crate::autoencoder;
use crate::model::{Entries, Handle, Loaded, load, with_model};
use crate::status::Status;

unsafe fn predict<F: Family<'static>>(
    loaded: *const Loaded<()>,
    inputs: &[f32],
    outputs: &mut [f32],
    scratch: &mut [f32],
) -> Status {
    // SAFETY: `load` pairs this entry with its own family.
    unsafe { with_model::<F>(loaded, |model| model.predict(inputs, outputs, scratch)) }
}

unsafe fn predict_scaled<F: Family<'static>>(
    loaded: *const Loaded<()>,
    inputs: &[i32],
    outputs: &mut [i32],
    scratch: &mut [i32],
) -> Status {
    // SAFETY: `load` pairs this entry with its own family.
    unsafe { with_model::<F>(loaded, |model| model.predict_scaled(inputs, outputs, scratch)) }
}

const fn floats<F: Family<'static>>() -> Entries {
    Entries { predict: Some(predict::<F>), ..Entries::NONE }
}

const fn scaled<F: Family<'static>>() -> Entries {
    Entries { predict_scaled: Some(predict_scaled::<F>), ..Entries::NONE }
}

/// Verifies a model of any family, and opens it for smolfit_predict and smolfit_predict_scaled.
/// `bytes` must start at a multiple of 4, and may run on past the model's end.
///
/// This links every family. Each function below links one, and refuses the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        load::<Any>(
            model,
            bytes,
            size,
            &const { Entries { predict_scaled: Some(predict_scaled::<Any>), ..floats::<Any>() } },
        )
    }
}

/// Loads a kernel model for smolfit_predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_kernel_sum(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<KernelSum>(model, bytes, size, &const { floats::<KernelSum>() }) }
}

/// Loads a linear model for smolfit_predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_linear(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<Linear>(model, bytes, size, &const { floats::<Linear>() }) }
}

/// Loads a polynomial model for smolfit_predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_polynomial(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<Polynomial>(model, bytes, size, &const { floats::<Polynomial>() }) }
}

/// Loads a 16-bit compact model for smolfit_predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_compact(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<Compact>(model, bytes, size, &const { floats::<Compact>() }) }
}

/// Loads an f32 compact model for smolfit_predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_compact_f32(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<CompactF32>(model, bytes, size, &const { floats::<CompactF32>() }) }
}

/// Loads a 16-bit network or additive model for smolfit_predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_network(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<Network>(model, bytes, size, &const { floats::<Network>() }) }
}

/// Loads an f32 network or additive model for smolfit_predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_network_f32(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<NetworkF32>(model, bytes, size, &const { floats::<NetworkF32>() }) }
}

/// Loads a 16-bit autoencoder for smolfit_predict, which rebuilds its inputs, and for its own functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_autoencoder(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        load::<Autoencoder>(
            model,
            bytes,
            size,
            &const { autoencoder::entries::<Network>(floats::<Autoencoder>()) },
        )
    }
}

/// Loads an f32 autoencoder for smolfit_predict, which rebuilds its inputs, and for its own functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_autoencoder_f32(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe {
        load::<AutoencoderF32>(
            model,
            bytes,
            size,
            &const { autoencoder::entries::<NetworkF32>(floats::<AutoencoderF32>()) },
        )
    }
}

/// Loads a 16-bit compact model for smolfit_predict_scaled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_compact_scaled(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<Compact>(model, bytes, size, &const { scaled::<Compact>() }) }
}

/// Loads a 16-bit network or additive model for smolfit_predict_scaled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_network_scaled(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<Network>(model, bytes, size, &const { scaled::<Network>() }) }
}

/// Loads a 16-bit autoencoder for smolfit_predict_scaled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn smolfit_load_autoencoder_scaled(
    model: *mut Handle,
    bytes: *const c_void,
    size: usize,
) -> Status {
    // SAFETY: the caller's promises.
    unsafe { load::<Autoencoder>(model, bytes, size, &const { scaled::<Autoencoder>() }) }
}
