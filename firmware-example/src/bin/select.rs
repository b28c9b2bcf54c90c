//! Finds out which of eight channels predict a pressure, from a stream that is never stored.

#![no_std]
#![no_main]

use board::{or_exit, sensor::Sensor};
use smolfit_core::Model;
use smolfit_core::descent::{Rule, Settings};
use smolfit_core::linear::{RunningSums, encoded_len};
use smolfit_core::model::Linear;
use smolfit_core::penalty::Penalty;
use static_cell::ConstStaticCell;

const CHANNELS: usize = 8;
const SAMPLES: u32 = 1000;

/// One set of sums to fit, and one to judge the fits by.
static SUMS: ConstStaticCell<[RunningSums<f32, CHANNELS>; 2]> =
    ConstStaticCell::new([const { RunningSums::new() }; 2]);

/// Reads four sensors. Only channels 2 and 3 belong to the one whose pressure is wanted.
fn scan(sensors: &mut [Sensor; CHANNELS / 2]) -> ([f32; CHANNELS], f32) {
    let [a, b, c, d] = sensors.each_mut().map(Sensor::read);
    let ([c0, c1], [c2, c3], [c4, c5], [c6, c7]) = (a.inputs(), b.inputs(), c.inputs(), d.inputs());
    ([c0, c1, c2, c3, c4, c5, c6, c7], b.pressure_kpa)
}

#[board::entry]
fn main() -> ! {
    let [fitted, held_out] = SUMS.take();
    let mut sensors = [11, 2024, 333_333, 40_404_040].map(Sensor::new);
    for sample in 0..SAMPLES {
        let (channels, pressure) = scan(&mut sensors);
        let sums = if sample % 5 == 0 { &mut *held_out } else { &mut *fitted };
        or_exit(sums.push(channels, pressure));
    }

    let problem = or_exit(fitted.problem());
    let descent = or_exit(problem.descend(Settings::new(Rule::Coordinate), 500, Some(held_out)));
    defmt::info!("descent mse={} kPa²", held_out.mean_squared_error(&descent));
    let line = or_exit(problem.select(Penalty::Lasso, held_out));
    defmt::info!("lasso mse={} kPa²", held_out.mean_squared_error(&line));

    // The model takes only the selected channels, so the others can be switched off.
    let mut buffer = [0; encoded_len(CHANNELS)];
    let model = or_exit(Model::<Linear>::load(or_exit(line.write(&mut buffer))));
    let (channels, pressure) = scan(&mut sensors);
    let (mut inputs, mut predicted) = ([0.0; CHANNELS], [0.0]);
    for (input, channel) in inputs.iter_mut().zip(line.selected()) {
        defmt::info!("keeps channel {}", channel);
        *input = channels.get(channel).copied().unwrap_or_default();
    }
    let inputs = inputs.get(..model.envelope().inputs.len()).unwrap_or_default();
    let _ = or_exit(model.predict(inputs, &mut predicted, &mut []));
    defmt::info!("model predicted={} measured={} kPa", predicted[0], pressure);
    board::exit(board::Exit::Success)
}
