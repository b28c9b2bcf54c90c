//! Loads the host's file `model` at run time and predicts its file `rows`, as checks/runtime.c does.
//!
//! The variable FAMILY chooses the family as this is compiled. With none it is the empty firmware.
//! For each row, the file `result` gets the output's bits and the instructions.

#![no_std]
#![no_main]

use core::hint::black_box;

use board::{Exit, HostFile, meter::Meter};
use smolfit_core::model::{Compact, Family, KernelSum, PlainModel};
use zerocopy::IntoBytes;

const INPUTS: usize = 8;

#[board::entry]
fn main() -> ! {
    static WORDS: static_cell::ConstStaticCell<[u32; 1024]> =
        static_cell::ConstStaticCell::new([0; _]);
    let Some(words) = WORDS.try_take() else { board::exit(Exit::Failure) };
    HostFile::open(c"model").fill(words.as_mut_bytes());
    match option_env!("FAMILY") {
        Some("kernel_sum") => predict::<KernelSum>(words.as_bytes()),
        Some("compact") => predict::<Compact>(words.as_bytes()),
        _ => each_row(|inputs, outputs| {
            outputs[0] = inputs[0];
            true
        }),
    }
}

fn predict<'a, F: Family<'a>>(bytes: &'a [u8]) -> ! {
    let Ok(model) = PlainModel::<F>::load(bytes) else { board::exit(Exit::Failure) };
    let mut scratch = [0.0; 32];
    // The verdict is kept whole, as C gets it, or the range checks would be optimised away.
    each_row(|inputs, outputs| black_box(model.predict(inputs, outputs, &mut scratch)).is_ok())
}

fn each_row(mut predict: impl FnMut(&[f32], &mut [f32]) -> bool) -> ! {
    let (mut rows, mut result) = (HostFile::open(c"rows"), HostFile::create(c"result"));
    let (mut inputs, mut outputs, mut meter) = ([0.0_f32; INPUTS], [0.0], Meter::new());
    while rows.fill(inputs.as_mut_bytes()) {
        // The lengths are hidden from the compiler, as they are from a library.
        let (row, output) = black_box((&inputs[..], &mut outputs[..]));
        let cost = meter.measure(&mut || {
            if !predict(row, output) {
                board::exit(Exit::Failure)
            }
        });
        result.write([outputs[0].to_bits(), cost.instructions].as_bytes());
    }
    board::exit(Exit::Success)
}
