//! Linear models: least squares, seven penalties, and descents that stop early.
//!
//! Every method is a path from the empty model to least squares. A [`plan`] names the path, a
//! [`walker`] follows it, and the [`search`] finds by cross-validation where to stop.

mod active_set;
mod convex;
mod design;
mod line;
mod plan;
mod request;
mod ridge;
mod search;
mod target;
mod walker;
mod within;

use std::sync::Arc;

pub use convex::tune_linear;
use rayon::prelude::*;
pub(crate) use within::{BudgetedLinear, smallest_file};

use self::design::DesignMatrix;
use self::line::Unscaling;
use self::plan::PathAxis;
use self::request::{Request, StoppingRule};
use self::target::{TargetFit, TargetFitter};
use crate::data::Data;
use crate::error::Result;
use crate::fit::{
    Candidate, CoefficientPath, Family, Fit, FoldFits, Job, LambdaRule, SizeLimit, Training,
    held_out_sets,
};
use crate::text::rounded;

/// With fewer rows there is nothing to validate on, and a fit goes to the end of its path.
const FEWEST_ROWS_TO_TUNE: usize = 4;

/// A linear model as the settings describe it.
#[derive(Clone)]
pub(crate) struct LinearFamily<'a> {
    job: Job<'a>,
    request: Arc<Request>,
}

impl<'a> Family<'a> for LinearFamily<'a> {
    fn validates_itself(&self) -> bool {
        self.request.goal == StoppingRule::Chosen(LambdaRule::Cv)
    }

    fn fit(&mut self, training: &Training, _: SizeLimit<'_>) -> Result<Option<Candidate<'a>>> {
        let ((fit, folds), named) = (self.fit_with_folds(&training.data)?, self.clone());
        let refit = move |training: &Training| Ok(named.fit_with_folds(&training.data)?.0);
        Ok(Some(Candidate { folds, ..Candidate::new(fit, refit) }))
    }
}

impl<'a> LinearFamily<'a> {
    pub fn new(job: Job<'a>) -> Result<Self> {
        Ok(Self { job, request: Arc::new(Request::new(job)?) })
    }

    fn fit_with_folds(&self, data: &Data) -> Result<(Fit, FoldFits)> {
        let options = self.job.options;
        let held_out = match self.request.goal {
            StoppingRule::Chosen(_) if data.points() < FEWEST_ROWS_TO_TUNE => Vec::new(),
            StoppingRule::Chosen(LambdaRule::Convex) => held_out_sets(data, options)?,
            StoppingRule::Chosen(LambdaRule::Cv) => {
                data.folds(options.tuning_folds()).map(|fold| fold.held_out).collect()
            }
            _ => Vec::new(),
        };
        let (mut scaled, scales) = data.standardised(options.no_scaling);
        let order = match &self.request.order {
            Some(order) => {
                scaled = scaled.select_inputs(order);
                order.clone()
            }
            None => (0..data.inputs.columns()).collect(),
        };
        let units = Unscaling { scales, order };
        let design = DesignMatrix::new(&scaled.inputs, !options.no_scaling, held_out.len());
        let (all, folds) = rayon::join(
            || design.without(&[]),
            || held_out.par_iter().map(|rows| design.without(rows)).collect::<Vec<_>>(),
        );

        let mut outcomes = Vec::new();
        for index in 0..scaled.targets.columns() {
            (self.job.progress)("fitting lines", index, scaled.targets.columns());
            let target: Vec<f64> = scaled.targets.column(index).collect();
            let folds = folds.par_iter().map(|fold| fold.problem(&target)).collect();
            let task = TargetFitter {
                job: self.job,
                request: &self.request,
                units: &units,
                index,
                all: all.problem(&target),
                folds,
            };
            outcomes.push(task.run()?);
        }

        let fold_fit = |(fold, rows)| {
            let lines: Option<Vec<_>> =
                outcomes.iter().map(|outcome| outcome.fold_lines.get(fold).cloned()).collect();
            lines.map(|lines| Ok((rows, units.fit(&lines)?)))
        };
        let folds =
            held_out.iter().cloned().enumerate().filter_map(fold_fit).collect::<Result<_>>()?;
        Ok((self.describe(&units, outcomes)?, folds))
    }

    fn describe(&self, units: &Unscaling, outcomes: Vec<TargetFit>) -> Result<Fit> {
        let schema = self.job.schema;
        let mut fit =
            units.fit(&outcomes.iter().map(|outcome| outcome.line.clone()).collect::<Vec<_>>())?;
        let (inputs, targets) = (schema.input_names(), schema.target_names());
        let mut path =
            CoefficientPath { position_name: outcomes[0].position.0.into(), points: Vec::new() };
        for (index, outcome) in outcomes.into_iter().enumerate() {
            let intercept = units.intercept(&outcome.line, schema);
            let (measure, position) = outcome.position;
            let settings = [
                Some((measure.into(), position)),
                outcome.alpha.map(|alpha| ("alpha", alpha)),
                outcome.time.map(|time| ("time", time)),
            ];
            let words: Vec<_> = settings
                .into_iter()
                .flatten()
                .map(|(name, value)| format!("{name} {}", rounded(value)))
                .collect();
            fit.summary.push(equation(&targets[index], intercept, &outcome.line.slopes, &inputs));
            fit.summary.push(format!("by {}, with {}", outcome.method, words.join(", ")));
            fit.notices.extend(outcome.notice);
            path.points.extend(outcome.path);
            if index == 0 {
                fit.findings.intercept = Some(intercept);
                fit.findings.coefficients = Some(outcome.line.slopes);
                fit.findings.method = Some(outcome.method);
                let used = &mut fit.findings.hyperparameters;
                (used.alpha, used.time) = (outcome.alpha, outcome.time);
                match measure {
                    PathAxis::Lambda => used.lambda = Some(position),
                    PathAxis::Steps => used.steps = Some(position as u64),
                    PathAxis::Time => used.time = Some(position),
                }
                if let Some(tuning) = outcome.tuning {
                    tuning.report(units.scales.target_unit(0), &mut fit);
                }
            }
        }
        fit.path = Some(path);
        Ok(fit)
    }
}

/// `y = 1.5 + 2 a − 0.3 b`, cut short if it has many terms.
fn equation(target: &str, intercept: f64, slopes: &[f64], inputs: &[String]) -> String {
    const SHOWN: usize = 12;
    let mut terms = slopes.iter().zip(inputs).filter(|(slope, _)| **slope != 0.0);
    let mut text = format!("{target} = {}", rounded(intercept));
    for (slope, input) in terms.by_ref().take(SHOWN) {
        text +=
            &format!(" {} {} {input}", if *slope < 0.0 { '-' } else { '+' }, rounded(slope.abs()));
    }
    match terms.count() {
        0 => text,
        others => format!("{text} + {others} more terms"),
    }
}
