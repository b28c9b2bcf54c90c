//! Predicts each row of the host's file `rows`, and writes what happened to the file `records`.
//!
//! A record is the verdict, the instructions, the stack and the outputs, as words. The first is
//! that of loading the model. Rows pass one at a time, so any number of them fit in RAM.

use board::{Exit, meter::Meter};
use semihosting::fs::File;
use semihosting::io::{Read, Write};
use smolfit_core::{Coverage, PredictError};
use zerocopy::{FromBytes, Immutable, IntoBytes};

#[path = "verdict.rs"]
mod verdict;

pub fn run<Model, T, const INPUTS: usize, const OUTPUTS: usize>(
    load: impl Fn() -> Option<Model>,
    predict: impl Fn(&Model, &[T; INPUTS]) -> Result<([T; OUTPUTS], Coverage), PredictError>,
) -> !
where
    T: Copy + FromBytes + IntoBytes + Immutable,
{
    let (Ok(mut rows), Ok(mut records)) = (File::open(c"rows"), File::create(c"records")) else {
        board::exit(Exit::Failure)
    };
    let (mut inputs, mut outputs) = ([T::new_zeroed(); INPUTS], [T::new_zeroed(); OUTPUTS]);
    let (mut meter, mut model, mut verdict) = (Meter::new(), None, Ok(Coverage::InRange));

    let mut cost = meter.measure(&mut || model = load());
    let Some(model) = model else { board::exit(Exit::Failure) };
    loop {
        let head = [verdict::encode(verdict), cost.instructions, cost.stack_bytes];
        // The host notices a short write.
        if records.write(head.as_bytes()).is_err() || records.write(outputs.as_bytes()).is_err() {
            board::exit(Exit::Failure)
        }
        if !rows.read(inputs.as_mut_bytes()).is_ok_and(|bytes| bytes == size_of_val(&inputs)) {
            board::exit(Exit::Success)
        }
        cost = meter.measure(&mut || {
            verdict = predict(&model, &inputs).map(|(predicted, coverage)| {
                outputs = predicted;
                coverage
            });
        });
    }
}
