//! A simulated piezoresistive pressure sensor on a calibration rig.
//!
//! Its bridge is not linear, and both its offset and its gain change with temperature. It gives the
//! same readings on every board and on the host, where it makes the demo's data.

/// The sensor, and the rig that sets pressures and temperatures at random.
pub struct Sensor {
    state: u32,
    years: f32,
}

/// What the sensor reads, beside what the rig knows.
pub struct Reading {
    /// The bridge's output.
    pub bridge_mv: f32,
    /// The die's temperature.
    pub temperature_c: f32,
    /// The true pressure.
    pub pressure_kpa: f32,
}

impl Reading {
    /// What firmware can measure.
    pub fn inputs(&self) -> [f32; 2] {
        [self.bridge_mv, self.temperature_c]
    }
}

impl Sensor {
    /// A new sensor. The `seed` decides the rig's settings and the noise.
    pub const fn new(seed: u32) -> Self {
        Self { state: seed, years: 0.0 }
    }

    /// Lets time pass, in which the offset and the gain drift.
    pub fn age(&mut self, years: f32) {
        self.years += years;
    }

    /// Moves the rig on, and reads the sensor.
    pub fn read(&mut self) -> Reading {
        let pressure_kpa = 20.0 + 180.0 * self.uniform();
        let temperature_c = -20.0 + 105.0 * self.uniform();
        let warmth = temperature_c - 25.0;
        let offset = 1.2 + warmth * (0.02 + 3e-4 * warmth) + 0.3 * self.years;
        let gain = 0.45 * (1.0 - 0.005 * self.years) / (1.0 + 2.2e-3 * warmth);
        let bridge_mv = offset + gain * pressure_kpa / (1.0 + 1.2e-3 * pressure_kpa);
        Reading {
            bridge_mv: bridge_mv + 0.04 * (self.uniform() - self.uniform()),
            temperature_c: temperature_c + 0.2 * (self.uniform() - self.uniform()),
            pressure_kpa,
        }
    }

    /// From 0 to 1, by a linear congruential generator.
    fn uniform(&mut self) -> f32 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.state >> 8) as f32 / (1 << 24) as f32
    }
}
