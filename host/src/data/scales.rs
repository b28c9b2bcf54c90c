//! Standardising columns, and the way back.

use smolfit_core::scaling::Scaling;

use super::Data;
use crate::math::{Matrix, percentile, summaries};

/// The way from the file's units to standardised ones, for each column.
#[derive(Clone, Debug)]
pub(crate) struct Scales {
    pub inputs: Vec<Scaling<f64>>,
    pub targets: Vec<Scaling<f64>>,
}

impl Scales {
    /// Those that bring every column of `data` to mean 0 and deviation 1.
    pub fn of(data: &Data) -> Self {
        let of = |matrix| summaries(matrix).map(|summary| summary.scaling()).collect();
        Self { inputs: of(&data.inputs), targets: of(&data.targets) }
    }

    /// The rows of `data`, on these scales.
    pub fn apply(&self, data: &Data) -> Data {
        let scale = |matrix: &Matrix, scalings: &[Scaling<f64>]| {
            Matrix::from_fn(matrix.rows(), matrix.columns(), |i, j| {
                scalings[j].apply(matrix[(i, j)])
            })
        };
        data.with(scale(&data.inputs, &self.inputs), scale(&data.targets, &self.targets))
    }

    /// What a standardised 1 amounts to, in a target's own units. It is 0 for a constant target.
    pub fn target_unit(&self, target: usize) -> f64 {
        let factor = self.targets[target].factor;
        if factor > 0.0 { factor.recip() } else { 0.0 }
    }

    /// A `standardised` value of a target, in its own units.
    pub fn target_value(&self, target: usize, standardised: f64) -> f64 {
        self.targets[target].offset + self.target_unit(target) * standardised
    }

    /// Moves a target's zero to what is now this `standardised` value.
    pub fn recentre(&mut self, target: usize, standardised: f64) {
        self.targets[target].offset = self.target_value(target, standardised);
    }

    /// Moves the zero of each of the standardised `targets` to its median.
    pub fn centre_on_medians(&mut self, targets: &mut Matrix) {
        for target in 0..targets.columns() {
            let median = percentile(targets.column(target), 50);
            (0..targets.rows()).for_each(|row| targets[(row, target)] -= median);
            self.recentre(target, median);
        }
    }

    pub fn keep_inputs(&mut self, inputs: &[usize]) {
        self.inputs = inputs.iter().map(|&input| self.inputs[input]).collect();
    }
}

impl Data {
    /// The same rows with every column at mean 0 and deviation 1, or as they are if `keep_units`.
    pub fn standardised(&self, keep_units: bool) -> (Self, Scales) {
        let identity = |matrix: &Matrix| vec![Scaling::IDENTITY; matrix.columns()];
        let scales = match keep_units {
            true => Scales { inputs: identity(&self.inputs), targets: identity(&self.targets) },
            false => Scales::of(self),
        };
        (scales.apply(self), scales)
    }
}
