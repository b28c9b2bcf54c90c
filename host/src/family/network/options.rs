//! The flags that only networks take.

use smolfit_core::model::network::MAX_LAYERS;
use smolfit_core::optimiser::Method;

use super::trainer::Pace;
use crate::error::{Error, Result};
use crate::fit::{Choice, LambdaRule, NetworkOptions, OptimiserKind, Options};

/// The most units in a layer, hidden or latent.
pub const MOST_UNITS: usize = 1024;
const MOST_HIDDEN_LAYERS: usize = MAX_LAYERS - 1;

impl NetworkOptions {
    pub(super) fn hidden_layers(&self) -> Result<&[usize]> {
        let fits = self.hidden.iter().all(|units| (1..=MOST_UNITS).contains(units));
        if fits && self.hidden.len() <= MOST_HIDDEN_LAYERS {
            return Ok(&self.hidden);
        }
        Err(Error::Usage(format!(
            "--hidden takes up to {MOST_HIDDEN_LAYERS} layers of 1 to {MOST_UNITS} units"
        )))
    }

    /// The units that a pruned model starts from, in its one hidden layer or in each half.
    pub(super) fn starting_units(&self) -> Result<usize> {
        match self.hidden_layers()? {
            [] => Ok(50),
            &[units] => Ok(units),
            _ => Err(Error::Usage(
                "this model has one hidden layer; give --hidden one number".into(),
            )),
        }
    }
}

/// The strength given by `--flag`, or `None` to choose it on held-out rows.
pub fn strength(choice: Option<Choice<LambdaRule>>, flag: &str) -> Result<Option<f32>> {
    match choice {
        None | Some(Choice::Rule(LambdaRule::Cv)) => Ok(None),
        Some(Choice::Value(value)) if (0.0..=1e6).contains(&value) => Ok(Some(value as f32)),
        _ => Err(Error::Usage(format!("for this model, --{flag} is cv or a number from 0 to 1e6"))),
    }
}

/// The optimiser and rate asked for. `adam_rate` is the model's own rate under Adam.
pub fn pace(options: &Options, adam_rate: f32) -> Result<Pace> {
    let momentum = options.momentum.map_or(0.9, |momentum| momentum as f32);
    if !(0.0..1.0).contains(&momentum) {
        return Err(Error::Usage("--momentum must be at least 0 and below 1".into()));
    }
    let (method, rate) = match options.network.optimiser.unwrap_or(OptimiserKind::Adam) {
        // The squares are forgotten quickly, since a whole run is only thousands of steps.
        OptimiserKind::Adam => (Method::Adam { momentum, decay: 0.99 }, adam_rate),
        OptimiserKind::Nesterov => (Method::Nesterov { momentum }, 0.2 * (1.0 - momentum)),
        OptimiserKind::Rmsprop if options.momentum.is_none() => (Method::RMSPROP, adam_rate / 3.0),
        OptimiserKind::Rmsprop => {
            return Err(Error::Usage("--momentum does not apply to rmsprop; leave it out".into()));
        }
    };
    let rate = options.step_size.map_or(rate, |rate| rate as f32);
    if !rate.is_finite() || rate <= 0.0 {
        return Err(Error::Usage("--step-size must be a number above 0".into()));
    }
    Ok(Pace { method, rate })
}
