//! Predicts from a model that `smolfit export --format rust` wrote.

#![no_std]
#![no_main]

use board::sensor::Sensor;
use smolfit_core::Coverage;

// In firmware of your own, this is `mod model;`.
mod model {
    include!(env!("MODEL"));
}

#[board::entry]
fn main() -> ! {
    let model = board::or_exit(model::Model::load());
    let mut sensor = Sensor::new(7);
    for _ in 0..4 {
        let reading = sensor.read();
        defmt::info!("the rig is at {} kPa", reading.pressure_kpa);
        report(&model, reading.bridge_mv, reading.temperature_c);
    }

    defmt::info!("the bridge's wire breaks");
    report(&model, 0.0, 25.0);
    report(&model, f32::NAN, 25.0);
    board::exit(board::Exit::Success)
}

fn report(model: &model::Model, bridge_mv: f32, temperature_c: f32) {
    match model.predict(&model::Inputs { bridge_mv, temperature_c }) {
        Ok((outputs, Coverage::InRange)) => {
            let width = model.interval_at(&outputs).pressure_kpa.unwrap_or(f32::NAN);
            defmt::info!("predicted, with interval={} at 90%: {} kPa", width, outputs.pressure_kpa);
        }
        Ok((_, Coverage::OutOfRange)) => defmt::warn!("{} mV is out of range", bridge_mv),
        Err(error) => defmt::warn!("no prediction: {}", error),
    }
}
