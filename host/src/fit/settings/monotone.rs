//! An input along which the prediction must never turn back.

use std::convert::Infallible;
use std::str::FromStr;

use serde::Serialize;

/// An input along which the prediction never turns back, written as `adc`, `adc:up` or `adc:down`.
///
/// ```
/// use smolfit::{Direction, Monotone};
///
/// let Ok(falling) = "adc:down".parse::<Monotone>();
/// assert_eq!((&*falling.input, falling.direction), ("adc", Some(Direction::Down)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Monotone {
    /// The input's name.
    pub input: String,
    /// If it is left out, the rows decide.
    pub direction: Option<Direction>,
}

/// The way that a prediction goes as an input rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(ascii_case_insensitive)]
pub enum Direction {
    /// It never falls.
    Up,
    /// It never rises.
    Down,
}

impl FromStr for Monotone {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let directed =
            text.rsplit_once(':').and_then(|(input, end)| Some((input, Some(end.parse().ok()?))));
        let (input, direction) = directed.unwrap_or((text, None));
        Ok(Self { input: input.into(), direction })
    }
}
