//! A fitted sum of kernels, on its way into the model format.

use rayon::prelude::*;
use smolfit_core::Real;
use smolfit_core::kernel::{Kernel, Shape};
use smolfit_core::model::FamilyId;
use smolfit_core::model::kernel_sum::{self, TermParts};
use smolfit_core::rows::Rows;

use super::Covariance;
use super::points::{LANES, TermPoints};
use crate::linalg::Mat;
use crate::simd::vectorised;
use crate::train::{Data, Fit, Scales, summaries};
use crate::{Matrix, Result};

/// f(x) = Σ weightᵢ · k(x, centreᵢ), on standardised data.
#[derive(Clone, Debug)]
pub(crate) struct Expansion {
    pub covariance: Covariance,
    pub centres: Matrix,
    /// A row for each centre, and a column for each target: for each of `narrowing`, if it has any.
    pub weights: Mat<f64>,
    /// Shrinking bandwidth's kernels, which take the place of the covariance's one.
    pub narrowing: Vec<Kernel<f64>>,
}

impl Expansion {
    pub fn new(covariance: Covariance, centres: Matrix, weights: Mat<f64>) -> Self {
        Self { covariance, centres, weights, narrowing: Vec::new() }
    }

    /// Predicts standardised rows, in the precision that ships.
    pub fn predict(&self, rows: &Matrix) -> Matrix {
        self.covariance
            .points::<f32>(rows)
            .predict(&self.covariance.points(&self.centres), self.weights.as_ref())
    }

    /// The centres that have a weight, and so will ship.
    pub fn used_centres(&self) -> Vec<usize> {
        (0..self.centres.rows())
            .filter(|&centre| self.weights.row(centre).iter().any(|&weight| weight != 0.0))
            .collect()
    }

    /// About how far rounding to `f32` moves a prediction, given the largest k(x, x).
    pub fn rounding_error(&self, largest_kernel: f64) -> f64 {
        let lengths = self
            .weights
            .col_iter()
            .map(|column| column.iter().map(|weight| weight * weight).sum::<f64>().sqrt());
        f64::from(f32::EPSILON) * largest_kernel * lengths.fold(0.0, f64::max)
    }

    /// The model's body. `data` is what it was fitted to, and holds the file's `inputs`.
    pub fn into_fit(self, data: &Data, scales: &Scales, inputs: Vec<usize>) -> Result<Fit> {
        let by_target = self.weights.col_iter().flat_map(|column| column.iter().copied());
        let weights: Vec<f64> = by_target.collect();
        let owned: Vec<_> = (self.covariance.terms.iter())
            .map(|term| {
                let kernels = if self.narrowing.is_empty() {
                    vec![term.kernel]
                } else {
                    self.narrowing.clone()
                };
                let units: Vec<f64> =
                    scales.target_units.iter().map(|unit| unit * term.variance).collect();
                (kernels, term.map.after(&scales.inputs), term.map.apply(&self.centres), units)
            })
            .collect();
        let mut terms = Vec::new();
        for (kernels, map, centres, units) in &owned {
            terms.push(TermParts {
                kernels,
                map: map.borrowed(),
                centres: Rows::new(centres.as_slice(), centres.columns())?,
                weights: Rows::new(&weights, centres.rows())?,
                units,
                squared_reach: f64::INFINITY,
            });
        }
        // One term's view of the gaps in the data is enough.
        let first = &self.covariance.terms[0];
        if matches!(first.kernel.shape(), Shape::Radial(_)) {
            terms[0].squared_reach = squared_reach(
                first.kernel,
                &first.map.apply(&data.inputs),
                &owned[0].2,
                &self.used_centres(),
            );
        }
        Fit::new(FamilyId::KERNEL_SUM, inputs, |writer| {
            kernel_sum::write(writer, &scales.target_offsets, &terms)
        })
    }
}

/// [`kernel_sum::squared_reach`] for `rows`, among the `used` centres.
fn squared_reach(kernel: Kernel<f64>, rows: &Matrix, centres: &Matrix, used: &[usize]) -> f64 {
    if used.is_empty() {
        return f64::INFINITY;
    }
    let kernel = kernel.convert(|value| value as f32);
    let centres = TermPoints::new(kernel, 1.0, centres.select_rows(used).map(|value| value as f32));
    // A row is done as soon as one block of centres shows that its gap is not the widest.
    let widest = rows.as_slice().par_chunks(4096 * rows.columns()).map(|chunk| {
        vectorised(
            #[inline(always)]
            || {
                let mut widest = 0.0_f32;
                for row in chunk.chunks(rows.columns()) {
                    let mut nearest = f32::INFINITY;
                    for (index, block) in centres.blocks(0).enumerate() {
                        let [gaps] =
                            kernel.shape().compare(block, row.iter().map(|&value| [value as f32]));
                        for &gap in &gaps[..LANES.min(used.len() - index * LANES)] {
                            nearest = nearest.at_most(if gap > 0.0 { gap } else { f32::INFINITY });
                        }
                        if nearest <= widest {
                            break;
                        }
                    }
                    widest = widest.max(nearest);
                }
                widest
            },
        )
    });
    let largest_variance =
        summaries(rows).map(|summary| summary.deviation.powi(2)).fold(0.0, f64::max);
    kernel_sum::squared_reach(widest.reduce(|| 0.0, f32::max).into(), largest_variance)
}
