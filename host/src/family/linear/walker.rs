//! Every linear method as a walk from the empty model towards least squares.

use smolfit_core::descent::{self, Descent};
use smolfit_core::flow::{self, Flow};
use smolfit_core::gram::Gram;
use smolfit_core::penalty::Penalty;
use smolfit_core::proximal::{self, Proximal};

use super::active_set::ActiveSet;
use super::design::LeastSquares;
use super::plan::PathMethod;
use super::ridge;
use crate::error::Result;
use crate::math::simd::vectorised;
use crate::math::spectrum::{Spectrum, flow_gain, ridge_gain};

/// The optimality that a fit must reach, as a share of max|b|: on the way, and where it ends.
const PASSING_TOLERANCE: f64 = 1e-6;
const FINAL_TOLERANCE: f64 = 1e-10;
/// The multiplications after which an iterative fit gives up: some seconds' worth.
const MAX_WORK: usize = 20_000_000_000;

/// A fit in progress. By its [`PathMethod`], its position is λ/n, a number of steps, or a time.
pub trait PathSolver: Send {
    /// Goes on to `position`, and says whether there is anything beyond it.
    fn reach(&mut self, position: f64) -> Result<bool>;

    fn weights(&self) -> &[f64];

    /// Makes the current fit as exact as it can be. False if that is not exact enough.
    fn finish(&mut self) -> Result<bool> {
        Ok(true)
    }

    /// The sum of the step sizes, for a descent.
    fn time(&self) -> Option<f64> {
        None
    }
}

/// The most steps that an iterative fit of `problem` takes.
pub fn step_limit(problem: &LeastSquares<'_>) -> u32 {
    let (rows, size) = (problem.subset.rows(), problem.subset.size());
    (MAX_WORK / (size * size.min(2 * rows))).clamp(1000, 2_000_000) as u32
}

/// Starts `plan` on `problem`. The walker keeps its state in `memory`.
pub fn start<'a>(
    plan: &'a PathMethod,
    problem: &'a LeastSquares<'a>,
    memory: &'a mut Vec<f64>,
) -> Result<Box<dyn PathSolver + 'a>> {
    let (gram, moments, size) = (problem.subset, &problem.moments[..], problem.moments.len());
    Ok(match *plan {
        PathMethod::Ridge => Box::new(SpectralFilter::new(problem, ridge_gain)?),
        PathMethod::GradientFlow => Box::new(SpectralFilter::new(problem, flow_gain)?),
        PathMethod::Descent(settings) => {
            memory.resize(descent::workspace_len(size), 0.0);
            Box::new(FixedSteps {
                problem,
                descent: Descent::new(gram, moments, settings, memory)?,
                steps: 0,
            })
        }
        PathMethod::AdaptiveSteps { rule, share } | PathMethod::TimedFlow { rule, share } => {
            memory.resize(flow::workspace_len(size), 0.0);

            let flow = Flow::new(gram, moments, rule, share, memory)?;
            let walk = AdaptiveSteps { problem, flow, steps: 0 };
            match plan {
                PathMethod::TimedFlow { .. } => Box::new(TimedFlow { walk, share, stage: 1 }),
                _ => Box::new(walk),
            }
        }
        PathMethod::Penalised(ref shape) => {
            *memory = shape.costs(problem)?;
            let cost_count = memory.len();
            memory.resize(cost_count + proximal::workspace_len(size), 0.0);
            let (costs, workspace) = memory.split_at_mut(cost_count);
            let penalty = shape.penalty(costs);
            let exact = match penalty {
                Penalty::Lasso => Some(ActiveSet::new(problem, vec![1.0; size], 0.0)),
                Penalty::ElasticNet { alpha } => {
                    Some(ActiveSet::new(problem, vec![alpha; size], 1.0 - alpha))
                }
                Penalty::AdaptiveLasso { costs } => {
                    Some(ActiveSet::new(problem, costs.to_vec(), 0.0))
                }
                _ => None,
            };
            Box::new(Penalised {
                problem,
                exact,
                proximal: Proximal::new(gram, moments, penalty, 0.0, workspace)?,
            })
        }
    })
}

struct SpectralFilter {
    spectrum: Spectrum,
    /// From the position and an eigenvalue.
    gain: fn(f64, f64) -> f64,
    weights: Vec<f64>,
}

impl SpectralFilter {
    fn new(problem: &LeastSquares<'_>, gain: fn(f64, f64) -> f64) -> Result<Self> {
        Ok(Self { spectrum: ridge::spectrum(problem)?, gain, weights: Vec::new() })
    }
}

