//! Inputs that drifted along with the set points, as a room does that warms up during a run.
//!
//! The rows cannot tell such an input's effect from the sensor's own, and a fit may well prefer it.

use smolfit_core::scaling::Summary;

use crate::data::{Data, is_strictly_monotone};
use crate::math::{correlation, last_digit, percentile, range, summaries};

/// More points than this do not line up by accident, and show what each input does.
const MOST_POINTS: usize = 24;
const MOST_INPUTS: usize = 3;
/// An input follows the target if its correlation with it is over this.
const FOLLOWS: f64 = 0.85;

impl Data {
    /// The sensor's reading, and the other inputs that only follow the target too, if there are any.
    pub fn confounded(&self) -> Option<(usize, Vec<usize>)> {
        let inputs = 0..self.inputs.columns();
        if self.points() > MOST_POINTS
            || !(2..=MOST_INPUTS).contains(&inputs.len())
            || self.targets.columns() != 1
        {
            return None;
        }
        let members = self.members();
        let within = |values: &dyn Fn(usize) -> f64| -> Vec<Summary<f64>> {
            members.iter().map(|rows| Summary::of(rows.iter().map(|&row| values(row)))).collect()
        };
        let targets = within(&|row| self.targets[(row, 0)]);
        let targets = targets.iter().map(|point| point.mean);
        let (mut followers, mut readings) = (Vec::new(), Vec::new());
        for (input, all) in summaries(&self.inputs).enumerate() {
            let points = within(&|row| self.inputs[(row, input)]);
            let (means, scatter) = (
                points.iter().map(|point| point.mean),
                percentile(points.iter().map(|point| point.deviation), 50),
            );
            let is_monotone = is_strictly_monotone(targets.clone().zip(means.clone()));
            // One that is swept within each set point shows its own effect there.
            if scatter < all.deviation / 2.0
                && (is_monotone || correlation(means.clone(), targets.clone()).abs() > FOLLOWS)
            {
                followers.push(input);
                // A sensor's reading resolves its range best or, failing that, changes most.
                let [low, high] = range(means);
                let grain = (scatter / (high - low)).max(last_digit(self.inputs.column(input)));
                readings.extend(is_monotone.then_some((
                    input,
                    grain,
                    low.abs().max(high.abs()) / (high - low),
                )));
            }
        }
        let has_grains = readings.iter().all(|reading| reading.1 > 0.0);
        let coarseness =
            |reading: &(usize, f64, f64)| if has_grains { reading.1 } else { reading.2 };
        let (reading, ..) =
            readings.into_iter().min_by(|a, b| coarseness(a).total_cmp(&coarseness(b)))?;
        followers.retain(|&input| input != reading);
        (!followers.is_empty()).then_some((reading, followers))
    }
}
