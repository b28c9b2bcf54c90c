//! Pass or fail: whether every row is within a tolerance.

use maud::{Markup, html};

use super::page::grouped;
use crate::data::Yardstick;
use crate::fit::Tolerance;
use crate::model::Model;

/// A running count of the rows that miss a tolerance.
pub struct Acceptance {
    tolerance: Tolerance,
    yardsticks: Vec<Yardstick>,
    rows: usize,
    failed: usize,
    /// The largest error by the yardsticks, and its line.
    worst: (f64, u64),
}

impl Acceptance {
    pub fn new(model: &Model, tolerance: Tolerance) -> Self {
        Self {
            tolerance,
            yardsticks: tolerance.yardsticks_of(model),
            rows: 0,
            failed: 0,
            worst: (0.0, 0),
        }
    }

    pub fn add(&mut self, line: u64, predicted: &[f32], measured: &[f64]) {
        let errors = predicted.iter().zip(measured).zip(&self.yardsticks);
        let errors = errors.map(|((&predicted, &measured), yardstick)| {
            (f64::from(predicted) - measured).abs() / yardstick.unit(measured)
        });
        let error = errors.fold(0.0, f64::max);
        self.rows += 1;
        self.failed += usize::from(error > self.tolerance.amount());
        if error >= self.worst.0 {
            self.worst = (error, line);
        }
    }

    pub fn markup(&self) -> Markup {
        let (worst, line) = self.worst;
        html! {
            @if self.failed == 0 {
                strong.pass { "PASS" } ": every row is within "
            } @else {
                strong.fail { "FAIL" } ": " (grouped(self.failed)) " of " (grouped(self.rows)) " rows are off by more than "
            }
            (self.tolerance) ". The worst is off by " (self.tolerance.with_amount(worst)) ", on line " (line) "."
        }
    }
}
