//! Fitting every parameter by Levenberg-Marquardt. On data with next to no noise it reaches errors
//! that Adam never does, however collinear the inputs.

use super::Surface;
use super::moments::Moments;
use super::pass::DerivativeSink;
use crate::math::lanes::{CHUNKS, Lanes, Vector, splat};
use crate::math::linalg::{Mat, Par, cholesky, solve_cholesky};
use crate::math::minibatches::Minibatches;

/// The [`Marquardt::rounding`] of a model that ships in `f32`.
pub const F32_ROUNDING: f64 = 1e-14;
/// It fits this many rows for each parameter. With so little noise, more would add only time.
const ROWS_PER_PARAMETER: usize = 8;
/// The prior counts for this much: close fits need larger parameters than it expects.
const PRIOR: f64 = 0.1;
/// However few the parameters, it fits this many rows, so that they cover the inputs' range.
const FEWEST_ROWS: usize = 2048;

/// How the damping moves between short steps down the gradient and those of Gauss-Newton.
struct Damping {
    /// It starts low, since Adam has come near a minimum already.
    first: f64,
    /// A good step divides it by this. A bad one multiplies it by more, so that it cannot cycle.
    fall: f64,
    rise: f64,
    /// Any less is lost in the rounding of `f64`.
    least: f64,
    /// A damping this large means that no step helps.
    most: f64,
}

const DAMPING: Damping = Damping { first: 1e-4, fall: 3.0, rise: 4.0, least: 1e-15, most: 1e3 };

/// The settings of one fit.
#[derive(Clone, Copy, Debug)]
pub struct Marquardt {
    pub iterations: usize,
    /// The variance of the rounding error in one bump's value, in the format that will ship. As a
    /// penalty it keeps heights from growing large and cancelling.
    pub rounding: f64,
}

impl Marquardt {
    /// Lowers the squared error of `surface` on `sample`, plus the prior.
    pub fn run(&self, surface: &mut Surface, sample: &Minibatches) {
        let rows =
            (ROWS_PER_PARAMETER * surface.parameters.len()).max(FEWEST_ROWS).min(sample.rows);
        let (mut error, mut damping) = (surface.error(sample, rows), DAMPING.first);
        for _ in 0..self.iterations {
            let weight = PRIOR * error / rows as f64 + self.rounding;
            let penalties: Vec<f64> =
                surface.size.roles().map(|role| weight * f64::from(role.precision())).collect();
            let penalty = |surface: &Surface| -> f64 {
                let pairs = surface.parameters.iter().zip(&penalties);
                pairs.map(|(&value, penalty)| penalty * f64::from(value).powi(2)).sum()
            };
            let moments = normal_equations(surface, sample, rows);
            loop {
                if let Some(trial) = step(surface, &moments, &penalties, damping) {
                    let trial_error = trial.error(sample, rows);
                    if trial_error + penalty(&trial) < error + penalty(surface) {
                        (*surface, error, damping) =
                            (trial, trial_error, (damping / DAMPING.fall).max(DAMPING.least));
                        break;
                    }
                }
                damping *= DAMPING.rise;
                if damping > DAMPING.most {
                    return;
                }
            }
        }
    }
}

/// The surface after the step −(JᵀJ + penalties + damping)⁻¹ (Jᵀe + penalties · parameters).
fn step(surface: &Surface, moments: &Moments, penalties: &[f64], damping: f64) -> Option<Surface> {
    let count = penalties.len();
    let (mut factor, mut step) = (moments.leading(count), Mat::zeros(count, 1));
    for (at, (penalty, &parameter)) in penalties.iter().zip(&surface.parameters).enumerate() {
        factor[(at, at)] += penalty + damping;
        step[(at, 0)] = moments.mean(at, count) + penalty * f64::from(parameter);
    }
    cholesky(factor.as_mut(), Par::Seq).ok()?;
    solve_cholesky(factor.as_ref(), step.as_mut(), Par::Seq);
    let mut moved = surface.clone();
    for (parameter, step) in moved.parameters.iter_mut().zip(step.col_as_slice(0)) {
        *parameter = (f64::from(*parameter) - step) as f32;
    }
    Some(moved)
}

/// The moments of the Jacobian's columns and, last, of the errors.
fn normal_equations(surface: &Surface, sample: &Minibatches, rows: usize) -> Moments {
    let count = surface.parameters.len();
    let (mut jacobian, mut moments) = (Jacobian(vec![splat(0.0); count]), Moments::new(count + 1));
    surface.sweep(sample.first(rows), |pass, batch| {
        for (output, errors) in pass.seeds.clone().into_iter().enumerate() {
            pass.differentiate(surface, batch, output, &mut jacobian);
            moments.add(jacobian.0.iter().copied().chain([errors]));
        }
    });
    moments
}

/// Keeps every row's derivative by each parameter.
pub struct Jacobian(pub Vec<Lanes>);

impl DerivativeSink for Jacobian {
    #[inline(always)]
    fn put<const N: usize>(
        &mut self,
        first: usize,
        factors: [f32; N],
        mut pairs: impl FnMut(usize) -> [(Vector, Vector); N],
    ) {
        for chunk in 0..CHUNKS {
            for (at, (a, b)) in pairs(chunk).into_iter().enumerate() {
                self.0[first + at][chunk] = a * b * Vector::splat(factors[at]);
            }
        }
    }
}
