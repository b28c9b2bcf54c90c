//! Learning the kernel from the rows: which inputs matter, how to warp and mix them, and λ.
//!
//! Marginal likelihood tunes each of a few candidates. It often prefers the worse of two kernels,
//! so held-out error picks the winner and has the last word on λ.

mod ascent;
mod candidate;
mod likelihood;
mod parameters;
mod trial;
mod warp;

use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) use ascent::{Ascent, smallest_useful_lambda};
pub(crate) use candidate::KernelCandidate;
pub(crate) use parameters::TermForm;
use rayon::prelude::*;
use smolfit_core::FitError;
use smolfit_core::kernel::Radial;
pub(crate) use trial::held_out_errors;

use self::trial::ValidationCells;
use super::merge::merge_repeats;
use super::ridge::MOST_CENTRES;
use crate::data::Data;
use crate::fit::Progress;

/// With more inputs than this, those that do not matter are dropped before the real search.
const SCREEN_ABOVE: usize = 12;
/// A mix has a number for each pair of inputs, so it is learned for at most this many.
const MOST_MIXED: usize = 32;

/// What the user has fixed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FixedSettings {
    pub radial: Option<Radial>,
    pub lambda: Option<f64>,
    /// Only one term, as few centres cannot carry a second, finer one.
    pub single_term: bool,
}

impl FixedSettings {
    /// The rows to learn from. A fixed λ may be too small to explain why repeats differ, and the
    /// likelihood would bend the whole kernel to do so.
    fn sample(&self, data: &Data) -> Data {
        let sample = data.sample(MOST_CENTRES);
        if self.lambda.is_some() { merge_repeats(&sample).0 } else { sample }
    }
}

/// The best candidate.
#[derive(Clone, Debug)]
pub(crate) struct LearnedKernel {
    pub candidate: KernelCandidate,
    /// The best λ on held-out rows, over the likelihood's.
    lambda_factor: f64,
    /// The mean squared held-out error of an exact fit, on standardised targets.
    pub error: f64,
    given: FixedSettings,
}

impl LearnedKernel {
    /// Learns from standardised `data`.
    pub fn new(
        data: &Data,
        given: FixedSettings,
        progress: Progress<'_>,
    ) -> Result<Self, FitError> {
        let data = &given.sample(data);
        let ascent = Ascent { lambda: given.lambda, ..Ascent::FROM_START };
        let mut candidates = candidates(data, given, screen(data, ascent, progress)?);
        let (done, total) = (AtomicUsize::new(0), candidates.len() * ascent.steps);
        let tick = || progress("learning the kernel", done.fetch_add(1, Ordering::Relaxed), total);
        candidates.par_iter_mut().try_for_each(|candidate| candidate.climb(data, ascent, &tick))?;

        progress("choosing the kernel", 0, 1);
        let richest = &candidates[0];
        let trial = ValidationCells::new(
            data,
            &richest.covariance().finest().map.apply(&data.inputs.select_columns(&richest.inputs)),
        );
        let scored = candidates.into_par_iter().map(|candidate| {
            let mut learned = Self { candidate, lambda_factor: 1.0, error: f64::INFINITY, given };
            learned.error = learned.try_factor(&trial, data, 1.0)?;
            // The likelihood takes a log's slow noise for signal, so its λ may be far off.
            if data.correlation_time.is_some() {
                learned.tune_lambda(&trial, data)?;
            }
            Ok(learned)
        });
        // The trial's rows helped to tune each candidate, which flatters those with more to tune.
        let flattery = |learned: &Self| {
            (0.5 * learned.candidate.parameters.values.len() as f64 / data.rows() as f64).exp()
        };
        let scored = scored.collect::<Result<Vec<_>, FitError>>()?.into_iter();
        let mut best = scored
            .min_by(|a, b| (a.error * flattery(a)).total_cmp(&(b.error * flattery(b))))
            .ok_or(FitError::NoSpread)?;
        if data.correlation_time.is_none() {
            best.tune_lambda(&trial, data)?;
        }
        Ok(best)
    }

    /// Adjusts to `data`, which has more rows than this was learned from.
    pub fn update(&mut self, data: &Data, progress: Progress<'_>) -> Result<(), FitError> {
        let (done, ascent) =
            (AtomicUsize::new(0), Ascent { lambda: self.given.lambda, ..Ascent::UPDATE });
        let tick = || {
            progress("refitting on all rows", done.fetch_add(1, Ordering::Relaxed), ascent.steps)
        };
        self.candidate.climb(&self.given.sample(data), ascent, &tick)
    }

