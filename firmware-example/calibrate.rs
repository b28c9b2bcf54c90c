//! Prints a calibration run of the simulated sensor as CSV. It runs on the host: `calibrate ROWS SEED`.

#[allow(dead_code)]
#[path = "board/sensor.rs"]
mod sensor;

fn main() {
    let numbers: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let [rows, seed] = numbers[..] else { panic!("usage: calibrate ROWS SEED") };
    let mut sensor = sensor::Sensor::new(seed);
    println!("bridge_mv,temperature_c,pressure_kpa");
    for _ in 0..rows {
        let sensor::Reading { bridge_mv, temperature_c, pressure_kpa } = sensor.read();
        println!("{bridge_mv:.3},{temperature_c:.2},{pressure_kpa:.3}");
    }
}
