//! Keeps what it learns through restarts, and takes a new model without being recompiled.

#![no_std]
#![no_main]

mod flash;

use board::{or_exit, sensor::Sensor};
use flash::{Flash, PAGE};
use smolfit_core::Model;
use smolfit_core::recalibration::Corrector;
use smolfit_core::storage::{Layout, Store};

mod model {
    include!(env!("MODEL"));
}

const LAYOUT: Layout =
    Layout { banks: [0..PAGE, PAGE..2 * PAGE], slots: [2 * PAGE..3 * PAGE, 3 * PAGE..4 * PAGE] };
/// The name under which the corrector is saved.
const DRIFT: u8 = 0;

#[board::entry]
fn main() -> ! {
    let built_in = or_exit(or_exit(model::Model::load()).view()).bytes();
    let mut sensor = Sensor::new(5);
    sensor.age(3.0);

    power_up(built_in, &mut sensor);
    power_up(built_in, &mut sensor);

    // A model file arrives, by radio or over a cable. Here it is only a copy.
    let replacement: Model = or_exit(Model::load(built_in));
    let current: Model = or_exit(Model::load(built_in));
    or_exit(or_exit(Store::new(Flash, LAYOUT)).install(&current, &replacement));

    power_up(built_in, &mut sensor);
    board::exit(board::Exit::Success)
}

/// The device's life between two restarts. Only the flash outlasts it.
fn power_up(built_in: &'static [u8], sensor: &mut Sensor) {
    let mut store = or_exit(Store::new(Flash, LAYOUT));
    let installed = or_exit(store.installed()).map(flash::mapped);
    let model: Model = or_exit(Model::load(installed.unwrap_or(built_in)));

    // State that was saved for another model is refused, and learning starts afresh.
    let mut buffer = [0; Corrector::SAVED_LEN];
    let saved = or_exit(store.restore(DRIFT, &mut buffer));
    let restored = saved.and_then(|bytes| Corrector::from_bytes(&model, bytes).ok());
    defmt::info!("power-up installed={} restored={}", installed.is_some(), restored.is_some());
    let mut corrector = restored.unwrap_or_else(|| or_exit(Corrector::new(&model, 0)));

    for count in 0..20 {
        let (reading, mut predicted) = (sensor.read(), [0.0]);
        let inputs = reading.inputs();
        let _ = or_exit(model.predict(&inputs, &mut predicted, &mut [0.0; 64]));
        if count == 0 {
            let estimate = or_exit(corrector.correct(&model, &inputs, predicted[0]));
            defmt::info!("first error={} kPa", (estimate.value - reading.pressure_kpa).abs());
        }
        or_exit(corrector.update(&model, &inputs, predicted[0], reading.pressure_kpa));
    }
    or_exit(store.save(DRIFT, &corrector.to_bytes()));
}
