//! The numbers that describe a learned covariance, in the form that the optimiser moves.

use std::ops::Range;

use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::model::kernel_sum::Knot;
use smolfit_core::scaling::Scaling;
use smolfit_core::vector::add_scaled;

use super::likelihood::Slopes;
use super::warp::{PIECES, Warp};
use crate::family::kernel::covariance::{Covariance, Map, Term};
use crate::math::Matrix;
use crate::math::linalg::{self, Par};

const FIRST_LAMBDA: f64 = 0.03;
/// Precisions of the Gaussian priors on the log scales, the log slopes and the mix.
const SCALE_PRECISION: f64 = 0.02;
const WARP_PRECISION: f64 = 1.0;
const MIX_PRECISION: f64 = 40.0;

/// What one term may learn, besides its share of the variance and a scale for each input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TermForm {
    pub radial: Radial,
    /// A monotone, piecewise-linear warp of each input.
    pub warped: bool,
    /// A linear mix of the inputs.
    pub mixed: bool,
}

/// log λ; then each term's logit of its variance, log scales, log slopes of the warps' pieces, and mix.
#[derive(Clone, Debug)]
pub(crate) struct Parameters {
    pub values: Vec<f64>,
    forms: Vec<TermForm>,
    warps: Vec<Warp>,
    /// Where the search began, which is also the prior's centre.
    start: Vec<f64>,
}

/// One term's stretch of the values.
struct TermRanges {
    logit: Range<usize>,
    scales: Range<usize>,
    slopes: Range<usize>,
    mix: Range<usize>,
}

impl Parameters {
    /// Starts with no mixing; each term has less variance than the one before.
    pub fn new(forms: &[TermForm], rows: &Matrix, bandwidth: f64) -> Self {
        let warps = (0..rows.columns()).map(|input| Warp::new(rows.column(input))).collect();
        let mut parameters = Self {
            values: vec![FIRST_LAMBDA.ln()],
            forms: forms.to_vec(),
            warps,
            start: Vec::new(),
        };
        for (index, parts) in parameters.layout().iter().enumerate() {
            parameters.values.resize(parts.mix.end, 0.0);
            parameters.values[parts.logit.start] = -(index as f64);
            parameters.values[parts.scales.clone()].fill(-bandwidth.ln());
            let starts = parameters.warps.iter().flat_map(|warp| warp.log_slopes);
            parameters.values[parts.slopes.clone()]
                .iter_mut()
                .zip(starts)
                .for_each(|(slope, start)| *slope = start);
        }
        parameters.start = parameters.values.clone();
        parameters
    }

    pub fn lambda(&self) -> f64 {
        self.values[0].exp()
    }

    pub fn set_lambda(&mut self, lambda: f64) {
        self.values[0] = lambda.ln();
    }

    pub fn covariance(&self) -> Covariance {
        let (inputs, layout) = (self.warps.len(), self.layout());
        let total: f64 = layout.iter().map(|parts| self.values[parts.logit.start].exp()).sum();
        let terms =
            layout.iter().zip(&self.forms).map(|(parts, form)| {
                let mut map =
                    Map { scalings: Vec::new(), knots: Vec::new(), projection: self.mix(parts) };
                for input in 0..inputs {
                    // From the median, which keeps f32's precision where the rows are.
                    let (slopes, offset) = (self.slopes(parts, input), self.warps[input].median());
                    map.scalings.push(Scaling { offset, factor: slopes[0] });
                    let bends = slopes.windows(2).map(|pair| (pair[1] - pair[0]) / slopes[0]);
                    map.knots.extend(bends.zip(self.warps[input].joints).map(|(bend, joint)| {
                        Knot { position: (joint - offset) * slopes[0], bend }
                    }));
                }
                let kernel = Kernel::radial(form.radial, 1.0).expect("1 is a valid bandwidth");
                Term { kernel, variance: self.values[parts.logit.start].exp() / total, map }
            });
        Covariance { terms: terms.collect() }
    }

