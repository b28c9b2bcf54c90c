//! Where an input's warp bends, and the shape that it starts with.

use smolfit_core::penalty::soft_threshold;
use smolfit_core::scaling::Summary;

use crate::math::{Quantiles, percentile};

/// The pieces meet at these percentiles. The outer two let a warp fold in a few stray values.
const PERCENTILES: [usize; PIECES + 1] = [0, 2, 17, 33, 50, 67, 83, 98, 100];
pub(super) const PIECES: usize = 8;
/// A piece starts straight unless the log of its density is this far from the usual one.
const USUAL: f64 = 2.5;

/// One input's warp before any learning.
#[derive(Clone, Debug)]
pub(super) struct Warp {
    /// Where one piece ends and the next begins.
    pub joints: [f64; PIECES - 1],
    /// Straight for an ordinary input. One that spans decades, or holds a glitch, starts evened out:
    /// otherwise most rows would look alike, and the likelihood would have no slope to follow.
    pub log_slopes: [f64; PIECES],
}

impl Warp {
    pub fn new(values: impl Iterator<Item = f64> + Clone) -> Self {
        let quantiles = Quantiles::new(values.clone());
        let ends = PERCENTILES.map(|percent| quantiles.at(percent, 100));
        let log_widths: [f64; PIECES] = std::array::from_fn(|piece| {
            ((ends[piece + 1] - ends[piece]) / (PERCENTILES[piece + 1] - PERCENTILES[piece]) as f64)
                .ln()
        });
        // An input with a few set values has pieces of no width.
        let finite = log_widths.into_iter().filter(|width| width.is_finite());
        let usual = if finite.clone().count() > 0 { percentile(finite, 50) } else { 0.0 };
        let log_slopes = log_widths.map(|width| {
            if width.is_finite() { -soft_threshold(width - usual, USUAL) } else { 0.0 }
        });

        let pieces = ends.windows(2).zip(log_slopes);
        let warp = |value: f64| {
            pieces
                .clone()
                .map(|(ends, slope)| slope.exp() * (value.clamp(ends[0], ends[1]) - ends[0]))
                .sum::<f64>()
        };
        let deviation = Summary::of(values.map(warp).collect::<Vec<_>>().into_iter()).deviation;
        let shift = if deviation > 0.0 { deviation.ln() } else { 0.0 };
        Self {
            joints: std::array::from_fn(|joint| ends[joint + 1]),
            log_slopes: log_slopes.map(|slope| slope - shift),
        }
    }

    pub fn median(&self) -> f64 {
        self.joints[PIECES / 2 - 1]
    }
}
