//! The points of one target, as the search for a law sees them.

use smolfit_core::scaling::Summary;

use crate::math::linalg::least_squares;
use crate::math::{Matrix, summaries};

/// A few measured points, in the order of their readings.
#[derive(Clone, Debug)]
pub struct Points {
    /// The reading, and then any side inputs, such as a temperature.
    pub inputs: Matrix,
    pub targets: Vec<f64>,
    /// The variances of each point's reading and target, as far as repeated readings show them.
    pub(super) variances: Vec<[f64; 2]>,
    pub(super) is_repeated: bool,
    /// The range of each input.
    pub ranges: Vec<[f64; 2]>,
    pub target_range: [f64; 2],
    /// The side inputs, scaled to ±1.
    pub(super) sides: Matrix,
    /// Whether the reading is a function of the target, as well as the other way round.
    pub(super) is_invertible: bool,
    /// With side inputs, a rough |d target / d reading| at each point.
    pub(super) slopes: Vec<f64>,
}

impl Points {
    /// Every column must vary.
    pub fn new(inputs: &Matrix, targets: &[f64], variances: &[[f64; 2]]) -> Self {
        let mut order: Vec<usize> = (0..targets.len()).collect();
        order.sort_by(|&a, &b| inputs[(a, 0)].total_cmp(&inputs[(b, 0)]));
        let Summary { low, high, .. } = Summary::of(targets.iter().copied());
        let mut points = Self {
            inputs: inputs.select_rows(&order),
            targets: order.iter().map(|&point| targets[point]).collect(),
            variances: order.iter().map(|&point| variances[point]).collect(),
            is_repeated: variances.iter().filter(|[x, y]| x + y > 0.0).count() * 2 > targets.len(),
            ranges: summaries(inputs).map(|summary| [summary.low, summary.high]).collect(),
            target_range: [low, high],
            sides: Matrix::default(),
            is_invertible: false,
            slopes: Vec::new(),
        };
        points.sides = points.scaled_sides(&points.inputs);
        let slopes = if inputs.columns() == 1 { points.chords() } else { points.rough_slopes() };
        let sign = slopes[0].signum();
        points.is_invertible = slopes.iter().all(|slope| slope.is_finite() && sign * slope > 0.0);
        if inputs.columns() > 1 {
            points.slopes = slopes.into_iter().map(f64::abs).collect();
        }
        points
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub(super) fn reading_range(&self) -> [f64; 2] {
        self.ranges[0]
    }

    /// All but the first column of `inputs`, each with its range at ±1.
    pub(super) fn scaled_sides(&self, inputs: &Matrix) -> Matrix {
        Matrix::from_fn(inputs.rows(), inputs.columns() - 1, |row, side| self.scaled(inputs[(row, side + 1)], side + 1))
    }

    fn scaled(&self, value: f64, input: usize) -> f64 {
        let [low, high] = self.ranges[input];
        2.0 * (value - low) / (high - low) - 1.0
    }

    fn chords(&self) -> Vec<f64> {
        let ends = self.inputs.as_slice().array_windows().zip(self.targets.array_windows());
        ends.map(|([x0, x1], [y0, y1])| (y1 - y0) / (x1 - x0)).collect()
    }

    /// The slopes of a polynomial that is linear in each side, and up to cubic in the reading.
    fn rough_slopes(&self) -> Vec<f64> {
        let factors = 1 + self.sides.columns();
        let powers = (self.len() / (2 * factors)).clamp(2, 4);
        let design = |power: &dyn Fn(f64, i32) -> f64| {
            Matrix::from_fn(self.len(), powers * factors, |point, term| {
                let side = (term % factors).checked_sub(1).map_or(1.0, |side| self.sides[(point, side)]);
                side * power(self.scaled(self.inputs[(point, 0)], 0), (term / factors) as i32)
            })
        };
        let weights = least_squares(&design(&f64::powi), &self.targets);
        let per_reading = 2.0 / (self.ranges[0][1] - self.ranges[0][0]);
        let slopes = design(&|x, power| f64::from(power) * x.powi((power - 1).max(0)) * per_reading);
        slopes.iter_rows().map(|row| smolfit_core::vector::dot(row, &weights)).collect()
    }
}
