//! Curves before and after a body, so that a column over many decades costs it no accuracy.
//!
//! A body is trained on the exact logarithm, and a spline stands in for that in the model.

mod logarithm;

use self::logarithm::Logarithm;
use crate::data::{Data, Yardstick};
use crate::error::Result;
use crate::fit::pilot::trial;
use crate::fit::{Errors, Sections};
use crate::math::Matrix;

/// A pilot sees this many rows, and tells well enough from them whether a stage helps.
const TRIAL_ROWS: usize = 4096;
/// Curves on inputs must lower its error by this factor, since they take bytes from the body.
const CLEAR_GAIN: f64 = 0.85;
/// A curve may add this share of the pilot's error, at worst.
const ADDED_ERROR: f64 = 0.05;

/// The logarithm, if any, of each input and each target.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stages {
    inputs: Vec<Option<Logarithm>>,
    targets: Vec<Option<Logarithm>>,
    /// How closely a spline must follow its logarithm, which runs from −1 to 1.
    precision: f64,
}

impl Stages {
    /// A logarithm for each target whose errors are relative, and for lopsided inputs if they
    /// `may_warp` and a pilot does better so.
    pub fn choose(data: &Data, yardsticks: &[Yardstick], may_warp: bool) -> Result<Self> {
        let targets = yardsticks.iter().enumerate().map(|(target, &yardstick)| {
            Logarithm::of_target(data.targets.column(target), yardstick)
        });
        let inputs = (0..data.inputs.columns())
            .map(|input| may_warp.then(|| Logarithm::of_input(&data.inputs, input)).flatten());
        let warped = Self { inputs: inputs.collect(), targets: targets.collect(), precision: 1e-4 };
        let plain = Self { inputs: Vec::new(), ..warped.clone() };
        if warped.is_empty() {
            return Ok(Self::default());
        }
        let data = &data.sample(TRIAL_ROWS);
        let Some(without) = plain.trial(data)? else { return Ok(plain) };
        let with =
            if warped.inputs.iter().any(Option::is_some) { warped.trial(data)? } else { None };
        let (stages, errors) = match with {
            Some(with) if with.score(yardsticks) < CLEAR_GAIN * without.score(yardsticks) => {
                (warped, with)
            }
            _ => (plain, without),
        };
        let inner = |matrix| follow(&stages.targets, matrix, Logarithm::apply);
        let errors = Errors {
            predicted: inner(&errors.predicted),
            measured: inner(&errors.measured),
            ..errors
        };
        Ok(Self {
            precision: (ADDED_ERROR * errors.unexplained().sqrt()).clamp(1e-5, 3e-3),
            ..stages
        })
    }

    /// For each target, whether its errors grow with it: a pilot then comes close to its logarithm,
    /// and is far off at small readings without one.
    pub fn errors_grow(data: &Data, relative: &[Yardstick]) -> Result<Vec<bool>> {
        /// A relative error that is typical of an instrument, and not of a survey.
        const CLOSE: f64 = 0.1;
        let (logarithms, data) = (Self::choose(data, relative, true)?, &data.sample(TRIAL_ROWS));
        let plain = Self { targets: Vec::new(), ..logarithms.clone() };
        let trials = logarithms.trial(data)?.zip(plain.trial(data)?);
        let grows = |(target, &yardstick): (usize, &Yardstick)| {
            let error = |errors: &Errors| errors.of_target(target).score(&[yardstick]);
            yardstick.is_relative
                && trials
                    .as_ref()
                    .is_none_or(|(with, without)| error(with) < CLOSE.min(error(without) / 2.0))
        };
        Ok(relative.iter().enumerate().map(grows).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.inputs.iter().chain(&self.targets).all(Option::is_none)
    }

    /// The rows as the body sees them.
    pub fn apply(&self, data: &Data) -> Data {
        data.with(
            follow(&self.inputs, &data.inputs, Logarithm::apply),
            follow(&self.targets, &data.targets, Logarithm::apply),
        )
    }

    /// The `plain` sections with these stages added, unless they need more than `room` bytes.
    pub fn sections(&self, plain: &Sections, room: usize) -> Option<Sections> {
        let sides = [&self.inputs, &self.targets]
            .into_iter()
            .filter(|side| side.iter().any(Option::is_some));
        let grids: usize = sides.map(|side| 4 * (1 + side.len())).sum();
        let count = self.inputs.iter().chain(&self.targets).flatten().count();
        let bytes = room.checked_sub(grids)? / count.max(1);
        let curves = |side: &[Option<Logarithm>],
                      curve: fn(&Logarithm, f64, usize) -> Option<_>| {
            let curves = side.iter().map(|column| {
                column
                    .as_ref()
                    .map_or(Some(None), |log| curve(log, self.precision, bytes).map(Some))
            });
            curves.collect::<Option<Vec<_>>>()
        };
        let (input_curves, output_curves) = (
            curves(&self.inputs, Logarithm::curve)?,
            curves(&self.targets, Logarithm::inverse_curve)?,
        );
        Some(Sections { input_curves, output_curves, ..plain.clone() })
    }

    /// The errors of a pilot between these stages.
    fn trial(&self, data: &Data) -> Result<Option<Errors>> {
        Ok(trial(&self.apply(data))?.map(|(rows, predicted)| {
            let Data { inputs, targets: measured, .. } = data.select_rows(&rows);
            Errors {
                predicted: follow(&self.targets, &predicted, Logarithm::invert),
                inputs,
                measured,
            }
        }))
    }
}

/// `matrix`, with each column that has a logarithm taken one `way` through it.
fn follow(
    logarithms: &[Option<Logarithm>],
    matrix: &Matrix,
    way: fn(&Logarithm, f64) -> f64,
) -> Matrix {
    Matrix::from_fn(matrix.rows(), matrix.columns(), |row, column| match logarithms.get(column) {
        Some(Some(logarithm)) => way(logarithm, matrix[(row, column)]),
        _ => matrix[(row, column)],
    })
}
