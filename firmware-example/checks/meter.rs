//! Measures code of a known cost, to check the meter itself.

#![no_std]
#![no_main]

use core::arch::asm;
use core::hint::black_box;

use board::meter::Meter;

/// Takes two instructions for each turn.
#[inline(always)]
fn spin(turns: u32) {
    // SAFETY: the loop only counts a register down.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("2: subs {0}, #1", "bne 2b", inout(reg) turns => _, options(nomem, nostack));
        #[cfg(target_arch = "riscv32")]
        asm!("2: addi {0}, {0}, -1", "bnez {0}, 2b", inout(reg) turns => _, options(nomem, nostack));
    }
}

#[board::entry]
fn main() -> ! {
    let mut meter = Meter::new();
    for turns in [1, 2, 3, 1_001, 10_000_001] {
        let cost = meter.measure(&mut || spin(turns));
        defmt::info!("spin-{} instructions={}", turns, cost.instructions);
    }

    let cost = meter.measure(&mut || _ = black_box(&mut [1_u8; 1000]));
    defmt::info!("array-1000 stack={}", cost.stack_bytes);
    let cost = meter.measure(&mut || ());
    defmt::info!("nothing instructions={} stack={}", cost.instructions, cost.stack_bytes);
    board::exit(board::Exit::Success)
}