    pub fn lambda(&self) -> f64 {
        self.given.lambda.unwrap_or(self.candidate.lambda() * self.lambda_factor)
    }

    fn try_factor(
        &self,
        trial: &ValidationCells,
        data: &Data,
        factor: f64,
    ) -> Result<f64, FitError> {
        trial.error(
            &data.select_inputs(&self.candidate.inputs),
            &self.candidate.covariance(),
            self.candidate.lambda() * factor,
        )
    }

    /// Walks λ up, or else down, for as long as that clearly helps.
    fn tune_lambda(&mut self, trial: &ValidationCells, data: &Data) -> Result<(), FitError> {
        /// Each try costs a factorisation, so the steps are long, and few.
        const STRIDE: f64 = 3.0;
        const MOST_TRIES: usize = 12;
        /// The likelihood's λ stands unless the squared error falls to this share.
        const CLEAR_GAIN: f64 = 0.995;
        for stride in [STRIDE, STRIDE.recip()].into_iter().filter(|_| self.given.lambda.is_none()) {
            let mut factor = self.lambda_factor;
            for _ in 0..MOST_TRIES {
                factor *= stride;
                if self.candidate.lambda() * factor < smallest_useful_lambda(data.rows()) {
                    break;
                }
                match self.try_factor(trial, data, factor)? {
                    error if error < CLEAR_GAIN * self.error => {
                        (self.lambda_factor, self.error) = (factor, error)
                    }
                    // A λ far below the noise changes almost nothing, so keep searching.
                    error if error < self.error && stride > 1.0 => {}
                    _ => break,
                }
            }
            if self.lambda_factor != 1.0 {
                break;
            }
        }
        Ok(())
    }
}

/// The inputs that are worth a closer look.
fn screen(data: &Data, ascent: Ascent, progress: Progress<'_>) -> Result<Vec<usize>, FitError> {
    let mut inputs: Vec<usize> = (0..data.inputs.columns()).collect();
    // With fewer inputs the next round sees more clearly, and may drop more.
    while inputs.len() > SCREEN_ABOVE {
        let (before, done) = (inputs.len(), AtomicUsize::new(0));
        let mut pilot = KernelCandidate::new(
            &[TermForm { radial: Radial::Matern52, warped: false, mixed: false }],
            data,
            inputs,
            None,
        );
        pilot.climb(data, ascent, &|| {
            progress(
                "finding the inputs that matter",
                done.fetch_add(1, Ordering::Relaxed),
                ascent.steps,
            )
        })?;
        inputs = pilot.relevant_inputs(data);
        if 2 * inputs.len() > before {
            break;
        }
    }
    Ok(inputs)
}

/// The candidates, the richest first.
fn candidates(data: &Data, given: FixedSettings, inputs: Vec<usize>) -> Vec<KernelCandidate> {
    let mixed = (2..=MOST_MIXED).contains(&inputs.len());
    let warped = |radial| TermForm { radial, warped: true, mixed };
    let smooth = |mixed| {
        [TermForm { radial: given.radial.unwrap_or(Radial::Gaussian), warped: false, mixed }]
    };
    let richest = match given.radial {
        Some(radial) => vec![warped(radial)],
        None if given.single_term => vec![warped(Radial::Matern32)],
        // A smooth trend, and rough detail with a geometry of its own.
        None => vec![warped(Radial::Matern52), warped(Radial::Laplace)],
    };
    // A warp's corners spoil a smooth function with little noise, and a mix overfits few rows.
    let mut candidates = vec![
        KernelCandidate::new(&richest, data, inputs.clone(), None),
        KernelCandidate::new(&smooth(mixed), data, inputs.clone(), None),
    ];
    if mixed && data.rows() < 20 * inputs.len().pow(2) {
        candidates.push(KernelCandidate::new(&smooth(false), data, inputs.clone(), None));
    }
    candidates.extend(KernelCandidate::narrow(&smooth(false), data, inputs));
    let all = data.inputs.columns();
    if let Some(whitening) =
        (all <= MOST_MIXED).then(|| candidate::whitening(&data.inputs)).flatten()
    {
        candidates.push(KernelCandidate::new(
            &smooth(true),
            data,
            (0..all).collect(),
            Some(whitening),
        ));
    }
    candidates
}
