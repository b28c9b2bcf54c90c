//! From a table to a model: screen the rows, see what is asked, let the families compete, and ship.

mod compare;
mod contest;
mod families;
mod goals;
mod screening;
mod task;
mod verdict;

pub use compare::{RuleResult, compare_bandwidths};

use self::screening::Screened;
use self::task::Task;
use crate::data::Table;
use crate::error::{Notice, Result};
use crate::family::network;
use crate::fit::{CoefficientPath, Findings, Job, Options, Progress};
use crate::model::{Model, Score};

/// A model, and what training found out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model, fitted to every row.
    pub model: Model,
    /// For each target, the error to expect of new readings. It is empty if the points are too few
    /// to tell.
    pub held_out: Vec<Score>,
    /// The rows that were held out to measure that. Of a few points, none are: see
    /// [`Findings::error_is_between_points`].
    pub held_out_rows: usize,
    /// What the model is, in a few lines.
    pub summary: Vec<String>,
    /// Things that the user should know of.
    pub notices: Vec<Notice>,
    /// What was chosen and found.
    pub findings: Findings,
    /// For a linear model, the fits on the way to it. See
    /// [`OptionsBuilder::path`](crate::OptionsBuilder::path).
    pub path: Option<CoefficientPath>,
}

/// Fits a model to `table`, on the threads of the current rayon pool.
pub fn train(table: &Table, options: &Options) -> Result<Trained> {
    train_with_progress(table, options, &|_, _, _| {})
}

/// As [`train`], telling `progress` how it is going.
pub fn train_with_progress(
    table: &Table,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Trained> {
    let mirrored = options.has_no_target().then(|| network::mirrored(table)).transpose()?;
    let table = mirrored.as_ref().unwrap_or(table);
    let job = Job { options, schema: &table.schema, progress };
    let Screened { rows, inputs, left_out, notices } = Screened::new(job, table)?;
    let schema = table.schema.keep_inputs(&inputs);
    let task = Task::new(Job { schema: &schema, ..job }, rows)?;
    let mut trained = verdict::ship(&task, goals::pursue(&task)?)?;
    trained.findings.outliers = left_out;
    trained.findings.widen(&inputs, table.inputs.columns());
    trained
        .notices
        .splice(..0, mirrored.iter().flat_map(|table| table.notices.clone()).chain(notices));
    Ok(trained)
}
