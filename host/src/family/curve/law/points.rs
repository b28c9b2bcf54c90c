//! The points of one target, as the search for a law sees them.

use smolfit_core::vector::dot;

use crate::math::linalg::least_squares;
use crate::math::{Matrix, range, summaries};

/// A few measured points, in the order of their readings.
#[derive(Clone, Debug)]
pub struct Points {
    /// The reading, and then any side inputs, such as a temperature.
    pub inputs: Matrix,
    pub targets: Vec<f64>,
    /// Where each of the points that were given is in this order.
    pub places: Vec<usize>,
    /// The variances of each point's reading and target, as far as repeated readings show them.
    pub(super) variances: Vec<[f64; 2]>,
    pub(super) is_repeated: bool,
    /// The range of each input.
    pub ranges: Vec<[f64; 2]>,
    pub target_range: [f64; 2],
    /// The side inputs, scaled to ±1.
    pub(super) sides: Matrix,
    /// Whether the reading is a function of the target, as well as the other way round.
    pub is_invertible: bool,
    /// With side inputs, a rough |d target / d reading| at each point.
    pub(super) slopes: Vec<f64>,
    /// Whether a rough polynomial, or any curve for one input, comes close to the points.
    is_smooth: bool,
    /// For each input, how many different settings were tried.
    levels: Vec<usize>,
}

impl Points {
    /// Every column must vary.
    pub fn new(inputs: &Matrix, targets: &[f64], variances: &[[f64; 2]]) -> Self {
        let mut order: Vec<usize> = (0..targets.len()).collect();
        order.sort_by(|&a, &b| inputs[(a, 0)].total_cmp(&inputs[(b, 0)]));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &point)| places[point] = place);
        let mut points = Self {
            places,
            inputs: inputs.select_rows(&order),
            targets: order.iter().map(|&point| targets[point]).collect(),
            variances: order.iter().map(|&point| variances[point]).collect(),
            is_repeated: variances.iter().filter(|[x, y]| x + y > 0.0).count() * 2 > targets.len(),
            ranges: summaries(inputs).map(|summary| [summary.low, summary.high]).collect(),
            target_range: range(targets.iter().copied()),
            sides: Matrix::default(),
            is_invertible: false,
            slopes: Vec::new(),
            is_smooth: true,
            levels: (0..inputs.columns()).map(|input| levels(inputs.column(input))).collect(),
        };
        points.sides = points.scaled_sides(&points.inputs);
        let slopes = if inputs.columns() == 1 { points.chords() } else { points.fit_roughly() };
        points.levels[0] = match inputs.columns() {
            1 => targets.len(),
            _ => points.levels[0].min(levels(targets.iter().copied())),
        };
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

    /// Whether these are surely a calibration, so that no other family need be tried. A dozen
    /// points of one input are too few for any other.
    pub fn is_calibration(&self) -> bool {
        let is_few = self.inputs.columns() == 1 && (self.len() < 12 || self.is_repeated);
        is_few || (self.is_invertible && self.is_smooth)
    }

    /// Whether there are settings enough to tell how the curve runs between them.
    pub fn show_their_error(&self) -> bool {
        match &self.levels[..] {
            [points] => *points > 5,
            [reading, sides @ ..] => {
                *reading > 3
                    && sides.iter().all(|&side| side > 2)
                    && self.len() > 5 * self.levels.len()
            }
            [] => false,
        }
    }

    /// Whether an `input` has only two settings, so that the plainest law is a line in it.
    pub(super) fn is_straight(&self, input: usize) -> bool {
        self.levels[input] <= 2
    }

    pub(super) fn reading_range(&self) -> [f64; 2] {
        self.ranges[0]
    }

    /// All but the first column of `inputs`, each with its range at ±1.
    pub(super) fn scaled_sides(&self, inputs: &Matrix) -> Matrix {
        Matrix::from_fn(inputs.rows(), inputs.columns() - 1, |row, side| {
            self.scaled(inputs[(row, side + 1)], side + 1)
        })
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
    fn fit_roughly(&mut self) -> Vec<f64> {
        /// The share of the targets' range that it may miss them by, at worst.
        const CLOSE: f64 = 0.04;
        let factors = 1 + self.sides.columns();
        let powers = (self.len() / (2 * factors)).clamp(2, 4);
        let design = |power: &dyn Fn(f64, i32) -> f64| {
            Matrix::from_fn(self.len(), powers * factors, |point, term| {
                let side =
                    (term % factors).checked_sub(1).map_or(1.0, |side| self.sides[(point, side)]);
                side * power(self.scaled(self.inputs[(point, 0)], 0), (term / factors) as i32)
            })
        };
        let terms = design(&f64::powi);
        let weights = least_squares(&terms, &self.targets);
        let per_reading = 2.0 / (self.ranges[0][1] - self.ranges[0][0]);
        let slopes =
            design(&|x, power| f64::from(power) * x.powi((power - 1).max(0)) * per_reading);
        let most = CLOSE * (self.target_range[1] - self.target_range[0]);
        self.is_smooth = terms
            .iter_rows()
            .zip(&self.targets)
            .all(|(row, target)| (dot(row, &weights) - target).abs() < most);
        slopes.iter_rows().map(|row| dot(row, &weights)).collect()
    }
}

/// The number of `values` that differ clearly, as a share of their range or of their size.
fn levels(values: impl Iterator<Item = f64>) -> usize {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let (low, high) = (values[0], values[values.len() - 1]);
    values.dedup_by(|next, level| {
        *next - *level < 0.03 * (high - low) && (low <= 0.0 || *next < 1.5 * *level)
    });
    values.len()
}
