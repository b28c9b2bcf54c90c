//! When a stepped fit ends.

use core::ops::Range;

use crate::math::{FitError, Real};
use crate::solve::early_stopping::EarlyStopping;

/// How many steps to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Stop {
    /// Exactly this many.
    After(u32),
    /// Hold out every fifth sample to find when to stop, then go as far on all samples.
    Early {
        /// The most steps to try.
        limit: u32,
    },
}

/// Where a stepped fit stands.
#[derive(Clone, Copy, Debug)]
pub(super) enum Phase<T> {
    Searching(EarlyStopping<T>),
    Fitting { remaining: u32 },
}

impl Stop {
    /// The rows to hold out at first, given those that could be.
    pub(super) fn held_out(self, candidates: Range<usize>) -> Result<Range<usize>, FitError> {
        match self {
            Self::After(_) => Ok(0..0),
            Self::Early { .. } if candidates.is_empty() => Err(FitError::TooFewRows { needed: 3 }),
            Self::Early { .. } => Ok(candidates),
        }
    }

    pub(super) fn first_phase<T: Real>(self, initial_loss: T) -> Phase<T> {
        match self {
            Self::After(remaining) => Phase::Fitting { remaining },
            Self::Early { limit } => Phase::Searching(EarlyStopping::new(initial_loss, limit)),
        }
    }
}

impl<T: Real> Phase<T> {
    pub fn is_finished(&self) -> bool {
        matches!(self, Self::Fitting { remaining: 0 })
    }

    /// Multiplies the steps that are left.
    pub fn allow_more(&mut self, factor: u32) {
        if let Self::Fitting { remaining } = self {
            *remaining = remaining.saturating_mul(factor);
        }
    }

    /// Counts a step, after which the method may be `exhausted`. Says whether the search has just
    /// ended, so that the fit must start over on all rows.
    pub fn count(&mut self, held_out_loss: T, exhausted: bool) -> bool {
        match self {
            Self::Fitting { remaining } => {
                *remaining = if exhausted { 0 } else { remaining.saturating_sub(1) };
                false
            }
            Self::Searching(stopping) => {
                let ended = !stopping.observe(held_out_loss) || exhausted;
                if ended {
                    *self = Self::Fitting { remaining: stopping.best_steps() };
                }
                ended
            }
        }
    }
}
