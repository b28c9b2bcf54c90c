//! The contest: every family offers a model for a size limit, and rows that it has not seen judge it.
//!
//! The [`search`] says which limits are offered, and who wins.

pub(super) mod search;
mod split;

use std::sync::Arc;

use rayon::prelude::*;
use smolfit_core::FitError;
use smolfit_core::model::FamilyId;

use self::split::{Split, follows_trends};
use super::task::Task;
use crate::data::{Data, HoldOut};
use crate::error::{Error, Result};
use crate::fit::{Candidate, Errors, Fit, Miss, SizeLimit, TriedSize};

/// A model that is judged on its own rows is judged on this many.
const MOST_OWN_ROWS: usize = 1000;

/// One family's answer to one size limit.
pub(super) struct Entry<'a> {
    /// Its place among the families.
    family: usize,
    /// That of the first fold.
    pub candidate: Candidate<'a>,
    /// The size of its file.
    pub bytes: usize,
    /// On the held-out rows of every fold, and their score.
    pub errors: Errors,
    score: f64,
    /// Under a tolerance, its worst error.
    pub miss: Option<Miss>,
}

pub(super) struct Contest<'a> {
    task: &'a Task<'a>,
    splits: Vec<Split<'a>>,
    /// How many folds have judged the entries.
    pub folds: usize,
    /// Everything that has been offered.
    entries: Vec<Entry<'a>>,
}

impl<'a> Contest<'a> {
    /// A contest on folds of `rows`, which can be offered one size after another.
    pub fn new(task: &'a Task<'a>, rows: &Arc<Data>, purpose: HoldOut) -> Result<Self> {
        let mut folds: Vec<_> =
            rows.hold_out(purpose).filter(|_| task.calibration.is_none()).map(Some).collect();
        let count = folds.len();
        folds.resize(count.max(1), None);
        let splits = folds
            .into_par_iter()
            .map(|fold| Split::new(task, rows, fold))
            .collect::<Result<_>>()?;
        Ok(Self { task, splits, folds: count, entries: Vec::new() })
    }

    /// A contest that has been offered just one size. It holds one fold in memory at a time.
    pub fn once(task: &'a Task<'a>, purpose: Option<HoldOut>, bytes: usize) -> Result<Self> {
        let folds = purpose
            .filter(|_| task.calibration.is_none())
            .into_iter()
            .flat_map(|purpose| task.rows.hold_out(purpose));
        let (mut contest, mut pooled) =
            (Self { task, splits: Vec::new(), folds: 0, entries: Vec::new() }, None);
        for fold in folds {
            let mut split = Split::new(task, &task.rows, Some(fold))?;
            let entries = match split.offer(bytes) {
                // This fold holds the only rows that differ from the rest.
                Err(Error::Fit(FitError::NoSpread)) => continue,
                entries => entries?,
            };
            pooled = pooled.into_iter().chain([entries]).reduce(|a, b| contest.pool(a, b));
            contest.splits.extend((contest.folds == 0).then_some(split));
            contest.folds += 1;
        }
        if pooled.is_none() {
            let mut split = Split::new(task, &task.rows, None)?;
            if task.calibration.is_none() {
                split.families.truncate(1);
            }
            pooled = Some(split.offer(bytes)?);
            contest.splits.push(split);
        }
        contest.entries.extend(pooled.into_iter().flatten().flatten());
        Ok(contest)
    }

    /// Offers every family a file of `bytes`, and returns the new entries.
    fn offer(&mut self, bytes: usize) -> Result<&[Entry<'a>]> {
        (self.task.job.progress)(&format!("trying {bytes} bytes"), 0, 1);
        let answers: Vec<_> =
            self.splits.par_iter_mut().map(|split| split.offer(bytes)).collect::<Result<_>>()?;
        let (earlier, pooled) =
            (self.entries.len(), answers.into_iter().reduce(|a, b| self.pool(a, b)));
        self.entries.extend(pooled.into_iter().flatten().flatten());
        Ok(&self.entries[earlier..])
    }

