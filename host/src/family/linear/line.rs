//! Standardised weights as a line in the file's units, and as a model.

use smolfit_core::model::{FamilyId, Linear};

use super::design::LeastSquares;
use crate::data::{Scales, Schema};
use crate::error::Result;
use crate::fit::Fit;

/// target = `offset` + Σ slope · (input − its scaling's offset), in the table's order and units.
#[derive(Clone, Debug)]
pub struct Line {
    target: usize,
    offset: f64,
    pub slopes: Vec<f64>,
}

/// The way back from the columns that the solvers see.
pub struct Unscaling {
    pub scales: Scales,
    /// The table's input for each of the solvers' columns.
    pub order: Vec<usize>,
}

impl Unscaling {
    pub fn line(&self, target: usize, problem: &LeastSquares<'_>, weights: &[f64]) -> Line {
        let unit = self.scales.target_unit(target);
        let mut slopes = vec![0.0; self.order.len()];
        for (&input, weight) in self.order.iter().zip(problem.subset.unscaled(weights)) {
            // Adding zero turns −0 into 0.
            slopes[input] = weight * self.scales.inputs[input].factor * unit + 0.0;
        }
        Line { target, offset: self.scales.target_value(target, problem.offset(weights)), slopes }
    }

    /// The line's value where every column of the file is zero.
    pub fn intercept(&self, line: &Line, schema: &Schema) -> f64 {
        let origins = schema.input_origins();
        schema.target_origins()[line.target] + self.value(line, |input| -origins[input])
    }

    /// The model of one line for each target. It takes only the inputs that a line uses.
    pub fn fit(&self, lines: &[Line]) -> Result<Fit> {
        let is_used = |&input: &usize| lines.iter().any(|line| line.slopes[input] != 0.0);
        let mut inputs: Vec<_> = (0..self.order.len()).filter(is_used).collect();
        if inputs.is_empty() {
            inputs.push(0);
        }
        let centre = |input: usize| self.scales.inputs[input].offset as f32;
        Fit::new(FamilyId::LINEAR, inputs.clone(), |writer| {
            let offsets = lines.iter().map(|line| self.value(line, |input| centre(input).into()));
            let slopes =
                lines.iter().flat_map(|line| inputs.iter().map(|&input| line.slopes[input]));
            Linear::write(writer, inputs.iter().map(|&input| centre(input)), offsets, slopes);
        })
    }

    fn value(&self, line: &Line, at: impl Fn(usize) -> f64) -> f64 {
        let terms = line.slopes.iter().zip(&self.scales.inputs).enumerate();
        line.offset
            + terms
                .map(|(input, (slope, scaling))| slope * (at(input) - scaling.offset))
                .sum::<f64>()
    }
}
