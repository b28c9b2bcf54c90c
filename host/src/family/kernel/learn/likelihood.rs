//! The gradient of the marginal likelihood of a block of rows.
//!
//! With A = (K + λI)⁻¹, a = Ay, and each target's variance profiled out, the log likelihood of m rows
//! is −½ Σ over targets of (m log yᵀa − log det A). Its derivative by K is ½W, where
//! W = Σ over targets of (m aaᵀ / yᵀa − A).

use smolfit_core::kernel::{Radial, Shape};
use smolfit_core::vector::add_scaled;
use smolfit_core::{FitError, Real};

use crate::data::Data;
use crate::family::kernel::Covariance;
use crate::family::kernel::points::{Dense, LANES, TermPoints};
use crate::family::kernel::ridge::Factor;
use crate::math::Matrix;
use crate::math::linalg::{self, Float, Par};
use crate::math::simd::{total, vectorised};

/// Derivatives of the log likelihood.
pub(super) struct Slopes {
    pub lambda: f64,
    pub terms: Vec<TermSlopes>,
}

pub(super) struct TermSlopes {
    pub variance: f64,
    /// By each coordinate of each mapped row.
    pub points: Matrix,
}

/// `covariance` must have radial kernels of bandwidth 1.
pub(super) fn slopes<T: Float>(
    block: &Data,
    covariance: &Covariance,
    lambda: f64,
    par: Par,
) -> Result<Slopes, FitError> {
    let (rows, points) = (block.rows(), covariance.points::<T>(&block.inputs));
    let factor = Factor::new(&points, |_| lambda, par)?;
    let weights = factor.solve(linalg::view(&block.targets));
    // A block with constant targets would otherwise have an infinite likelihood.
    let precisions = (0..weights.ncols()).map(|target| {
        let energy: f64 = block
            .targets
            .column(target)
            .zip(weights.col_as_slice(target))
            .map(|(y, a)| y * a)
            .sum();
        (energy / rows as f64 + 1e-6).recip().sqrt()
    });
    let precisions: Vec<f64> = precisions.collect();
    let scaled = linalg::Mat::from_fn(rows, weights.ncols(), |i, j| {
        T::narrow(weights[(i, j)] * (precisions[j] / (weights.ncols() as f64).sqrt()))
    });

    // −W over the number of targets, in the lower triangle, with the diagonal set apart.
    let mut pull = factor.inverse();
    linalg::add_outer(pull.view_mut(), scaled.as_ref(), -T::ONE, Par::Seq);
    let mut matrix = pull.view_mut();
    let trace: f64 = (0..rows).map(|row| std::mem::take(&mut matrix[(row, row)]).widen()).sum();
    let sign = -(weights.ncols() as f64);
    let terms = points.terms.iter().map(|term| {
        let (variance, points) = term_slopes(term, &pull);
        TermSlopes {
            variance: sign * (variance + 0.5 * trace),
            points: points.map(|slope| sign * term.variance.widen() * slope),
        }
    });
    Ok(Slopes { lambda: sign * 0.5 * trace, terms: terms.collect() })
}

/// Σ pullᵢⱼ kᵢⱼ over i > j, and its derivative by each coordinate of each point.
fn term_slopes<T: Float>(term: &TermPoints<T>, pull: &Dense<T>) -> (f64, Matrix) {
    let (rows, width, shape) = (term.rows.rows(), term.rows.columns(), term.kernel.shape());
    let Shape::Radial(radial) = shape else { unreachable!("only radial kernels are learned") };
    let mut forces = vec![[T::ZERO; LANES]; rows.div_ceil(LANES) * width];
    let mut slopes = Matrix::zeros(rows, width);
    let mut variance = 0.0;
    vectorised(
        #[inline(always)]
        || {
            let mut reactions = vec![[T::ZERO; LANES]; width];
            for (index, centre) in term.rows.iter_rows().enumerate() {
                let first = index / LANES;
                let mut sum = [T::ZERO; LANES];
                reactions.fill([T::ZERO; LANES]);
                let blocks =
                    term.blocks(first).zip(forces[first * width..].chunks_exact_mut(width));
                for ((block, forces), pull) in blocks.zip(&pull.blocks(index)[first..]) {
                    let [mut tension] = shape.compare(block, centre.iter().map(|&input| [input]));
                    let mut values = tension;
                    term.kernel.profile(&mut values);
                    for lane in 0..LANES {
                        values[lane] *= pull[lane];
                        sum[lane] += values[lane];
                    }
                    log_slope(radial, &mut tension);
                    tension.iter_mut().zip(values).for_each(|(tension, value)| *tension *= value);
                    for (((lanes, &input), force), reaction) in
                        block.iter().zip(centre).zip(forces).zip(&mut reactions)
                    {
                        let mut push = *lanes;
                        push.iter_mut()
                            .zip(tension)
                            .for_each(|(push, tension)| *push = (*push - input) * tension);
                        add_scaled(force, T::ONE, &push);
                        add_scaled(reaction, T::ONE, &push);
                    }
                }
                variance += total(sum).widen();
                slopes
                    .row_mut(index)
                    .iter_mut()
                    .zip(&reactions)
                    .for_each(|(slope, &lanes)| *slope = -total(lanes).widen());
            }
        },
    );
    let slopes = Matrix::from_fn(rows, width, |i, k| {
        slopes[(i, k)] + forces[i / LANES * width + k][i % LANES].widen()
    });
    (variance, slopes)
}

/// Replaces each r² with (dk/dr) / (r k), at bandwidth 1.
#[inline(always)]
fn log_slope<T: Float>(radial: Radial, lanes: &mut [T; LANES]) {
    let number = T::from_f32;
    match radial {
        Radial::Gaussian => lanes.fill(-T::ONE),
        // The slope is undefined at distance 0. The small constant keeps it finite, and it is then
        // multiplied by a difference of zero.
        Radial::Laplace => {
            lanes.iter_mut().for_each(|lane| *lane = -T::ONE / Real::sqrt(*lane + number(1e-12)))
        }
        Radial::Cauchy => lanes.iter_mut().for_each(|lane| *lane = number(-2.0) / (T::ONE + *lane)),
        Radial::Matern32 => lanes
            .iter_mut()
            .for_each(|lane| *lane = number(-3.0) / (T::ONE + Real::sqrt(number(3.0) * *lane))),
        Radial::Matern52 => lanes.iter_mut().for_each(|lane| {
            let linear = T::ONE + Real::sqrt(number(5.0) * *lane);
            *lane = number(-5.0) * linear / (number(3.0) * linear + number(5.0) * *lane);
        }),
    }
}
