//! Fitting piecewise polynomials in the form that core evaluates: Bernstein pieces on integer knots.
//!
//! A [`Ladder`] holds the best spline that was found of each size.

mod knots;
mod ladder;
mod solve;

pub(crate) use ladder::Ladder;
use smolfit_core::model::spline::{MAX_DEGREE, POSITION_BITS, Shape};

use super::Matrix;

/// A gain is a position per code, with this many fraction bits.
const WHOLE: f64 = (1_u64 << 32) as f64;

/// What a spline should come close to. Inputs and targets are codes of the model's integer grids.
#[derive(Clone, Debug)]
pub(crate) struct Samples {
    /// With one input, they are in ascending order.
    pub inputs: Matrix,
    pub targets: Vec<f64>,
    /// For each, the reciprocal of an error that is too small to matter.
    pub weights: Vec<f64>,
    /// The range that each axis must cover.
    pub ranges: Vec<[f64; 2]>,
    /// For each axis, 1 if the spline must never fall along it, −1 if it must never rise, or 0.
    pub trends: Vec<f64>,
    /// Whether the targets have noise, which a spline should not follow.
    pub is_noisy: bool,
}

/// The pieces along one input.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axis {
    pub knots: Vec<f64>,
    pub gains: Vec<f64>,
    /// It is 0 if the spline makes no use of this input.
    pub degree: usize,
}

impl Axis {
    /// Pieces that cover `range` and meet near the `inner` knots. Each knot moves a little, so that
    /// a whole gain takes its piece exactly to the end.
    fn new([low, high]: [f64; 2], inner: &[f64], degree: usize) -> Self {
        let (mut knots, mut gains, mut start) = (vec![low], Vec::new(), low);
        for &knot in inner.iter().chain(&[f64::INFINITY]) {
            let gain = match knot < high {
                true => (WHOLE / (knot - start).max(2.0)).round(),
                false => (WHOLE / (high + 1.0 - start).max(2.0)).floor(),
            };
            start += (WHOLE / gain).floor();
            knots.push(start);
            gains.push(gain);
            if start > high {
                break;
            }
        }
        Self { knots, gains, degree }
    }

    fn controls(&self) -> usize {
        self.gains.len() * self.degree + 1
    }

    fn piece(&self, x: f64) -> usize {
        self.knots[1..self.gains.len()].partition_point(|&knot| knot <= x)
    }

    /// The first control that has a say at `x`, and the say of each from there on.
    fn basis(&self, x: f64) -> (usize, [f64; MAX_DEGREE + 1]) {
        let (piece, steps) = (self.piece(x), f64::from(1 << POSITION_BITS));
        // The position is rounded down as core does it, so that the fit makes up for that.
        let t = ((x - self.knots[piece]) * self.gains[piece] / WHOLE * steps).floor() / steps;
        let s = 1.0 - t;
        let says = match self.degree {
            0 => [1.0, 0.0, 0.0, 0.0],
            1 => [s, t, 0.0, 0.0],
            2 => [s * s, 2.0 * s * t, t * t, 0.0],
            _ => [s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t],
        };
        (piece * self.degree, says)
    }
}

/// A tensor product of axes. The last varies fastest in the controls.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spline {
    pub axes: Vec<Axis>,
    pub controls: Vec<f64>,
}

/// The bytes that a spline with these `axes` takes in a model.
fn encoded_len(axes: &[Axis]) -> usize {
    let used = axes.iter().filter(|axis| axis.degree > 0);
    let numbers = used.map(|axis| size_of::<Shape>() / 4 + axis.knots.len() + axis.gains.len());
    4 * (numbers.sum::<usize>() + axes.iter().map(Axis::controls).product::<usize>())
}

impl Spline {
    /// The inputs that it makes use of.
    pub fn inputs(&self) -> Vec<usize> {
        (0..self.axes.len()).filter(|&input| self.axes[input].degree > 0).collect()
    }

    pub fn encoded_len(&self) -> usize {
        encoded_len(&self.axes)
    }
}
