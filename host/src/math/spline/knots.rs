//! Where to put the knots of a curve, by dynamic programming.
//!
//! Pieces are judged as if they need not meet. That makes the search exact, and good pieces nearly
//! meet anyway.

use rayon::prelude::*;
use smolfit_core::model::spline::MAX_DEGREE;

use super::Samples;

/// The places that are considered for a knot.
const PLACES: usize = 192;
const TERMS: usize = MAX_DEGREE + 1;

/// What knots are placed for.
#[derive(Clone, Copy)]
pub enum Aim {
    LeastSquares,
    /// The same mean squared error in every piece, which makes the worst error small.
    Even,
}

/// The squared error of every possible piece.
pub struct Pieces {
    /// The samples at which a piece may start or end.
    places: Vec<usize>,
    /// For each start, for each later end, for each degree.
    errors: Vec<Vec<[f64; TERMS]>>,
}

impl Pieces {
    pub fn new(samples: &Samples) -> Self {
        let places = places(samples);
        let x = samples.inputs.as_slice();
        // A piece that can go through its every sample would look perfect.
        let spare = if samples.is_noisy { 2 } else { 1 };
        let errors = (0..places.len()).into_par_iter().map(|start| {
            let (first, mut fit) = (places[start], Regression::default());
            let (mut next, mut distinct) = (first, 0);
            let ends = places[start + 1..].iter().map(|&end| {
                for at in next..=end {
                    distinct += usize::from(at == first || x[at] > x[at - 1]);
                    fit.add(
                        x[at] - x[first],
                        samples.targets[at] - samples.targets[first],
                        samples.weights[at],
                    );
                }
                next = end + 1;
                let is_whole = first == 0 && next == x.len();
                std::array::from_fn(|degree| match distinct > degree + spare || is_whole {
                    true => fit.error(degree),
                    false => f64::INFINITY,
                })
            });
            ends.collect()
        });
        Self { errors: errors.collect(), places }
    }

    /// The best inner knots, as samples, for one piece of this `degree`, for two, and so on.
    pub fn knots(&self, degree: usize, aim: Aim) -> impl Iterator<Item = Vec<usize>> {
        let count = self.places.len();
        let extended = move |so_far: f64, start: usize, end: usize| {
            let error = self.errors[start][end - start - 1][degree];
            match aim {
                Aim::LeastSquares => so_far + error,
                Aim::Even => {
                    so_far + (error / (self.places[end] - self.places[start]) as f64).powi(4)
                }
            }
        };
        // For each place, the lowest error up to there, and the knots on the way.
        let mut best: Vec<(f64, Vec<usize>)> = vec![(f64::INFINITY, Vec::new()); count];
        best[0].0 = 0.0;
        std::iter::from_fn(move || {
            for end in (0..count).rev() {
                let totals = (0..end).map(|start| (extended(best[start].0, start, end), start));
                let (error, start) =
                    totals.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::INFINITY, 0));
                best[end] = (error, [&best[start].1[..], &[self.places[start]]].concat());
            }
            let (error, knots) = &best[count - 1];
            error.is_finite().then(|| knots[1..].to_vec())
        })
    }
}

/// Half of the places are spread over the samples, and half over the target's rise and fall.
fn places(samples: &Samples) -> Vec<usize> {
    let (x, last) = (samples.inputs.as_slice(), samples.targets.len() - 1);
    let rises = samples.targets.array_windows().map(|[a, b]| (b - a).abs());
    let total = rises.clone().sum::<f64>().max(f64::MIN_POSITIVE);
    let (mut places, mut travelled) = (vec![0], 0.0);
    for (at, rise) in (1..last).zip(rises) {
        travelled += (rise / total + 1.0 / last as f64) * PLACES as f64 / 2.0;
        if (travelled >= 1.0 || last <= 2 * PLACES) && x[at] > x[at - 1] && x[at] < x[last] {
            places.push(at);
            travelled = travelled.fract();
        }
    }
    places.push(last);
    places
}

/// Polynomial least squares that takes one sample at a time, by Givens rotations. Unlike sums of
/// powers, they lose nothing to cancellation.
#[derive(Default)]
struct Regression {
    /// R, with Qᵀy as its last column.
    triangle: [[f64; TERMS + 1]; TERMS],
    residual: f64,
}

impl Regression {
    fn add(&mut self, x: f64, y: f64, weight: f64) {
        let mut row = [1.0, x, x * x, x * x * x, y].map(|term| weight * term);
        for (term, pivots) in self.triangle.iter_mut().enumerate() {
            let length = (pivots[term].powi(2) + row[term].powi(2)).sqrt();
            if length > 0.0 {
                let (cos, sin) = (pivots[term] / length, row[term] / length);
                for (pivot, entry) in pivots.iter_mut().zip(&mut row).skip(term) {
                    (*pivot, *entry) = (cos * *pivot + sin * *entry, cos * *entry - sin * *pivot);
                }
            }
        }
        self.residual += row[TERMS].powi(2);
    }

    fn error(&self, degree: usize) -> f64 {
        self.residual
            + self.triangle[degree + 1..].iter().map(|row| row[TERMS].powi(2)).sum::<f64>()
    }
}
