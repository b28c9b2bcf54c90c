//! Following a drifting sensor, from occasional reference readings.
//!
//! A [`Corrector`] adds `trust · wᵀz` to one output of any model, where z holds 1, the model's own
//! output and its inputs, each scaled by its training range. A Kalman filter follows w as a random
//! walk. `trust` is the probability that the filter foretells the readings better than the bare
//! model does, so a sensor that does not drift is left alone. Where the model's errors are relative,
//! so is the correction.
//!
//! ```
//! use smolfit_core::{Model, recalibration::Corrector};
//! # use smolfit_core::{kernel::Kernel, train::{Trainer, workspace_len}};
//! # let mut trainer = Trainer::<f32, 4, 1, { workspace_len(4, 1) }>::new();
//! # for volts in [0.0, 1.0, 2.0, 3.0] { trainer.push([volts], 10.0 * volts)?; }
//! # let model: Model = Model::load(trainer.problem()?.ridge(Kernel::linear(), 0.0)?)?;
//!
//! let mut corrector = Corrector::new(&model, 0)?;
//! let (volts, mut celsius) = ([2.0], [0.0]);
//! let _ = model.predict(&volts, &mut celsius, &mut [0.0])?; // 20 °C
//! for _ in 0..20 {
//!     corrector.update(&model, &volts, celsius[0], 23.0)?; // but a reference reads 23 °C
//! }
//! let estimate = corrector.correct(&model, &volts, celsius[0])?;
//! assert!((estimate.value - 23.0).abs() < estimate.interval.min(0.5));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```

use nalgebra::{SMatrixView, SMatrixViewMut, SVector};
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, transmute};

use crate::learn::noise::{Noise, clip};
use crate::learn::saved::{RestoreError, Seal};
use crate::math::Real;
use crate::model::{Envelope, Model, Span};

/// The entries of z: 1, the model's output, and ten for the inputs. Further inputs share those ten.
const FEATURES: usize = 12;
type Vector = SVector<f32, FEATURES>;

// Variances are in units of the noise's, so the filter's gain does not depend on the noise.
/// Of each weight, before any reading.
const PRIOR: f32 = 0.3;
/// Of each weight's step between two readings.
const WANDER: f32 = 0.004;
/// What is kept of the covariance at each reading. It bounds the directions that no reading tests.
const RETAINED: f32 = 0.998;
/// Of the offset, when the readings have jumped.
const JUMP: f32 = 1000.0;

/// A reading counts for no more than this many mean absolute errors…
const GATE: f32 = 4.0;
/// …unless so many in a row lie beyond that on one side, which is a jump.
const JUMP_AFTER: u32 = 3;
/// The chance, at each reading, that drift starts or ends.
const SWITCH: f32 = 0.003;
/// Half a 90% interval over the mean absolute error, for normal errors.
const INTERVAL: f32 = 2.06;
/// The smallest error and the largest, in the [`Forecast`]'s unit.
const ERROR_RANGE: (f32, f32) = (1e-6, 1e6);
const MAGIC: [u8; 4] = *b"SMRC";

/// Why a corrector refuses. It is then unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum CorrectError {
    /// The corrector was made for another model.
    #[error("the corrector belongs to another model")]
    OtherModel,
    /// The model has no such output, or takes another number of inputs.
    #[error("the model has no such output, or takes another number of inputs")]
    Mismatched,
    /// A number is NaN or infinite.
    #[error("an input, the prediction or the reference is NaN or infinite")]
    NotFinite,
}

/// A corrected prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Estimate {
    /// The best guess.
    pub value: f32,
    /// About nine reference readings in ten fall within this of the value.
    pub interval: f32,
}

/// What has been learned of the drift of one output of one model. Its size is fixed.
#[derive(Clone, Debug, PartialEq)]
pub struct Corrector(State);

/// A stored format: docs/field-learning.md lays it out.
#[derive(Clone, Debug, PartialEq, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct State {
    model: u32,
    output: u32,
    /// The readings in a row that lay beyond the gate, with the sign of their side.
    streak: i32,
    trust: f32,
    /// Of the bare model's errors.
    bare: Noise,
    /// Of the filter's errors, each over its forecast deviation.
    noise: Noise,
    weights: [f32; FEATURES],
    covariance: [f32; FEATURES * FEATURES],
}

