//! The convex problem: the best gains g with 0 ≤ gᵢ ≤ 1/sᵢ, gᵢ ≤ gᵢ₊₁ and sᵢgᵢ ≥ sᵢ₊₁gᵢ₊₁.
//!
//! A kernel on 2,000 rows has 8,000 eigenvalues in five folds, too many for a dense programme. So
//! only *knots* get a gain of their own, and between two knots g = a + b/s, which keeps to the
//! constraints exactly if the knots do. A multiple of the best single ridge is added, so that it
//! stays within reach. When every eigenvalue is a knot, this is the whole relaxation.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT, SolverStatus};
use smolfit_core::vector::add_scaled;

use super::Loss;
use super::chain::Chain;
use crate::error::{Result, TrainError};
use crate::math::linalg::{self, Mat, Par};

const MAX_KNOTS: usize = 320;
/// A step of the linear programme costs rows · knots², which is kept to about this.
const ABSOLUTE_LOSS_WORK: usize = 30_000_000;

pub struct Relaxed {
    /// One for each value of the chain.
    pub gains: Vec<f64>,
    pub free_gains: usize,
    pub is_optimal: bool,
}

/// The unknowns are each knot's gain over that of the ridge, then the multiple of the ridge less 1.
/// So all zeros is the ridge, and all are of order 1.
struct Unknowns<'a> {
    chain: &'a Chain<'a>,
    /// Places in the chain, in ascending order, with both its ends.
    knots: Vec<usize>,
    ridge: Vec<f64>,
}

pub fn solve(chain: &Chain<'_>, best_ridge: f64, loss: Loss) -> Result<Relaxed> {
    let most = match loss {
        Loss::Squared => MAX_KNOTS,
        Loss::Absolute => {
            (ABSOLUTE_LOSS_WORK / chain.row_weights.len()).isqrt().clamp(24, MAX_KNOTS)
        }
    };
    let unknowns =
        Unknowns { chain, knots: knots(&chain.values, most), ridge: chain.ridge(best_ridge) };
    let errors = chain.errors(&unknowns.ridge);
    let mut programme = Programme::new(&unknowns);
    let effects = unknowns.effects(&errors);
    match loss {
        Loss::Squared => programme.minimise_squares(&effects, &errors, &chain.row_weights),
        Loss::Absolute => programme.minimise_sizes(&effects, &errors, &chain.row_weights),
    }
    let (solution, is_optimal) = programme.solve()?;
    let gains = unknowns.gains(&solution);
    let is_better = chain.loss(&chain.errors(&gains), loss) < chain.loss(&errors, loss);
    Ok(Relaxed {
        free_gains: unknowns.knots.len(),
        gains: if is_better { gains } else { unknowns.ridge },
        is_optimal,
    })
}

/// At most about `most` places, evenly spread in the logarithm of their values.
fn knots(values: &[f64], most: usize) -> Vec<usize> {
    let last = values.len() - 1;
    if values.len() <= most {
        return (0..=last).collect();
    }
    let level = |at: usize| {
        ((values[at] / values[0]).ln() / (values[last] / values[0]).ln() * (most - 1) as f64)
            as usize
    };
    (0..=last).filter(|&at| at == 0 || at == last || level(at) > level(at - 1)).collect()
}

impl Unknowns<'_> {
    /// The two unknowns that make up the gain at `place`, with their factors.
    fn blend(&self, place: usize) -> [(usize, f64); 2] {
        let after = self.knots.partition_point(|&knot| knot < place);
        let before = after.saturating_sub(1);
        let [from, at, to] =
            [self.knots[before], place, self.knots[after]].map(|i| 1.0 / self.chain.values[i]);
        let share = if after == before { 1.0 } else { (at - from) / (to - from) };
        [(before, 1.0 - share), (after, share)]
            .map(|(knot, share)| (knot, share * self.ridge[self.knots[knot]]))
    }

    /// What each unknown adds to each held-out prediction, given the ridge's `errors`.
    fn effects(&self, errors: &[f64]) -> Mat<f64> {
        let mut effects = Mat::zeros(errors.len(), self.knots.len() + 1);
        let mut first_row = 0;
        for (fold, places) in self.chain.folds.iter().zip(&self.chain.places) {
            for (vector, &place) in places.iter().enumerate() {
                for (knot, factor) in self.blend(place) {
                    let rows = &mut effects.col_as_slice_mut(knot)[first_row..];
                    add_scaled(
                        rows,
                        factor * fold.projected[vector],
                        fold.basis.col_as_slice(vector),
                    );
                }
            }
            first_row += fold.measured.len();
        }
        for (row, measured) in self.chain.measured().enumerate() {
            effects[(row, self.knots.len())] = errors[row] + measured;
        }
        effects
    }

    /// The gains of a solution, moved inside the constraints where the solver's tolerance let them out.
    fn gains(&self, solution: &[f64]) -> Vec<f64> {
        let (values, multiple) = (&self.chain.values, 1.0 + solution[self.knots.len()]);
        let mut gains: Vec<f64> = Vec::with_capacity(values.len());
        for (place, value) in values.iter().enumerate() {
            let free: f64 =
                self.blend(place).iter().map(|&(knot, factor)| factor * solution[knot]).sum();
            let (least, most) =
                gains.last().map_or((0.0, 1.0 / value), |&g| (g, g * values[place - 1] / value));
            gains.push((free + multiple * self.ridge[place]).max(least).min(most));
        }
        gains
    }
}

