//! Least squares, ridge and gradient flow: fits that scale each eigenvector of G by a gain.

use smolfit_core::gram::Gram;
use smolfit_core::vector::add_scaled;

use super::design::{LeastSquares, Subset};
use crate::error::Result;
use crate::fit::LambdaRule;
use crate::math::linalg::{self, Eigen, Mat, MatMut, Par};
use crate::math::lowest;
use crate::math::spectrum::{Spectrum, ridge_gains};

/// Eigenvalues under this share of the largest are rounding error, and count as zero.
const RANK_TOLERANCE: f64 = 1e-14;
/// A Cholesky pivot under this share of its diagonal entry means that inputs are collinear.
const PIVOT_TOLERANCE: f64 = 1e-12;
/// Forming G squares the condition number. This many solves against the rows win those digits back.
const REFINEMENTS: usize = 3;

/// The spectrum of G without its null space, so that every eigenvalue is above zero.
pub fn spectrum(problem: &LeastSquares<'_>) -> Result<Spectrum> {
    let subset = problem.subset;
    let (all, rows) = (all_inputs(subset), subset.rows());
    // With more inputs than rows, XXᵀ is the smaller matrix, and has the same eigenvalues.
    let x = (all.len() > rows).then(|| subset.columns(&all));
    let matrix = match &x {
        None => subset.block(&all, 0),
        Some(x) => linalg::outer(x.as_ref(), 1.0 / rows as f64, Par::Seq),
    };
    let Eigen { mut values, vectors } = Eigen::new(matrix.as_ref(), Par::Seq)?;
    let floor = values.last().map_or(0.0, |largest| largest * RANK_TOLERANCE);
    let null = values.partition_point(|&value| value <= floor);
    values.drain(..null);
    let kept = vectors.get(.., null..);
    let vectors = match x {
        None => kept.to_owned(),
        Some(x) => {
            let unit = |i, j: usize| kept[(i, j)] / (values[j] * rows as f64).sqrt();
            let units = Mat::from_fn(rows, values.len(), unit);
            linalg::multiply(x.transpose(), units.as_ref(), Par::Seq)
        }
    };
    Ok(Spectrum::from_eigen(Eigen { values, vectors }, linalg::column(&problem.moments)))
}

fn all_inputs(subset: &Subset<'_>) -> Vec<usize> {
    (0..subset.size()).collect()
}

/// (G + `strength` · I)⁻¹ b, or the shortest solution if there are many.
pub fn solve(problem: &LeastSquares<'_>, strength: f64) -> Result<Vec<f64>> {
    let Some(factor) = factor(problem.subset, strength) else {
        return Ok(spectrum(problem)?.solve(strength).col_as_slice(0).to_vec());
    };
    let mut weights = vec![0.0; factor.nrows()];
    for _ in 0..REFINEMENTS {
        let mut step = problem.exact_descent(&weights);
        add_scaled(&mut step, -strength, &weights);
        let column = MatMut::from_column_major_slice_mut(&mut step, weights.len(), 1);
        linalg::solve_cholesky(factor.as_ref(), column, Par::Seq);
        add_scaled(&mut weights, 1.0, &step);
    }
    Ok(weights)
}

fn factor(subset: &Subset<'_>, strength: f64) -> Option<Mat<f64>> {
    let all = Some(all_inputs(subset)).filter(|all| all.len() <= subset.rows())?;
    let mut matrix = subset.block(&all, 0);
    all.iter().for_each(|&j| matrix[(j, j)] += strength);
    let diagonal: Vec<_> = all.iter().map(|&j| matrix[(j, j)]).collect();
    linalg::cholesky(matrix.as_mut(), Par::Seq).ok()?;
    all.iter().all(|&j| matrix[(j, j)].powi(2) > PIVOT_TOLERANCE * diagonal[j]).then_some(matrix)
}

/// The one of `strengths` that leave-one-out, GCV or the marginal likelihood prefers.
pub fn choose(problem: &LeastSquares<'_>, rule: LambdaRule, strengths: &[f64]) -> Result<f64> {
    let (subset, spectrum) = (problem.subset, spectrum(problem)?);
    let (rows, intercept) = (subset.rows() as f64, f64::from(subset.has_intercept()));
    let centred: Vec<_> = problem.target.iter().map(|y| y - problem.mean).collect();
    let scores = linalg::multiply(
        subset.columns(&all_inputs(subset)).as_ref(),
        spectrum.eigen.vectors.as_ref(),
        Par::Seq,
    );
    let squared_scores =
        Mat::from_fn(scores.nrows(), scores.ncols(), |i, j| scores[(i, j)].powi(2) / rows);

    let score = |strength: f64| {
        let gains = ridge_gains(strength, &spectrum.eigen.values);
        let weights: Vec<_> = gains
            .iter()
            .zip(spectrum.projected.col_as_slice(0))
            .map(|(gain, b)| gain * b)
            .collect();
        let mut errors = linalg::apply(scores.as_ref(), &weights);
        add_scaled(&mut errors, -1.0, &centred);
        let squares = |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>();
        match rule {
            LambdaRule::Loo => {
                let leverages = linalg::apply(squared_scores.as_ref(), &gains);
                errors
                    .iter()
                    .zip(leverages)
                    .map(|(e, h)| (e / (1.0 - h - intercept / rows)).powi(2))
                    .sum()
            }
            LambdaRule::Gcv => spectrum.gcv(strength, squares(&errors), rows - intercept),
            // −2 log likelihood, at the best noise level for this strength.
            _ => {
                let misfit = squares(&errors) + rows * strength * squares(&weights);
                let complexity: f64 = gains.iter().map(|gain| -(gain * strength).ln()).sum();
                (rows - intercept) * misfit.ln() + complexity
            }
        }
    };
    let best = lowest(strengths.iter().map(|&strength| (strength, score(strength))));
    Ok(best.map_or(0.0, |(strength, _)| strength))
}
