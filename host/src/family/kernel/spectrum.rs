//! The criteria that score a ridge fit. One eigendecomposition of K serves every λ.

use std::f64::consts::TAU;

use serde::Serialize;
use smolfit_core::FitError;

use super::Covariance;
use crate::data::Data;
use crate::math::linalg::{self, Mat};
use crate::math::spectrum::{Spectrum, ridge_gains};

/// How well kernel ridge with some settings fits. With A = (K + λI)⁻¹ and a = Ay, on the
/// standardised data, and for several targets their mean:
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Criteria {
    /// The leave-one-out error, mean((aᵢ/Aᵢᵢ)²).
    pub loo_mse: f64,
    /// Generalised cross-validation, n‖a‖²/tr(A)².
    pub gcv: f64,
    /// (log det A − yᵀa − n log 2π)/2
    pub log_marginal_likelihood: f64,
}

/// What to minimise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Criterion {
    Loo,
    Gcv,
    Likelihood,
    Folds(usize),
}

/// Kernel ridge on some rows, for any λ.
pub(crate) struct KernelSpectrum<'a> {
    data: &'a Data,
    pub spectrum: Spectrum,
}

impl<'a> KernelSpectrum<'a> {
    pub fn new(data: &'a Data, covariance: &Covariance) -> Result<Self, FitError> {
        let par = linalg::threads_for(data.rows());
        let kernel = covariance.points::<f64>(&data.inputs).lower(par);
        Ok(Self { spectrum: Spectrum::new(kernel.view(), linalg::view(&data.targets), par)?, data })
    }

    /// Lower is better.
    pub fn cost(&self, criterion: Criterion, lambda: f64) -> Result<f64, FitError> {
        let (rows, values) = (self.data.rows() as f64, self.data.targets.as_slice().len() as f64);
        let Spectrum { eigen, projected } = &self.spectrum;
        let gains = ridge_gains(lambda, &eigen.values);
        // Σ gainᵖ (Uᵀy)² is yᵀa for p = 1, and ‖a‖² for p = 2.
        let moment = |power: i32| -> f64 {
            let columns = projected.col_iter();
            columns
                .flat_map(|column| column.iter().zip(&gains))
                .map(|(y, gain)| y * y * gain.powi(power))
                .sum::<f64>()
                * rows
                / values
        };
        Ok(match criterion {
            Criterion::Gcv => rows * moment(2) / gains.iter().sum::<f64>().powi(2),
            Criterion::Likelihood => {
                0.5 * (moment(1) + rows * TAU.ln()
                    - gains.iter().map(|gain| gain.ln()).sum::<f64>())
            }
            Criterion::Loo => {
                let mut diagonal = vec![0.0; gains.len()];
                for (column, gain) in gains.iter().enumerate() {
                    diagonal
                        .iter_mut()
                        .zip(eigen.vectors.col_as_slice(column))
                        .for_each(|(sum, u)| *sum += gain * u * u);
                }
                let weights = self.spectrum.solve(lambda);
                weights
                    .col_iter()
                    .flat_map(|column| column.iter().zip(&diagonal))
                    .map(|(a, entry)| (a / entry).powi(2))
                    .sum::<f64>()
                    / values
            }
            // Leaving out the rows B gives them the errors (A_BB)⁻¹ a_B.
            Criterion::Folds(count) => {
                let (weights, roots, mut total) = (
                    self.spectrum.solve(lambda),
                    gains.iter().map(|gain| gain.sqrt()).collect::<Vec<_>>(),
                    0.0,
                );
                for rows in self.data.folds(count).map(|fold| fold.held_out) {
                    let half = Mat::from_fn(rows.len(), gains.len(), |i, j| {
                        eigen.vectors[(rows[i], j)] * roots[j]
                    });
                    let par = linalg::threads_for(gains.len());
                    let block = linalg::outer(half.as_ref(), 1.0, par);
                    let mut errors =
                        Mat::from_fn(rows.len(), weights.ncols(), |i, j| weights[(rows[i], j)]);
                    linalg::solve_positive(block, errors.as_mut(), par)?;
                    total += errors.squared_norm_l2();
                }
                total / values
            }
        })
    }

    pub fn criteria(&self, lambda: f64) -> Result<Criteria, FitError> {
        Ok(Criteria {
            loo_mse: self.cost(Criterion::Loo, lambda)?,
            gcv: self.cost(Criterion::Gcv, lambda)?,
            log_marginal_likelihood: -self.cost(Criterion::Likelihood, lambda)?,
        })
    }
}
