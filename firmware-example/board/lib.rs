//! Support for the four emulated boards: start-up, the log, the exit status, a sensor and a meter.
//!
//! The examples and `smolfit simulate` share it. On real hardware, your chip's HAL takes its place.

#![no_std]

mod host_file;
pub mod meter;
pub mod sensor;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
pub use host_file::HostFile;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

// The logger needs the critical section that the architecture's crate provides.
#[cfg(all(feature = "defmt", target_arch = "arm"))]
use cortex_m as _;
#[cfg(feature = "defmt")]
use defmt_semihosting as _;
#[cfg(all(feature = "defmt", target_arch = "riscv32"))]
use riscv as _;

/// Why the firmware ended: QEMU's exit status.
#[derive(Clone, Copy, Debug)]
pub enum Exit {
    /// It did its job.
    Success = 0,
    /// It met an error.
    Failure = 1,
    /// It panicked.
    Panic = 101,
    /// The processor trapped, as on an unaligned access.
    Fault = 102,
}

/// Ends the emulation.
pub fn exit(reason: Exit) -> ! {
    semihosting::process::exit(reason as i32)
}

/// The value in `result`. An error is logged and ends the emulation, with no panic.
#[cfg(feature = "defmt")]
pub fn or_exit<T>(result: Result<T, impl defmt::Format>) -> T {
    result.unwrap_or_else(|error| {
        defmt::error!("{}", error);
        exit(Exit::Failure)
    })
}

// Never inlined, so that its symbol is in the firmware exactly when something can panic.
#[inline(never)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(Exit::Panic)
}

#[cfg(target_arch = "arm")]
#[cortex_m_rt::exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    exit(Exit::Fault)
}

#[cfg(target_arch = "riscv32")]
#[unsafe(export_name = "ExceptionHandler")]
fn trap(_: &riscv_rt::TrapFrame) -> ! {
    exit(Exit::Fault)
}
