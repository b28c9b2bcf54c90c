//! Kernel models.

mod covariance;
mod expansion;
mod points;

pub(crate) use covariance::Covariance;
pub(crate) use expansion::Expansion;
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::{bandwidth, rows::Rows};

use crate::train::{Data, Fit, Job, Recipe};
use crate::{Choice, Result, linalg};

pub(crate) fn recipe(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    job.options.allow_only(&["bandwidth", "lambda", "no-scaling"], "kernel ridge")?;
    Ok(Box::new(Ridge(job)))
}

struct Ridge<'a>(Job<'a>);

impl Recipe for Ridge<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        let (data, scales) = data.standardised(self.0.options.no_scaling);
        let (rows, inputs) = (data.rows(), data.inputs.columns());
        let lambda =
            if let Some(Choice::Value(lambda)) = self.0.options.lambda { lambda } else { 1e-3 };
        let bandwidth = match self.0.options.bandwidth {
            Some(Choice::Value(bandwidth)) => bandwidth,
            _ => bandwidth::jacobian(
                rows,
                inputs,
                bandwidth::diameter(Rows::new(data.inputs.as_slice(), inputs)?),
                lambda,
            )?,
        };
        let covariance = Covariance::plain(Kernel::radial(Radial::Gaussian, bandwidth)?, inputs);
        let mut matrix = covariance.points::<f64>(&data.inputs).lower(linalg::threads());
        matrix.add_to_diagonal(|_| lambda);
        linalg::cholesky(matrix.view_mut(), linalg::threads())?;
        let mut weights = linalg::view(&data.targets).to_owned();
        linalg::solve_cholesky(matrix.view(), weights.as_mut(), linalg::threads());
        Expansion::new(covariance, data.inputs.clone(), weights).into_fit(
            &data,
            &scales,
            (0..inputs).collect(),
        )
    }
}
