//! Measures the stream trainer on the host's file `rows`, with one slice after each sample.

#![no_std]
#![no_main]

mod tally;

use board::{HostFile, meter::Meter, or_exit};
use smolfit_core::train::stream::{StreamTrainer, workspace_len};
use static_cell::ConstStaticCell;
use tally::Tally;
use zerocopy::IntoBytes;

const CAPACITY: usize = if cfg!(machine = "microbit") { 32 } else { 168 };

static TRAINER: ConstStaticCell<StreamTrainer<CAPACITY, 4, { workspace_len(CAPACITY, 4) }>> =
    ConstStaticCell::new(StreamTrainer::new());

#[board::entry]
fn main() -> ! {
    let (trainer, mut meter) = (TRAINER.take(), Meter::new());
    let (mut rows, mut row) = (HostFile::open(c"rows"), [0.0_f32; 5]);
    let (mut samples, mut slices) = (Tally::default(), Tally::default());
    while rows.fill(row.as_mut_bytes()) {
        let [inputs @ .., target] = row;
        samples.add(meter.measure(&mut || or_exit(trainer.push(inputs, target))));
        slices.add(meter.measure(&mut || _ = trainer.step()));
    }

    HostFile::create(c"result").write(trainer.model().map_or(&[], |model| model.bytes()));
    defmt::info!("trainer capacity={} ram={}", CAPACITY, size_of_val(trainer));
    samples.log("sample");
    slices.log("slice");
    board::exit(board::Exit::Success)
}
