//! What sensors' laws tend to be like, before any point is seen.
//!
//! A point of the unit cube spells one [`Hypothesis`], and every point is equally likely. So each
//! number below is a probability, or the range of something whose logarithm is uniform.

use super::Points;
use crate::math::transform::Transform;

/// The coordinates that spell a hypothesis.
pub const COORDINATES: usize = 20;
/// Laws in temperature are simplest from here.
const ABSOLUTE_ZERO: f64 = -273.15;

/// One account of how the points came about.
#[derive(Clone, Copy, Debug)]
pub struct Hypothesis {
    /// Whether the reading is a smooth function of the target, as physics usually has it. If not,
    /// it is the other way round.
    pub is_forward: bool,
    pub reading: Transform,
    pub target: Transform,
    pub series: Series,
    pub bends: Bends,
    pub sides: Sides,
    pub noise: Noise,
}

/// How far the transformed law is from a line: a Chebyshev series that dies away geometrically, as
/// that of any analytic function does.
#[derive(Clone, Copy, Debug)]
pub struct Series {
    /// The deviation of the quadratic term.
    pub size: f64,
    /// The ratio of each term's deviation to the last.
    pub decay: f64,
    pub degree: usize,
}

/// Changes of slope that are local, such as knees: what a cubic spline assumes.
#[derive(Clone, Copy, Debug)]
pub struct Bends {
    pub size: f64,
    /// The width of each bend.
    pub rounding: f64,
    /// Where they are strongest, and how quickly they fade from there. If the focus is negative,
    /// they are weakest there.
    pub centre: f64,
    pub focus: f64,
}

/// What the other inputs, such as a temperature, do.
#[derive(Clone, Copy, Debug)]
pub struct Sides {
    /// The deviations of their effects on the offset, on the gain, and on the curvature.
    pub sizes: [f64; 3],
    /// The ratio of each power's deviation to the last.
    pub decay: f64,
}

/// The error of a point, besides any that its repeated readings show.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    /// As a share of half the range.
    pub deviation: f64,
    pub kind: NoiseKind,
}

/// The scale on which noise is the same at every point.
#[derive(Clone, Copy, Debug)]
pub enum NoiseKind {
    Reading,
    Target,
    Transformed,
}

impl Hypothesis {
    pub fn new(place: &[f64; COORDINATES], points: &Points) -> Self {
        let [direction, a, b, c, d, e, f, size, decay, degree, rest @ ..] = place.map(Draw);
        let [bend, rounding, centre, focus, noise, kind, offset, gain, curvature, side] = rest;
        let mut reading = transform([a, b, c], points.reading_range(), points.end_gaps[0]);
        let mut target = transform([d, e, f], points.target_range, points.end_gaps[1]);
        let mut series = Series {
            size: size.between(1e-3, 0.6),
            decay: decay.between(0.04, 0.65),
            degree: degree.choose(&[(0.08, 1), (0.1, 2), (0.07, 3)], usize::MAX),
        };
        // A law that turns back may wave far more than one that does not.
        let sharpest = if points.is_invertible { 4.0 } else { 50.0 };
        let mut bends = Bends {
            size: bend.after(0.45).map_or(0.0, |size| size.between(1e-3, sharpest)),
            rounding: rounding.between(0.02, 0.35),
            centre: 2.0 * centre.0 - 1.0,
            focus: focus.after(0.3).map_or(0.0, |focus| 9.0 * focus.0 - 3.0),
        };
        if points.is_straight(0) {
            (reading, target, series.degree, bends.size) =
                (Transform::default(), Transform::default(), 1, 0.0);
        }
        let is_plain = series.degree <= 2
            && bends.size == 0.0
            && [reading, target] == [Transform::default(); 2];
        let sizes =
            [offset.between(1e-4, 1.0), gain.between(1e-4, 1.0), curvature.between(1e-5, 0.2)];
        Self {
            is_forward: points.is_invertible && direction.0 < 0.6,
            reading,
            target,
            series,
            bends,
            sides: Sides { sizes, decay: side.between(0.01, 0.7) },
            noise: Noise::new([noise, kind], points, is_plain),
        }
    }
}

impl Noise {
    fn new([size, kind]: [Draw; 2], points: &Points, is_plain: bool) -> Self {
        use NoiseKind::{Reading, Target, Transformed};
        /// Single readings from a rough bench are off by about this much. Few points cannot show
        /// that by themselves, so the prior must expect it.
        const ROUGH: [f64; 2] = [3e-3, 6e-2];
        let most = most_noise(points, is_plain);
        let deviation = match size.after(0.6) {
            Some(size) => size.between(4e-6, most),
            None if points.is_repeated => 0.0,
            None if points.may_be_rough && most > ROUGH[0] => {
                Draw(size.0 / 0.6).between(ROUGH[0], most.min(ROUGH[1]))
            }
            None => Draw(size.0 / 0.6).between(4e-6, most),
        };
        Self {
            deviation,
            kind: match points.is_invertible {
                true => kind.choose(&[(0.6, Reading), (0.2, Target)], Transformed),
                false => kind.choose(&[(0.7, Target)], Transformed),
            },
        }
    }
}

