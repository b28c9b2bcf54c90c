//! Collects samples, picks a bandwidth, trains in five ways and predicts, all in 16 KiB of RAM.

#![no_std]
#![no_main]

use board::{or_exit, sensor::Sensor};
use smolfit_core::Model;
use smolfit_core::descent::{Rule, Settings};
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::model::KernelSum;
use smolfit_core::train::{Stop, Trainer, workspace_len};
use static_cell::ConstStaticCell;

const SAMPLES: usize = 48;
const LAMBDA: f32 = 1e-3;

static TRAINER: ConstStaticCell<Trainer<f32, SAMPLES, 2, { workspace_len(SAMPLES, 2) }>> =
    ConstStaticCell::new(Trainer::new());

#[board::entry]
fn main() -> ! {
    let trainer = TRAINER.take();
    let mut sensor = Sensor::new(1);
    for _ in 0..SAMPLES {
        let reading = sensor.read();
        or_exit(trainer.push(reading.inputs(), reading.pressure_kpa));
    }
    let bandwidth = or_exit(or_exit(trainer.problem()).jacobian_bandwidth(LAMBDA));
    // The rule assumes nothing of the curve. One as smooth as this sensor's takes a wider kernel.
    let kernel = or_exit(Kernel::radial(Radial::Gaussian, 3.0 * bandwidth));
    defmt::info!("{} samples in {} bytes, bandwidth {}", SAMPLES, size_of_val(trainer), bandwidth);

    for (name, rule) in [
        ("gradient", Rule::Gradient),
        ("sign", Rule::Sign),
        ("coordinate", Rule::Coordinate),
        ("elastic", Rule::Elastic { alpha: 0.5 }),
    ] {
        let (problem, stop) = (or_exit(trainer.problem()), Stop::Early { limit: 400 });
        let mut run = or_exit(problem.descent(kernel, Settings::new(rule), stop));
        while or_exit(run.step()) {
            // Feed the watchdog here.
        }
        try_out(name, or_exit(run.finish()));
    }
    try_out("ridge", or_exit(or_exit(trainer.problem()).ridge(kernel, LAMBDA)));
    board::exit(board::Exit::Success)
}

/// Predicts readings that the trainer has not seen. `bytes` are an ordinary model file.
fn try_out(name: &str, bytes: &[u8]) {
    let model = or_exit(Model::<KernelSum>::load(bytes));
    let (mut sensor, mut total) = (Sensor::new(2), 0.0);
    for _ in 0..20 {
        let (reading, mut pressure) = (sensor.read(), [0.0]);
        let _ = or_exit(model.predict(&reading.inputs(), &mut pressure, &mut [0.0; 2]));
        total += (pressure[0] - reading.pressure_kpa).abs();
    }
    defmt::info!("{=str} checksum={} error={} kPa", name, model.checksum(), total / 20.0);
}
