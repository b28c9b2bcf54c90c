//! A setting that is a number or a rule.

use std::fmt::Display;
use std::str::FromStr;

use strum::VariantArray;

/// A number, or a rule that finds one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice<Rule> {
    /// Use this.
    Value(f64),
    /// Choose so.
    Rule(Rule),
}

impl<Rule> Choice<Rule> {
    /// The number, if one was given.
    pub(crate) fn value(self) -> Option<f64> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

impl<Rule: Display + FromStr + VariantArray> FromStr for Choice<Rule> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self::Value).or_else(|_| text.parse().map(Self::Rule)).map_err(|_| {
            let rules: Vec<String> = Rule::VARIANTS.iter().map(Rule::to_string).collect();
            format!("give a number, or one of {}", rules.join(", "))
        })
    }
}
