//! The bandwidth rules, side by side.

use serde::Serialize;
use strum::VariantArray;

use super::task::condensed;
use super::train_with_progress;
use crate::data::{Data, Table};
use crate::error::Result;
use crate::family::kernel::{Criteria, RuleChoice};
use crate::fit::{BandwidthRule, Choice, Job, Options, Progress};
use crate::model::Score;

/// What one rule chose for kernel ridge, and how well that does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RuleResult {
    /// The rule's name, or `given`.
    pub rule: String,
    /// Its choice, on all the rows.
    pub bandwidth: f64,
    /// The λ that goes with it.
    pub lambda: f64,
    /// The time that choosing the bandwidth took.
    pub seconds: f64,
    /// The criteria at that bandwidth and λ, on at most 1,500 rows.
    #[serde(flatten)]
    pub criteria: Criteria,
    /// Each target's error on rows that played no part in the choice or the fit.
    pub held_out: Vec<Score>,
}

/// Runs every bandwidth rule, after the bandwidth in `options` if that is a number. If it is a rule,
/// only that one runs.
pub fn compare_bandwidths(
    table: &Table,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Vec<RuleResult>> {
    options.check_comparison()?;
    let rows = Data::new(table.inputs.clone(), table.targets.clone(), options.seed);
    let (data, _) = condensed(options, &rows).unwrap_or(rows).standardised(options.no_scaling);
    let rules = BandwidthRule::VARIANTS.iter().map(|&rule| Choice::Rule(rule));
    let others = rules.filter(|_| !matches!(options.bandwidth, Some(Choice::Rule(_))));
    let results = options.bandwidth.into_iter().chain(others).map(|choice| {
        let options = &options.to_builder().bandwidth(choice).build()?;
        let RuleChoice { bandwidth, lambda, seconds, criteria } =
            RuleChoice::new(Job { options, schema: &table.schema, progress }, &data, choice)?;
        let held_out = train_with_progress(table, options, progress)?.held_out;
        let rule = if let Choice::Rule(rule) = choice { rule.to_string() } else { "given".into() };
        Ok(RuleResult { rule, bandwidth, lambda, seconds, criteria, held_out })
    });
    results.collect()
}
