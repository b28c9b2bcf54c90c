//! Under a budget or a tolerance: choosing the family, size, inputs and number format.
//!
//! A [`contest`] offers several size limits to each of the [`contenders`], and judges what they
//! propose on held-out rows. The [`search`] says which limits, and who wins. The winner then learns
//! from every row.

mod contenders;
mod contest;
mod search;

use self::contest::Contest;
use crate::data::Data;
use crate::error::{Error, Result, TrainError};
use crate::family::kernel::outliers;
use crate::family::linear;
use crate::fit::pilot::TrainingSet;
use crate::fit::{Bytes, CrossValidated, Errors, Fit, Job, Proposal, Recipe, SizeLimit};
use crate::text::rounded;

/// The held-out rows that it takes to compare RMSEs, and to trust a worst error.
const ROWS_TO_COMPARE: usize = 60;
const ROWS_TO_PROMISE: usize = 150;

/// The recipe for a budget alone.
pub(crate) fn within_budget(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    Ok(Box::new(WithinBudget { job, limit: limit(job)?, winner: None }))
}

/// The recipe for a tolerance, with or without a budget.
pub(crate) fn within_tolerance(job: Job<'_>, tolerance: f64) -> Result<Box<dyn Recipe + '_>> {
    Ok(Box::new(WithinTolerance { job, limit: limit(job)?, tolerance }))
}

/// The largest size limit to try. It fails if the budget holds no model.
fn limit(job: Job<'_>) -> Result<SizeLimit<'_>> {
    let bytes = job.options.budget.map_or(usize::MAX, |Bytes(bytes)| bytes);
    let smallest = linear::smallest_file(job.schema);
    if bytes < smallest {
        return Err(TrainError::BudgetTooSmall { bytes, smallest }.into());
    }
    Ok(SizeLimit { bytes: bytes.min(search::LARGEST_LIMIT.max(smallest)), schema: job.schema })
}

/// The chosen design, its latest model, and what that learnt from.
struct Winner {
    proposal: Proposal,
    training: TrainingSet,
}

impl Winner {
    /// Learns from `data`, which holds the earlier rows and more. The earlier model stays if the
    /// new one `is_worse`, or if it has outgrown `limit`, as it can when new rows reveal a gap.
    fn learn(
        self,
        data: &Data,
        job: Job<'_>,
        limit: SizeLimit<'_>,
        is_worse: impl Fn(&Fit) -> Result<bool>,
    ) -> Result<Self> {
        (job.progress)("training the chosen model", 0, 1);
        let (mut proposal, training) = (self.proposal, self.training.extend(data.clone()));
        let mut fit = proposal.design.finish(&training, job)?;
        fit.findings.sizes.clone_from(&proposal.fit.findings.sizes);
        if limit.holds(&fit) && !is_worse(&fit)? {
            proposal.fit = fit;
        }
        Ok(Self { proposal, training })
    }
}

fn nothing_fits(limit: SizeLimit<'_>) -> Error {
    TrainError::NothingFits { bytes: limit.bytes }.into()
}

/// The most accurate model within a size limit, or a smaller one that is as good.
struct WithinBudget<'a> {
    job: Job<'a>,
    limit: SizeLimit<'a>,
    winner: Option<Winner>,
}

impl Recipe for WithinBudget<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        let mut contest = Contest::new(self.job, data, ROWS_TO_COMPARE)?;
        let index = search::best_within(&mut contest, self.limit.bytes)?
            .ok_or_else(|| nothing_fits(self.limit))?;
        let (mut entry, training, _) = contest.award(index);
        self.winner = Some(Winner { proposal: entry.proposals.swap_remove(0), training });
        self.refit(data)
    }

    fn refit(&mut self, data: &Data) -> Result<Fit> {
        let Some(winner) = self.winner.take() else { return self.fit(data) };
        let winner = winner.learn(data, self.job, self.limit, |_| Ok(false))?;
        Ok(self.winner.insert(winner).proposal.fit.clone())
    }
}

/// The smallest model within a size limit whose worst error is within a tolerance.
struct WithinTolerance<'a> {
    job: Job<'a>,
    limit: SizeLimit<'a>,
    tolerance: f64,
}

impl WithinTolerance<'_> {
    fn search(&self, data: &Data) -> Result<CrossValidated> {
        let screened = match outliers::screens(self.job.options) {
            true => outliers::without(data, self.job.progress)?,
            false => None,
        };
        let (kept, outliers) =
            screened.map_or((None, Vec::new()), |(kept, outliers)| (Some(kept), outliers));
        let row_numbers: Vec<usize> =
            (0..data.rows()).filter(|row| outliers.binary_search(row).is_err()).collect();
        let data = kept.as_ref().unwrap_or(data);

        let mut contest = Contest::new(self.job, data, ROWS_TO_PROMISE)?;
        let index = search::smallest_within(&mut contest, self.limit.bytes, self.tolerance)?;
        let (mut entry, training, held_out) =
            contest.award(index.ok_or_else(|| nothing_fits(self.limit))?);
        let held_out =
            held_out.iter().map(|rows| rows.iter().map(|&row| row_numbers[row]).collect());
        let folds =
            held_out.zip(entry.proposals.iter().map(|proposal| proposal.fit.clone())).collect();
        let winner = Winner { proposal: entry.proposals.swap_remove(0), training };
        let misses = |fit: &Fit| Ok(Errors::of(fit, data)?.worst > self.tolerance);
        let mut fit = winner.learn(data, self.job, self.limit, misses)?.proposal.fit;
        fit.summary.push(format!(
            "the smallest found within {}: its worst error is {} on the rows that chose it",
            self.tolerance,
            rounded(entry.errors.worst)
        ));
        Ok(CrossValidated { fit: Fit { outliers, ..fit }, folds })
    }
}

impl Recipe for WithinTolerance<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        Ok(self.search(data)?.fit)
    }

    /// The promise is about held-out rows, so those that it was made on are the ones to report.
    fn fit_cross_validated(&mut self, data: &Data) -> Result<Option<CrossValidated>> {
        self.search(data).map(Some)
    }
}