/// What the filter expects at one point.
struct Forecast {
    /// The unit of everything else: a quarter of the output's range, or the size of the prediction
    /// where errors are relative.
    unit: f32,
    correction: f32,
    /// Pz
    leverage: Vector,
    /// 1 + zᵀPz: the variance of a reading about the correction.
    variance: f32,
}

impl Corrector {
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const SAVED_LEN: usize = size_of::<Seal>() + size_of::<State>();

    /// A corrector for the model's `output`, from 0, that corrects nothing yet.
    #[inline]
    pub fn new<F>(model: &Model<'_, F>, output: usize) -> Result<Self, CorrectError> {
        let trained = model.envelope().outputs.get(output).ok_or(CorrectError::Mismatched)?;
        let mut state = State::new_zeroed();
        (state.model, state.output, state.trust) = (model.checksum(), output as u32, 0.05);
        state.covariance.iter_mut().step_by(FEATURES + 1).for_each(|variance| *variance = PRIOR);
        let level = match model.envelope().relative(output) {
            Some(relative) => Some(relative.interval / INTERVAL),
            None => trained.interval().map(|interval| interval / INTERVAL / quarter(trained.span)),
        };
        state.noise = match level {
            Some(level) => {
                Noise { level: level.larger(ERROR_RANGE.0), evidence: Noise::MEMORY / 2.0 }
            }
            // A twentieth of the range, which the first reading replaces.
            None => Noise { level: 0.2, evidence: 0.0 },
        };
        state.bare = state.noise;
        Ok(Self(state))
    }

    /// Corrects what `model` has `predicted` from `inputs`.
    #[inline]
    pub fn correct<F>(
        &self,
        model: &Model<'_, F>,
        inputs: &[f32],
        predicted: f32,
    ) -> Result<Estimate, CorrectError> {
        let State { trust, bare, noise, .. } = self.0;
        let Forecast { unit, correction, variance, .. } =
            self.0.forecast(model.checksum(), model.envelope(), inputs, predicted)?;
        // The variance of a mixture of the bare model and the corrected one.
        let (bare, filtered) = (bare.level * bare.level, noise.level * noise.level * variance);
        let within = INTERVAL * INTERVAL * ((1.0 - trust) * bare + trust * filtered);
        let between = trust * (1.0 - trust) * correction * correction;
        let value = predicted + unit * trust * correction;
        let interval = unit * Real::sqrt(within + between);
        require_finite([value, interval]).map(|()| Estimate { value, interval })
    }

    /// Learns from a `reference` reading of what `model` has `predicted` from `inputs`.
    #[inline]
    pub fn update<F>(
        &mut self,
        model: &Model<'_, F>,
        inputs: &[f32],
        predicted: f32,
        reference: f32,
    ) -> Result<(), CorrectError> {
        require_finite([reference])?;
        let forecast = self.0.forecast(model.checksum(), model.envelope(), inputs, predicted)?;
        self.0.learn(&forecast, clip((reference - predicted) / forecast.unit, ERROR_RANGE.1));
        Ok(())
    }

    /// The state, with a checksum, for flash.
    pub fn to_bytes(&self) -> [u8; Self::SAVED_LEN] {
        #[derive(IntoBytes)]
        #[repr(C)]
        struct Saved(Seal, State);
        transmute!(Saved(Seal::new(MAGIC, self.0.as_bytes()), self.0.clone()))
    }

    /// Carries on from [`to_bytes`](Self::to_bytes), with the same bits, if `model` is the same.
    pub fn from_bytes<F>(model: &Model<'_, F>, bytes: &[u8]) -> Result<Self, RestoreError> {
        let state =
            State::read_from_bytes(Seal::open(MAGIC, bytes)?).map_err(|_| RestoreError::Damaged)?;
        if state.model == model.checksum() { Ok(Self(state)) } else { Err(RestoreError::Foreign) }
    }
}

