//! From the flags to the plans that they leave open.

use smolfit_core::Setting;
use smolfit_core::descent::{Rule, Settings};
use smolfit_core::penalty::Penalty;

use super::plan::{Plan, Shape};
use crate::error::{Error, Result};
use crate::fit::{Choice, Job, LambdaRule, Method, Options, PenaltyKind, flag_value};

/// How far each step of a descent goes, of the way to the lowest point ahead.
const DESCENT_SHARE: f64 = 0.1;
/// The same for the elastic flow: while its end is sought, and when its time is given.
const FLOW_SHARE: f64 = 0.01;
const TIMED_FLOW_SHARE: f64 = 5e-4;
/// The mixes that elastic descent chooses among: from a few large weights to many small ones.
const ALPHAS: [f64; 3] = [0.98, 0.85, 0.5];

/// How far along its path a fit goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// To this λ, time or number of steps.
    Given(f64),
    /// As far as this rule finds best.
    Chosen(LambdaRule),
}

/// What the user asked for.
pub struct Request {
    /// Each with its name, the sparsest first. Cross-validation chooses among several.
    pub plans: Vec<(String, Plan)>,
    pub goal: Goal,
    /// The inputs in the order that makes each group contiguous, if there are groups.
    pub order: Option<Vec<usize>>,
}

impl Request {
    pub fn new(job: Job<'_>) -> Result<Self> {
        match job.options.method {
            None | Some(Method::Ridge) => Self::penalised(job),
            Some(method) => Self::iterative(job.options, method),
        }
    }

    fn penalised(job: Job<'_>) -> Result<Self> {
        let options = job.options;
        let goal = match options.lambda {
            Some(Choice::Value(lambda)) => Goal::Given(Setting::Lambda.check(lambda)?),
            Some(Choice::Rule(rule)) => Goal::Chosen(rule),
            None => Goal::Chosen(LambdaRule::Cv),
        };
        let kind = options.penalty.unwrap_or(PenaltyKind::Ridge);
        let name = flag_value(&kind);
        let flags: &[&str] = match kind {
            PenaltyKind::Ridge if goal == Goal::Chosen(LambdaRule::Convex) => {
                &["method", "loss", "validation"]
            }
            PenaltyKind::Ridge => &["method"],
            PenaltyKind::ElasticNet => &["alpha"],
            PenaltyKind::AdaptiveLasso => &["gamma", "ridge-lambda"],
            PenaltyKind::GroupLasso | PenaltyKind::ExclusiveLasso => &["group"],
            PenaltyKind::Lasso | PenaltyKind::Linf => &[],
        };
        allow(options, &[flags, &["penalty", "lambda"]].concat(), &format!("the {name} penalty"))?;
        if let Goal::Chosen(rule) = goal
            && rule != LambdaRule::Cv
            && kind != PenaltyKind::Ridge
        {
            let rule = flag_value(&rule);
            return Err(Error::Usage(format!(
                "--lambda {rule} tunes only ridge; for {name}, give a number or cv"
            )));
        }

        let mut order = None;
        let plain = |penalty| Plan::Penalised(Shape::Plain(penalty));
        let plan = match kind {
            PenaltyKind::Ridge => Plan::Ridge,
            PenaltyKind::Lasso => plain(Penalty::Lasso),
            PenaltyKind::Linf => plain(Penalty::Linf),
            PenaltyKind::ElasticNet => match Setting::Alpha.check(options.alpha.unwrap_or(0.5))? {
                0.0 => Plan::Ridge,
                alpha => plain(Penalty::ElasticNet { alpha }),
            },
            PenaltyKind::AdaptiveLasso => Plan::Penalised(Shape::Adaptive {
                gamma: not_negative("gamma", options.gamma.unwrap_or(1.0))?,
                ridge_lambda: not_negative("ridge-lambda", options.ridge_lambda.unwrap_or(1.0))?,
            }),
            PenaltyKind::GroupLasso | PenaltyKind::ExclusiveLasso => {
                let sizes = groups(job, order.insert(Vec::new()))?;
                Plan::Penalised(Shape::Groups {
                    sizes,
                    is_exclusive: kind == PenaltyKind::ExclusiveLasso,
                })
            }
        };
        let mut plans = vec![(name, plan)];
        if options.penalty.is_none() && options.method.is_none() && options.lambda.is_none() {
            plans.insert(0, (flag_value(&PenaltyKind::Lasso), plain(Penalty::Lasso)));
        }
        Ok(Self { plans, goal, order })
    }

