//! Support for the four emulated boards: start-up, the exit status, the host's files and a meter.
//!
//! `smolfit simulate` and the examples share it.

mod host_file;
pub mod meter;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
pub use host_file::HostFile;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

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
