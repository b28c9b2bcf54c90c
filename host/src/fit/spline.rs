//! From a function's values to the integers that a spline is fitted in, and on to a model's bytes.

use smolfit_core::model::Span;
use smolfit_core::model::fixed::Grid;
use smolfit_core::model::spline::Shape;
use zerocopy::IntoBytes;

use super::Affine;
use crate::math::spline::{Samples, Spline};
use crate::math::{Matrix, Quantiles};

/// Half an output's range has up to this many bits, which leaves room to extrapolate.
const OUTPUT_BITS: u32 = 26;

/// The grid of an input that covers `range`. It resolves the stretch in which `values` crowd most
/// as well as any other, up to four or five decades.
pub(crate) fn input_grid(range: [f64; 2], values: impl Iterator<Item = f64>) -> Grid {
    const STRETCHES: usize = 32;
    let edges = Quantiles::new(values).edges(STRETCHES);
    let widths = edges.array_windows().map(|[a, b]| b - a);
    let crowding = (range[1] - range[0]) / widths.fold(f64::INFINITY, f64::min);
    grid(range, (crowding.log2() as u32 + 14).clamp(19, OUTPUT_BITS))
}

pub(crate) fn output_grid(range: [f64; 2]) -> Grid {
    grid(range, OUTPUT_BITS)
}

/// Its origin is 0, since a spline's knots and controls have 32 bits of their own.
fn grid([low, high]: [f64; 2], bits: u32) -> Grid {
    Grid::new(Grid::spanning(Span { low: low as f32, high: high as f32 }, bits).fraction_bits())
}

/// A function at some points, in the file's units.
pub(crate) struct Values<'a> {
    pub inputs: &'a Matrix,
    pub targets: &'a [f64],
    /// For each, an error that is too small to matter.
    pub negligible: &'a [f64],
    /// The range that each input may take.
    pub ranges: &'a [[f64; 2]],
    pub is_noisy: bool,
}

impl Values<'_> {
    /// These values on the grids of their inputs and their output, with no trends.
    pub fn samples(&self, inputs: &[Grid], output: Grid) -> Samples {
        let code = |input: usize, value: f64| f64::from(inputs[input].scale(value as f32));
        let step = Affine::of(output).step;
        // Rounding alone may cost a few codes. Noisy rows keep their proportions all the same.
        let least = if self.is_noisy { 1e-6 } else { 4.0 };
        Samples {
            inputs: Matrix::from_fn(self.inputs.rows(), inputs.len(), |row, input| {
                code(input, self.inputs[(row, input)])
            }),
            targets: self.targets.iter().map(|target| target / step).collect(),
            weights: self
                .negligible
                .iter()
                .map(|error| (error / step).max(least).recip())
                .collect(),
            ranges: self
                .ranges
                .iter()
                .enumerate()
                .map(|(input, range)| range.map(|end| code(input, end)))
                .collect(),
            trends: vec![0.0; inputs.len()],
            is_noisy: self.is_noisy,
        }
    }
}

/// The bytes of `spline`, whose axes read the columns from `first` on.
pub(crate) fn encode(spline: &Spline, first: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (column, axis) in (first..).zip(spline.axes.iter().filter(|axis| axis.degree > 0)) {
        let shape = Shape {
            column: column as u16,
            pieces: axis.gains.len() as u8,
            degree: axis.degree as u8,
        };
        bytes.extend(shape.as_bytes());
        bytes.extend(axis.knots.iter().flat_map(|&knot| (knot as i32).to_le_bytes()));
        bytes.extend(axis.gains.iter().flat_map(|&gain| (gain as u32).to_le_bytes()));
    }
    bytes.extend(spline.controls.iter().flat_map(|&control| (control as i32).to_le_bytes()));
    bytes
}
