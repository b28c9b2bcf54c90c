//! From a table to a model: choose the recipe, measure its error, then fit every row.

mod budget;
mod compare;
mod notices;
mod or_polynomial;
mod screening;
mod validation;

pub use compare::{RuleResult, compare_bandwidths};
use smolfit_core::model::FamilyId;

use self::or_polynomial::OrPolynomial;
use self::screening::Screened;
use self::validation::{FEWEST_ROWS, HeldOut};
use crate::data::{Data, Table};
use crate::error::{Notice, Result};
use crate::family::kernel::{self, outliers};
use crate::family::{linear, network};
use crate::fit::{
    CoefficientPath, CrossValidated, Findings, Job, ModelKind, Options, Progress, Recipe,
};
use crate::model::{Model, ModelFindings, Score};

/// A model, and what training found out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model, fitted to every row.
    pub model: Model,
    /// For each target, the error on rows that played no part in the fit that predicted them.
    /// It is empty if none were held out.
    pub held_out: Vec<Score>,
    /// The number of those rows.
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
    let mut recipe = recipe(job)?;
    let data = Data::new(table.inputs.clone(), table.targets.clone(), options.seed);

    let mut finished = None;
    let mut notices = mirrored.as_ref().map_or(Vec::new(), |table| table.notices.clone());
    let held_out = if !validates(options, &data) {
        if options.folds != Some(0) {
            notices.push(Notice::NoneHeldOut { needed: FEWEST_ROWS });
        }
        None
    } else {
        if data.correlation_time.is_some() {
            notices.push(Notice::HeldOutInBlocks);
        }
        Some(match recipe.fit_cross_validated(&data)? {
            Some(CrossValidated { fit, folds }) => {
                finished = Some(fit);
                HeldOut::of_folds(&folds, &data)?
            }
            None => HeldOut::measure(recipe.as_mut(), &data, options.folds)?,
        })
    };
    // After several folds the file is small, or the user has asked for thoroughness.
    let fit = match (finished, &held_out) {
        (Some(fit), _) => fit,
        (_, Some(HeldOut { fits: 1, .. })) => recipe.refit(&data)?,
        _ => recipe.fit(&data)?,
    };

    let held_out = held_out.map(|held_out| held_out.without(&fit.outliers));
    let sound: Vec<usize> =
        (0..data.rows()).filter(|row| fit.outliers.binary_search(row).is_err()).collect();
    let outputs = validation::outputs(&data.targets.select_rows(&sound), held_out.as_ref());
    let model = fit.ship(&data, &table.schema, &outputs)?;
    if !fit.outliers.is_empty() {
        notices.push(Notice::Outliers { rows: fit.outliers.clone() });
    }
    if fit.family != FamilyId::KERNEL_SUM && options.model != Some(ModelKind::Linear) {
        notices.extend(notices::lopsided_inputs(&data, &table.schema));
    }
    notices.extend(fit.notices);
    let mut findings = Findings { outliers: fit.outliers, ..fit.findings };
    // Training knows more of the components than the bytes do.
    let stored = model.findings();
    findings.model =
        ModelFindings { components: findings.model.components.or(stored.components), ..stored };
    Ok(Trained {
        model,
        held_out: held_out
            .as_ref()
            .map(|held_out| held_out.scores(&table.schema))
            .unwrap_or_default(),
        held_out_rows: held_out.as_ref().map_or(0, HeldOut::rows),
        summary: fit.summary,
        notices,
        findings,
        path: fit.path,
    })
}

/// The recipe that the options ask for.
fn recipe(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    if let Some(tolerance) = job.options.max_error {
        return budget::within_tolerance(job, tolerance);
    }
    let recipe = match job.options.model {
        _ if job.options.budget.is_some() => budget::within_budget(job)?,
        None if job.options.leaves_all_open() => {
            Box::new(OrPolynomial::new(job, kernel::recipe(job)?))
        }
        None | Some(ModelKind::Kernel) => kernel::recipe(job)?,
        Some(ModelKind::Linear) => linear::recipe(job)?,
        Some(ModelKind::Network) => network::plain(job)?,
        Some(ModelKind::Additive) => network::additive(job)?,
        Some(ModelKind::Autoencoder) => network::autoencoder(job)?,
    };
    Ok(if outliers::screens(job.options) { Box::new(Screened { job, recipe }) } else { recipe })
}

/// The held-out errors that [`train`] would report, without its last fit.
fn held_out_scores(table: &Table, options: &Options, progress: Progress<'_>) -> Result<Vec<Score>> {
    let data = Data::new(table.inputs.clone(), table.targets.clone(), options.seed);
    if !validates(options, &data) {
        return Ok(Vec::new());
    }
    let mut recipe = recipe(Job { options, schema: &table.schema, progress })?;
    Ok(HeldOut::measure(recipe.as_mut(), &data, options.folds)?.scores(&table.schema))
}

/// Whether rows are to be held out.
fn validates(options: &Options, data: &Data) -> bool {
    options.folds != Some(0) && data.rows() >= FEWEST_ROWS
}
