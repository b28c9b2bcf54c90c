//! What an error is measured by: a fixed amount, or the reading itself.

use crate::math::{percentile, range};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Yardstick {
    pub is_relative: bool,
    /// The fixed amount. If errors are relative, a smaller reading counts as this large.
    pub floor: f64,
}

impl Default for Yardstick {
    /// The target's own unit.
    fn default() -> Self {
        Self { is_relative: false, floor: 1.0 }
    }
}

impl Yardstick {
    /// Shares of the reading. Near zero no share is small, so a reading counts as no less than the
    /// smallest of the `targets` but 0, or a hundredth of the largest if they change sign.
    pub fn relative(targets: impl Iterator<Item = f64> + Clone) -> Self {
        let [low, high] = range(targets.clone());
        let [least, most] = range(targets.map(f64::abs).filter(|&size| size > 0.0));
        let floor = if low * high < 0.0 { most / 100.0 } else { least };
        if most > 0.0 { Self { is_relative: true, floor } } else { Self::default() }
    }

    /// Whether `targets` have one sign and, but for any zeros, are spread over two decades or more.
    pub fn spans_decades(targets: impl Iterator<Item = f64> + Clone) -> bool {
        let ([low, high], sizes) =
            (range(targets.clone()), targets.map(f64::abs).filter(|&size| size > 0.0));
        let [least, most] = range(sizes.clone());
        // 90 and not 100, because set points of 10 and 1,000 are never applied exactly.
        low * high >= 0.0
            && low < high
            && most >= 90.0 * least
            && percentile(sizes, 50) <= most / 8.0
    }

    /// The error that counts as 1 at this `reading`.
    pub fn unit(self, reading: f64) -> f64 {
        if self.is_relative { reading.abs().max(self.floor) } else { self.floor }
    }
}
