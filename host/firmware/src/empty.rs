//! The harness with no model: what a model's flash is measured over.

#![no_std]
#![no_main]

mod harness;

#[board::entry]
fn main() -> ! {
    harness::run(|| Some(()), |(), &row: &[u32; 1]| Ok((row, smolfit_core::Coverage::InRange)))
}
