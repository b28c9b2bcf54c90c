//! What a model costs on each board, with no compiler or emulator.
//!
//! Each cost is a sum of things [counted](counts) in the model, at the rates in `rates.csv`.
//! `tests/bench/fit_costs.py` fits those rates to what `simulate` measures.

mod counts;

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Board, Model};

/// A header, and then a count's name and its rate on each of [`Board::ALL`].
const RATES: &str = include_str!("rates.csv");

/// An estimate of the [`Figures`](crate::simulate::Figures) of the same names, for the build that
/// the firmware guide recommends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The instructions of the slowest row.
    pub instructions_per_prediction: u64,
    /// The model and the code that it needs.
    pub flash_bytes: u64,
    /// The stack, which is all the RAM that a model takes.
    pub stack_bytes: u64,
}

impl Model {
    /// Estimates what the model costs on `board`.
    pub fn cost(&self, board: Board) -> Cost {
        let column = Board::ALL.iter().take_while(|&&other| other != board).count();
        let counts = self.cost_counts();
        let total = |measure: &str| {
            let terms = RATES.lines().filter(|line| line.starts_with(measure)).filter_map(|line| {
                let (name, rates) = line.split_once(',')?;
                Some(
                    *counts.get(name)? as f64
                        * rates.split(',').nth(column)?.parse::<f64>().ok()?,
                )
            });
            terms.sum::<f64>().round() as u64
        };
        Cost {
            instructions_per_prediction: total(counts::INSTRUCTIONS),
            flash_bytes: self.bytes().len() as u64 + total(counts::FLASH),
            stack_bytes: total(counts::STACK),
        }
    }

    /// What [`cost`](Self::cost) is worked out from. The names may change in any release.
    #[doc(hidden)]
    pub fn cost_counts(&self) -> BTreeMap<String, usize> {
        counts::of(&self.core())
    }
}
