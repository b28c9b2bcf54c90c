//! Keeps an ageing sensor accurate, with a reference reading now and then.

#![no_std]
#![no_main]

use board::{or_exit, sensor::Sensor};
use smolfit_core::recalibration::Corrector;

mod model {
    include!(env!("MODEL"));
}

const READINGS_A_YEAR: u32 = 500;

#[board::entry]
fn main() -> ! {
    let model = or_exit(model::Model::load());
    let view = or_exit(model.view());
    let mut corrector = or_exit(Corrector::new(&view, 0));

    let mut sensor = Sensor::new(3);
    for year in 1..=3 {
        let (mut frozen, mut corrected) = (0.0, 0.0);
        for tick in 0..READINGS_A_YEAR {
            sensor.age(1.0 / READINGS_A_YEAR as f32);
            let reading = sensor.read();
            let inputs = reading.inputs();
            let predicted = or_exit(model.predict(&inputs.into())).0.pressure_kpa;
            let estimate = or_exit(corrector.correct(&view, &inputs, predicted));
            if tick % 10 == 0 {
                or_exit(corrector.update(&view, &inputs, predicted, reading.pressure_kpa));
            }
            frozen += (predicted - reading.pressure_kpa).abs() / READINGS_A_YEAR as f32;
            corrected += (estimate.value - reading.pressure_kpa).abs() / READINGS_A_YEAR as f32;
        }
        defmt::info!("year-{} frozen={} corrected={} kPa", year, frozen, corrected);
    }
    board::exit(board::Exit::Success)
}
