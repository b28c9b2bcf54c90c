//! The logarithm of one column, and the splines that stand in for it and for its inverse.

use smolfit_core::model::Stage;
use smolfit_core::model::fixed::Grid;

use crate::data::Yardstick;
use crate::fit::StageCurve;
use crate::fit::spline::{Values, input_grid, output_grid};
use crate::math::spline::{Ladder, Spline};
use crate::math::transform::{Scale, Transform};
use crate::math::{Matrix, percentile, range};

/// The points at which a spline is held to its logarithm.
const PROBES: usize = 385;
/// A spline in fewer bytes than two cubic pieces take is no logarithm.
const FEWEST_BYTES: usize = 52;

/// A logarithm that takes a column's range to ±1, and stays level beyond.
#[derive(Clone, Copy, Debug)]
pub struct Logarithm {
    scale: Scale,
    range: [f64; 2],
}

impl Logarithm {
    /// That of an `input`, if half of its values crowd into the bottom of its range.
    pub fn of_input(inputs: &Matrix, input: usize) -> Option<Self> {
        const CROWDED: f64 = 0.03;
        let (values, [low, high]) = (inputs.column(input), range(inputs.column(input)));
        let half = percentile(values.step_by(inputs.rows().div_ceil(4096)), 50) - low;
        // A column that starts at zero, or far from it, has no decades of its own.
        let pole = if low > 0.0 && low < half { 0.0 } else { low - half / 8.0 };
        (half > 0.0 && half < CROWDED * (high - low))
            .then(|| Self::new(Transform { low: Some(pole), ..Transform::default() }, [low, high]))
    }

    /// That of some `targets`, if their errors are relative and they do not change sign.
    pub fn of_target(targets: impl Iterator<Item = f64>, yardstick: Yardstick) -> Option<Self> {
        /// A body may predict this factor beyond the targets.
        const MARGIN: f64 = 1.5;
        let [low, high] = range(targets);
        let offset = if low * high == 0.0 { yardstick.floor } else { 0.0 };
        let widened = |near: f64, far: f64| {
            [(near + offset) / MARGIN - offset, (far + offset) * MARGIN - offset]
        };
        match (yardstick.is_relative && low < high, low >= 0.0, high <= 0.0) {
            (true, true, _) => Some(Self::new(
                Transform { low: Some(-offset), ..Transform::default() },
                widened(low, high),
            )),
            (true, _, true) => {
                let [near, far] = widened(-high, -low);
                Some(Self::new(
                    Transform { high: Some(offset), ..Transform::default() },
                    [-far, -near],
                ))
            }
            _ => None,
        }
    }

    fn new(transform: Transform, range: [f64; 2]) -> Self {
        Self { scale: transform.over(range), range }
    }

    pub fn apply(&self, value: f64) -> f64 {
        self.scale.apply(value).0.clamp(-1.0, 1.0)
    }

    pub fn invert(&self, image: f64) -> f64 {
        self.scale.invert(image.clamp(-1.0, 1.0))
    }

    /// The spline of up to `bytes` for an input, with its image to within `precision`.
    pub fn curve(&self, precision: f64, bytes: usize) -> Option<StageCurve> {
        let values: Vec<f64> = images().map(|image| self.invert(image)).collect();
        let grid = input_grid(self.range, values.iter().copied());
        // Each probe is moved onto the grid, whose steps are coarse at the bottom of many decades.
        let values: Vec<f64> =
            values.iter().map(|&value| grid.unscale(grid.scale(value as f32)).into()).collect();
        let targets: Vec<f64> = values.iter().map(|&value| self.apply(value)).collect();
        let values = Values {
            inputs: &Matrix::new(1, values),
            targets: &targets,
            negligible: &[precision; PROBES],
            ranges: &[self.range],
            is_noisy: false,
        };
        Some(StageCurve { grid, spline: rising(&values, [grid, Stage::INNER], bytes)? })
    }

    /// The same for a target, from its image.
    pub fn inverse_curve(&self, precision: f64, bytes: usize) -> Option<StageCurve> {
        let targets: Vec<f64> = images().map(|image| self.invert(image)).collect();
        let negligible: Vec<f64> =
            targets.iter().map(|&target| precision / self.scale.apply(target).1).collect();
        let inputs = &Matrix::new(1, images().collect());
        let (values, grid) = (
            Values {
                inputs,
                targets: &targets,
                negligible: &negligible,
                ranges: &[[-1.0, 1.0]],
                is_noisy: false,
            },
            output_grid(self.range),
        );
        Some(StageCurve { grid, spline: rising(&values, [Stage::INNER, grid], bytes)? })
    }
}

fn images() -> impl Iterator<Item = f64> {
    (0..PROBES).map(|probe| 2.0 * probe as f64 / (PROBES - 1) as f64 - 1.0)
}

fn rising(values: &Values<'_>, [input, output]: [Grid; 2], bytes: usize) -> Option<Spline> {
    let mut samples = values.samples(&[input], output);
    samples.trends[0] = 1.0;
    (bytes >= FEWEST_BYTES).then(|| Ladder::new(samples, bytes, false).least_worst(&|_| true))?
}
