//! Has a panic path and f64 arithmetic, as a control for the test that looks for them.

#![no_std]
#![no_main]

use core::hint::black_box;

#[board::entry]
fn main() -> ! {
    black_box(black_box(1.0_f64) / black_box(3.0));
    black_box([1, 2, 3][black_box(3)]);
    board::exit(board::Exit::Success)
}
