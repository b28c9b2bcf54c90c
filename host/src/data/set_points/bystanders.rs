//! Inputs that a logger recorded beside the sensor, and that have nothing to do with it.
//!
//! The room's temperature or the supply's ripple scatters as much within one set point as across
//! all. Such a column hides the set points, and would let a fit tell the rows apart.

use smolfit_core::vector::dot;

use super::Kind;
use crate::data::Data;
use crate::math::linalg::least_squares;
use crate::math::{Matrix, summaries};

const MOST_ROWS: usize = 4096;
/// The terms by which an input might move a reading: itself, its square, and its effects on the
/// gain and the curvature.
const TERMS: usize = 4;
/// An F statistic that chance gives about once in 10,000 times.
const CLEAR: f64 = 6.0;

impl Data {
    /// The inputs that move while each set point is held, and move no reading. They are in
    /// ascending order, and never all of the inputs.
    pub fn bystanders(&self) -> Vec<usize> {
        if self.set_points.as_ref().is_none_or(|points| points.kind != Kind::Targets) {
            return Vec::new();
        }
        let (data, _) = self.sample(MOST_ROWS).standardised(false);
        let within = data.within_points(data.inputs.clone());
        let is_loose: Vec<bool> = summaries(&within).map(|input| input.deviation > 0.5).collect();
        let (loose, readings): (Vec<usize>, Vec<usize>) =
            (0..is_loose.len()).partition(|&input| is_loose[input]);
        let freedom = data.rows().saturating_sub(data.points() + TERMS * loose.len());
        if readings.is_empty() || freedom < 2 * TERMS {
            return Vec::new();
        }

        let terms =
            data.within_points(Matrix::from_fn(data.rows(), TERMS * loose.len(), |row, term| {
                let (input, target) =
                    (data.inputs[(row, loose[term / TERMS])], data.targets[(row, 0)]);
                input * [1.0, input, target, target * target][term % TERMS]
            }));
        // Each reading's squared error, if it is fitted by the terms of all inputs but one.
        let errors = |without: Option<usize>| -> Vec<f64> {
            let design = terms.select_columns(&Vec::from_iter(
                (0..terms.columns()).filter(|term| Some(term / TERMS) != without),
            ));
            let error = |&reading: &usize| {
                let values: Vec<f64> = within.column(reading).collect();
                let weights = least_squares(&design, &values);
                design
                    .iter_rows()
                    .zip(values)
                    .map(|(row, value)| (dot(row, &weights) - value).powi(2))
                    .sum()
            };
            readings.iter().map(error).collect()
        };
        let with_all = errors(None);
        let matters = |place: usize| {
            errors(Some(place)).iter().zip(&with_all).any(|(without, with)| {
                (without - with) / TERMS as f64 > CLEAR * with / freedom as f64
            })
        };
        (0..loose.len()).filter(|&place| !matters(place)).map(|place| loose[place]).collect()
    }

    /// The `columns`, each row less the mean of its set point.
    fn within_points(&self, mut columns: Matrix) -> Matrix {
        for rows in self.members() {
            let means: Vec<f64> =
                summaries(&columns.select_rows(&rows)).map(|column| column.mean).collect();
            for row in rows {
                columns
                    .row_mut(row)
                    .iter_mut()
                    .zip(&means)
                    .for_each(|(value, mean)| *value -= mean);
            }
        }
        columns
    }
}
