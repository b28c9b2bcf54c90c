//! A fitted sum of kernels, on its way into the model format.

use rayon::prelude::*;
use smolfit_core::Real;
use smolfit_core::kernel::{Kernel, Shape};
use smolfit_core::model::FamilyId;
use smolfit_core::model::kernel_sum::{self, TermParts};
use smolfit_core::rows::Rows;

use super::covariance::{Covariance, Map};
use super::points::{LANES, TermPoints};
use crate::data::{Data, Scales};
use crate::error::Result;
use crate::fit::Fit;
use crate::math::linalg::Mat;
use crate::math::simd::vectorised;
use crate::math::{Matrix, summaries};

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
    fn used_centres(&self) -> Vec<usize> {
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

    /// The same function of one target, as target number `target` of `targets`, in a model that has
    /// more inputs. `sources` gives, for each of those, its place among this one's.
    pub fn embedded(&self, sources: &[Option<usize>], target: usize, targets: usize) -> Self {
        let rows = self.centres.rows();
        let mut covariance = self.covariance.clone();
        covariance.terms.iter_mut().for_each(|term| term.map = term.map.embedded(sources));
        Self::new(
            covariance,
            Matrix::from_fn(rows, sources.len(), |row, input| {
                sources[input].map_or(0.0, |source| self.centres[(row, source)])
            }),
            Mat::from_fn(rows, targets, |row, column| {
                if column == target { self.weights[(row, 0)] } else { 0.0 }
            }),
        )
    }

    /// Each term in the file's units. `data` is what the expansion was fitted to.
    fn terms(&self, data: &Data, scales: &Scales) -> impl Iterator<Item = ShippedTerm> {
        self.covariance.terms.iter().enumerate().map(|(index, term)| {
            let centres = term.map.apply(&self.centres);
            // Only the first term checks how far a row is from the centres. One check is enough.
            let squared_reach = match term.kernel.shape() {
                Shape::Radial(_) if index == 0 => squared_reach(
                    term.kernel,
                    &term.map.apply(&data.inputs),
                    &centres,
                    &self.used_centres(),
                ),
                _ => f64::INFINITY,
            };
            ShippedTerm {
                kernels: if self.narrowing.is_empty() {
                    vec![term.kernel]
                } else {
                    self.narrowing.clone()
                },
                map: term.map.after(&scales.inputs),
                centres,
                weights: self
                    .weights
                    .col_iter()
                    .flat_map(|column| column.iter().copied())
                    .collect(),
                units: (0..scales.targets.len())
                    .map(|at| scales.target_unit(at) * term.variance)
                    .collect(),
                squared_reach,
            }
        })
    }
}

/// [`TermParts`] that own their numbers.
struct ShippedTerm {
    kernels: Vec<Kernel<f64>>,
    map: Map,
    centres: Matrix,
    weights: Vec<f64>,
    units: Vec<f64>,
    squared_reach: f64,
}

/// The body of the model that is the sum of `expansions`. `data` is what they were fitted to, and
/// holds the file's `inputs`.
pub(super) fn ship(
    expansions: &[Expansion],
    data: &Data,
    scales: &Scales,
    inputs: Vec<usize>,
) -> Result<Fit> {
    let owned: Vec<ShippedTerm> =
        expansions.iter().flat_map(|expansion| expansion.terms(data, scales)).collect();
    let terms = owned.iter().map(|term| {
        Ok(TermParts {
            kernels: &term.kernels,
            map: term.map.borrowed(),
            centres: Rows::new(term.centres.as_slice(), term.centres.columns())?,
            weights: Rows::new(&term.weights, term.centres.rows())?,
            units: &term.units,
            squared_reach: term.squared_reach,
        })
    });
    let terms = terms.collect::<Result<Vec<_>>>()?;
    let mut fit = Fit::new(FamilyId::KERNEL_SUM, inputs, |writer| {
        let offsets: Vec<f64> = scales.targets.iter().map(|target| target.offset).collect();
        kernel_sum::write(writer, &offsets, &terms)
    })?;
    let used = expansions.iter().map(|expansion| expansion.used_centres().len());
    fit.findings.nonzero_weights = Some(used.sum());
    Ok(fit)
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
