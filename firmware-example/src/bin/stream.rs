//! Learns from samples without end, inside a control loop that it never holds up.

#![no_std]
#![no_main]

use board::{or_exit, sensor::Sensor};
use smolfit_core::train::stream::{StreamTrainer, workspace_len};
use static_cell::ConstStaticCell;

const CAPACITY: usize = 24;

static TRAINER: ConstStaticCell<StreamTrainer<CAPACITY, 2, { workspace_len(CAPACITY, 2) }>> =
    ConstStaticCell::new(StreamTrainer::new());

#[board::entry]
fn main() -> ! {
    let trainer = TRAINER.take();
    defmt::info!("the trainer takes {} bytes", size_of_val(trainer));

    let (mut sensor, mut total) = (Sensor::new(4), 0.0);
    for tick in 1..=600 {
        let reading = sensor.read();
        // The last good model answers, however far the next has come.
        if let Some(model) = trainer.model() {
            let mut pressure = [0.0];
            let _ = or_exit(model.predict(&reading.inputs(), &mut pressure, &mut [0.0; 2]));
            total += (pressure[0] - reading.pressure_kpa).abs();
        }
        or_exit(trainer.push(reading.inputs(), reading.pressure_kpa));
        trainer.step();

        if tick % 100 == 0 {
            defmt::info!("sample-{} error={} kPa", tick, total / 100.0);
            total = 0.0;
        }
    }
    board::exit(board::Exit::Success)
}
