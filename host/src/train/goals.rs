//! The three goals of the contest: accuracy, a budget, and a tolerance.

use std::sync::Arc;

use super::contest::search::LARGEST_LIMIT;
use super::contest::{Contest, Learning, Winner};
use super::families::families;
use super::task::Task;
use crate::data::{Data, HoldOut};
use crate::error::{Error, Result, TrainError};
use crate::fit::{Bytes, Errors, Fit, ModelKind, Tolerance};

/// The model of all rows, and the errors on held-out rows of the way in which it was made.
pub(super) struct Outcome {
    pub fit: Fit,
    pub held_out: Option<Errors>,
}

pub(super) fn pursue(task: &Task<'_>) -> Result<Outcome> {
    let options = task.job.options;
    let budget = options.budget.map(|Bytes(bytes)| bytes);
    let limit = budget.unwrap_or(usize::MAX).min(LARGEST_LIMIT.max(task.smallest_file));
    match options.max_error {
        Some(tolerance) => within_tolerance(task, limit, tolerance),
        // A calibration's curve is no larger than it need be.
        None if task.calibration.is_some() => most_accurate(task, budget.unwrap_or(usize::MAX)),
        None if budget.is_some() || options.model == Some(ModelKind::Compact) => {
            within_budget(task, limit)
        }
        None => most_accurate(task, usize::MAX),
    }
}

/// The folds that measure the printed error.
fn report(task: &Task<'_>) -> Option<HoldOut> {
    let folds = task.job.options.folds;
    (folds != Some(0)).then(|| HoldOut::REPORT.or_all_of(folds))
}

const NEVER: &dyn Fn(&Fit) -> Result<bool> = &|_| Ok(false);

/// A handful of families hardly flatter the rows that choose among them, so those are reported.
fn most_accurate(task: &Task<'_>, bytes: usize) -> Result<Outcome> {
    let families = families(task)?;
    let is_own = matches!(&families[..], [family] if family.validates_itself())
        && task.rows.set_points.is_none();
    let purpose =
        if families.len() > 1 { report(task).or(Some(HoldOut::COMPARISON)) } else { report(task) };
    let contest = Contest::once(task, purpose.filter(|_| !is_own), bytes)?;
    let (folds, index) = (contest.folds, contest.best().ok_or_else(|| nothing_fits(task, bytes))?);
    // After several folds the file is small, or the user has asked for thoroughness.
    let learning = if folds > 1 { Learning::Afresh } else { Learning::Onward };
    let Winner { entry, .. } = contest.award(index).learn(&task.rows, learning, bytes, NEVER)?;

    let (fit, mut held_out) = (entry.candidate.fit, (folds > 0).then_some(entry.errors));
    for (rows, own) in entry.candidate.folds.into_iter().filter(|_| is_own && task.can_judge()) {
        let errors = Errors::of(
            &Fit { sections: fit.sections.clone(), ..own },
            &task.rows.select_rows(&rows),
        )?;
        held_out = held_out.into_iter().chain([errors]).reduce(Errors::chain);
    }
    Ok(Outcome { fit, held_out })
}

/// So many sizes are tried that the rows that choose cannot also report. So the whole contest is
/// run within each fold.
fn within_budget<'a>(task: &'a Task<'a>, bytes: usize) -> Result<Outcome> {
    let winner = |rows: &Arc<Data>| -> Result<Winner<'a>> {
        let mut contest = Contest::new(task, rows, HoldOut::COMPARISON)?;
        let index = contest.best_within(bytes)?.ok_or_else(|| nothing_fits(task, bytes))?;
        contest.award(index).learn(rows, Learning::Onward, bytes, NEVER)
    };
    let (mut only, mut held_out) = (None, None);
    for (number, fold) in
        report(task).into_iter().flat_map(|purpose| task.rows.hold_out(purpose)).enumerate()
    {
        let winner = winner(&Arc::new(task.rows.select_rows(&fold.train)))?;
        let errors = Errors::of(winner.fit(), &task.rows.select_rows(&fold.held_out))?;
        held_out = held_out.into_iter().chain([errors]).reduce(Errors::chain);
        only = (number == 0).then_some(winner);
    }
    let winner = match only {
        Some(only) => only.learn(&task.rows, Learning::Onward, bytes, NEVER)?,
        None => winner(&task.rows)?,
    };
    Ok(Outcome { fit: winner.entry.candidate.fit, held_out })
}

/// The promise is about held-out rows, so those that it was made on are the ones to report.
fn within_tolerance(task: &Task<'_>, bytes: usize, tolerance: Tolerance) -> Result<Outcome> {
    let mut contest =
        Contest::new(task, &task.rows, HoldOut::REPORT.or_all_of(task.job.options.folds))?;
    let index =
        contest.smallest_within(bytes, tolerance)?.ok_or_else(|| nothing_fits(task, bytes))?;
    let misses = |fit: &Fit| {
        Ok(Errors::of(fit, &task.rows)?.worst(&task.tolerance_yardsticks).0 > tolerance.amount())
    };
    let (folds, winner) = (contest.folds, contest.award(index));
    let bytes = winner.entry.bytes;
    let Winner { entry, .. } = winner.learn(&task.rows, Learning::Onward, bytes, &misses)?;
    let (mut fit, worst) =
        (entry.candidate.fit, tolerance.with_amount(entry.miss.map_or(0.0, |miss| miss.worst)));
    fit.summary.push(format!("the smallest found within {tolerance}: its worst error is {worst}"));
    Ok(Outcome { fit, held_out: (folds > 0).then_some(entry.errors) })
}

fn nothing_fits(task: &Task<'_>, bytes: usize) -> Error {
    let options = task.job.options;
    match options.model {
        Some(ModelKind::Linear) if !task.trends.is_empty() => TrainError::AgainstTheTrend,
        _ if options.budget.is_some() => TrainError::NothingFits { bytes },
        _ => TrainError::TooFewRowsToChoose,
    }
    .into()
}
