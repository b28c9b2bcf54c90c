//! Letting every contender propose a model for a size limit, and judging them on held-out rows.

use rayon::prelude::*;
use smolfit_core::model::FamilyId;

use super::contenders::contenders;
use crate::data::{Data, Fold};
use crate::error::{Result, TrainError};
use crate::fit::pilot::TrainingSet;
use crate::fit::{Contender, Errors, Job, Proposal, SizeLimit, TriedSize, file_bytes};

/// With fewer rows, none are held out.
const FEWEST_ROWS: usize = 6;
/// More would take time, and change no choice.
const MOST_HELD_OUT: usize = 10_000;

/// The contenders, and the folds on which they are judged.
pub struct Contest<'a> {
    job: Job<'a>,
    splits: Vec<Split>,
    /// Everything that has been proposed.
    pub entries: Vec<Entry>,
}

/// One fold, with contenders of its own.
struct Split {
    training: TrainingSet,
    held_out_rows: Vec<usize>,
    held_out: Data,
    contenders: Vec<Box<dyn Contender>>,
}

/// One contender's answer to one size limit.
pub struct Entry {
    /// One for each fold. The first is the one to carry on with.
    pub proposals: Vec<Proposal>,
    /// The size of the first's file.
    pub bytes: usize,
    /// On the held-out rows of every fold.
    pub errors: Errors,
    /// The worst error on held-out rows and, under a tolerance, on the first's training rows.
    pub worst: f64,
}

impl<'a> Contest<'a> {
    /// Prepares as many of five folds as it takes to hold out `enough` rows.
    pub fn new(job: Job<'a>, data: &Data, enough: usize) -> Result<Self> {
        (job.progress)("studying the data", 0, 1);
        let can_judge = data.rows() >= FEWEST_ROWS;
        if contenders(job.options, can_judge).is_empty() {
            return Err(TrainError::TooFewRowsToChoose { needed: FEWEST_ROWS }.into());
        }
        let count = (data.rows() / MOST_HELD_OUT).max(5);
        let folds: Vec<Fold> = match can_judge {
            true => data.folds(count).take((enough * count).div_ceil(data.rows())).collect(),
            false => vec![Fold {
                train: (0..data.rows()).collect(),
                held_out: (0..data.rows()).collect(),
            }],
        };
        let splits = folds.into_par_iter().map(|fold| {
            let held_out = data.select_rows(&fold.held_out);
            let training = TrainingSet::new(data.select_rows(&fold.train), &held_out)?;
            let contenders = contenders(job.options, can_judge);
            Ok(Split { training, held_out_rows: fold.held_out, held_out, contenders })
        });
        Ok(Self { job, splits: splits.collect::<Result<_>>()?, entries: Vec::new() })
    }

    /// Offers every contender a file of `bytes`, and returns the new entries.
    pub fn offer(&mut self, bytes: usize) -> Result<&[Entry]> {
        (self.job.progress)(&format!("trying {bytes} bytes"), 0, 1);
        let limit = SizeLimit { bytes, schema: self.job.schema };
        let answers = self.splits.par_iter_mut().map(|split| {
            let answers = split.contenders.par_iter_mut().map(|contender| {
                let proposal = contender
                    .propose(&split.training, limit)?
                    .filter(|proposal| limit.holds(&proposal.fit));
                proposal
                    .map(|proposal| Ok((Errors::of(&proposal.fit, &split.held_out)?, proposal)))
                    .transpose()
            });
            Ok(answers.collect::<Result<Vec<_>>>()?.into_iter())
        });
        let mut answers: Vec<_> = answers.collect::<Result<_>>()?;

        let earlier = self.entries.len();
        for _ in 0..self.splits[0].contenders.len() {
            // A contender has to answer in every fold, or its errors would be on other rows.
            let answers: Vec<_> = answers.iter_mut().map(|split| split.next().flatten()).collect();
            let Some(answers) = answers.into_iter().collect::<Option<Vec<_>>>() else { continue };
            let (errors, proposals): (Vec<_>, Vec<_>) = answers.into_iter().unzip();
            let Some(errors) = errors.into_iter().reduce(Errors::chain) else { continue };
            let fit = &proposals[0].fit;
            let worst = match self.job.options.max_error {
                Some(_) => errors.worst.max(Errors::of(fit, &self.splits[0].training.data)?.worst),
                None => errors.worst,
            };
            let bytes = file_bytes(limit.schema, fit);
            self.entries.push(Entry { proposals, bytes, errors, worst });
        }
        Ok(&self.entries[earlier..])
    }

    /// Every entry's size and error.
    fn sizes(&self, chosen: usize) -> Vec<TriedSize> {
        let size = |(index, entry): (usize, &Entry)| {
            let family = match entry.proposals[0].fit.family {
                FamilyId::LINEAR => "linear",
                FamilyId::POLYNOMIAL => "polynomial",
                FamilyId::COMPACT => "compact, 16 bits",
                FamilyId::COMPACT_F32 => "compact, f32",
                _ => "network",
            };
            TriedSize {
                family,
                bytes: entry.bytes,
                rmse: entry.errors.score(),
                chosen: index == chosen,
            }
        };
        self.entries.iter().enumerate().map(size).collect()
    }

    /// The entry at `index`, the training set of its first proposal, and each fold's held-out rows.
    pub fn award(mut self, index: usize) -> (Entry, TrainingSet, Vec<Vec<usize>>) {
        let held_out = self.splits.iter().map(|split| split.held_out_rows.clone()).collect();
        let sizes = self.sizes(index);
        self.entries[index].proposals[0].fit.findings.sizes = sizes;
        (self.entries.swap_remove(index), self.splits.swap_remove(0).training, held_out)
    }
}
