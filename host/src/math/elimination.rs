//! Backward elimination: what it costs to do without a feature, when the others stand in for it.

use super::linalg::{Mat, Par, cholesky, invert_cholesky, multiply, solve_cholesky};

/// A set of features, from which the cheapest are taken one by one.
///
/// With P the inverse of the features' second moments, feature k differs from its best linear
/// stand-in by a mean square of 1/Pₖₖ. With G the second moments of the function's derivatives by
/// the features, using that stand-in adds Gₖₖ/Pₖₖ to the squared error.
pub struct Elimination {
    precision: Mat<f64>,
    energy: Mat<f64>,
    /// The features that are left, in ascending order.
    pub left: Vec<usize>,
}

/// One feature, taken out.
pub struct Removal {
    /// Its place among the features that were left.
    pub place: usize,
    /// The rise in the mean squared error.
    pub cost: f64,
    /// Its best stand-in, as a weight for each feature that was left.
    pub stand_in: Vec<f64>,
}

impl Elimination {
    /// Takes the lower triangle of the features' `moments`, and G.
    pub fn new(moments: &Mat<f64>, ridge: f64, energy: Mat<f64>) -> Self {
        let count = moments.nrows();
        let mut lower = Mat::identity(count, count);
        if let Some(factor) = ridge_factor(moments, ridge) {
            invert_cholesky(lower.as_mut(), factor.as_ref(), Par::Seq);
        }
        let precision = Mat::from_fn(count, count, |i, j| lower[(i.max(j), i.min(j))]);
        Self { precision, energy, left: (0..count).collect() }
    }

    /// For the ridge regression with this `gram` matrix and these `products` with the targets.
    pub fn of_regression(gram: &Mat<f64>, products: Mat<f64>, ridge: f64) -> Self {
        let weights = solve_ridge(gram, products, ridge);
        Self::new(gram, ridge, multiply(weights.as_ref(), weights.transpose(), Par::Seq))
    }

    /// Removes the cheapest of the features before `end`.
    pub fn remove_cheapest(&mut self, end: usize) -> Option<Removal> {
        let Self { precision, energy, left } = self;
        let costs =
            left.iter().take_while(|&&k| k < end).map(|&k| energy[(k, k)] / precision[(k, k)]);
        let (place, cost) = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let k = left[place];
        let stand_in: Vec<f64> =
            left.iter().map(|&i| -precision[(i, k)] / precision[(k, k)]).collect();
        let others = || left.iter().copied().zip(&stand_in).filter(|&(i, _)| i != k);
        for (j, share_j) in others() {
            let through_k = energy[(k, j)] + share_j * energy[(k, k)];
            for (i, share_i) in others() {
                precision[(i, j)] += precision[(i, k)] * share_j;
                energy[(i, j)] += share_i * through_k + share_j * energy[(i, k)];
            }
        }
        left.remove(place);
        Some(Removal { place, cost, stand_in })
    }
}

/// (`gram` + `ridge` · I)⁻¹ · `products`, or zeros if that matrix is singular.
pub fn solve_ridge(gram: &Mat<f64>, mut products: Mat<f64>, ridge: f64) -> Mat<f64> {
    match ridge_factor(gram, ridge) {
        Some(factor) => solve_cholesky(factor.as_ref(), products.as_mut(), Par::Seq),
        None => products.as_mut().fill(0.0),
    }
    products
}

fn ridge_factor(moments: &Mat<f64>, ridge: f64) -> Option<Mat<f64>> {
    let mut factor = moments.clone();
    (0..factor.nrows()).for_each(|at| factor[(at, at)] += ridge);
    cholesky(factor.as_mut(), Par::Seq).ok().map(|()| factor)
}
