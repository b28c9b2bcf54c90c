//! One hypothesis, given the points: a Gaussian process between the two transformed axes.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use smolfit_core::cholesky::{factor, packed_rows, solve};
use smolfit_core::vector::add_scaled;

use super::Points;
use super::basis::Basis;
use super::prior::{Hypothesis, NoiseKind};
use crate::math::simd::dot;
use crate::math::transform::Scale;

/// The least variance of a point, which keeps the factorisation sound.
const JITTER: f64 = 1e-12;

pub struct Process<'a> {
    points: &'a Points,
    is_forward: bool,
    reading: Scale,
    target: Scale,
    basis: Basis,
    /// Each point's argument and response.
    images: Vec<[f64; 2]>,
    /// A row of the basis for each point.
    terms: Vec<f64>,
    /// Each point's variance in the response.
    variances: Vec<f64>,
    /// The deviation of the noise that repeats do not show, at each point and in the target's units.
    pub noise: Vec<f64>,
    /// The Cholesky factor of the responses' covariance.
    factor: Vec<f64>,
    /// ln |d response / d reading|, summed over the points that do not fix the scale.
    log_jacobian: f64,
}

impl<'a> Process<'a> {
    /// There is none if the numbers are beyond `f64`.
    pub fn new(hypothesis: &Hypothesis, points: &'a Points) -> Option<Self> {
        let is_forward = hypothesis.is_forward;
        let reading = hypothesis.reading.over(points.reading_range());
        let target = hypothesis.target.over(points.target_range);
        let pairs = points.inputs.column(0).zip(&points.targets);
        let (images, gains): (Vec<[f64; 2]>, Vec<[f64; 2]>) = pairs
            .map(|(x, &y)| {
                let ((x, x_gain), (y, y_gain)) = (reading.apply(x), target.apply(y));
                (if is_forward { [y, x] } else { [x, y] }, [x_gain, y_gain])
            })
            .unzip();

        let halves = [points.reading_range(), points.target_range].map(|[a, b]| (b - a) / 2.0);
        let (mut variances, mut log_jacobian) = (Vec::with_capacity(points.len()), 0.0);
        let mut noise = Vec::with_capacity(points.len());
        for (point, &[x_gain, y_gain]) in gains.iter().enumerate() {
            // What a change in the reading, or in the target, does to the response's error.
            let [per_x, per_y] = match (points.slopes.get(point), is_forward) {
                _ if !points.is_invertible => [0.0, y_gain],
                (Some(slope), true) => [x_gain, x_gain / slope],
                (Some(slope), false) => [y_gain * slope, y_gain],
                (None, true) => [x_gain, y_gain * slope(&images, point)],
                (None, false) => [x_gain * slope(&images, point), y_gain],
            };
            let own = match hypothesis.noise.kind {
                NoiseKind::Reading => per_x * halves[0],
                NoiseKind::Target => per_y * halves[1],
                NoiseKind::Transformed => 1.0,
            };
            let in_response = |[of_x, of_y]: [f64; 2]| of_x * per_x * per_x + of_y * per_y * per_y;
            let unseen = (own * hypothesis.noise.deviation).powi(2) + in_response(points.rounding);
            variances.push(in_response(points.variances[point]) + unseen + JITTER);
            noise.push(unseen.sqrt() / per_y);
            if (1..points.len() - 1).contains(&point) {
                log_jacobian += if points.is_invertible { per_x } else { per_y }.ln();
            }
        }

        let mut sorted: Vec<f64> = images.iter().map(|[argument, _]| *argument).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let basis = Basis::new(hypothesis, &sorted, points);
        let mut terms = Vec::with_capacity(points.len() * basis.len());
        for ([argument, _], sides) in images.iter().zip(points.sides.iter_rows()) {
            basis.append(*argument, sides, &mut terms);
        }
        let mut covariance = Vec::with_capacity(points.len() * (points.len() + 1) / 2);
        let rows = terms.chunks_exact(basis.len());
        for (point, (row, variance)) in rows.clone().zip(&variances).enumerate() {
            covariance.extend(rows.clone().take(point).map(|other| dot(row, other)));
            covariance.push(dot(row, row) + variance);
        }
        factor(&mut covariance, 0..points.len()).ok()?;
        let factor = covariance;
        Some(Self {
            points,
            is_forward,
            reading,
            target,
            basis,
            images,
            terms,
            variances,
            noise,
            factor,
            log_jacobian,
        })
    }

    /// The logarithm of the points' density, in units that all hypotheses share, and of how
    /// plausible the curve is between them.
    pub fn log_likelihood(&self) -> f64 {
        let responses: Vec<f64> = self.responses().collect();
        let dual = self.solved(responses.clone());
        let inverse_pivots = packed_rows(&self.factor, 0).filter_map(<[f64]>::last);
        let log_density =
            inverse_pivots.map(|pivot| pivot.ln()).sum::<f64>() - 0.5 * dot(&responses, &dual);
        log_density + self.log_jacobian + self.log_plausibility(&dual)
    }

