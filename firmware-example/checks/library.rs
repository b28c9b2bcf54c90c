//! Calls the C library on a board for which the tests have no C compiler.
//!
//! It predicts the host's file `rows` with its file `model`, and writes `result` as replay.c does.
//! Only a build that is given `libsmolfit.a` can link it.

#![no_std]
#![no_main]

use board::{Exit, HostFile};
use zerocopy::IntoBytes;

/// `smolfit_model`
#[repr(C)]
struct Handle {
    inputs: usize,
    outputs: usize,
    rest: [usize; 130],
}

unsafe extern "C" {
    fn smolfit_load(model: &mut Handle, bytes: *const u32, size: usize) -> i32;
    fn smolfit_interval_at(model: &Handle, output: usize, value: f32, interval: &mut f32) -> i32;
    fn smolfit_predict(
        model: &Handle,
        inputs: *const f32,
        inputs_len: usize,
        outputs: *mut f32,
        outputs_len: usize,
        scratch: *mut f32,
        scratch_len: usize,
    ) -> i32;
}

#[board::entry]
fn main() -> ! {
    let (mut words, mut model) = ([0_u32; 1024], Handle { inputs: 0, outputs: 0, rest: [0; _] });
    HostFile::open(c"model").fill(words.as_mut_bytes());
    // SAFETY: the size is that of `words`, which outlive the model.
    let status = unsafe { smolfit_load(&mut model, words.as_ptr(), size_of_val(&words)) };
    let (mut inputs, mut outputs, mut scratch) = ([0.0_f32; 8], [0.0_f32; 8], [0.0_f32; 64]);
    let (0, Some(inputs), Some(outputs @ [_, ..])) =
        (status, inputs.get_mut(..model.inputs), outputs.get_mut(..model.outputs))
    else {
        board::exit(Exit::Failure)
    };
    let (mut rows, mut result) = (HostFile::open(c"rows"), HostFile::create(c"result"));
    while rows.fill(inputs.as_mut_bytes()) {
        let mut interval = 0.0;
        // SAFETY: each length is that of its buffer.
        let status = unsafe {
            let (row, into, spare) = (inputs.as_ptr(), outputs.as_mut_ptr(), scratch.as_mut_ptr());
            let status = smolfit_predict(
                &model,
                row,
                inputs.len(),
                into,
                outputs.len(),
                spare,
                scratch.len(),
            );
            match status {
                0.. => _ = smolfit_interval_at(&model, 0, outputs[0], &mut interval),
                _ => outputs.fill(0.0),
            }
            status
        };
        for part in [status.as_bytes(), outputs.as_bytes(), interval.as_bytes()] {
            result.write(part);
        }
    }
    board::exit(Exit::Success)
}
