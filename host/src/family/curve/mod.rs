//! Calibration curves: a spline in one to three inputs for each target.
//!
//! From a few points, the sensor's [law] is inferred first, and the spline follows that in as few
//! bytes as will do. To many rows it is fitted directly.

mod calibration;
mod law;
mod probes;
mod rows;

use std::sync::Arc;

pub(crate) use calibration::Calibration;
use smolfit_core::model::FamilyId;
use smolfit_core::model::fixed::Grid;
use smolfit_core::model::spline::MAX_AXES;

use crate::data::{Data, Trend, Yardstick, is_sparse};
use crate::error::Result;
use crate::fit::spline::{Values, encode, input_grid, output_grid};
use crate::fit::{Candidate, Family, Fit, SizeLimit, Training};
use crate::math::spline::{Ladder, Spline};
use crate::math::{Matrix, range};

/// What a curve must do.
#[derive(Clone, Copy)]
pub(crate) struct Demands<'a> {
    /// What each target's errors are measured by.
    pub yardsticks: &'a [Yardstick],
    pub trends: &'a [Trend],
    /// Whether only the worst error counts.
    pub has_tolerance: bool,
}

/// The curve family.
pub(crate) struct Curve<'a> {
    demands: Demands<'a>,
    calibration: Option<Arc<Calibration>>,
    /// The splines of every size, once they are fitted.
    splines: Option<Splines>,
}

impl<'a> Curve<'a> {
    pub const MOST_INPUTS: usize = MAX_AXES;

    /// The family, with the `calibration` of its training rows if that is known already.
    pub fn new(demands: Demands<'a>, calibration: Option<Arc<Calibration>>) -> Self {
        Self { demands, calibration, splines: None }
    }

    /// The best curve in some `inputs` of the `rows`, whose body has room for `body_bytes`.
    fn within(
        &mut self,
        rows: &Data,
        inputs: &[usize],
        body_bytes: &dyn Fn(&[usize]) -> isize,
    ) -> Result<Option<Fit>> {
        let splines = self.splines.get_or_insert_with(|| {
            let rows = &rows.select_inputs(inputs);
            let own = || is_sparse(rows).then(|| Calibration::new(rows)).flatten().map(Arc::new);
            Splines::new(rows, self.calibration.take().or_else(own).as_deref(), self.demands)
        });
        let in_table = |used: &[usize]| Vec::from_iter(used.iter().map(|&at| inputs[at]));
        let fit = splines.best(&|used| body_bytes(&in_table(used)), self.demands.has_tolerance)?;
        Ok(fit.map(|fit| Fit { inputs: in_table(&fit.inputs), ..fit }))
    }
}

impl<'a> Family<'a> for Curve<'a> {
    fn takes_plain_rows(&self) -> bool {
        true
    }

    fn fit(&mut self, training: &Training, limit: SizeLimit<'_>) -> Result<Option<Candidate<'a>>> {
        let all = || Vec::from_iter(0..training.rows.inputs.columns());
        let inputs = training.piloted.as_ref().map_or_else(all, |piloted| piloted.inputs.clone());
        if inputs.len() > Self::MOST_INPUTS {
            return Ok(None);
        }
        let Some(fit) = self.within(&training.rows, &inputs, &|used| limit.body_bytes(used))?
        else {
            return Ok(None);
        };
        let (demands, earlier) = (self.demands, fit.clone());
        let room = if demands.has_tolerance {
            fit.body.len() as isize
        } else {
            limit.body_bytes(&fit.inputs)
        };
        Ok(Some(Candidate::new(fit, move |training| {
            let fit = Self::new(demands, None).within(&training.rows, &inputs, &|_| room)?;
            Ok(fit.unwrap_or_else(|| earlier.clone()))
        })))
    }
}

/// One target's values at some probes.
struct Guide {
    targets: Vec<f64>,
    /// For each, an error that is too small to matter if all count alike by the yardstick.
    even: Vec<f64>,
    /// For a law, an error that is small beside the doubt there.
    close: Option<Vec<f64>>,
}

struct Splines {
    input_grids: Vec<Grid>,
    /// For each target: its grid, the smallest spline that is close, and the best of each size.
    targets: Vec<(Grid, Option<Spline>, Ladder)>,
}

impl Splines {
    fn new(rows: &Data, calibration: Option<&Calibration>, demands: Demands<'_>) -> Self {
        /// More would cost time, for a precision that no sensor has.
        const MOST_BYTES: usize = 4096;
        let (probes, guides): (Matrix, Vec<Guide>) = match calibration {
            Some(calibration) => calibration.guides(demands.yardsticks),
            None => rows::guides(rows, demands.yardsticks),
        };
        let ranges: Vec<_> =
            (0..probes.columns()).map(|input| range(rows.inputs.column(input))).collect();
        let input_grids: Vec<Grid> = ranges
            .iter()
            .enumerate()
            .map(|(input, &range)| input_grid(range, probes.column(input)))
            .collect();
        let may_drop = guides.len() == 1;
        let targets = guides.iter().enumerate().map(|(target, guide)| {
            let grid = output_grid(range(rows.targets.column(target)));
            let ladder = |negligible: &[f64]| {
                let values = Values {
                    inputs: &probes,
                    targets: &guide.targets,
                    negligible,
                    ranges: &ranges,
                    is_noisy: calibration.is_none(),
                };
                let mut samples = values.samples(&input_grids, grid);
                demands
                    .trends
                    .iter()
                    .for_each(|trend| samples.trends[trend.input] = trend.signs[target]);
                Ladder::new(samples, MOST_BYTES, may_drop)
            };
            let close = guide.close.as_deref().filter(|_| !demands.has_tolerance);
            let (close, even) = rayon::join(
                || close.and_then(|close| ladder(close).best(&|_| true)),
                || ladder(&guide.even),
            );
            (grid, close, even)
        });
        Self { targets: targets.collect(), input_grids }
    }

    /// The best model whose body fits. The targets share its bytes evenly.
    fn best(
        &self,
        body_bytes: &dyn Fn(&[usize]) -> isize,
        has_tolerance: bool,
    ) -> Result<Option<Fit>> {
        let bytes = |inputs: &[usize]| {
            let grids = size_of::<Grid>() * (inputs.len() + self.targets.len());
            (body_bytes(inputs) - grids as isize).max(0) as usize / self.targets.len()
        };
        let fits = |spline: &Spline| spline.encoded_len() <= bytes(&spline.inputs());
        let splines = self.targets.iter().map(|(_, close, even)| match close {
            // Where the bytes allow, it is as close to the law as that is known.
            Some(spline) if fits(spline) => Some(spline.clone()),
            _ if has_tolerance || close.is_some() => even.least_worst(&fits),
            _ => even.best(&fits),
        });
        let Some(splines) = splines.collect::<Option<Vec<Spline>>>() else { return Ok(None) };
        let inputs = splines[0].inputs();
        let fit = Fit::new(FamilyId::CURVE, inputs.clone(), |writer| {
            inputs.iter().for_each(|&input| writer.put(&self.input_grids[input]));
            self.targets.iter().for_each(|(grid, ..)| writer.put(grid));
            splines.iter().for_each(|spline| writer.put(&encode(spline, 0)[..]));
        });
        fit.map(Some)
    }
}