/// Minimise ½xᵀPx + qᵀx subject to Ax ≤ b.
#[derive(Default)]
struct Programme {
    /// The upper triangle of P, as rows, columns and values.
    quadratic: (Vec<usize>, Vec<usize>, Vec<f64>),
    linear: Vec<f64>,
    constraints: (Vec<usize>, Vec<usize>, Vec<f64>),
    bounds: Vec<f64>,
}

impl Programme {
    fn new(unknowns: &Unknowns<'_>) -> Self {
        let mut programme = Self::default();
        let gain = |knot: usize| unknowns.ridge[unknowns.knots[knot]];
        let passed = |knot: usize| gain(knot) * unknowns.chain.values[unknowns.knots[knot]];
        let multiple = unknowns.knots.len();
        programme.require([(0, -1.0)], 0.0);
        programme.require([(multiple, -1.0)], 1.0);
        // The true bound, 1/passed − 1, is vast for a strong ridge, so the row is scaled to it.
        programme.require([(0, passed(0)), (multiple, passed(0))], 1.0 - passed(0));
        for next in 1..multiple {
            programme.require([(next - 1, gain(next - 1) / gain(next)), (next, -1.0)], 0.0);
            programme.require([(next - 1, -1.0), (next, passed(next) / passed(next - 1))], 0.0);
        }
        programme
    }

    fn require(&mut self, terms: impl IntoIterator<Item = (usize, f64)>, bound: f64) {
        let row = self.bounds.len();
        self.constraints.extend(terms.into_iter().map(|(column, factor)| (row, column, factor)));
        self.bounds.push(bound);
    }

    fn minimise_squares(&mut self, effects: &Mat<f64>, errors: &[f64], weights: &[f64]) {
        let size = effects.ncols();
        let weighted =
            Mat::from_fn(effects.nrows(), size, |row, j| weights[row] * effects[(row, j)]);
        let curvature = linalg::multiply(weighted.transpose(), effects.as_ref(), Par::Seq);
        // The solver's tolerances are absolute, so the objective is brought to order 1.
        let loss: f64 =
            errors.iter().zip(weights).map(|(error, weight)| weight * error * error).sum();
        let scale = 1.0 / (loss + 1e-6 * curvature[(size - 1, size - 1)]).max(f64::MIN_POSITIVE);
        let upper = (0..size).flat_map(|j| (0..=j).map(move |i| (i, j)));
        self.quadratic.extend(upper.map(|(i, j)| (i, j, scale * curvature[(i, j)])));
        self.linear =
            linalg::apply(weighted.transpose(), errors).iter().map(|slope| scale * slope).collect();
    }

    /// Each row gets a further unknown that is at least its error, and at least minus its error.
    fn minimise_sizes(&mut self, effects: &Mat<f64>, errors: &[f64], weights: &[f64]) {
        let size = effects.ncols();
        let mean_size = |values: &[f64]| {
            values.iter().zip(weights).map(|(v, weight)| weight * v.abs()).sum::<f64>()
        };
        let scale = 1.0
            / (mean_size(errors) + 1e-3 * mean_size(effects.col_as_slice(size - 1)))
                .max(f64::MIN_POSITIVE);
        self.linear = std::iter::repeat_n(0.0, size).chain(weights.iter().copied()).collect();
        for (row, error) in errors.iter().enumerate() {
            for sign in [scale, -scale] {
                let terms =
                    (0..size).map(|j| (j, sign * effects[(row, j)])).filter(|term| term.1 != 0.0);
                self.require(terms.chain([(size + row, -1.0)]), -sign * error);
            }
        }
    }

    fn solve(self) -> Result<(Vec<f64>, bool)> {
        let (rows, size) = (self.bounds.len(), self.linear.len());
        let matrix = |rows, (i, j, values)| CscMatrix::new_from_triplets(rows, size, i, j, values);
        let (quadratic, constraints) =
            (matrix(size, self.quadratic), matrix(rows, self.constraints));
        let settings = DefaultSettings { verbose: false, ..DefaultSettings::default() };
        let cones = [NonnegativeConeT(rows)];
        let mut solver = DefaultSolver::new(
            &quadratic,
            &self.linear,
            &constraints,
            &self.bounds,
            &cones,
            settings,
        )
        .map_err(|error| TrainError::ConvexSolver { cause: error.to_string() })?;
        solver.solve();
        let is_optimal =
            matches!(solver.solution.status, SolverStatus::Solved | SolverStatus::AlmostSolved);
        Ok((solver.solution.x, is_optimal))
    }
}
