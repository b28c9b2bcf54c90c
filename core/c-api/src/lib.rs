//! smolfit for C and C++: predict, recalibrate and train, with no heap.
//!
//! Every function returns a smolfit_status unless it says otherwise. It is negative for an error.
//! A null or misaligned pointer is an error, and so is a wrong length. Lengths count elements.
//!
//! The caller promises what cannot be checked: each pointer has as many elements as its length
//! says, buffers of one call do not overlap, a struct has been through its load or init function
//! or is all zeros, and a model's bytes stay in place and unchanged while it is in use.
//!
//! There is no global state. Functions that take a const pointer to a struct only read it, so
//! threads and interrupt handlers may share one, each with its own scratch.
//!
//! Results are the same bits on every chip if the FPU is in its reset modes: round to nearest,
//! and no flush to zero.
//!
//! Link with --gc-sections, and only the functions and model families that are named remain.

#![no_std]

mod autoencoder;
mod families;
mod model;
mod pointers;
mod recalibrate;
mod status;
mod stream;
mod train;

// Nothing calls this: the tests check that no panic path is left in the library.
#[inline(never)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
