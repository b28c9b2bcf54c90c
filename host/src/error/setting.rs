//! The names of the settings, as messages spell them.

use std::cell::Cell;
use std::fmt;

use strum::IntoStaticStr;

/// Something that a caller can set, and that an error or a notice may advise changing.
///
/// It displays as its [name](Self::name) in backticks, except within [`spell_settings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is documented where it is set")]
pub enum Setting {
    // Of training.
    Budget,
    MaxError,
    Error,
    Monotone,
    Model,
    Method,
    Kernel,
    Bandwidth,
    Degree,
    Offset,
    Centres,
    Lambda,
    Alpha,
    Penalty,
    Gamma,
    RidgeLambda,
    Loss,
    Validation,
    Path,
    Groups,
    Steps,
    StepSize,
    Momentum,
    Time,
    Speed,
    Floor,
    Folds,
    NoScaling,
    Latent,
    Hidden,
    Activation,
    Jacobian,
    Optimiser,
    Precision,
    // Of reading a file.
    Targets,
    Inputs,
    Missing,
    Sheet,
    DecimalMark,
    // Of building firmware.
    Board,
    Scaled,
}

impl Setting {
    /// The name of the method or field that sets it, such as `max_error`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

type Spelling = fn(Setting) -> String;

thread_local! {
    // `Display` passes no context to nested values, so they read the spelling from here.
    static SPELLING: Cell<Option<Spelling>> = const { Cell::new(None) };
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match SPELLING.get() {
            Some(spelling) => f.write_str(&spelling(*self)),
            None => write!(f, "`{}`", self.name()),
        }
    }
}

/// The text of an error or a notice, for a program that has names of its own for the settings.
///
/// ```
/// use smolfit::{Options, spell_settings};
///
/// let error = Options::builder().folds(1).build().unwrap_err();
/// assert!(error.to_string().starts_with("`folds` must be"));
/// let text = spell_settings(&error, |setting| setting.name().to_uppercase());
/// assert!(text.starts_with("FOLDS must be"));
/// ```
pub fn spell_settings(message: &dyn fmt::Display, spelling: fn(Setting) -> String) -> String {
    let outer = SPELLING.replace(Some(spelling));
    let text = message.to_string();
    SPELLING.set(outer);
    text
}