    /// The chain rule, from the likelihood's `slopes` at `rows` to its gradient by the values.
    pub(super) fn gradient(
        &self,
        covariance: &Covariance,
        rows: &Matrix,
        slopes: &Slopes,
    ) -> Vec<f64> {
        let mut gradient = vec![0.0; self.values.len()];
        gradient[0] = self.lambda() * slopes.lambda;
        let mean: f64 = covariance
            .terms
            .iter()
            .zip(&slopes.terms)
            .map(|(term, slopes)| term.variance * slopes.variance)
            .sum();
        for ((parts, term), slopes) in
            self.layout().iter().zip(&covariance.terms).zip(&slopes.terms)
        {
            gradient[parts.logit.start] = term.variance * (slopes.variance - mean);
            let mut by_warped = slopes.points.clone();
            if !parts.mix.is_empty() {
                let warped = Map { projection: Vec::new(), ..term.map.clone() }.apply(rows);
                let by_mix = linalg::multiply(
                    linalg::view(&slopes.points).transpose(),
                    linalg::view(&warped),
                    Par::Seq,
                );
                gradient[parts.mix.clone()]
                    .copy_from_slice(linalg::to_matrix(by_mix.as_ref()).as_slice());
                let mix = Matrix::new(rows.columns(), term.map.projection.clone());
                by_warped = linalg::to_matrix(
                    linalg::multiply(linalg::view(&slopes.points), linalg::view(&mix), Par::Seq)
                        .as_ref(),
                );
            }
            for input in 0..rows.columns() {
                let (piece_slopes, median) =
                    (self.slopes(parts, input), self.warps[input].median());
                let joints = &self.warps[input].joints[..piece_slopes.len() - 1];
                for (piece, slope) in piece_slopes.iter().enumerate() {
                    // A shift of all points changes nothing, so a piece contributes its clamped input.
                    // From the median, so that a steep piece does not magnify rounding errors.
                    let low = piece.checked_sub(1).map_or(f64::NEG_INFINITY, |joint| joints[joint]);
                    let high = joints.get(piece).copied().unwrap_or(f64::INFINITY);
                    let pairs = rows.column(input).zip(by_warped.column(input));
                    let by_log_slope = slope
                        * pairs
                            .map(|(value, by_warped)| (value.clamp(low, high) - median) * by_warped)
                            .sum::<f64>();
                    gradient[parts.scales.start + input] += by_log_slope;
                    if !parts.slopes.is_empty() {
                        gradient[parts.slopes.start + input * piece_slopes.len() + piece] =
                            by_log_slope;
                    }
                }
            }
        }
        gradient
    }

    /// Adds the gradient of the log prior, which keeps warps and mixes mild unless the data insist.
    pub fn add_prior(&self, gradient: &mut [f64]) {
        let offsets: Vec<f64> =
            self.values.iter().zip(&self.start).map(|(value, start)| value - start).collect();
        for parts in self.layout() {
            for (range, precision) in [
                (parts.scales, SCALE_PRECISION),
                (parts.slopes, WARP_PRECISION),
                (parts.mix, MIX_PRECISION),
            ] {
                add_scaled(&mut gradient[range.clone()], -precision, &offsets[range]);
            }
        }
    }

    /// How far each value should move in a step, relative to the others.
    pub fn paces(&self) -> Vec<f64> {
        let mut paces = vec![1.0; self.values.len()];
        paces[0] = 1.5;
        for parts in self.layout() {
            paces[parts.slopes].fill(0.7);
            paces[parts.mix].fill(0.2);
        }
        paces
    }

    fn layout(&self) -> Vec<TermRanges> {
        let inputs = self.warps.len();
        let mut end = 1;
        let mut take = |len: usize| {
            end += len;
            end - len..end
        };
        let parts = self.forms.iter().map(|form| TermRanges {
            logit: take(1),
            scales: take(inputs),
            slopes: take(if form.warped { inputs * PIECES } else { 0 }),
            mix: take(if form.mixed { inputs * inputs } else { 0 }),
        });
        parts.collect()
    }

    /// The slope of each piece of an input's map. With no warp there is one piece.
    fn slopes(&self, parts: &TermRanges, input: usize) -> Vec<f64> {
        let scale = self.values[parts.scales.start + input];
        let own = self.values[parts.slopes.clone()].chunks(PIECES).nth(input).unwrap_or(&[0.0]);
        own.iter().map(|slope| (scale + slope).exp()).collect()
    }

    /// The identity plus the learned mix, or nothing.
    fn mix(&self, parts: &TermRanges) -> Vec<f64> {
        let mut mix = self.values[parts.mix.clone()].to_vec();
        mix.iter_mut().step_by(self.warps.len() + 1).for_each(|diagonal| *diagonal += 1.0);
        mix
    }
}
