//! The largest error that is acceptable, as data sheets write it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::data::Yardstick;
use crate::math::range;
use crate::model::Model;
use crate::text::rounded;

/// The largest acceptable error, written as `0.5`, `2%` or `0.1%FS`.
///
/// ```
/// use smolfit::Tolerance;
///
/// assert_eq!("0.5".parse(), Ok(Tolerance::Absolute(0.5)));
/// assert_eq!("2 %".parse(), Ok(Tolerance::PercentOfReading(2.0)));
/// assert_eq!("±0.1% fs".parse(), Ok(Tolerance::PercentOfRange(0.1)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tolerance {
    /// In the target's units.
    Absolute(f64),
    /// In percent of the reading.
    PercentOfReading(f64),
    /// In percent of the range of the training targets: the full scale.
    PercentOfRange(f64),
}

impl Tolerance {
    /// The error that is allowed, in units of the [`yardstick`](Self::yardstick).
    pub(crate) fn amount(self) -> f64 {
        match self {
            Self::Absolute(amount) => amount,
            Self::PercentOfReading(percent) | Self::PercentOfRange(percent) => percent / 100.0,
        }
    }

    /// The tolerance of this kind that allows another `amount`.
    pub(crate) fn with_amount(self, amount: f64) -> Self {
        match self {
            Self::Absolute(_) => Self::Absolute(amount),
            Self::PercentOfReading(_) => Self::PercentOfReading(100.0 * amount),
            Self::PercentOfRange(_) => Self::PercentOfRange(100.0 * amount),
        }
    }

    /// What it measures the errors of these training `targets` by, which count from an `origin`.
    pub(crate) fn yardstick(
        self,
        targets: impl Iterator<Item = f64> + Clone,
        origin: f64,
    ) -> Yardstick {
        match (self, range(targets.clone())) {
            // A target has an origin only if all its values are close to that.
            (Self::PercentOfReading(_), _) if origin != 0.0 => {
                Yardstick { is_relative: false, floor: origin.abs() }
            }
            (Self::PercentOfReading(_), _) => Yardstick::relative(targets),
            (Self::PercentOfRange(_), [low, high]) if high > low => {
                Yardstick { is_relative: false, floor: high - low }
            }
            _ => Yardstick::default(),
        }
    }

    /// The same for each output of a `model`, which knows only the range of its targets.
    pub(crate) fn yardsticks_of(self, model: &Model) -> Vec<Yardstick> {
        let outputs = model.core().envelope().outputs.iter().zip(model.yardsticks());
        let yardsticks =
            outputs.zip(model.schema().target_origins()).map(|((output, own), origin)| {
                match (self, [output.span.low, output.span.high].map(f64::from)) {
                    (Self::PercentOfReading(_), _) if own.is_relative => own,
                    // Treat a range that ends at zero like one that changes sign.
                    (Self::PercentOfReading(_), [low, high]) if low * high == 0.0 => {
                        self.yardstick([low - high, high - low].into_iter(), origin)
                    }
                    (_, ends) => self.yardstick(ends.into_iter(), origin),
                }
            });
        yardsticks.collect()
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, unit) = match *self {
            Self::Absolute(amount) => (amount, ""),
            Self::PercentOfReading(percent) => (percent, "%"),
            Self::PercentOfRange(percent) => (percent, "%FS"),
        };
        write!(f, "{}{unit}", rounded(number))
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.replace([' ', '±'], "").to_lowercase();
        let (number, unit) = text.split_at(text.find('%').unwrap_or(text.len()));
        match (number.parse(), unit) {
            (Ok(amount), "") => Ok(Self::Absolute(amount)),
            (Ok(percent), "%") => Ok(Self::PercentOfReading(percent)),
            (Ok(percent), "%fs") => Ok(Self::PercentOfRange(percent)),
            _ => {
                Err("give 0.5 in the target's units, 2% of the reading, or 0.1%FS of its range"
                    .into())
            }
        }
    }
}
