//! The length scales and λ, and the search that moves them one step at a time.

use crate::learn::noise::clip;
use crate::math::Real;

/// How far a level may go from its start, in steps.
const FARTHEST: f32 = 12.0;
/// Of a step, in −2 ln(likelihood).
const PRICE: f32 = 1.0;

/// A level for each input, one that all inputs share, and one for λ. All start at 0. A step changes
/// a length scale by a factor of √2, and λ by a factor of 2.
pub(super) struct Tuning<'a>(pub &'a mut [f32]);

impl Tuning<'_> {
    /// The changes there are to try: each level, up and down.
    pub fn turns(&self) -> u32 {
        2 * self.0.len() as u32
    }

    /// The tuning as it is, or after the change of `turn`.
    pub fn after(&self, turn: Option<u32>) -> Levels<'_> {
        Levels { levels: self.0, turn }
    }

    /// What the change of `turn` must gain in each block. A step away from the start costs this and
    /// a step back earns it, since the likelihood of a few dozen means is easily misled.
    pub fn price(&self, turn: u32) -> f32 {
        let distance = |turn_made| self.after(turn_made).level(turn as usize / 2).abs();
        PRICE * (distance(Some(turn)) - distance(None))
    }

    /// Makes the change of `turn`.
    pub fn accept(&mut self, turn: u32) {
        let index = turn as usize / 2;
        let changed = self.after(Some(turn)).level(index);
        if let Some(level) = self.0.get_mut(index) {
            *level = changed;
        }
    }
}

/// One candidate of the search.
#[derive(Clone, Copy)]
pub(super) struct Levels<'a> {
    levels: &'a [f32],
    turn: Option<u32>,
}

impl Levels<'_> {
    /// One over the length scale of a standardised input. It starts at 1/(1.5 √p).
    pub fn relevance(self, input: usize) -> f32 {
        let level = self.level(input) + self.level(self.inputs());
        (-0.5 * level).exp2_neg() / Real::sqrt(2.25 * self.inputs() as f32)
    }

    /// The weight of a standardised input in the pool's distances. It follows the relevance only
    /// halfway, so that an input that seems idle is not averaged away before it can show its worth.
    pub fn pooling(self, input: usize) -> f32 {
        (-0.25 * self.level(input)).exp2_neg()
    }

    /// The λ of a prototype of one sample. It starts at 0.1.
    pub fn lambda(self) -> f32 {
        0.1 * (-self.level(self.inputs() + 1)).exp2_neg()
    }

    fn inputs(self) -> usize {
        self.levels.len().saturating_sub(2)
    }

    fn level(self, index: usize) -> f32 {
        let step = match self.turn {
            Some(turn) if turn as usize == 2 * index => 1.0,
            Some(turn) if turn as usize == 2 * index + 1 => -1.0,
            _ => 0.0,
        };
        clip(self.levels.get(index).copied().unwrap_or_default() + step, FARTHEST)
    }
}
