//! Which size limits to offer, and which entry wins.

use smolfit_core::model::FamilyId;

use super::contest::{Contest, Entry};
use crate::error::{Result, TrainError};

/// No contender has a use for more.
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

/// Shrinks the size limit from `budget` for as long as that costs no accuracy, and returns the
/// index of the smallest entry that is as good as any.
pub fn best_within(contest: &mut Contest<'_>, budget: usize) -> Result<Option<usize>> {
    let (mut limit, mut largest) = (budget, 0);
    loop {
        let newest = lowest_score(contest.offer(limit)?);
        let entries = &contest.entries;
        if limit == budget {
            largest = entries.len();
        }
        let Some(champion) = entries[..largest].iter().min_by(|a, b| score(a).total_cmp(&score(b)))
        else {
            return Ok(None);
        };
        // Few held-out rows can flatter a small model, and the rows yet to be added favour a large
        // one. So a smaller one gets no benefit of the doubt, unless it is a line.
        let bound = |entry: &Entry| match entry.proposals[0].fit.family {
            FamilyId::LINEAR => score(entry),
            _ => score(entry) * (1.0 + CAUTION * entry.errors.doubt(&champion.errors)),
        };
        let lowest = entries.iter().map(bound).fold(f64::INFINITY, f64::min);
        match smallest(entries, |entry| bound(entry) <= AS_GOOD * lowest) {
            Some(winner) if newest <= CLEARLY_WORSE * lowest => {
                limit = (limit / 2).min(entries[winner].bytes * 3 / 4)
            }
            winner => return Ok(winner),
        }
    }
}

/// Returns the index of the smallest entry within `budget` whose worst error is within `tolerance`.
pub fn smallest_within(
    contest: &mut Contest<'_>,
    budget: usize,
    tolerance: f64,
) -> Result<Option<usize>> {
    let meets = |entry: &Entry| entry.worst <= tolerance;
    let mut limit = budget.min(FIRST_LIMIT);
    loop {
        let before = lowest_score(&contest.entries);
        let entries = contest.offer(limit)?;
        let has_stalled = lowest_score(entries) * AS_GOOD > before;
        if entries.iter().any(meets) || has_stalled || limit == budget {
            break;
        }
        limit = budget.min(2 * limit);
    }

    // A worst error rests on one row, so a size that misses may have a smaller one that meets.
    let mut misses = 0;
    while misses < 2 {
        let winner = smallest(&contest.entries, meets).map(|winner| contest.entries[winner].bytes);
        limit = winner.map_or(limit.min(FIRST_LIMIT) / 2, |bytes| bytes.min(limit) * 4 / 5);
        misses = if contest.offer(limit)?.iter().any(meets) { 0 } else { misses + 1 };
    }

    let closest = contest.entries.iter().min_by(|a, b| a.worst.total_cmp(&b.worst));
    match closest {
        Some(closest) if !meets(closest) => Err(TrainError::ToleranceMissed {
            tolerance,
            budget: (budget < LARGEST_LIMIT).then_some(budget),
            // Rounded up, so that asking for it works.
            closest: closest.worst * 1.0005,
            bytes: closest.bytes,
        }
        .into()),
        _ => Ok(smallest(&contest.entries, meets)),
    }
}

/// The error by which entries are ranked. A network needs RAM for every unit, where the other
/// families need it only for their inputs, so it does not get to win a near tie.
fn score(entry: &Entry) -> f64 {
    let is_network =
        matches!(entry.proposals[0].fit.family, FamilyId::NETWORK | FamilyId::NETWORK_F32);
    entry.errors.score() * if is_network { NETWORK_MARGIN } else { 1.0 }
}

fn lowest_score(entries: &[Entry]) -> f64 {
    entries.iter().map(score).fold(f64::INFINITY, f64::min)
}

/// The index of the smallest entry that is `good_enough`. Of those that fill the same size limit to
/// within a few bytes, it is the most accurate.
fn smallest(entries: &[Entry], good_enough: impl Fn(&Entry) -> bool) -> Option<usize> {
    let good = entries.iter().enumerate().filter(|(_, entry)| good_enough(entry));
    let fewest = good.clone().map(|(_, entry)| entry.bytes).min()?;
    let small = good.filter(|(_, entry)| entry.bytes <= fewest + fewest / 10);
    small.min_by(|a, b| score(a.1).total_cmp(&score(b.1))).map(|(index, _)| index)
}
