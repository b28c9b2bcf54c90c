//! The fit of one target: decide how far to go, then go there on all rows.

use rayon::prelude::*;

use super::convex::spectral;
use super::design::LeastSquares;
use super::line::{Line, Unscaling};
use super::plan::{PathAxis, PathMethod};
use super::request::{Request, StoppingRule};
use super::search::{self, ValidationPath};
use super::{ridge, walker};
use crate::error::{Notice, Result};
use crate::fit::{Job, LambdaRule, PathPoint};
use crate::math::convex::{self, Tuning};

/// A whole path goes on past the chosen point for at least this many positions in all, which span a
/// factor of 10⁴.
const WHOLE_PATH: usize = 82;

pub struct TargetFitter<'a> {
    pub job: Job<'a>,
    pub request: &'a Request,
    pub units: &'a Unscaling,
    /// Which target this is.
    pub index: usize,
    pub all: LeastSquares<'a>,
    pub folds: Vec<LeastSquares<'a>>,
}

pub struct TargetFit {
    pub line: Line,
    /// Each fold's line, at the point that the other folds chose. Its held-out rows had no say.
    pub fold_lines: Vec<Line>,
    pub method: &'static str,
    /// How far the fit went.
    pub position: (PathAxis, f64),
    pub alpha: Option<f64>,
    pub time: Option<f64>,
    pub tuning: Option<Tuning>,
    pub notice: Option<Notice>,
    pub path: Vec<PathPoint>,
}

/// Where a fit is to end.
#[derive(Default)]
struct StoppingPoint {
    /// An index into the request's plans.
    plan: usize,
    position: f64,
    /// The cross-validated RMSE at each position searched, in standardised units.
    errors: Vec<f64>,
    fold_lines: Vec<Line>,
    tuning: Option<Tuning>,
}

