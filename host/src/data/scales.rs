//! Standardising columns, and the way back.

use smolfit_core::scaling::Scaling;

use super::Data;
use crate::math::{Matrix, percentile, summaries};

/// The way between the file's units and standardised ones.
#[derive(Clone, Debug)]
pub(crate) struct Scales {
    pub inputs: Vec<Scaling<f64>>,
    /// A target is its offset plus its unit times the standardised value.
    pub target_offsets: Vec<f64>,
    pub target_units: Vec<f64>,
}

impl Scales {
    /// Moves the zero of each of the standardised `targets` to its median.
    pub fn centre_on_medians(&mut self, targets: &mut Matrix) {
        for (target, (offset, unit)) in
            self.target_offsets.iter_mut().zip(&self.target_units).enumerate()
        {
            let median = percentile(targets.column(target), 50);
            (0..targets.rows()).for_each(|row| targets[(row, target)] -= median);
            *offset += unit * median;
        }
    }
}

impl Data {
    /// The same rows with every column at mean 0 and deviation 1, or as they are if `keep_units`.
    pub fn standardised(&self, keep_units: bool) -> (Self, Scales) {
        let scale = |matrix: &Matrix| {
            let scalings: Vec<_> = match keep_units {
                true => vec![Scaling::IDENTITY; matrix.columns()],
                false => summaries(matrix).map(|summary| summary.scaling()).collect(),
            };
            let scaled = Matrix::from_fn(matrix.rows(), matrix.columns(), |i, j| {
                scalings[j].apply(matrix[(i, j)])
            });
            (scaled, scalings)
        };
        let ((inputs, input_scalings), (targets, target_scalings)) =
            (scale(&self.inputs), scale(&self.targets));
        let units = target_scalings
            .iter()
            .map(|target| if target.factor > 0.0 { target.factor.recip() } else { 0.0 });
        let scales = Scales {
            inputs: input_scalings,
            target_offsets: target_scalings.iter().map(|target| target.offset).collect(),
            target_units: units.collect(),
        };
        (self.with(inputs, targets), scales)
    }
}
