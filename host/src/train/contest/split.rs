//! One fold of a contest: the rows that the families learn from, and what judges them.

use std::sync::Arc;

use rayon::prelude::*;
use smolfit_core::model::FamilyId;

use super::Entry;
use crate::data::{Data, Fold, is_sparse};
use crate::error::{Obstacle, Result, TrainError};
use crate::fit::{Boxed, Errors, Fit, Miss, SizeLimit, Training};
use crate::math::{Matrix, summaries};
use crate::train::families::families;
use crate::train::task::Task;

pub struct Split<'a> {
    task: &'a Task<'a>,
    pub training: Training,
    /// If there are none, a calibration is judged by its law, and anything else on its own rows.
    held_out: Option<Data>,
    pub families: Vec<Boxed<'a>>,
}

impl<'a> Split<'a> {
    pub fn new(task: &'a Task<'a>, rows: &Arc<Data>, fold: Option<Fold>) -> Result<Self> {
        let families = families(task)?;
        if families.is_empty() {
            return Err(TrainError::TooFewRowsToChoose.into());
        }
        let held_out = fold.as_ref().map(|fold| rows.select_rows(&fold.held_out));
        let own = fold.map_or(rows.clone(), |fold| Arc::new(rows.select_rows(&fold.train)));
        let needs_pilot = families.iter().any(|family| family.needs_pilot());
        let training =
            task.training(own, needs_pilot.then(|| held_out.as_ref().unwrap_or(rows)))?;
        Ok(Self { task, training, held_out, families })
    }

    /// What each family makes of a file of `bytes`.
    pub fn offer(&mut self, bytes: usize) -> Result<Vec<Option<Entry<'a>>>> {
        let mut families = std::mem::take(&mut self.families);
        let entries = if self.training.piloted.is_some() {
            let judge = self.judge();
            families
                .par_iter_mut()
                .enumerate()
                .map(|(index, family)| enter(judge, index, family, bytes))
                .collect()
        } else {
            // With no pilot they go in turn, and each hears how well the others have done.
            let entries = families.iter_mut().enumerate().map(|(index, family)| {
                let entry = enter(self.judge(), index, family, bytes)?;
                let left = entry.as_ref().map_or(1.0, |entry| entry.errors.unexplained());
                self.training.unexplained = self.training.unexplained.min(left);
                Ok(entry)
            });
            entries.collect()
        };
        self.families = families;
        entries
    }

    fn judge(&self) -> Judge<'a, '_> {
        Judge { task: self.task, training: &self.training, held_out: self.held_out.as_ref() }
    }
}

#[derive(Clone, Copy)]
struct Judge<'a, 's> {
    task: &'a Task<'a>,
    training: &'s Training,
    held_out: Option<&'s Data>,
}

fn enter<'a>(
    judge: Judge<'a, '_>,
    index: usize,
    family: &mut Boxed<'a>,
    bytes: usize,
) -> Result<Option<Entry<'a>>> {
    let (task, sections) = (judge.task, judge.task.sections(family.takes_plain_rows()));
    let limit = SizeLimit { bytes, schema: task.job.schema, sections };
    let Some(mut candidate) = family.fit(judge.training, limit)? else { return Ok(None) };
    candidate.fit.sections = sections.clone();
    let fit = &candidate.fit;
    if !limit.holds(fit) || !follows_trends(task, fit)? {
        return Ok(None);
    }
    let errors = match (&task.calibration, judge.held_out) {
        (Some(calibration), _) => calibration.departures(fit)?,
        (None, Some(held_out)) => Errors::of(fit, held_out)?,
        (None, None) => Errors::of(fit, &judge.training.rows.sample(super::MOST_OWN_ROWS))?,
    };
    let miss = task.job.options.max_error.map(|_| judge.miss(fit, &errors)).transpose()?;
    let (bytes, score) = (limit.file_bytes(fit), errors.score(&task.yardsticks));
    Ok(Some(Entry { family: index, candidate, bytes, errors, score, miss }))
}

impl Judge<'_, '_> {
    /// The worst error of `fit` on its own rows and in its held-out `errors`.
    fn miss(&self, fit: &Fit, errors: &Errors) -> Result<Miss> {
        let (rows, yardsticks, schema) =
            (&self.training.rows, &self.task.tolerance_yardsticks, self.task.job.schema);
        if let Some(calibration) = &self.task.calibration {
            return calibration.miss(fit, rows, yardsticks, schema);
        }
        let ((own, _), (held_out, row)) =
            (Errors::of(fit, rows)?.worst(yardsticks), errors.worst(yardsticks));
        let obstacle = match held_out > 3.0 * own && (rows.set_points.is_some() || is_sparse(rows))
        {
            true => Obstacle::MissingPoints { place: schema.place(errors.inputs.row(row)) },
            false => Obstacle::Noise,
        };
        Ok(Miss { worst: own.max(held_out), obstacle })
    }
}

/// Whether `fit` goes the way that it must. A curve is built so, and a line goes one way everywhere.
pub fn follows_trends(task: &Task<'_>, fit: &Fit) -> Result<bool> {
    if fit.family != FamilyId::LINEAR || task.trends.is_empty() {
        return Ok(true);
    }
    let inputs: Vec<_> = summaries(&task.rows.inputs).collect();
    let probes =
        Matrix::from_fn(2 * task.trends.len(), inputs.len(), |probe, input| match probe % 2 {
            _ if input != task.trends[probe / 2].input => inputs[input].mean,
            0 => inputs[input].low,
            _ => inputs[input].high,
        });
    let ends = fit.predict(&probes, task.yardsticks.len())?;
    Ok(task.trends.iter().enumerate().all(|(at, trend)| {
        trend.signs.iter().enumerate().all(|(target, sign)| {
            sign * (ends[(2 * at + 1, target)] - ends[(2 * at, target)]) >= 0.0
        })
    }))
}