impl TargetFitter<'_> {
    pub fn run(&self) -> Result<TargetFit> {
        let plans = self.request.plans.iter().map(|(_, plan)| plan.settled(&self.all));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let destination = self.destination(&plans)?;
        self.walk(&plans[destination.plan], destination)
    }

    fn destination(&self, plans: &[PathMethod]) -> Result<StoppingPoint> {
        let rows = self.all.subset.rows();
        let at = |position| StoppingPoint { position, ..StoppingPoint::default() };
        Ok(match self.request.goal {
            StoppingRule::Given(value) => at(value / plans[0].position_unit(rows).1),
            StoppingRule::Chosen(rule)
                if rows < super::FEWEST_ROWS_TO_TUNE
                    || (self.folds.is_empty()
                        && matches!(rule, LambdaRule::Cv | LambdaRule::Convex)) =>
            {
                let (plan, last) = (plans.len() - 1, &plans[plans.len() - 1]);
                let end =
                    last.positions(&self.all)?.pop().filter(|_| !matches!(last, PathMethod::Ridge));
                StoppingPoint { plan, ..at(end.unwrap_or(0.0)) }
            }
            StoppingRule::Chosen(LambdaRule::Cv) => self.cross_validate(plans)?,
            StoppingRule::Chosen(LambdaRule::Convex) => {
                let folds = self.folds.par_iter().map(spectral).collect::<Result<Vec<_>>>()?;
                let tuning = convex::tune(&folds, self.job.options.loss.unwrap_or_default())?;
                StoppingPoint {
                    position: tuning.lambda / rows as f64,
                    tuning: Some(tuning),
                    ..at(0.0)
                }
            }
            StoppingRule::Chosen(rule) => {
                at(ridge::choose(&self.all, rule, &plans[0].positions(&self.all)?)?)
            }
        })
    }

    fn cross_validate(&self, plans: &[PathMethod]) -> Result<StoppingPoint> {
        let mut trials: Vec<ValidationPath> = Vec::new();
        for plan in plans {
            trials.push(ValidationPath::run(plan, plan.positions(&self.all)?, &self.folds)?);
            // Plans come sparsest first. Once a denser one does clearly worse, so will the rest.
            if let [.., sparser, denser] = trials.as_slice()
                && sparser.beats(denser, None)
            {
                break;
            }
        }
        let fold_line = |(fold, problem)| {
            let (plan, at) = search::best(&trials, Some(fold));
            self.units.line(self.index, problem, &trials[plan].stops[fold][at].weights)
        };
        let (plan, at) = search::best(&trials, None);
        let error = |at: usize| {
            let total: f64 = trials[plan].stops.iter().map(|stops| stops[at].squared_error).sum();
            (total / self.all.subset.rows() as f64).sqrt()
        };
        Ok(StoppingPoint {
            plan,
            position: trials[plan].positions[at],
            errors: (0..trials[plan].len()).map(error).collect(),
            fold_lines: self.folds.iter().enumerate().map(fold_line).collect(),
            tuning: None,
        })
    }

    fn walk(&self, plan: &PathMethod, destination: StoppingPoint) -> Result<TargetFit> {
        let StoppingPoint { position: goal, errors, fold_lines, tuning, .. } = destination;
        let (measure, unit) = plan.position_unit(self.all.subset.rows());
        let wants_path = self.job.options.path;
        let is_closed_form = matches!(plan, PathMethod::Ridge)
            || matches!(plan, PathMethod::Penalised(_)) && goal == 0.0;
        let exact = is_closed_form.then(|| ridge::solve(&self.all, goal)).transpose()?;

        let mut positions =
            if is_closed_form && !wants_path { Vec::new() } else { plan.positions(&self.all)? };
        let before = positions.partition_point(|&position| plan.precedes(position, goal));
        if positions.get(before) != Some(&goal) {
            positions.insert(before, goal);
        }
        if !wants_path || matches!(self.request.goal, StoppingRule::Given(_)) {
            positions.truncate(before + 1);
        } else if !matches!(plan, PathMethod::Ridge) {
            positions.truncate(errors.len().max(WHOLE_PATH).max(before + 1));
        }

        let mut memory = Vec::new();
        let needs_walker = exact.is_none() || positions.len() > 1;
        let mut walker =
            needs_walker.then(|| walker::start(plan, &self.all, &mut memory)).transpose()?;
        let (mut path, mut is_exact, mut time) = (Vec::new(), true, None);
        let mut chosen = exact.map(|weights| self.units.line(self.index, &self.all, &weights));
        let mut has_more = true;
        for (at, &position) in positions.iter().enumerate() {
            let line = match (&mut walker, &chosen) {
                (_, Some(line)) if at == before => line.clone(),
                (Some(walker), _) if has_more || at == before => {
                    has_more = walker.reach(position)?;
                    if at == before {
                        (is_exact, time) = (walker.finish()?, walker.time());
                    }
                    self.units.line(self.index, &self.all, walker.weights())
                }
                _ => continue,
            };
            let error = errors.get(at).filter(|_| positions.len() > 1);
            path.push(PathPoint {
                target: self.index,
                position: position * unit,
                is_chosen: at == before,
                held_out_rmse: error.map(|error| error * self.units.scales.target_unit(self.index)),
                intercept: self.units.intercept(&line, self.job.schema),
                coefficients: line.slopes.clone(),
            });
            if at == before {
                chosen = Some(line);
            }
        }

        let notice = match (is_exact, time) {
            (true, _) => None,
            (false, Some(time)) => Some(Notice::StiffFlow { time }),
            (false, None) => Some(Notice::LinearUnconverged),
        };
        Ok(TargetFit {
            line: chosen.expect("the goal is among the positions"),
            fold_lines,
            method: self.request.plans[destination.plan].0,
            position: (measure, goal * unit),
            alpha: plan.alpha(),
            time: time.filter(|_| measure != PathAxis::Time),
            tuning,
            notice,
            path,
        })
    }
}
