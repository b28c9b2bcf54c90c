//! The linear methods, and the positions at which each one's path is looked at.

use std::iter::successors;

use smolfit_core::descent::{Rule, Settings};
use smolfit_core::gram::Gram;
use smolfit_core::penalty::Penalty;

use super::design::LeastSquares;
use super::{ridge, walker};
use crate::error::Result;

/// The ratio of neighbouring positions. Finer steps change a held-out error by far less than its noise.
const SPACING: f64 = 1.12;
/// How far below its start a penalty's path ends. The bias there is under the rounding of f32.
const PENALTY_RANGE: f64 = 1e-7;

/// A method with all its settings but one: how far to go.
#[derive(Clone, Debug)]
pub enum PathMethod {
    /// Positions are λ/n.
    Ridge,
    /// Positions are λ/n.
    Penalised(OwnedPenalty),
    /// Positions are times.
    GradientFlow,
    /// Positions are times.
    TimedFlow { rule: Rule<f64>, share: f64 },
    /// Positions are steps of one size.
    Descent(Settings<f64>),
    /// Positions are steps that each go `share` of the way to the lowest point ahead.
    AdaptiveSteps { rule: Rule<f64>, share: f64 },
}

/// A [`Penalty`] that owns its settings.
#[derive(Clone, Debug)]
pub enum OwnedPenalty {
    Plain(Penalty<'static, f64>),
    Adaptive { gamma: f64, ridge_lambda: f64 },
    Groups { sizes: Vec<usize>, is_exclusive: bool },
}

impl OwnedPenalty {
    /// The adaptive lasso's 1/|ridge weight|^γ. Other penalties have none.
    pub fn costs(&self, problem: &LeastSquares<'_>) -> Result<Vec<f64>> {
        let &Self::Adaptive { gamma, ridge_lambda } = self else { return Ok(Vec::new()) };
        let pilot = ridge::solve(problem, ridge_lambda / problem.subset.rows() as f64)?;
        Ok(pilot.iter().map(|weight| weight.abs().powf(-gamma)).collect())
    }

    pub fn penalty<'a>(&'a self, costs: &'a [f64]) -> Penalty<'a, f64> {
        match self {
            Self::Plain(penalty) => *penalty,
            Self::Adaptive { .. } => Penalty::AdaptiveLasso { costs },
            Self::Groups { sizes, is_exclusive: false } => Penalty::GroupLasso { groups: sizes },
            Self::Groups { sizes, is_exclusive: true } => Penalty::ExclusiveLasso { groups: sizes },
        }
    }
}

/// What a position on a path counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum PathAxis {
    Lambda,
    Steps,
    Time,
}

impl PathMethod {
    /// What a position is called, and the factor that turns it into the user's number.
    pub fn position_unit(&self, rows: usize) -> (PathAxis, f64) {
        match self {
            Self::Ridge | Self::Penalised(_) => (PathAxis::Lambda, rows as f64),
            Self::GradientFlow | Self::TimedFlow { .. } => (PathAxis::Time, 1.0),
            Self::Descent(_) | Self::AdaptiveSteps { .. } => (PathAxis::Steps, 1.0),
        }
    }

    /// Whether the walk passes `position` on its way to `goal`.
    pub fn precedes(&self, position: f64, goal: f64) -> bool {
        if matches!(self, Self::Ridge | Self::Penalised(_)) {
            position > goal
        } else {
            position < goal
        }
    }

    pub fn rule(&self) -> Option<Rule<f64>> {
        match *self {
            Self::Descent(Settings { rule, .. })
            | Self::AdaptiveSteps { rule, .. }
            | Self::TimedFlow { rule, .. } => Some(rule),
            _ => None,
        }
    }

    /// The mix of elastic descent or of the elastic net.
    pub fn alpha(&self) -> Option<f64> {
        match (self.rule(), self) {
            (Some(Rule::Elastic { alpha }), _)
            | (_, &Self::Penalised(OwnedPenalty::Plain(Penalty::ElasticNet { alpha }))) => {
                Some(alpha)
            }
            _ => None,
        }
    }

    /// The same plan with its step size settled, so that every fold takes the same steps.
    pub fn settled(&self, problem: &LeastSquares<'_>) -> Result<Self> {
        let &Self::Descent(settings) = self else { return Ok(self.clone()) };
        let mut scratch = vec![0.0; 2 * problem.moments.len()];
        let step_size = settings.step_size_for(problem.subset, &problem.moments, &mut scratch)?;
        Ok(Self::Descent(Settings { step_size: Some(step_size), ..settings }))
    }

    /// Positions from the empty model to least squares, evenly spaced in their logarithm.
    pub fn positions(&self, problem: &LeastSquares<'_>) -> Result<Vec<f64>> {
        let geometric = |first: f64, range: f64| {
            let ratio = if range > 1.0 { SPACING } else { 1.0 / SPACING };
            (0..=range.log(ratio) as i32).map(|power| first * ratio.powi(power)).collect()
        };
        // The trace of G bounds its eigenvalues.
        let trace = problem.subset.largest_diagonal() * problem.subset.size() as f64;
        Ok(match self {
            Self::Ridge => geometric(100.0 * trace, 1e-16),
            Self::GradientFlow => geometric(0.01 / trace, 1e16),
            Self::TimedFlow { .. } => geometric(0.01 / trace, 1e10),
            Self::Penalised(shape) => {
                let costs = shape.costs(problem)?;
                match shape.penalty(&costs).zeroing_strength(&problem.moments) {
                    // Costs spread the strengths at which weights enter over a far wider range.
                    Some(first) if !costs.is_empty() => geometric(first, PENALTY_RANGE.powi(2)),
                    Some(first) => geometric(first, PENALTY_RANGE),
                    None => geometric(10.0 * trace, PENALTY_RANGE * 1e-3),
                }
            }
            Self::Descent(_) | Self::AdaptiveSteps { .. } => {
                let limit = f64::from(walker::step_limit(problem).min(200_000));
                let next = |&steps: &f64| Some((steps * SPACING).floor().max(steps + 1.0));
                successors(Some(0.0), next).take_while(|&steps| steps <= limit).collect()
            }
        })
    }
}
