//! A polynomial ridge, of as many terms as are of use.

use std::ops::RangeInclusive;

use smolfit_core::FitError;
use smolfit_core::model::fixed::Grid;
use smolfit_core::model::polynomial::Monomials;
use smolfit_core::model::{FamilyId, Polynomial};

use crate::data::Data;
use crate::error::Result;
use crate::fit::{Candidate, Family, Fit, SizeLimit, Training};
use crate::math::linalg::{Par, multiply, outer, view};
use crate::math::spectrum::Spectrum;
use crate::math::{Matrix, lowest, summaries};

/// The time grows with the cube of the terms. This many hold a cubic in 15 inputs.
const MOST_TERMS: usize = 900;
const MOST_ROWS: usize = 8192;
/// With more than this share of the variance unexplained, a polynomial is unlikely to win.
const LITTLE_NOISE: f64 = 0.03 * 0.03;
/// With fewer rows than this, it may win all the same.
const FEW_ROWS: usize = 300;
/// The relative variance of the rounding error in a term, in `f32`.
const ROUNDING: f64 = 1e-14;
/// λ is tried at these many decades below the largest eigenvalue, down to where `f64` ends.
const LAMBDA_DECADES: RangeInclusive<i32> = 2..=15;
/// More terms have to earn their bytes, by bringing the squared error down to this share.
const WORTH_MORE_TERMS: f64 = 0.95;

/// The polynomial family, with as many terms as there is room for.
pub(crate) struct PolynomialFamily {
    /// If not, it enters only where it has a chance against the other families.
    pub always_enters: bool,
}

impl Family<'_> for PolynomialFamily {
    fn fit(
        &mut self,
        training: &Training,
        limit: SizeLimit<'_>,
    ) -> Result<Option<Candidate<'static>>> {
        let data = &training.data;
        if !self.always_enters && data.rows() >= FEW_ROWS && training.unexplained > LITTLE_NOISE {
            return Ok(None);
        }
        // Collinear inputs that the pilot could not tell apart may still be of use here.
        let mut choices: Vec<Vec<usize>> =
            training.piloted.iter().map(|piloted| piloted.inputs.clone()).collect();
        choices.push((0..data.inputs.columns()).collect());
        choices.dedup();
        let choices = choices.into_iter().map(|inputs| {
            let numbers =
                limit.body_bytes(&inputs) / size_of::<f32>() as isize - inputs.len() as isize - 1;
            (inputs, numbers.max(0) as usize / data.targets.columns())
        });
        let candidate = |(solution, terms): (Solution, Terms)| {
            Candidate::new(solution.fit, move |training| Ok(terms.solve(&training.data)?.fit))
        };
        Ok(best(data, choices, self.always_enters)?.map(candidate))
    }
}

/// The best polynomial in one of `choices`: each some inputs, and the most terms to spend on them.
fn best(
    data: &Data,
    choices: impl IntoIterator<Item = (Vec<usize>, usize)>,
    is_asked_for: bool,
) -> Result<Option<(Solution, Terms)>> {
    let mut best: Option<(Solution, Terms)> = None;
    for (inputs, most) in choices {
        for count in counts(inputs.len(), most.min(MOST_TERMS).min(data.rows() * 2 / 3)) {
            let terms = Terms { inputs: inputs.clone(), count };
            let solution = terms.solve(data)?;
            // Fitted to noise, a high degree swings wildly between the rows and beyond them.
            let is_tame = is_asked_for
                || solution.score < LITTLE_NOISE
                || count <= complete(inputs.len()).nth(2).unwrap_or(0);
            if is_tame
                && best
                    .as_ref()
                    .is_none_or(|(best, _)| solution.score < WORTH_MORE_TERMS * best.score)
            {
                best = Some((solution, terms));
            }
        }
    }
    Ok(best)
}

/// The number of monomials up to each degree, from 1.
fn complete(inputs: usize) -> impl Iterator<Item = usize> {
    (1..=Monomials::MAX_DEGREE).scan(1_usize, move |count, degree| {
        *count = count.saturating_mul(inputs + degree) / degree;
        Some(*count)
    })
}

/// The numbers of terms to try: those that complete a degree above 1, and the `most`.
fn counts(inputs: usize, most: usize) -> Vec<usize> {
    let counts = complete(inputs).map(|count| count.min(most));
    let mut counts: Vec<usize> = counts.filter(|&count| count > inputs + 1).collect();
    counts.dedup();
    counts
}

/// The first `count` monomials in some inputs.
struct Terms {
    inputs: Vec<usize>,
    count: usize,
}

/// A fit, and its mean squared error by generalised cross-validation.
struct Solution {
    fit: Fit,
    score: f64,
}

impl Terms {
    fn solve(&self, data: &Data) -> Result<Solution> {
        let data = data.select_inputs(&self.inputs);
        let grids: Vec<Grid> =
            summaries(&data.inputs).map(|summary| Grid::for_input(summary.into())).collect();
        let data = data.sample(MOST_ROWS);
        let (standardised, scales) = data.standardised(false);
        let (features, targets) =
            (self.features(&data.inputs, &grids), view(&standardised.targets));

        let gram = outer(view(&features).transpose(), 1.0, Par::Seq);
        let moments = multiply(view(&features).transpose(), targets, Par::Seq);
        let spectrum = Spectrum::new(gram.as_ref(), moments.as_ref(), Par::Seq)?;
        let rows = data.rows() as f64;
        let ridges = LAMBDA_DECADES.map(|decades| {
            let lambda = spectrum.largest_eigenvalue() * 0.1_f64.powi(decades);
            let weights = spectrum.solve(lambda);
            let residual = multiply(view(&features), weights.as_ref(), Par::Seq) - targets;
            let rounding: f64 = (0..self.count)
                .map(|term| gram[(term, term)] * weights.row(term).squared_norm_l2())
                .sum();
            let gcv = spectrum.gcv(lambda, residual.squared_norm_l2(), rows);
            (weights, (gcv + ROUNDING * rounding) / rows)
        });
        let (weights, score) = lowest(ridges).ok_or(FitError::NotFinite)?;

        let coefficients = Matrix::from_fn(self.count, targets.ncols(), |term, target| {
            let offset = if term == 0 { scales.targets[target].offset } else { 0.0 };
            offset + scales.target_unit(target) * weights[(term, target)]
        });
        let fit = Fit::new(FamilyId::POLYNOMIAL, self.inputs.clone(), |writer| {
            writer.put(&grids[..]);
            writer.put(&(self.count as u32));
            writer.floats(coefficients.as_slice().iter().copied());
        })?;
        Ok(Solution { fit, score })
    }

    /// The value of each monomial, on the inputs as the device will scale them.
    fn features(&self, inputs: &Matrix, grids: &[Grid]) -> Matrix {
        let mut features = Matrix::zeros(inputs.rows(), self.count);
        for (row, inputs) in inputs.iter_rows().enumerate() {
            let scaled = inputs
                .iter()
                .zip(grids)
                .map(|(&input, &grid)| Polynomial::scaling(grid).apply(input as f32));
            let (scaled, mut monomial) =
                (scaled.map(f64::from).collect::<Vec<_>>(), Monomials::new(grids.len()));
            for feature in features.row_mut(row) {
                *feature = monomial.value(&scaled);
                monomial.advance();
            }
        }
        features
    }
}
