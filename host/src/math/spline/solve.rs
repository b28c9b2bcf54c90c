//! The controls of a spline whose knots are given, by weighted least squares.

use smolfit_core::model::spline::LIMIT;

use super::{Axis, Samples, Spline};
use crate::math::linalg::{Mat, Par, solve_positive};

/// A penalty this many times as strong as the samples near it is as good as a constraint.
const STIFF: f64 = 1e6;
/// One this weak only settles the controls that no sample reaches.
const SLACK: f64 = 1e-9;
/// With noise, such controls need a firmer hand.
const SLACK_WITH_NOISE: f64 = 1e-5;
const MOST_ROUNDS: usize = 16;

/// The splines on some axes, at the samples.
pub struct Space<'a> {
    samples: &'a Samples,
    axes: Vec<Axis>,
    /// For each sample, the controls that have a say there, and how much.
    terms: Vec<(usize, f64)>,
    controls: usize,
    /// Whether pieces must meet with the same slope and curvature.
    is_smooth: bool,
}

impl<'a> Space<'a> {
    pub fn new(samples: &'a Samples, axes: Vec<Axis>, is_smooth: bool) -> Self {
        let (mut terms, mut own, mut wider) = (Vec::new(), Vec::new(), Vec::new());
        for row in samples.inputs.iter_rows() {
            own.clear();
            own.push((0, 1.0));
            for (axis, &x) in axes.iter().zip(row) {
                let (first, says) = axis.basis(x);
                wider.clear();
                for &(control, say) in &own {
                    let along = (first..).zip(&says[..=axis.degree]);
                    wider.extend(
                        along.map(|(at, more)| (control * axis.controls() + at, say * more)),
                    );
                }
                std::mem::swap(&mut own, &mut wider);
            }
            terms.extend_from_slice(&own);
        }
        Self {
            samples,
            controls: axes.iter().map(Axis::controls).product(),
            axes,
            terms,
            is_smooth,
        }
    }

    /// The numbers that a fit is free to choose, but for its knots.
    pub fn freedom(&self) -> usize {
        let smooth = |axis: &Axis| axis.gains.len() + axis.degree;
        if self.is_smooth { self.axes.iter().map(smooth).product() } else { self.controls }
    }

    fn rows(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        self.terms.chunks_exact(self.terms.len() / self.samples.targets.len())
    }

    /// Each sample's error, times its weight.
    pub fn misses(&self, spline: &Spline) -> Vec<f64> {
        let rows = self.rows().zip(&self.samples.targets).zip(&self.samples.weights);
        let value = |row: &[(usize, f64)]| {
            row.iter().map(|&(at, say)| say * spline.controls[at]).sum::<f64>()
        };
        rows.map(|((row, target), weight)| weight * (value(row) - target)).collect()
    }

