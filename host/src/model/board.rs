//! The emulated boards.

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

/// A microcontroller that QEMU emulates.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumMessage, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Board {
    /// Arm Cortex-M0: no FPU, 256 KiB of flash, 16 KiB of RAM
    CortexM0,
    /// Arm Cortex-M3: no FPU
    CortexM3,
    /// Arm Cortex-M4 with an FPU
    CortexM4f,
    /// RISC-V RV32IMAC: no FPU
    Riscv32,
}

impl Board {
    /// Every board.
    pub const ALL: [Self; 4] = [Self::CortexM0, Self::CortexM3, Self::CortexM4f, Self::Riscv32];

    /// The Rust target that its firmware is built for.
    pub fn target(self) -> &'static str {
        match self {
            Self::CortexM0 => "thumbv6m-none-eabi",
            Self::CortexM3 => "thumbv7m-none-eabi",
            Self::CortexM4f => "thumbv7em-none-eabihf",
            Self::Riscv32 => "riscv32imac-unknown-none-elf",
        }
    }

    /// The emulator and its arguments. The firmware's meter relies on these `-icount` steps.
    pub(crate) fn emulator(self) -> (&'static str, &'static str) {
        match self {
            Self::CortexM0 => ("qemu-system-arm", "-M microbit -icount shift=7"),
            Self::CortexM3 => ("qemu-system-arm", "-M mps2-an385 -icount shift=7"),
            Self::CortexM4f => ("qemu-system-arm", "-M mps2-an386 -icount shift=7"),
            Self::Riscv32 => ("qemu-system-riscv32", "-M virt -bios none -icount shift=0"),
        }
    }
}
