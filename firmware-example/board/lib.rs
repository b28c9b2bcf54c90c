//! What the examples run on: the four emulated boards, a log and a sensor.
//!
//! On real hardware, your chip's HAL takes its place.

#![no_std]

// `smolfit simulate` builds the same board support, so it is kept in that crate.
#[path = "../../host/firmware/src/board/mod.rs"]
mod board;
pub mod sensor;

pub use board::*;
// The logger needs the critical section that the architecture's crate provides.
#[cfg(target_arch = "arm")]
use cortex_m as _;
#[cfg(feature = "log")]
use defmt_semihosting as _;
#[cfg(target_arch = "riscv32")]
use riscv as _;

/// The value in `result`. An error is logged and ends the emulation, with no panic.
#[cfg(feature = "log")]
pub fn or_exit<T>(result: Result<T, impl defmt::Format>) -> T {
    result.unwrap_or_else(|error| {
        defmt::error!("{}", error);
        exit(Exit::Failure)
    })
}