    /// The entries of two folds as one. A family has to answer in both, or its errors would be on
    /// other rows.
    fn pool(
        &self,
        first: Vec<Option<Entry<'a>>>,
        second: Vec<Option<Entry<'a>>>,
    ) -> Vec<Option<Entry<'a>>> {
        let pool = |(first, second): (Option<Entry<'a>>, Option<Entry<'a>>)| {
            let (first, second) = first.zip(second)?;
            let errors = first.errors.chain(second.errors);
            let miss = first
                .miss
                .into_iter()
                .chain(second.miss)
                .max_by(|a, b| a.worst.total_cmp(&b.worst));
            Some(Entry { score: errors.score(&self.task.yardsticks), errors, miss, ..first })
        };
        first.into_iter().zip(second).map(pool).collect()
    }

    /// Ends the contest with the entry at `index`.
    pub fn award(mut self, index: usize) -> Winner<'a> {
        let size = |(at, entry): (usize, &Entry<'_>)| TriedSize {
            family: family_name(entry.candidate.fit.family),
            bytes: entry.bytes,
            rmse: entry.errors.score(&[]),
            chosen: at == index,
        };
        let is_contest = self.entries.len() > 1 && self.task.calibration.is_none();
        let sizes = self.entries.iter().enumerate().filter(|_| is_contest).map(size).collect();
        let mut entry = self.entries.swap_remove(index);
        entry.candidate.fit.findings.sizes = sizes;
        Winner { task: self.task, entry, split: self.splits.swap_remove(0) }
    }
}

fn family_name(family: FamilyId) -> &'static str {
    match family {
        FamilyId::CURVE => "curve",
        FamilyId::KERNEL_SUM => "kernel",
        FamilyId::LINEAR => "linear",
        FamilyId::POLYNOMIAL => "polynomial",
        FamilyId::COMPACT => "compact, 16 bits",
        FamilyId::COMPACT_F32 => "compact, f32",
        _ => "network",
    }
}

/// The chosen entry, and the fold that its latest model learnt from.
pub(super) struct Winner<'a> {
    task: &'a Task<'a>,
    pub entry: Entry<'a>,
    split: Split<'a>,
}

/// How a winner takes in more rows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Learning {
    /// It keeps its design, and goes on from where it is.
    Onward,
    /// Its family starts again, with no size limit.
    Afresh,
}

impl Winner<'_> {
    pub fn fit(&self) -> &Fit {
        &self.entry.candidate.fit
    }

    /// Learns from `rows`, which hold the earlier ones. The earlier model stays if the new one is
    /// over `bytes`, or `is_worse`.
    pub fn learn(
        mut self,
        rows: &Arc<Data>,
        learning: Learning,
        bytes: usize,
        is_worse: &dyn Fn(&Fit) -> Result<bool>,
    ) -> Result<Self> {
        let (task, family) = (self.task, &self.split.families[self.entry.family]);
        if Arc::ptr_eq(rows, &self.split.training.rows) && !family.needs_pilot() {
            return Ok(self);
        }
        (task.job.progress)("training the chosen model", 0, 1);
        self.split.training =
            task.extended(self.split.training, rows.clone(), family.needs_pilot());
        let (training, candidate) = (&self.split.training, &mut self.entry.candidate);
        let limit = SizeLimit { bytes, schema: task.job.schema, sections: &candidate.fit.sections };
        let afresh = match learning {
            Learning::Afresh => {
                super::families::families(task)?[self.entry.family].fit(training, limit)?
            }
            Learning::Onward => None,
        };
        let mut fit =
            afresh.map_or_else(|| (candidate.refit)(training), |afresh| Ok(afresh.fit))?;
        fit.sections = candidate.fit.sections.clone();
        fit.findings.sizes.clone_from(&candidate.fit.findings.sizes);
        if limit.holds(&fit) && follows_trends(task, &fit)? && !is_worse(&fit)? {
            candidate.fit = fit;
        }
        Ok(self)
    }
}
