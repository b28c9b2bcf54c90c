//! From the settings to the plans that they leave open.

use smolfit_core::descent::{Rule, Settings};
use smolfit_core::penalty::Penalty;

use super::plan::{OwnedPenalty, PathMethod};
use crate::error::{Result, SettingsError, TrainError};
use crate::fit::{Choice, Job, LambdaRule, Method, Options, PenaltyKind};

/// How far each step of a descent goes, of the way to the lowest point ahead.
const DESCENT_SHARE: f64 = 0.1;
/// The same for the elastic flow: while its end is sought, and when its time is given.
const FLOW_SHARE: f64 = 0.01;
const TIMED_FLOW_SHARE: f64 = 5e-4;
/// The mixes that elastic descent chooses among: from a few large weights to many small ones.
const ALPHAS: [f64; 3] = [0.98, 0.85, 0.5];

/// How far along its path a fit goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StoppingRule {
    /// To this λ, time or number of steps.
    Given(f64),
    /// As far as this rule finds best.
    Chosen(LambdaRule),
}

/// What the user asked for.
pub struct Request {
    /// Each with its name, the sparsest first. Cross-validation chooses among several.
    pub plans: Vec<(&'static str, PathMethod)>,
    pub goal: StoppingRule,
    /// The inputs in the order that makes each group contiguous, if there are groups.
    pub order: Option<Vec<usize>>,
}

impl Request {
    pub fn new(job: Job<'_>) -> Result<Self> {
        match job.options.method {
            None | Some(Method::Ridge) => Self::penalised(job),
            Some(method) => Ok(Self::iterative(job.options, method)),
        }
    }

    fn penalised(job: Job<'_>) -> Result<Self> {
        let options = job.options;
        let goal = match options.lambda {
            Some(Choice::Value(lambda)) => StoppingRule::Given(lambda),
            Some(Choice::Rule(rule)) => StoppingRule::Chosen(rule),
            None => StoppingRule::Chosen(LambdaRule::Cv),
        };
        let kind = options.penalty.unwrap_or(PenaltyKind::Ridge);
        let mut order = None;
        let plain = |penalty| PathMethod::Penalised(OwnedPenalty::Plain(penalty));
        let plan = match kind {
            PenaltyKind::Ridge => PathMethod::Ridge,
            PenaltyKind::Lasso => plain(Penalty::Lasso),
            PenaltyKind::Linf => plain(Penalty::Linf),
            PenaltyKind::ElasticNet => match options.alpha.unwrap_or(0.5) {
                0.0 => PathMethod::Ridge,
                alpha => plain(Penalty::ElasticNet { alpha }),
            },
            PenaltyKind::AdaptiveLasso => PathMethod::Penalised(OwnedPenalty::Adaptive {
                gamma: options.gamma.unwrap_or(1.0),
                ridge_lambda: options.ridge_lambda.unwrap_or(1.0),
            }),
            PenaltyKind::GroupLasso | PenaltyKind::ExclusiveLasso => {
                let sizes = groups(job, order.insert(Vec::new()))?;
                PathMethod::Penalised(OwnedPenalty::Groups {
                    sizes,
                    is_exclusive: kind == PenaltyKind::ExclusiveLasso,
                })
            }
        };
        let mut plans = vec![(kind.into(), plan)];
        if options.penalty.is_none() && options.method.is_none() && options.lambda.is_none() {
            plans.insert(0, (PenaltyKind::Lasso.into(), plain(Penalty::Lasso)));
        }
        Ok(Self { plans, goal, order })
    }

    fn iterative(options: &Options, method: Method) -> Self {
        let time = options.time;
        let given = time.or(options.steps.map(f64::from));

        let alphas = match options.alpha {
            Some(alpha) => vec![alpha],
            None if given.is_some() => vec![0.5],
            None => ALPHAS.to_vec(),
        };
        let rules = match method {
            Method::Sign => vec![Rule::Sign],
            Method::Coordinate => vec![Rule::Coordinate],
            Method::Elastic | Method::ElasticFlow => {
                alphas.into_iter().map(|alpha| Rule::Elastic { alpha }).collect()
            }
            _ => vec![Rule::Gradient],
        };
        let plan = |rule| match (method, options.step_size, options.momentum) {
            (Method::Flow, ..) => PathMethod::GradientFlow,
            (Method::ElasticFlow, ..) if time.is_some() => {
                PathMethod::TimedFlow { rule, share: TIMED_FLOW_SHARE }
            }
            (Method::ElasticFlow, ..) => PathMethod::AdaptiveSteps { rule, share: FLOW_SHARE },
            (_, None, None | Some(0.0)) => PathMethod::AdaptiveSteps { rule, share: DESCENT_SHARE },
            (_, step_size, momentum) => {
                PathMethod::Descent(Settings { rule, momentum: momentum.unwrap_or(0.0), step_size })
            }
        };
        let plans = rules.into_iter().map(|rule| (method.into(), plan(rule))).collect();
        Self {
            plans,
            goal: given.map_or(StoppingRule::Chosen(LambdaRule::Cv), StoppingRule::Given),
            order: None,
        }
    }
}

/// The size of each group. `order` gets their inputs, and then all others.
fn groups(job: Job<'_>, order: &mut Vec<usize>) -> Result<Vec<usize>> {
    let mut is_grouped = vec![false; job.schema.input_names().len()];
    let mut sizes = Vec::new();
    for group in &job.options.groups {
        let before = order.len();
        for name in group {
            let inputs = job
                .schema
                .find_inputs(name)
                .map_err(|unknown| TrainError::UnknownGroupInput(unknown.into()))?;
            for input in inputs {
                if std::mem::replace(&mut is_grouped[input], true) {
                    return Err(SettingsError::OverlappingGroups { name: name.clone() }.into());
                }
                order.push(input);
            }
        }
        sizes.push(order.len() - before);
    }
    order.extend((0..is_grouped.len()).filter(|&input| !is_grouped[input]));
    Ok(sizes)
}
