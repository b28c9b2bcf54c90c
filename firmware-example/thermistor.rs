//! Prints a bench calibration of a simulated thermistor as CSV. It runs on the host:
//! `thermistor SET_POINTS READINGS SEED`.
//!
//! A 10 kΩ thermistor is the lower leg of a divider, which a 12-bit ADC reads with a little noise.
//! The bath stops at evenly spaced temperatures, and the bench takes some readings at each.

const COLDEST: f64 = -20.0;
const HOTTEST: f64 = 90.0;
const UPPER_LEG_OHMS: f64 = 10_000.0;
const FULL_SCALE: f64 = 4095.0;
const NOISE_COUNTS: f64 = 1.0;
/// The Steinhart–Hart coefficients: 1/T = A + B ln R + C (ln R)³.
const A: f64 = 1.129_148e-3;
const B: f64 = 2.341_25e-4;
const C: f64 = 8.767_41e-8;

fn main() {
    let numbers: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let [set_points @ 2..=u32::MAX, readings, mut state] = numbers[..] else {
        panic!("usage: thermistor SET_POINTS READINGS SEED")
    };
    println!("adc,temperature_c");
    for step in 0..set_points {
        let celsius = COLDEST + (HOTTEST - COLDEST) * f64::from(step) / f64::from(set_points - 1);
        let counts = FULL_SCALE / (1.0 + UPPER_LEG_OHMS / ohms(celsius));
        for _ in 0..readings {
            println!("{:.0},{celsius:.2}", counts + NOISE_COUNTS * normal(&mut state));
        }
    }
}

/// Solves the cubic in ln R by Cardano's formula.
fn ohms(celsius: f64) -> f64 {
    let half = (A - 1.0 / (celsius + 273.15)) / (2.0 * C);
    let root = ((B / (3.0 * C)).powi(3) + half * half).sqrt();
    ((root - half).cbrt() - (root + half).cbrt()).exp()
}

/// Nearly normal, with deviation 1: twelve uniform numbers from a linear congruential generator.
fn normal(state: &mut u32) -> f64 {
    let uniform = |_| {
        *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        f64::from(*state) / 2_f64.powi(32)
    };
    (0..12).map(uniform).sum::<f64>() - 6.0
}