    /// The spline of least squares, with each sample's squared weight times its `emphasis`.
    pub fn fit(&self, emphasis: impl Fn(usize) -> f64) -> Option<Spline> {
        let Samples { targets, weights, .. } = self.samples;
        let origin = targets[targets.len() / 2];
        let (mut gram, mut moments) =
            (Mat::zeros(self.controls, self.controls), Mat::zeros(self.controls, 1));
        for (sample, row) in self.rows().enumerate() {
            let weight = weights[sample].powi(2) * emphasis(sample);
            add_square(&mut gram, row, weight);
            row.iter().for_each(|&(at, say)| {
                moments[(at, 0)] += weight * say * (targets[sample] - origin)
            });
        }
        let lightest =
            weights.iter().fold(f64::INFINITY, |least, weight| least.min(weight * weight));
        let strengths: Vec<f64> =
            (0..self.controls).map(|at| gram[(at, at)].max(lightest)).collect();
        self.add_penalties(&mut gram, &strengths, lightest);

        // Neighbours that go the wrong way are tied together, until no others do.
        let (mut tied, mut controls) = (Vec::new(), Vec::new());
        for _ in 0..MOST_ROUNDS {
            let (mut stiffened, mut solution) = (gram.clone(), moments.clone());
            for &(a, b) in &tied {
                add_square(
                    &mut stiffened,
                    &[(a, -1.0), (b, 1.0)],
                    STIFF * f64::max(strengths[a], strengths[b]),
                );
            }
            solve_positive(stiffened, solution.as_mut(), Par::Seq).ok()?;
            controls = solution.col_as_slice(0).to_vec();
            let wrong = self
                .ordered_pairs()
                .filter(|&(a, b, trend)| trend * (controls[b] - controls[a]) < 0.0);
            let wrong: Vec<_> = wrong.map(|(a, b, _)| (a, b)).collect();
            if wrong == tied {
                break;
            }
            tied = wrong;
        }
        let limit = f64::from(LIMIT);
        controls
            .iter_mut()
            .for_each(|control| *control = (*control + origin).round().clamp(-limit, limit));
        // This is the guarantee, and the ties only make it cheap. Each pass keeps the last one's order.
        for (a, b, trend) in self.ordered_pairs() {
            controls[b] = trend * f64::max(trend * controls[a], trend * controls[b]);
        }
        controls
            .iter()
            .all(|control| control.is_finite())
            .then(|| Spline { axes: self.axes.clone(), controls })
    }

    /// Each control, with its place along an `axis` and the stride to the next one there.
    fn along(&self, axis: usize) -> impl Iterator<Item = (usize, usize, usize)> + use<> {
        let stride: usize = self.axes[axis + 1..].iter().map(Axis::controls).product();
        let count = self.axes[axis].controls();
        (0..self.controls).map(move |control| (control, control / stride % count, stride))
    }

    /// The neighbouring controls that must keep an order, and its direction.
    fn ordered_pairs(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let trends = self.samples.trends.iter().enumerate().filter(|(_, trend)| **trend != 0.0);
        trends.flat_map(|(axis, &trend)| {
            let later = self.along(axis).filter(|&(_, place, _)| place > 0);
            later.map(move |(control, _, stride)| (control - stride, control, trend))
        })
    }

    fn add_penalties(&self, gram: &mut Mat<f64>, strengths: &[f64], lightest: f64) {
        let slack = lightest * if self.samples.is_noisy { SLACK_WITH_NOISE } else { SLACK };
        (0..self.controls).for_each(|at| gram[(at, at)] += 1e-4 * SLACK * lightest);
        for (index, axis) in self.axes.iter().enumerate() {
            let inner =
                self.along(index).filter(|&(_, place, _)| place > 0 && place + 1 < axis.controls());
            for (at, place, stride) in inner {
                let (before, after) = (at - stride, at + stride);
                if place % axis.degree != 0 {
                    add_square(gram, &[(before, 1.0), (at, -2.0), (after, 1.0)], slack);
                    continue;
                }
                let gains = [axis.gains[place / axis.degree - 1], axis.gains[place / axis.degree]];
                let [a, b] = gains.map(|gain| gain / gains[0].max(gains[1]));
                let strength =
                    if self.is_smooth && axis.degree > 1 { STIFF * strengths[at] } else { slack };
                add_square(gram, &[(before, a), (at, -a - b), (after, b)], strength);
                if self.is_smooth && axis.degree > 2 {
                    let (a, b) = (a * a, b * b);
                    let jump = [
                        (before - stride, a),
                        (before, -2.0 * a),
                        (at, a - b),
                        (after, 2.0 * b),
                        (after + stride, -b),
                    ];
                    add_square(gram, &jump, strength);
                }
            }
        }
    }
}

/// Adds `weight` · rrᵀ to a lower triangle. The entries of the sparse `row` are in ascending order.
fn add_square(lower: &mut Mat<f64>, row: &[(usize, f64)], weight: f64) {
    for (index, &(j, right)) in row.iter().enumerate() {
        let column = lower.col_as_slice_mut(j);
        row[index..].iter().for_each(|&(i, left)| column[i] += weight * right * left);
    }
}
