//! Preconditioned conjugate gradients, for several right-hand sides in step.

use crate::math::linalg::{Mat, MatRef};

/// More than this many iterations gain too little to wait for.
pub(super) const MOST_ITERATIONS: usize = 60;

/// Solves Ax = b, given A as `apply` and an approximate inverse as `precondition`.
///
/// It stops when `is_close(iteration, x, r, rᵀPr for each column)` says so, for the residual r.
pub(super) fn solve(
    apply: impl Fn(MatRef<'_, f64>) -> Mat<f64>,
    precondition: impl Fn(MatRef<'_, f64>) -> Mat<f64>,
    right: MatRef<'_, f64>,
    mut is_close: impl FnMut(usize, MatRef<'_, f64>, MatRef<'_, f64>, &[f64]) -> bool,
) -> Mat<f64> {
    let columns = right.ncols();
    let (mut solution, mut residual) = (Mat::zeros(right.nrows(), columns), right.to_owned());
    let mut direction = Mat::zeros(right.nrows(), columns);
    let mut previous = vec![0.0; columns];
    let ones = vec![1.0; columns];
    for iteration in 0..MOST_ITERATIONS {
        let preconditioned = precondition(residual.as_ref());
        let energies = dots(residual.as_ref(), preconditioned.as_ref());
        if is_close(iteration, solution.as_ref(), residual.as_ref(), &energies) {
            break;
        }
        update(&mut direction, &ratios(&energies, &previous), preconditioned.as_ref(), &ones);
        let product = apply(direction.as_ref());
        let steps = ratios(&energies, &dots(direction.as_ref(), product.as_ref()));
        update(&mut solution, &ones, direction.as_ref(), &steps);
        update(
            &mut residual,
            &ones,
            product.as_ref(),
            &steps.iter().map(|step| -step).collect::<Vec<_>>(),
        );
        previous = energies;
    }
    solution
}

/// The inner product of each pair of columns.
pub(super) fn dots(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Vec<f64> {
    a.col_iter()
        .zip(b.col_iter())
        .map(|(a, b)| a.iter().zip(b.iter()).map(|(a, b)| a * b).sum())
        .collect()
}

/// A column that is already solved has a zero below, and stays where it is.
fn ratios(above: &[f64], below: &[f64]) -> Vec<f64> {
    above
        .iter()
        .zip(below)
        .map(|(above, &below)| if below > 0.0 { above / below } else { 0.0 })
        .collect()
}

/// `x = keep · x + add · y`, with factors for each column.
fn update(x: &mut Mat<f64>, keep: &[f64], y: MatRef<'_, f64>, add: &[f64]) {
    for column in 0..x.ncols() {
        let pairs = x.col_as_slice_mut(column).iter_mut().zip(y.col(column).iter());
        pairs.for_each(|(x, y)| *x = keep[column] * *x + add[column] * y);
    }
}