impl State {
    fn forecast(
        &self,
        model: u32,
        envelope: &Envelope<'_>,
        inputs: &[f32],
        predicted: f32,
    ) -> Result<Forecast, CorrectError> {
        if model != self.model {
            return Err(CorrectError::OtherModel);
        }
        let output = envelope.outputs.get(self.output as usize);
        let output = output.filter(|_| inputs.len() == envelope.inputs.len());
        let span = output.ok_or(CorrectError::Mismatched)?.span;
        require_finite(inputs.iter().copied().chain([predicted]))?;

        let mut features = [0.0; FEATURES];
        let [one, own, shared @ ..] = &mut features;
        (*one, *own) = (1.0, standardise(predicted, span));
        for (inputs, spans) in inputs.chunks(shared.len()).zip(envelope.inputs.chunks(shared.len()))
        {
            for ((feature, &input), &span) in shared.iter_mut().zip(inputs).zip(spans) {
                *feature += standardise(input, span);
            }
        }
        if inputs.len() > shared.len() {
            let factor = Real::sqrt(shared.len() as f32 / inputs.len() as f32);
            shared.iter_mut().for_each(|feature| *feature *= factor);
        }

        let features = Vector::from(features);
        let leverage =
            SMatrixView::<f32, FEATURES, FEATURES>::from_slice(&self.covariance) * features;
        let relative = envelope.relative(self.output as usize);
        Ok(Forecast {
            unit: relative.map_or(quarter(span), |relative| {
                relative.size(predicted).larger(f32::MIN_POSITIVE)
            }),
            correction: Vector::from(self.weights).dot(&features),
            leverage,
            variance: 1.0 + features.dot(&leverage).larger(0.0),
        })
    }

    /// Takes in the bare model's `error`.
    fn learn(&mut self, forecast: &Forecast, error: f32) {
        let Forecast { correction, mut leverage, mut variance, .. } = *forecast;
        let (mut innovation, deviation) = (error - correction, Real::sqrt(variance));
        let surprise = innovation / deviation;

        // Bayes' rule between the bare model and the filter, with Student's t of 4 degrees.
        // Errors are limited, so that a wild reading favours neither of the two.
        let misfit =
            |error: f32, level: f32| 4.0 + ((error / level) * (error / level)).at_most(GATE * GATE);
        let (bare, filtered) = (self.bare.level, self.noise.level * deviation);
        let ratio = misfit(error, bare) / misfit(innovation, filtered);
        let weight = self.trust * ratio * ratio * Real::sqrt(ratio) * bare / filtered;
        self.trust = SWITCH + (1.0 - 2.0 * SWITCH) * weight / (weight + 1.0 - self.trust);

        self.bare.observe(error, GATE, ERROR_RANGE.0);
        let gated = self.noise.observe(surprise, GATE, ERROR_RANGE.0);
        let side = (surprise - gated).sign() as i32;
        self.streak =
            if side == self.streak.signum() { self.streak.saturating_add(side) } else { side };
        if self.streak.unsigned_abs() < JUMP_AFTER {
            innovation = gated * deviation;
        } else {
            // The offset's feature is 1, so its variance passes straight into both.
            let ([offset_variance, ..], [[offset_leverage, ..]]) =
                (&mut self.covariance, &mut leverage.data.0);
            [offset_variance, offset_leverage, &mut variance]
                .into_iter()
                .for_each(|it| *it += JUMP);
            (self.streak, self.trust) = (0, 1.0 - SWITCH);
        }

        self.weights = (Vector::from(self.weights) + leverage * (innovation / variance)).into();
        // As the product of a vector with itself, the change is symmetric to the last bit.
        let root = leverage * Real::sqrt(RETAINED / variance);
        SMatrixViewMut::<f32, FEATURES, FEATURES>::from_slice(&mut self.covariance)
            .ger(-1.0, &root, &root, RETAINED);
        self.covariance.iter_mut().step_by(FEATURES + 1).for_each(|variance| *variance += WANDER);
    }
}

fn require_finite(values: impl IntoIterator<Item = f32>) -> Result<(), CorrectError> {
    if values.into_iter().all(Real::is_finite) { Ok(()) } else { Err(CorrectError::NotFinite) }
}

/// A quarter of the span, which is about a standard deviation. A constant has its own size.
fn quarter(Span { low, high }: Span) -> f32 {
    let quarter = 0.25 * high - 0.25 * low;
    if quarter > 0.0 { quarter } else { high.abs().larger(1.0) }
}

/// Maps the span to ±2. Far beyond it, a straight line would mislead, so it levels off.
fn standardise(value: f32, span: Span) -> f32 {
    clip((value - span.low) / quarter(span) - 2.0, 6.0)
}