    /// A transform can explain most points by stretching one gap until anything goes there. Real
    /// laws are calm between set points, and do not turn back where the points do not.
    fn log_plausibility(&self, dual: &[f64]) -> f64 {
        /// As shares of a gap's rise: the doubt in its middle, and the offset from its chord there,
        /// beyond which a curve grows less likely.
        const CALM: f64 = 0.02;
        const LOPSIDED: f64 = 0.3;
        if !self.points.is_invertible || self.points.sides.columns() > 0 {
            return 0.0;
        }
        let gaps = || self.images.array_windows::<2>();
        let width = |[a, b]: &[[f64; 2]; 2]| (b[0] - a[0]).abs();
        let widest = gaps().max_by(|a, b| width(a).total_cmp(&width(b)));
        let mut terms = Vec::with_capacity(self.basis.len());
        let mut worst = 0.0_f64;
        for &[a, b] in [gaps().next(), widest, gaps().next_back()].into_iter().flatten() {
            terms.clear();
            self.basis.append(a[0].midpoint(b[0]), &[], &mut terms);
            let links: Vec<f64> =
                self.terms.chunks_exact(terms.len()).map(|row| dot(row, &terms)).collect();
            let variance = dot(&terms, &terms) - dot(&links, &self.solved(links.clone()));
            let offset = (dot(&links, dual) - a[1].midpoint(b[1])) / (b[1] - a[1]);
            let doubt = variance.max(0.0).sqrt() / (b[1] - a[1]).abs();
            worst = worst.max(1.5 * (doubt / CALM).powi(2).ln_1p() + (offset / LOPSIDED).powi(4));
        }
        -worst
    }

    fn responses(&self) -> impl Iterator<Item = f64> {
        self.images.iter().map(|[_, response]| *response)
    }

    fn solved(&self, mut vector: Vec<f64>) -> Vec<f64> {
        solve(&self.factor, &mut vector);
        vector
    }

    /// The weights of the mean curve.
    pub fn mean(&self) -> Vec<f64> {
        self.conditioned(vec![0.0; self.basis.len()], self.responses().collect())
    }

    /// The weights of a curve that is drawn from the posterior, by Matheron's rule.
    pub fn draw(&self, rng: &mut impl Rng) -> Vec<f64> {
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let prior: Vec<f64> = (0..self.basis.len()).map(|_| normal()).collect();
        let rows = self.terms.chunks_exact(prior.len()).zip(self.responses()).zip(&self.variances);
        let misses = rows.map(|((row, response), variance)| {
            response - dot(row, &prior) - variance.sqrt() * normal()
        });
        self.conditioned(prior.clone(), misses.collect())
    }

    fn conditioned(&self, mut weights: Vec<f64>, misses: Vec<f64>) -> Vec<f64> {
        for (row, dual) in self.terms.chunks_exact(self.basis.len()).zip(self.solved(misses)) {
            add_scaled(&mut weights, dual, row);
        }
        weights
    }

    /// The targets that these `weights` give at each probe: a reading, and its scaled sides.
    pub fn curve<'p>(
        &self,
        weights: &[f64],
        probes: impl Iterator<Item = (f64, &'p [f64])>,
    ) -> Vec<f64> {
        let mut terms = Vec::with_capacity(weights.len());
        let mut law = |argument: f64, sides: &[f64]| {
            terms.clear();
            self.basis.append(argument, sides, &mut terms);
            dot(&terms, weights)
        };
        let target = |(reading, sides): (f64, &[f64])| {
            let image = self.reading.apply(reading).0;
            self.target.invert(match self.is_forward {
                true => root(|argument| law(argument, sides) - image, self.bracket(image)),
                false => law(image, sides),
            })
        };
        probes.map(target).collect()
    }

    /// Two arguments near that of `response`. The response rises from one point to the next.
    fn bracket(&self, response: f64) -> [f64; 2] {
        let ends = [self.images[0][0], self.images[self.images.len() - 1][0]];
        if self.points.sides.columns() > 0 {
            return ends;
        }
        let above = self
            .images
            .partition_point(|image| image[1] < response)
            .clamp(1, self.images.len() - 1);
        [self.images[above - 1][0], self.images[above][0]]
    }
}

/// |d response / d argument| at a `point` of one input: the geometric mean of the chords beside it.
fn slope(images: &[[f64; 2]], point: usize) -> f64 {
    let chord = |gap: usize| {
        let (a, b) = (images[gap], images[gap + 1]);
        (b[1] - a[1]) / (b[0] - a[0])
    };
    (chord(point.saturating_sub(1)) * chord(point.min(images.len() - 2))).sqrt()
}

/// Where `function` is zero, by the Illinois method. It should rise from the first of the `ends` to
/// the second, and they move apart until it does.
fn root(mut function: impl FnMut(f64) -> f64, ends: [f64; 2]) -> f64 {
    let [mut low, mut high] = ends.map(|end| [end, function(end)]);
    for _ in 0..4 {
        let stride = high[0] - low[0];
        if low[1] > 0.0 {
            (low, high) = ([low[0] - stride / 4.0, function(low[0] - stride / 4.0)], low);
        } else if high[1] < 0.0 {
            (low, high) = (high, [high[0] + stride / 4.0, function(high[0] + stride / 4.0)]);
        }
    }
    if low[1] > 0.0 || high[1] < 0.0 {
        return if low[1].abs() < high[1].abs() { low[0] } else { high[0] };
    }
    let (mut older, mut newer) = (low, high);
    for _ in 0..40 {
        if newer[1].abs() < 1e-10 {
            break;
        }
        let next = newer[0] - newer[1] * (newer[0] - older[0]) / (newer[1] - older[1]);
        let next = [next, function(next)];
        if next[1] * newer[1] < 0.0 {
            older = newer
        } else {
            older[1] /= 2.0
        }
        newer = next;
    }
    newer[0]
}
