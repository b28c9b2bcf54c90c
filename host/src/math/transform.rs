//! The transforms that straighten sensors' laws: powers, logarithms, reciprocals and logits.

/// Box and Cox's power of z = (x − `low`)/(`high` − x). A pole that is absent leaves a 1.
///
/// With a low pole at 0, a power of 0 is the logarithm and −1 is the reciprocal. With a high pole
/// at the supply as well, z is the ratio of a divider's two resistances.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Transform {
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub power: f64,
}

impl Transform {
    /// This transform, scaled to take `range` to ±1. The poles must lie outside the range.
    pub fn over(self, range: [f64; 2]) -> Scale {
        let mut scale = Scale { transform: self, range, first_ratio: 1.0, gain: 1.0 };
        scale.first_ratio = self.ratio(range[0]);
        scale.gain = 2.0 / scale.unscaled(range[1]).0;
        scale
    }

    fn is_identity(self) -> bool {
        self.low.or(self.high).is_none()
    }

    fn ratio(self, x: f64) -> f64 {
        self.low.map_or(1.0, |low| x - low) / self.high.map_or(1.0, |high| high - x)
    }
}

/// A [`Transform`] that takes a range to ±1, and follows its tangents beyond.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    transform: Transform,
    range: [f64; 2],
    first_ratio: f64,
    gain: f64,
}

impl Scale {
    /// The image of `x`, and the slope there.
    pub fn apply(&self, x: f64) -> (f64, f64) {
        let within = x.clamp(self.range[0], self.range[1]);
        let (value, slope) = self.unscaled(within);
        (self.gain * (value + slope * (x - within)) - 1.0, self.gain * slope)
    }

    /// The `x` that has this `image`.
    pub fn invert(&self, image: f64) -> f64 {
        let Transform { low, high, power } = self.transform;
        if image.abs() > 1.0 || self.transform.is_identity() {
            let end = self.range[usize::from(image > 0.0)];
            let (at_end, slope) = self.apply(end);
            return end + (image - at_end) / slope;
        }
        let value = (image + 1.0) / self.gain;
        let log = if power == 0.0 { value } else { (power * value).max(-1.0).ln_1p() / power };
        let ratio = self.first_ratio * log.exp();
        let x = match (low, high) {
            (Some(low), Some(high)) => low + (high - low) / (1.0 + ratio.recip()),
            (None, Some(high)) => high - ratio.recip(),
            (low, None) => low.unwrap_or_default() + ratio,
        };
        x.clamp(self.range[0], self.range[1])
    }

    /// The value, which is 0 at the start of the range, and the slope.
    fn unscaled(&self, x: f64) -> (f64, f64) {
        let Transform { low, high, power } = self.transform;
        if self.transform.is_identity() {
            return (x - self.range[0], 1.0);
        }
        let log = (self.transform.ratio(x) / self.first_ratio).ln();
        let slope =
            low.map_or(0.0, |low| (x - low).recip()) + high.map_or(0.0, |high| (high - x).recip());
        if power == 0.0 {
            return (log, slope);
        }
        let growth = (power * log).exp_m1();
        (growth / power, (1.0 + growth) * slope)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logarithm_puts_the_geometric_mean_in_the_middle() {
        let scale = Transform { low: Some(0.0), high: None, power: 0.0 }.over([1.0, 100.0]);
        let (image, slope) = scale.apply(10.0);
        assert!(image.abs() < 1e-15 && (slope - 0.1 / 10_f64.ln()).abs() < 1e-15);
    }

    #[test]
    fn inverting_undoes_every_kind_within_the_range_and_beyond() {
        for (low, high) in
            [(None, None), (Some(0.0), None), (None, Some(5.0)), (Some(-1.0), Some(4.0))]
        {
            for power in [-1.0, 0.0, 0.5, 2.0] {
                let scale = Transform { low, high, power }.over([0.5, 3.0]);
                for x in [0.1, 0.5, 1.7, 3.0, 3.5] {
                    assert!((scale.invert(scale.apply(x).0) - x).abs() < 1e-12);
                }
            }
        }
    }
}
