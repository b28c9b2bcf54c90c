//! From the settings to the numbers that training uses.

use smolfit_core::optimiser::Method;

use super::trainer::OptimiserSettings;
use crate::fit::{Choice, LambdaRule, OptimiserKind, Options};

/// The units that a pruned model starts from, in its one hidden layer or in each half.
pub fn starting_units(options: &Options) -> usize {
    options.hidden.first().copied().unwrap_or(50)
}

/// The strength that was given, or `None` to choose it on held-out rows.
pub fn strength(choice: Option<Choice<LambdaRule>>) -> Option<f32> {
    choice?.value().map(|value| value as f32)
}

/// The optimiser and rate asked for. `adam_rate` is the model's own rate under Adam.
pub fn pace(options: &Options, adam_rate: f32) -> OptimiserSettings {
    let momentum = options.momentum.map_or(0.9, |momentum| momentum as f32);
    let (method, rate) = match options.optimiser.unwrap_or(OptimiserKind::Adam) {
        // The squares are forgotten quickly, since a whole run is only thousands of steps.
        OptimiserKind::Adam => (Method::Adam { momentum, decay: 0.99 }, adam_rate),
        OptimiserKind::Nesterov => (Method::Nesterov { momentum }, 0.2 * (1.0 - momentum)),
        OptimiserKind::Rmsprop => (Method::RMSPROP, adam_rate / 3.0),
    };
    OptimiserSettings { method, rate: options.step_size.map_or(rate, |rate| rate as f32) }
}
