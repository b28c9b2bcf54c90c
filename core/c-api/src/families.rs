//! A way to load each family, so that the linker can drop the others.

use core::ffi::c_void;

use smolfit_core::model::{
    Any, Autoencoder, AutoencoderF32, Compact, CompactF32, Curve, Family, KernelSum, Linear,
    Network, NetworkF32, Polynomial,
};

use crate::autoencoder;
use crate::model::{Entries, Handle, Loaded, load, with_model};
use crate::status::Status;

unsafe fn predict<F: Family<'static>, const SECTIONS: bool>(
    loaded: *const Loaded<()>,
    inputs: &[f32],
    outputs: &mut [f32],
    scratch: &mut [f32],
) -> Status {
    // SAFETY: `load` pairs this entry with its own family.
    unsafe { with_model::<F, SECTIONS>(loaded, |model| model.predict(inputs, outputs, scratch)) }
}

unsafe fn predict_scaled<F: Family<'static>, const SECTIONS: bool>(
    loaded: *const Loaded<()>,
    inputs: &[i32],
    outputs: &mut [i32],
    scratch: &mut [i32],
) -> Status {
    // SAFETY: `load` pairs this entry with its own family.
    unsafe {
        with_model::<F, SECTIONS>(loaded, |model| model.predict_scaled(inputs, outputs, scratch))
    }
}

const fn floats<F: Family<'static>, const SECTIONS: bool>() -> Entries {
    Entries { predict: Some(predict::<F, SECTIONS>), ..Entries::NONE }
}

const fn scaled<F: Family<'static>, const SECTIONS: bool>() -> Entries {
    Entries { predict_scaled: Some(predict_scaled::<F, SECTIONS>), ..Entries::NONE }
}

const fn both<F: Family<'static>, const SECTIONS: bool>() -> Entries {
    Entries { predict_scaled: Some(predict_scaled::<F, SECTIONS>), ..floats::<F, SECTIONS>() }
}

const fn codec<F: Family<'static> + autoencoder::Halves, const SECTIONS: bool>() -> Entries {
    autoencoder::entries::<F::Half, SECTIONS>(floats::<F, SECTIONS>())
}

/// Defines the functions of the table in `loaders.rs`, from which `header` declares them.
macro_rules! loaders {
    ($($(#[doc = $doc:literal])* $name:ident, $plain:ident: $entries:ident($family:ident);)*) => {$(
        loaders!($name, $entries, $family, true);
        loaders!($plain, $entries, $family, false);
    )*};
    ($name:ident, $entries:ident, $family:ident, $sections:literal) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(model: *mut Handle, bytes: *const c_void, size: usize) -> Status {
            let entries = &const { $entries::<$family, $sections>() };
            // SAFETY: the caller's promises, and these entries are the family's own.
            unsafe { load::<$family, $sections>(model, bytes, size, entries) }
        }
    };
}

include!("loaders.rs");
