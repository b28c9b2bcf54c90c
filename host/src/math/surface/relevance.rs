//! How much a surface relies on each of its inputs and axes.

use super::Surface;
use super::moments::Moments;
use crate::math::elimination::Elimination;
use crate::math::lanes::splat;
use crate::math::linalg::{Mat, Par, multiply};
use crate::math::minibatches::Minibatches;

const ROWS: usize = 2048;
/// Keeps exactly collinear columns invertible.
const RIDGE: f64 = 1e-10;

/// The orders in which a surface could give up its inputs and its axes.
pub struct Relevance {
    pub inputs: Elimination,
    pub axes: Elimination,
}

impl Relevance {
    pub fn new(surface: &Surface, sample: &Minibatches) -> Self {
        let size = &surface.size;
        let (inputs, axes) = (size.inputs.len(), size.axes);
        // For each output, of its slope along each axis and then of the constant 1.
        let mut slopes: Vec<Moments> = (0..size.outputs).map(|_| Moments::new(axes + 1)).collect();
        surface.sweep(sample.first(ROWS), |pass, batch| {
            for (output, slopes) in slopes.iter_mut().enumerate() {
                pass.differentiate(surface, batch, output, &mut ());
                slopes.add(pass.slopes.iter().copied().chain([splat(1.0)]));
            }
        });

        let (mut input_energy, mut axis_energy) =
            (Mat::zeros(inputs, inputs), Mat::zeros(axes, axes));
        for (slopes, plane) in slopes.iter().zip(surface.planes()) {
            // The gradient by the inputs is Aᵀ · slopes + w.
            let rows: Vec<&[f32]> = surface.axes().chain([plane]).collect();
            let chain = Mat::from_fn(inputs, axes + 1, |input, row| f64::from(rows[row][input]));
            input_energy += sandwich(&chain, &slopes.leading(axes + 1));
            // The plane can take over an axis's mean slope.
            axis_energy += Mat::from_fn(axes, axes, |i, j| {
                slopes.mean(i, j) - slopes.mean(i, axes) * slopes.mean(j, axes)
            });
        }
        let covariance = covariance(sample, &size.inputs);
        let projection = Mat::from_fn(axes, inputs, |axis, input| {
            surface.parameters[axis * inputs + input].into()
        });
        Self {
            axes: Elimination::new(&sandwich(&projection, &covariance), RIDGE, axis_energy),
            inputs: Elimination::new(&covariance, RIDGE, input_energy),
        }
    }
}

/// The second moments of these `inputs` of `sample`.
pub fn covariance(sample: &Minibatches, inputs: &[usize]) -> Mat<f64> {
    let mut moments = Moments::new(inputs.len());
    for batch in sample.first(ROWS) {
        moments.add(inputs.iter().map(|&input| batch.inputs[input]));
    }
    moments.leading(inputs.len())
}

/// `outer · inner · outerᵀ`
fn sandwich(outer: &Mat<f64>, inner: &Mat<f64>) -> Mat<f64> {
    let half = multiply(outer.as_ref(), inner.as_ref(), Par::Seq);
    multiply(half.as_ref(), outer.transpose(), Par::Seq)
}
