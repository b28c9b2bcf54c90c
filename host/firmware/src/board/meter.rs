//! Counts the instructions and the stack that a piece of code takes in QEMU.
//!
//! Under `-icount`, emulated time advances by a fixed step for each instruction, so a timer is an
//! instruction counter. `smolfit run` and `smolfit simulate` make that step longer than two ticks,
//! which makes the count exact. QEMU does not model cycles.

use core::arch::asm;
use core::hint::black_box;

/// What a piece of code took.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// Instructions executed. The timers wrap at about 1.3 billion.
    pub instructions: u32,
    /// How far below the caller's frame the stack was written, up to 32 KiB.
    pub stack_bytes: u32,
}

const WATCHED_STACK: usize = 32 * 1024;
const PAINT: u32 = 0xA5C3_5A3C;

unsafe extern "C" {
    /// The end of the statics, set by the linker script. The stack grows down towards it.
    static __sheap: u32;
}

/// Measures calls. It keeps the free stack painted between them.
pub struct Meter {
    overhead: u32,
    /// The stack below this address still holds paint.
    clean_below: usize,
}

impl Meter {
    /// Makes a meter, which measures its own overhead.
    #[expect(clippy::new_without_default, reason = "it starts a timer")]
    pub fn new() -> Self {
        let mut meter = Self { overhead: 0, clean_below: 0 };
        meter.overhead = meter.measure(&mut || ()).instructions;
        meter
    }

    /// Runs `work` once. Call it from the function that made the meter.
    #[inline(never)]
    pub fn measure(&mut self, work: &mut dyn FnMut()) -> Cost {
        let work = black_box(work);
        let top = stack_pointer();
        let bottom = (&raw const __sheap as usize).max(top - WATCHED_STACK);

        // Plain loops: a call here would push a frame into the paint.
        let mut address = self.clean_below.max(bottom);
        while address < top {
            // SAFETY: the word lies between the statics and the stack pointer, so nothing owns it.
            unsafe { (address as *mut u32).write_volatile(PAINT) };
            address += 4;
        }

        clock::restart();
        work();
        let ticks = clock::ticks();

        address = bottom;
        // SAFETY: as above.
        while address < top && unsafe { (address as *const u32).read_volatile() } == PAINT {
            address += 4;
        }
        self.clean_below = address;

        // ticks × PER_256_TICKS / 256, rounded, without a 64-bit product.
        let whole = (ticks >> 8) * clock::PER_256_TICKS;
        let rest = ((ticks & 0xFF) * clock::PER_256_TICKS + 0x80) >> 8;
        Cost { instructions: whole + rest - self.overhead, stack_bytes: (top - address) as u32 }
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mov {}, sp", out(reg) pointer, options(nomem, preserves_flags));
        #[cfg(target_arch = "riscv32")]
        asm!("mv {}, sp", out(reg) pointer, options(nomem, preserves_flags));
    }
    pointer
}

/// The nRF51's TIMER0 at 16 MHz, with 128 ns for an instruction.
#[cfg(machine = "microbit")]
mod clock {
    pub const PER_256_TICKS: u32 = 125;

    const START: *mut u32 = 0x4000_8000 as _;
    const CLEAR: *mut u32 = 0x4000_800C as _;
    const CAPTURE: *mut u32 = 0x4000_8040 as _;
    const BIT_MODE: *mut u32 = 0x4000_8508 as _;
    const PRESCALER: *mut u32 = 0x4000_8510 as _;
    const CAPTURED: *mut u32 = 0x4000_8540 as _;

    #[inline(always)]
    pub fn restart() {
        // SAFETY: these are the timer's registers, which nothing else uses.
        unsafe {
            BIT_MODE.write_volatile(3); // 32 bits
            PRESCALER.write_volatile(0);
            START.write_volatile(1);
            CLEAR.write_volatile(1);
        }
    }

    #[inline(always)]
    pub fn ticks() -> u32 {
        // SAFETY: as above.
        unsafe {
            CAPTURE.write_volatile(1);
            CAPTURED.read_volatile()
        }
    }
}

/// The MPS2's timer 0, counting down at 25 MHz, with 128 ns for an instruction.
#[cfg(machine = "mps2")]
mod clock {
    pub const PER_256_TICKS: u32 = 80;

    const CONTROL: *mut u32 = 0x4000_0000 as _;
    const VALUE: *mut u32 = 0x4000_0004 as _;
    const RELOAD: *mut u32 = 0x4000_0008 as _;

    #[inline(always)]
    pub fn restart() {
        // SAFETY: these are the timer's registers, which nothing else uses.
        unsafe {
            RELOAD.write_volatile(u32::MAX);
            CONTROL.write_volatile(1);
            VALUE.write_volatile(u32::MAX);
        }
    }

    #[inline(always)]
    pub fn ticks() -> u32 {
        // SAFETY: as above.
        u32::MAX - unsafe { VALUE.read_volatile() }
    }
}

/// RISC-V counts instructions itself.
#[cfg(machine = "virt")]
mod clock {
    use core::arch::asm;

    pub const PER_256_TICKS: u32 = 256;

    #[inline(always)]
    pub fn restart() {
        // SAFETY: nothing else uses the counter.
        unsafe { asm!("csrw minstret, zero", options(nostack)) };
    }

    #[inline(always)]
    pub fn ticks() -> u32 {
        let count;
        // SAFETY: it only reads a register.
        unsafe { asm!("csrr {}, minstret", out(reg) count, options(nostack)) };
        count
    }
}
