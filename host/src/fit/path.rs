//! The coefficients of a linear model all along its method's path.

use std::fmt::Write;

use crate::data::Schema;

/// Every fit that a linear method passed, from the simplest model on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoefficientPath {
    /// What a point's position counts: `lambda`, `steps` or `time`.
    pub position_name: &'static str,
    /// The points of the first target, then those of the next.
    pub points: Vec<PathPoint>,
}

/// One fit on a [`CoefficientPath`], in the file's units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// The target's index.
    pub target: usize,
    /// λ, the number of steps, or the time.
    pub position: f64,
    /// Whether this is the model.
    pub is_chosen: bool,
    /// The cross-validated RMSE, if the search came this far.
    pub held_out_rmse: Option<f64>,
    /// The target where every input is zero.
    pub intercept: f64,
    /// One for each input.
    pub coefficients: Vec<f64>,
}

impl CoefficientPath {
    /// A row for each point. `schema` is that of the training table; targets count from 1.
    pub fn to_csv(&self, schema: &Schema) -> String {
        let fixed = ["target", self.position_name, "chosen", "held_out_rmse", "intercept"];
        let names: Vec<_> =
            fixed.into_iter().map(String::from).chain(schema.input_names()).collect();
        let mut csv = crate::output::csv_header(&names);
        for point in &self.points {
            let PathPoint { target, position, is_chosen, intercept, .. } = point;
            let error = point.held_out_rmse.map(|rmse| format!("{rmse:?}")).unwrap_or_default();
            // Writing to a string cannot fail.
            let _ = write!(csv, "{},{position:?},{is_chosen},{error},{intercept:?}", target + 1);
            point.coefficients.iter().for_each(|coefficient| _ = write!(csv, ",{coefficient:?}"));
            csv.push('\n');
        }
        csv
    }
}
