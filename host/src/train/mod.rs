//! From a table to a model: choose the recipe, measure its error, then fit every row.

mod data;
mod options;
mod recipe;
mod validation;

pub(crate) use data::{Data, Fold, Scales, summaries};
pub(crate) use options::flag_value;
pub use options::{BandwidthRule, Choice, KernelKind, LambdaRule, Method, ModelKind, Options};
pub use recipe::Progress;
pub(crate) use recipe::{CrossValidated, Fit, Job, Recipe};

use self::validation::{FEWEST_ROWS, HeldOut};
use crate::table::Table;
use crate::{CoefficientPath, Error, Model, Result, Score, kernel, linear, network};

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
    pub notices: Vec<String>,
    /// What was chosen and found, under the keys of `smolfit train --json`.
    pub details: serde_json::Map<String, serde_json::Value>,
    /// For a linear model, the fits on the way to it. Set [`Options::path`] for the whole path.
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
    if options.folds == Some(1) {
        return Err(Error::Usage("--folds must be 0, for no validation, or at least 2".into()));
    }
    let mirrored = options.has_no_target().then(|| network::mirrored(table)).transpose()?;
    let table = mirrored.as_ref().unwrap_or(table);
    let job = Job { options, schema: &table.schema, progress };
    let mut recipe = recipe(job)?;
    let data = Data::new(table.inputs.clone(), table.targets.clone(), options.seed);

    let mut finished = None;
    let mut notices = mirrored.as_ref().map_or(Vec::new(), |table| table.notices.clone());
    let held_out = if options.folds == Some(0) {
        None
    } else if data.rows() < FEWEST_ROWS {
        notices.push(format!(
            "with fewer than {FEWEST_ROWS} rows, none are held out: the error is unknown"
        ));
        None
    } else {
        if data.correlation_time.is_some() {
            notices.push(
                "neighbouring rows are alike, as in a log, so they are held out in blocks".into(),
            );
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

    let model = fit.ship(&data, &table.schema, &validation::outputs(&data, held_out.as_ref()))?;
    let names = table.schema.target_names().into_iter().enumerate();
    notices.extend(fit.notices);
    let mut details = model.findings();
    details.extend(fit.details);
    Ok(Trained {
        model,
        held_out: names
            .filter_map(|(target, name)| Some(held_out.as_ref()?.score(target, name)))
            .collect(),
        held_out_rows: held_out.as_ref().map_or(0, HeldOut::rows),
        summary: fit.summary,
        notices,
        details,
        path: fit.path,
    })
}

/// The recipe that the options ask for. Each checks that the flags given apply to it.
fn recipe(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    Ok(match job.options.model {
        None | Some(ModelKind::Kernel) => kernel::recipe(job)?,
        Some(ModelKind::Linear) => linear::recipe(job)?,
        Some(ModelKind::Network) => network::plain(job)?,
        Some(ModelKind::Additive) => network::additive(job)?,
        Some(ModelKind::Autoencoder) => network::autoencoder(job)?,
    })
}
