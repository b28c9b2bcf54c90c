//! What every family does before and after convex tuning.

use super::{Fit, Options};
use crate::data::Data;
use crate::error::{Notice, Result};
use crate::math::convex::{Loss, Tuning, check};
use crate::text::rounded;

/// The rows that convex tuning holds out: the last `validation` rows, or else each fold's.
pub(crate) fn held_out_sets(data: &Data, options: &Options) -> Result<Vec<Vec<usize>>> {
    let sets = match options.validation {
        Some(count) => vec![(data.rows().saturating_sub(count)..data.rows()).collect()],
        None => data.folds(options.tuning_folds()).map(|fold| fold.held_out).collect(),
    };
    check(&sets, data.rows())?;
    Ok(sets)
}

impl Tuning {
    /// Adds the findings to `fit`, with errors in the target's own `unit`.
    pub(crate) fn report(mut self, unit: f64, fit: &mut Fit) {
        let (name, scale) = match self.loss {
            Loss::Squared => ("squared", unit * unit),
            Loss::Absolute => ("absolute", unit),
        };
        self.distance *= unit;
        for loss in
            [&mut self.relaxed_loss, &mut self.nearest_ridge_loss, &mut self.best_ridge_loss]
        {
            *loss *= scale;
        }
        let [relaxed, nearest, distance] =
            [self.relaxed_loss, self.nearest_ridge_loss, self.distance].map(rounded);
        fit.summary.push(format!(
            "convex tuning: mean {name} error {relaxed} relaxed, {nearest} at the nearest ridge"
        ));
        fit.summary.push(format!("their held-out predictions differ by {distance} RMS"));
        if !self.is_optimal {
            fit.notices.push(Notice::ConvexUnconverged);
        }
        fit.findings.convex = Some(self);
    }
}
