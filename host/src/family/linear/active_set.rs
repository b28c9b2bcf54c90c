//! Exact solutions of ½θᵀGθ − bᵀθ + λ (Σ cⱼ|θⱼ| + ridge/2 · ‖θ‖²): the lasso and its kin.
//!
//! Once the nonzero weights and their signs are known, the problem is a linear system. So this
//! takes Newton steps on that set, drops a weight that reaches zero, and admits those whose gradient
//! exceeds their threshold. The objective falls at every step. Unlike a first-order method it is not
//! slowed by correlated inputs, and along a path the set changes little from one λ to the next.

use smolfit_core::gram::Gram;

use super::design::LeastSquares;
use crate::math::linalg::{self, Mat, MatMut, Par};

/// Beyond this many nonzero weights, a factorisation costs more than the proximal steps it saves.
const MAX_ACTIVE: usize = 1000;
const MAX_ROUNDS: usize = 200;
/// Added to the diagonal, relative to it. Among collinear inputs, a step then runs along the null
/// direction until one of them drops out.
const DAMPING: f64 = 1e-12;

pub struct ActiveSet<'a> {
    problem: &'a LeastSquares<'a>,
    costs: Vec<f64>,
    ridge: f64,
    pub weights: Vec<f64>,
    /// Gθ − b
    gradient: Vec<f64>,
    /// The inputs that may be nonzero, oldest first, since the newest are the likeliest to leave.
    active: Vec<usize>,
    signs: Vec<f64>,
    /// G among the active inputs, and the Cholesky factor of that plus the ridge: lower triangles.
    gram: Mat<f64>,
    factor: Mat<f64>,
    /// How many rows of the factor are up to date.
    factored: usize,
}

impl<'a> ActiveSet<'a> {
    pub fn new(problem: &'a LeastSquares<'a>, costs: Vec<f64>, ridge: f64) -> Self {
        Self {
            problem,
            ridge,
            weights: vec![0.0; costs.len()],
            gradient: problem.moments.iter().map(|moment| -moment).collect(),
            active: Vec::new(),
            signs: vec![0.0; costs.len()],
            costs,
            gram: Mat::new(),
            factor: Mat::new(),
            factored: 0,
        }
    }

    /// Moves to the optimum for `lambda`, where no subgradient need exceed `bound`. `None` if this
    /// method cannot; the weights are then still a good start for another.
    pub fn solve(&mut self, lambda: f64, bound: f64) -> Option<()> {
        if self.ridge > 0.0 {
            self.factored = 0;
        }
        for _ in 0..MAX_ROUNDS {
            self.settle(lambda)?;
            self.gradient.iter_mut().zip(&self.problem.moments).for_each(|(g, b)| *g = -b);
            self.problem.subset.accumulate(&self.weights, &mut self.gradient);

            let excess = |&input: &usize| self.gradient[input].abs() - lambda * self.costs[input];
            let idle = (0..self.weights.len()).filter(|&input| self.signs[input] == 0.0);
            let mut entrants: Vec<_> = idle.filter(|input| excess(input) > bound).collect();
            if entrants.is_empty() && self.residuals(lambda).iter().all(|r| r.abs() <= bound) {
                return Some(());
            }
            // Correlated inputs cross the threshold together, but only a few of them will stay.
            entrants.sort_unstable_by(|a, b| excess(b).total_cmp(&excess(a)));
            entrants.truncate(16 + self.active.len() / 4);
            self.admit(&entrants)?;
        }
        None
    }

    /// The gradient of the whole objective, for each active input.
    fn residuals(&self, lambda: f64) -> Vec<f64> {
        let penalty = |j: usize| self.costs[j] * self.signs[j] + self.ridge * self.weights[j];
        self.active.iter().map(|&j| self.gradient[j] + lambda * penalty(j)).collect()
    }

    fn admit(&mut self, entrants: &[usize]) -> Option<()> {
        let (old, size) = (self.active.len(), self.active.len() + entrants.len());
        if size > MAX_ACTIVE {
            return None;
        }
        entrants.iter().for_each(|&input| self.signs[input] = -self.gradient[input].signum());
        self.active.extend(entrants);
        if size > self.gram.nrows() {
            self.gram.resize_with(size + size / 2, size + size / 2, |_, _| 0.0);
            self.factor.resize_with(size + size / 2, size + size / 2, |_, _| 0.0);
        }
        self.gram
            .get_mut(old..size, ..size)
            .copy_from(self.problem.subset.block(&self.active, old));
        Some(())
    }

    /// Minimises over the active weights, none of which may change its sign.
    fn settle(&mut self, lambda: f64) -> Option<()> {
        let mut residuals = self.residuals(lambda);
        while !self.active.is_empty() {
            self.update_factor(lambda * self.ridge)?;
            let size = self.active.len();
            let mut retreat = residuals.clone();
            let column = MatMut::from_column_major_slice_mut(&mut retreat, size, 1);
            linalg::solve_cholesky(self.factor.get(..size, ..size), column, Par::Seq);

            // The share of the step at which each weight would reach zero.
            let reach = |(&input, &retreat): (&usize, &f64)| {
                if retreat * self.signs[input] > 0.0 {
                    self.weights[input] / retreat
                } else {
                    f64::INFINITY
                }
            };
            let reaches: Vec<_> = self.active.iter().zip(&retreat).map(reach).collect();
            let share = reaches.iter().copied().fold(1.0, f64::min);
            for (&input, retreat) in self.active.iter().zip(retreat) {
                self.weights[input] -= share * retreat;
            }
            let staying: Vec<_> = (0..size).filter(|&at| reaches[at] > share).collect();
            if staying.len() == size {
                break;
            }
            residuals = staying.iter().map(|&at| (1.0 - share) * residuals[at]).collect();
            self.keep(&staying);
        }
        Some(())
    }

    /// Drops all but the active inputs at the places `staying`.
    fn keep(&mut self, staying: &[usize]) {
        let unmoved = staying.iter().enumerate().take_while(|&(to, &from)| to == from).count();
        for (at, &input) in self.active.iter().enumerate().skip(unmoved) {
            if staying.binary_search(&at).is_err() {
                (self.weights[input], self.signs[input]) = (0.0, 0.0);
            }
        }
        for (j, &old_j) in staying.iter().enumerate() {
            for (i, &old_i) in staying.iter().enumerate().skip(j.max(unmoved)) {
                self.gram[(i, j)] = self.gram[(old_i, old_j)];
            }
        }
        self.active = staying.iter().map(|&at| self.active[at]).collect();
        self.factored = self.factored.min(unmoved);
    }

    /// Extends the factor from the rows that are still valid.
    fn update_factor(&mut self, shift: f64) -> Option<()> {
        let (done, size) = (self.factored, self.active.len());
        self.factor.get_mut(done..size, ..size).copy_from(self.gram.get(done..size, ..size));
        (done..size).for_each(|j| self.factor[(j, j)] += shift + DAMPING * self.gram[(j, j)]);
        let (top, _, mut left, mut corner) =
            self.factor.get_mut(..size, ..size).split_at_mut(done, done);
        linalg::solve_lower(top.as_ref(), left.as_mut().transpose_mut(), Par::Seq);
        linalg::add_outer(corner.as_mut(), left.as_ref(), -1.0, Par::Seq);
        linalg::cholesky(corner, Par::Seq).ok()?;
        self.factored = size;
        Some(())
    }
}