/// A handful of points cannot tell noise from shape, and whoever typed them expects the curve to go
/// through them. Each further point makes more noise credible. That goes slowly for a table, unless
/// the law `is_plain` and needs nothing but noise.
fn most_noise(points: &Points, is_plain: bool) -> f64 {
    let spare = points.len().saturating_sub(3 + 2 * points.inputs.columns()).min(64) as i32;
    let slowly = (6e-4 * 1.35_f64.powi(spare)).min(1.0);
    let quickly = if spare == 0 { 1.5e-3 } else { (0.04 * 5_f64.powi(spare - 1)).min(1.0) };
    match (points.is_table, is_plain) {
        (false, false) => quickly,
        (false, true) => quickly.max(0.01),
        (true, true) => slowly.max(0.03),
        (true, false) => slowly,
    }
}

/// No transform, or one with a pole below the range, above it, or both. A pole is at a natural
/// place, or at any distance.
fn transform([kind, pole, power]: [Draw; 3], [start, end]: [f64; 2], gaps: [f64; 2]) -> Transform {
    let Some(kind) = kind.after(0.4) else { return Transform::default() };
    // Set points that crowd at an end, as over decades, allow a pole close to it.
    let nearest = gaps.map(|gap| (0.3 * gap / (end - start)).clamp(1e-5, 0.01));
    let distance = |side: usize, draw: Draw| (end - start) * draw.between(nearest[side], 10.0);
    let low = |draw: Draw| match draw.after(0.65) {
        None if start > 0.0 && draw.0 < 0.5 => 0.0,
        None if start > ABSOLUTE_ZERO + 1.0 && end < 2000.0 && draw.0 >= 0.5 => ABSOLUTE_ZERO,
        free => start - distance(0, free.unwrap_or(Draw(draw.0 / 0.65))),
    };
    let high = |draw: Draw| match draw.after(0.5) {
        None if end < 0.0 => 0.0,
        None if end > 0.0 => full_scale(end, Draw(draw.0 / 0.5)),
        free => end + distance(1, free.unwrap_or(Draw(draw.0 / 0.5))),
    };
    let free = |share: f64| power.after(share).map_or(0.0, |power| 4.0 * power.0 - 2.0);
    let one_pole = power.choose(&[(0.35, 0.0), (0.17, -1.0), (0.06, 0.5), (0.06, 2.0)], free(0.64));
    let two_poles = power.choose(&[(0.55, 0.0), (0.08, -1.0), (0.08, 1.0)], free(0.71));
    match kind.0 {
        ..0.55 => Transform { low: Some(low(pole)), high: None, power: one_pole },
        ..0.65 => Transform { low: None, high: Some(high(pole)), power: one_pole },
        _ => Transform {
            low: Some(low(Draw((kind.0 - 0.65) / 0.35))),
            high: Some(high(pole)),
            power: two_poles,
        },
    }
}

/// A likely top of the scale for readings up to `end`: a converter's last code, or a supply.
fn full_scale(end: f64, draw: Draw) -> f64 {
    let codes = 2_f64.powf((end + 1.0).log2().floor() + 1.0);
    let decade = 10_f64.powf(end.log10().floor());
    let round =
        [2.5, 3.3, 5.0, 10.0].map(|round| round * decade).into_iter().find(|&top| top > end);
    let round = round.unwrap_or(25.0 * decade);
    if end < 100.0 { round } else { draw.choose(&[(0.45, codes - 1.0), (0.25, codes)], round) }
}

/// A number that is uniform from 0 to 1.
#[derive(Clone, Copy)]
struct Draw(f64);

impl Draw {
    fn between(self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.0)
    }

    /// Nothing with this `probability`, and otherwise a draw that is uniform again.
    fn after(self, probability: f64) -> Option<Self> {
        (self.0 >= probability).then(|| Self((self.0 - probability) / (1.0 - probability)))
    }

    /// One of the `choices`, each with its probability, or else `other`.
    fn choose<T: Copy>(self, choices: &[(f64, T)], other: T) -> T {
        let mut left = self.0;
        let chosen = choices.iter().find(|(probability, _)| {
            left -= probability;
            left < 0.0
        });
        chosen.map_or(other, |&(_, choice)| choice)
    }
}
