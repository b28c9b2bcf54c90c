//! Which size limits to offer, and which entry wins.

use smolfit_core::model::FamilyId;

use super::{Contest, Entry};
use crate::error::{Obstacle, Result, TrainError};
use crate::fit::Tolerance;

/// No family that takes a size limit has a use for more.
pub const LARGEST_LIMIT: usize = 64 << 10;
/// An error within this factor of the lowest is as good.
const AS_GOOD: f64 = 1.01;
/// The standard errors that are added to the error of a smaller model.
const CAUTION: f64 = 1.5;
/// Once a size limit's best error is this far above the lowest, smaller size limits are not tried.
const CLEARLY_WORSE: f64 = 1.03;
/// The factor by which a network must beat the other families.
const NETWORK_MARGIN: f64 = 1.02;
/// The search for a tolerance starts here.
const FIRST_LIMIT: usize = 1024;

impl Contest<'_> {
    /// The index of the smallest entry that is as good as any, and the error that it is held to.
    /// The first `rivals` entries had all the room there is.
    fn as_good_as_any(&self, rivals: usize) -> Option<(usize, f64)> {
        let champion =
            self.entries[..rivals].iter().min_by(|a, b| score(a).total_cmp(&score(b)))?;
        // Few held-out rows can flatter a small model, and the rows yet to be added favour a large
        // one. So a smaller one gets no benefit of the doubt, unless it is a line.
        let bound = |entry: &Entry<'_>| match entry.candidate.fit.family {
            FamilyId::LINEAR => score(entry),
            _ => {
                score(entry)
                    * (1.0 + CAUTION * entry.errors.doubt(&champion.errors, &self.task.yardsticks))
            }
        };
        let lowest = self.entries.iter().map(bound).fold(f64::INFINITY, f64::min);
        Some((smallest(&self.entries, |entry| bound(entry) <= AS_GOOD * lowest)?, lowest))
    }

    /// The index of the smallest entry so far that is as good as any.
    pub fn best(&self) -> Option<usize> {
        self.as_good_as_any(self.entries.len()).map(|(index, _)| index)
    }

    /// Shrinks the size limit from `budget` for as long as that costs no accuracy, and returns the
    /// index of the smallest entry that is as good as any.
    pub fn best_within(&mut self, budget: usize) -> Result<Option<usize>> {
        let (mut limit, mut newest) = (budget, lowest_score(self.offer(budget)?));
        let rivals = self.entries.len();
        loop {
            match self.as_good_as_any(rivals) {
                Some((winner, lowest)) if newest <= CLEARLY_WORSE * lowest => {
                    // A curve's size says nothing of the size at which other families do best.
                    let Entry { candidate, bytes, .. } = &self.entries[winner];
                    let is_curve = candidate.fit.family == FamilyId::CURVE;
                    limit = (limit / 2).min(if is_curve { limit } else { bytes * 3 / 4 });
                    newest = lowest_score(self.offer(limit)?);
                }
                winner => return Ok(winner.map(|(index, _)| index)),
            }
        }
    }

    /// Returns the index of the smallest entry within `budget` whose worst error is within `tolerance`.
    pub fn smallest_within(
        &mut self,
        budget: usize,
        tolerance: Tolerance,
    ) -> Result<Option<usize>> {
        let meets = |entry: &Entry<'_>| worst(entry) <= tolerance.amount();
        let first = budget.min(FIRST_LIMIT);
        // A worst error rests on one row, so a size that misses may have a smaller one that meets.
        let mut limit = first;
        while let Some(largest) = self.offer(limit)?.iter().map(|entry| entry.bytes).max() {
            limit = (limit / 2).min(largest - 4);
        }
        limit = first;
        while !self.entries.iter().any(meets) && limit < budget {
            let before = lowest_score(&self.entries);
            limit = budget.min(2 * limit);
            if lowest_score(self.offer(limit)?) * AS_GOOD > before {
                break;
            }
        }

        // Between the smallest so far and half of that: by fifths, and then a word at a time.
        for (step, most_misses) in [(0.8, 2), (1.0, 1)] {
            let (mut limit, mut misses) = (usize::MAX, 0);
            while let Some(bytes) =
                self.entries.iter().filter(|entry| meets(entry)).map(|entry| entry.bytes).min()
                && misses < most_misses
            {
                let bytes = bytes.min(limit);
                limit =
                    ((bytes as f64 * step) as usize).min(bytes.saturating_sub(4.max(bytes / 32)));
                misses = if self.offer(limit)?.iter().any(meets) { 0 } else { misses + 1 };
            }
        }

        match self.entries.iter().min_by(|a, b| worst(a).total_cmp(&worst(b))) {
            Some(closest) if !meets(closest) => {
                Err(self.refusal(closest, budget, tolerance).into())
            }
            _ => {
                let good = self.entries.iter().enumerate().filter(|(_, entry)| meets(entry));
                Ok(good
                    .min_by_key(|(_, entry)| (entry.bytes, worst(entry).to_bits()))
                    .map(|(index, _)| index))
            }
        }
    }

    fn refusal(&self, closest: &Entry<'_>, budget: usize, tolerance: Tolerance) -> TrainError {
        /// If halving the bytes costs this factor in error, more bytes would help.
        const STILL_FALLING: f64 = 1.3;
        let halved = self
            .entries
            .iter()
            .filter(|entry| 2 * entry.bytes <= budget)
            .map(score)
            .fold(f64::INFINITY, f64::min);
        let budget = (budget < LARGEST_LIMIT).then_some(budget);
        // What stops the most accurate model is what stops them all.
        let best =
            self.entries.iter().min_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(closest);
        let obstacle = best.miss.as_ref().map_or(Obstacle::Noise, |miss| miss.obstacle.clone());
        let lacks_room = match self.task.calibration {
            Some(_) => obstacle == Obstacle::Resolution,
            None => halved > STILL_FALLING * lowest_score(&self.entries),
        };
        TrainError::ToleranceMissed {
            tolerance: tolerance.to_string(),
            budget,
            // Rounded up, so that asking for it works.
            closest: tolerance.with_amount(worst(closest) * 1.0005).to_string(),
            bytes: closest.bytes,
            obstacle: if budget.is_some() && lacks_room { Obstacle::Budget } else { obstacle },
        }
    }
}

fn worst(entry: &Entry<'_>) -> f64 {
    entry.miss.as_ref().map_or(0.0, |miss| miss.worst)
}

/// The error by which entries are ranked. A network needs RAM for every unit, where the other
/// families need it only for their inputs, so it does not get to win a near tie.
fn score(entry: &Entry<'_>) -> f64 {
    let is_network =
        matches!(entry.candidate.fit.family, FamilyId::NETWORK | FamilyId::NETWORK_F32);
    entry.score * if is_network { NETWORK_MARGIN } else { 1.0 }
}

fn lowest_score(entries: &[Entry<'_>]) -> f64 {
    entries.iter().map(score).fold(f64::INFINITY, f64::min)
}

/// The index of the smallest entry that is `good_enough`. Of those that fill the same size limit to
/// within a few bytes, it is the most accurate.
fn smallest(entries: &[Entry<'_>], good_enough: impl Fn(&Entry<'_>) -> bool) -> Option<usize> {
    let good = entries.iter().enumerate().filter(|(_, entry)| good_enough(entry));
    let fewest = good.clone().map(|(_, entry)| entry.bytes).min()?;
    let small = good.filter(|(_, entry)| entry.bytes <= fewest + fewest / 10);
    small.min_by(|a, b| score(a.1).total_cmp(&score(b.1))).map(|(index, _)| index)
}
