//! The size of recent errors, in a way that one wild error cannot upset.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::math::Real;

/// A moving mean of absolute errors. Each error counts only up to a gate, a multiple of that mean,
/// so a lone outlier does little, and a lasting change opens the gate geometrically.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(crate) struct Noise {
    /// Zero while it is unknown.
    pub level: f32,
    /// How many errors stand behind the level.
    pub evidence: f32,
}

impl Noise {
    /// About how many errors the level remembers.
    pub const MEMORY: f32 = 16.0;

    /// Takes `error` in, and returns it cut to `gate` levels. The level stays above `floor`.
    pub fn observe(&mut self, error: f32, gate: f32, floor: f32) -> f32 {
        let limit = if self.level > 0.0 { gate * self.level } else { f32::INFINITY };
        let error = clip(error, limit);
        self.evidence = (self.evidence + 1.0).smaller(Self::MEMORY);
        self.level = (self.level + (error.abs() - self.level) / self.evidence).larger(floor);
        error
    }
}

/// The number within ±`limit` that is nearest to `value`. Unlike `clamp`, it cannot panic.
#[inline(always)]
pub(crate) fn clip(value: f32, limit: f32) -> f32 {
    value.abs().at_most(limit).copysign(value)
}