    fn iterative(options: &Options, method: Method) -> Result<Self> {
        let name = flag_value(&method);
        let flags: &[&str] = match method {
            Method::Flow => &["time"],
            Method::ElasticFlow => &["time", "alpha"],
            Method::Elastic => &["steps", "step-size", "momentum", "alpha"],
            Method::Gradient | Method::Sign | Method::Coordinate => {
                &["steps", "step-size", "momentum"]
            }
            _ => {
                return Err(Error::Usage(format!(
                    "--method {name} is for kernel models; a linear model takes a --penalty, such as lasso or linf"
                )));
            }
        };
        allow(options, &[flags, &["method"]].concat(), &format!("--method {name}"))?;
        let time = options.time.map(|time| not_negative("time", time)).transpose()?;
        let given = time.or(options.steps.map(f64::from));

        let alphas = match options.alpha {
            Some(alpha) => vec![Setting::Alpha.check(alpha)?],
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
            (Method::Flow, ..) => Plan::GradientFlow,
            (Method::ElasticFlow, ..) if time.is_some() => {
                Plan::TimedFlow { rule, share: TIMED_FLOW_SHARE }
            }
            (Method::ElasticFlow, ..) => Plan::AdaptiveSteps { rule, share: FLOW_SHARE },
            (_, None, None | Some(0.0)) => Plan::AdaptiveSteps { rule, share: DESCENT_SHARE },
            (_, step_size, momentum) => {
                Plan::Descent(Settings { rule, momentum: momentum.unwrap_or(0.0), step_size })
            }
        };
        let plans = rules.into_iter().map(|rule| (name.clone(), plan(rule))).collect();
        Ok(Self {
            plans,
            goal: given.map_or(Goal::Chosen(LambdaRule::Cv), Goal::Given),
            order: None,
        })
    }
}

fn allow(options: &Options, flags: &[&str], method: &str) -> Result<()> {
    options.allow_only(
        &[flags, &["no-scaling", "path"]].concat(),
        &format!("a linear model with {method}"),
    )
}

fn not_negative(flag: &str, value: f64) -> Result<f64> {
    let is_valid = value >= 0.0 && value.is_finite();
    is_valid
        .then_some(value)
        .ok_or_else(|| Error::Usage(format!("--{flag} must be finite and not negative")))
}

/// The size of each `--group`. `order` gets their inputs, and then all others.
fn groups(job: Job<'_>, order: &mut Vec<usize>) -> Result<Vec<usize>> {
    if job.options.group.is_empty() {
        return Err(Error::Usage(
            "this penalty needs groups of inputs, such as --group A,B --group C,D".into(),
        ));
    }
    let mut is_grouped = vec![false; job.schema.input_names().len()];
    let mut sizes = Vec::new();
    for group in &job.options.group {
        let before = order.len();
        for name in group.split(',') {
            let inputs = job
                .schema
                .find_inputs(name)
                .map_err(|unknown| Error::Data(format!("--group: {unknown}")))?;
            for input in inputs {
                if std::mem::replace(&mut is_grouped[input], true) {
                    return Err(Error::Usage(format!(
                        "{name:?} is in two groups; groups may not overlap"
                    )));
                }
                order.push(input);
            }
        }
        sizes.push(order.len() - before);
    }
    order.extend((0..is_grouped.len()).filter(|&input| !is_grouped[input]));
    Ok(sizes)
}
