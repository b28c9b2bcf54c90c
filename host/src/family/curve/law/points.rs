//! The points of one target, as the search for a law sees them.

use smolfit_core::vector::dot;

use crate::math::linalg::least_squares;
use crate::math::{Matrix, correlation, last_digit, range, summaries};

/// Numbers whose last digit is over this share of their range may be a table to follow.
const ROUND: f64 = 1e-3;
/// Where it is over this share, the rounding is no noise to smooth away either.
const VERY_ROUND: f64 = 3e-3;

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
    /// Whether they are round numbers that only rise or only fall, as in a data sheet.
    pub(super) is_table: bool,
    /// Whether to expect the noise of single readings from a rough bench.
    pub(super) may_be_rough: bool,
    /// With side inputs, a rough |d target / d reading| at each point. No hypothesis has a say in it.
    pub(super) slopes: Vec<f64>,
    /// The variances that come of writing the readings and the targets with few digits.
    pub(super) rounding: [f64; 2],
    /// For the reading and then the target, how far the second level is from each end of the range.
    pub(super) end_gaps: [[f64; 2]; 2],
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
            is_table: false,
            may_be_rough: false,
            slopes: Vec::new(),
            rounding: [0.0; 2],
            end_gaps: [[f64::INFINITY; 2]; 2],
            is_smooth: true,
            levels: (0..inputs.columns()).map(|input| levels(inputs.column(input))).collect(),
        };
        points.sides = points.scaled_sides(&points.inputs);
        if inputs.columns() == 1 {
            let rises = points.targets.array_windows().map(|[a, b]| b - a);
            points.is_invertible =
                rises.clone().all(|rise| rise > 0.0) || rises.clone().all(|rise| rise < 0.0);
            points.levels[0] = targets.len();
            points.end_gaps = [end_gaps(inputs.column(0)), end_gaps(targets.iter().copied())];
        } else {
            (points.is_invertible, points.is_smooth) =
                (points.ranks_agree(), points.suit_a_polynomial());
            points.slopes = (0..points.len()).map(|point| points.slope_near(point)).collect();
            points.levels[0] = points.levels[0].min(levels(targets.iter().copied()));
        }
        if points.show_their_error() && !points.is_repeated {
            // The rounder column was set, and is exact.
            let shares = [last_digit(inputs.column(0)), last_digit(targets.iter().copied())];
            points.is_table =
                inputs.columns() == 1 && points.is_invertible && shares[0].min(shares[1]) > ROUND;
            let read = usize::from(shares[1] < shares[0]);
            let [low, high] = [points.ranges[0], points.target_range][read];
            points.rounding[read] = if shares[read] < VERY_ROUND {
                (shares[read] * (high - low)).powi(2) / 12.0
            } else {
                0.0
            };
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
        /// Nothing lies between the two values of such an input.
        const CATEGORY: [f64; 2] = [0.0, 1.0];
        match &self.levels[..] {
            [points] => *points > 5,
            [reading, sides @ ..] => {
                let sides =
                    sides.iter().zip(&self.ranges[1..]).filter(|(_, range)| **range != CATEGORY);
                *reading > 3
                    && sides.clone().all(|(&side, _)| side > 2)
                    && self.len() > 5 * (1 + sides.count())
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

    /// Whether the order of the readings, with the side inputs, nearly tells that of the targets.
    fn ranks_agree(&self) -> bool {
        const NEARLY: f64 = 0.9;
        let rank = |target: f64| {
            self.targets
                .iter()
                .map(|&other| (target - other).signum() * f64::from(target != other))
                .sum()
        };
        let ranks: Vec<f64> = self.targets.iter().map(|&target| rank(target)).collect();
        let fitted = self.fitted(2, |point| 2.0 * point as f64 / self.len() as f64 - 1.0, &ranks);
        correlation(fitted.into_iter(), ranks.into_iter()) > NEARLY
    }

    /// That of a plane through the points whose readings are near that of this `point` in rank.
    fn slope_near(&self, point: usize) -> f64 {
        let reach = self.len() as f64 / 5.0;
        let weight = |other: usize| (-0.5 * (point.abs_diff(other) as f64 / reach).powi(2)).exp();
        let terms = Matrix::from_fn(self.len(), 1 + self.inputs.columns(), |other, term| {
            weight(other)
                * term
                    .checked_sub(1)
                    .map_or(1.0, |input| self.inputs[(other, input)] - self.inputs[(point, input)])
        });
        let rises: Vec<f64> = (0..self.len())
            .map(|other| weight(other) * (self.targets[other] - self.targets[point]))
            .collect();
        least_squares(&terms, &rises)[1].abs()
    }

    /// Whether a polynomial that is up to cubic in the reading comes close to every target.
    fn suit_a_polynomial(&self) -> bool {
        /// As a share of the targets' range.
        const CLOSE: f64 = 0.04;
        let powers = (self.len() / (2 * self.inputs.columns())).clamp(2, 4);
        let fitted =
            self.fitted(powers, |point| self.scaled(self.inputs[(point, 0)], 0), &self.targets);
        let most = CLOSE * (self.target_range[1] - self.target_range[0]);
        fitted.iter().zip(&self.targets).all(|(fitted, target)| (fitted - target).abs() < most)
    }

    /// The least squares fit to `values` of some `powers` of `x`, each linear in the side inputs.
    fn fitted(&self, powers: usize, x: impl Fn(usize) -> f64, values: &[f64]) -> Vec<f64> {
        let factors = self.inputs.columns();
        let terms = Matrix::from_fn(self.len(), powers * factors, |point, term| {
            let side =
                (term % factors).checked_sub(1).map_or(1.0, |side| self.sides[(point, side)]);
            side * x(point).powi((term / factors) as i32)
        });
        let weights = least_squares(&terms, values);
        terms.iter_rows().map(|row| dot(row, &weights)).collect()
    }
}

fn end_gaps(values: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    let [low, high] = range(values.clone());
    [
        range(values.clone().filter(|&value| value > low))[0] - low,
        high - range(values.filter(|&value| value < high))[1],
    ]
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