impl PathSolver for SpectralFilter {
    fn reach(&mut self, position: f64) -> Result<bool> {
        let gain = |value| (self.gain)(position, value);
        self.weights = self.spectrum.filter(gain).col_as_slice(0).to_vec();
        Ok(self
            .spectrum
            .eigen
            .values
            .first()
            .is_some_and(|&least| gain(least) * least < 1.0 - 1e-7))
    }

    fn weights(&self) -> &[f64] {
        &self.weights
    }
}

struct FixedSteps<'a> {
    problem: &'a LeastSquares<'a>,
    descent: Descent<'a, f64>,
    steps: u32,
}

impl PathSolver for FixedSteps<'_> {
    fn reach(&mut self, steps: f64) -> Result<bool> {
        while f64::from(self.steps) < steps {
            self.descent.step(self.problem.subset)?;
            self.steps += 1;
        }
        Ok(true)
    }

    fn weights(&self) -> &[f64] {
        self.descent.weights()
    }

    fn time(&self) -> Option<f64> {
        Some(f64::from(self.steps) * self.descent.step_size())
    }
}

struct AdaptiveSteps<'a> {
    problem: &'a LeastSquares<'a>,
    flow: Flow<'a, f64>,
    steps: u32,
}

impl AdaptiveSteps<'_> {
    /// Steps until the time `until`, and says whether `limit` steps in all came first.
    fn advance(&mut self, until: f64, limit: u32) -> bool {
        vectorised(
            #[inline(always)]
            || {
                while self.steps < limit && self.flow.step(self.problem.subset, until) {
                    self.steps += 1;
                }
            },
        );
        self.steps >= limit
    }
}

impl PathSolver for AdaptiveSteps<'_> {
    fn reach(&mut self, steps: f64) -> Result<bool> {
        Ok(self.advance(f64::INFINITY, steps as u32))
    }

    fn weights(&self) -> &[f64] {
        self.flow.weights()
    }

    fn time(&self) -> Option<f64> {
        Some(self.flow.time())
    }
}

/// A flow to a given time. If it proves too stiff for its steps, they grow tenfold, stage by stage.
struct TimedFlow<'a> {
    walk: AdaptiveSteps<'a>,
    share: f64,
    stage: u32,
}

impl PathSolver for TimedFlow<'_> {
    fn reach(&mut self, time: f64) -> Result<bool> {
        const STAGES: u32 = 4;
        let per_stage = step_limit(self.walk.problem) / STAGES;
        while self.walk.advance(time, self.stage * per_stage) && self.stage < STAGES {
            (self.stage, self.share) = (self.stage + 1, self.share * 10.0);
            self.walk.flow.set_share(self.share)?;
        }
        Ok(self.walk.flow.time() >= time)
    }

    fn weights(&self) -> &[f64] {
        self.walk.weights()
    }

    fn finish(&mut self) -> Result<bool> {
        Ok(self.stage == 1)
    }

    fn time(&self) -> Option<f64> {
        self.walk.time()
    }
}

/// The active-set method for as long as it applies, and the proximal solver otherwise.
struct Penalised<'a> {
    problem: &'a LeastSquares<'a>,
    exact: Option<ActiveSet<'a>>,
    proximal: Proximal<'a, f64>,
}

impl PathSolver for Penalised<'_> {
    fn reach(&mut self, strength: f64) -> Result<bool> {
        let gram = self.problem.subset;
        if let Some(exact) = &mut self.exact {
            let scale = self.problem.moments.iter().fold(0.0, |largest, b| b.abs().max(largest));
            if exact.solve(strength, FINAL_TOLERANCE * scale).is_some() {
                return Ok(true);
            }
            self.proximal.start_from(gram, &exact.weights);
            self.exact = None;
        }
        self.proximal.set_lambda(strength)?;
        let tolerance =
            PASSING_TOLERANCE.min(strength / gram.largest_diagonal() * 1e-2).max(FINAL_TOLERANCE);
        self.proximal.solve(gram, tolerance, step_limit(self.problem).min(100_000) / 20)?;
        Ok(true)
    }

    fn weights(&self) -> &[f64] {
        self.exact.as_ref().map_or(self.proximal.weights(), |exact| &exact.weights)
    }

    fn finish(&mut self) -> Result<bool> {
        let limit = step_limit(self.problem);
        Ok(self.exact.is_some()
            || self.proximal.solve(self.problem.subset, FINAL_TOLERANCE, limit)?
            || self.proximal.is_optimal(PASSING_TOLERANCE))
    }
}
