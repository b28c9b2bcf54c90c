//! Predicts each row of the host's file `rows`, and writes what happened to the file `records`.
//!
//! A record is the verdict, the instructions, the stack and the outputs, as words. The first is
//! that of loading the model. Rows pass one at a time, so any number of them fit in RAM.

use board::{Exit, HostFile, meter::Meter};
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
    let (mut rows, mut records) = (HostFile::open(c"rows"), HostFile::create(c"records"));
    let (mut inputs, mut outputs) = ([T::new_zeroed(); INPUTS], [T::new_zeroed(); OUTPUTS]);
    let (mut meter, mut model, mut verdict) = (Meter::new(), None, Ok(Coverage::InRange));

    let mut cost = meter.measure(&mut || model = load());
    let Some(model) = model else { board::exit(Exit::Failure) };
    loop {
        let head = [verdict::encode(verdict), cost.instructions, cost.stack_bytes];
        records.write(head.as_bytes());
        records.write(outputs.as_bytes());
        if !rows.fill(inputs.as_mut_bytes()) {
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
