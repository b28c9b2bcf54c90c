//! The convex relaxation of the ridge's path.

use proptest::prelude::*;
use smolfit::convex::{Loss, Tuning, tune_kernel, tune_linear};
use smolfit_core::cholesky;
use smolfit_tests::{Sandbox, assert_close, csv_text};

use super::*;

fn folds(rows: usize, count: usize) -> Vec<Vec<usize>> {
    match count {
        1 => vec![(rows * 2 / 3..rows).collect()],
        _ => (0..count).map(|fold| (fold..rows).step_by(count).collect()).collect(),
    }
}

fn kernel(inputs: &Matrix, between: impl Fn(&[f64], &[f64]) -> f64) -> Matrix {
    Matrix::from_fn(inputs.rows(), inputs.rows(), |i, j| between(inputs.row(i), inputs.row(j)))
}

fn gaussian(a: &[f64], b: &[f64]) -> f64 {
    (dot(a, b) - (dot(a, a) + dot(b, b)) / 2.0).exp()
}

/// The held-out loss of one kernel ridge, by Cholesky. The intercept is that of the least-squares
/// SVM's bordered system: 1ᵀA⁻¹y / 1ᵀA⁻¹1.
fn ridge_loss(
    kernel: &Matrix,
    target: &[f64],
    folds: &[Vec<usize>],
    lambda: f64,
    has_intercept: bool,
    loss: Loss,
) -> f64 {
    let of_fold = |held_out: &Vec<usize>| {
        let train: Vec<_> = (0..target.len()).filter(|row| !held_out.contains(row)).collect();
        let pairs = train
            .iter()
            .flat_map(|&i| train.iter().filter(move |&&j| j <= i).map(move |&j| (i, j)));
        let mut lower: Vec<_> =
            pairs.map(|(i, j)| kernel[(i, j)] + if i == j { lambda } else { 0.0 }).collect();
        cholesky::factor(&mut lower, 0..train.len()).unwrap();
        let solve = |value: &dyn Fn(usize) -> f64| {
            let mut vector: Vec<_> = train.iter().map(|&row| value(row)).collect();
            cholesky::solve(&lower, &mut vector);
            vector
        };
        let total = |value: &dyn Fn(usize) -> f64| solve(value).iter().sum::<f64>();
        let intercept =
            if has_intercept { total(&|row| target[row]) / total(&|_| 1.0) } else { 0.0 };
        let weights = solve(&|row| target[row] - intercept);
        let cost = |&row: &usize| {
            let predicted: f64 =
                train.iter().zip(&weights).map(|(&j, a)| a * kernel[(row, j)]).sum();
            (predicted + intercept - target[row]).abs().powi(if loss == Loss::Squared {
                2
            } else {
                1
            })
        };
        held_out.iter().map(cost).sum::<f64>() / held_out.len() as f64
    };
    folds.iter().map(of_fold).sum::<f64>() / folds.len() as f64
}

#[track_caller]
fn assert_sound(tuning: &Tuning, loss_at: impl Fn(f64) -> f64) {
    assert!(tuning.is_optimal, "{tuning:?}");
    assert!(tuning.relaxed_loss <= tuning.best_ridge_loss, "{tuning:?}");
    assert!(tuning.weight_distance <= tuning.weight_distance_bound + 1e-6, "{tuning:?}");
    for power in -4..=4 {
        assert!(tuning.relaxed_loss <= loss_at(10_f64.powi(power)) * (1.0 + 1e-7), "{tuning:?}");
    }
    if tuning.lambda > 1e-6 {
        assert_close(&[tuning.nearest_ridge_loss / loss_at(tuning.lambda)], &[1.0], 1e-5);
    }
}

fn losses() -> impl Strategy<Value = Loss> {
    prop_oneof![Just(Loss::Squared), Just(Loss::Absolute)]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn linear_relaxations_are_sound(
        seed: u64, size in 1..20_usize, correlation in 0.0..0.99, count in 1..5_usize, loss in losses(),
    ) {
        let (inputs, target) = split(&correlated((18, size), correlation, &[1.0, -0.5], 1.0, seed));
        let (folds, kernel) = (folds(18, count), kernel(&inputs, dot));
        let tuning = tune_linear(&inputs, &target, &folds, loss).unwrap();
        assert_sound(&tuning, |lambda| ridge_loss(&kernel, &target, &folds, lambda, false, loss));
    }

    #[test]
    fn kernel_relaxations_are_sound(seed: u64, has_intercept: bool, count in 1..5_usize, loss in losses()) {
        let (inputs, target) = split(&correlated((18, 2), 0.0, &[1.0], 0.5, seed));
        let target: Vec<_> = target.iter().map(|y| y + 3.0).collect();
        let (folds, kernel) = (folds(18, count), kernel(&inputs, gaussian));
        let tuning = tune_kernel(&kernel, &target, &folds, has_intercept, loss).unwrap();
        assert_sound(&tuning, |lambda| ridge_loss(&kernel, &target, &folds, lambda, has_intercept, loss));
    }
}

#[test]
fn many_eigenvalues_share_knots() {
    let (inputs, target) = split(&correlated((150, 3), 0.0, &[1.0], 0.3, 1));
    let (folds, kernel) = (folds(150, 5), kernel(&inputs, gaussian));
    let tuning = tune_kernel(&kernel, &target, &folds, true, Loss::Squared).unwrap();
    assert!(
        tuning.free_gains < tuning.eigenvalues
            && tuning.relaxed_loss < 0.99 * tuning.best_ridge_loss
    );
    assert!(tuning.nearest_ridge_loss < 1.02 * tuning.best_ridge_loss, "{tuning:?}");
    assert_sound(&tuning, |lambda| {
        ridge_loss(&kernel, &target, &folds, lambda, true, Loss::Squared)
    });
}

/// Only an unpenalised intercept makes the errors sum to zero on a lopsided design.
#[test]
fn the_command_fits_a_least_squares_svm() {
    let rows = Matrix::from_fn(60, 2, |row, column| {
        let x = (row as f64 / 30.0).powi(3);
        [x, 5.0 + x.sqrt() + 0.5 * (row as f64 * 2.4).sin()][column]
    });
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(&rows));
    for flags in ["--bandwidth 1", "--bandwidth 1 --loss absolute --validation 15", ""] {
        let printed = sandbox.json(&format!("train data.csv -o m --lambda convex {flags}"));
        let loss = |key: &str| printed["convex"][key].as_f64().unwrap();
        assert!(loss("relaxed_loss") <= loss("nearest_ridge_loss"), "{printed}");
        let errors = sandbox.predictions("m", "data.csv").into_iter().zip(rows.column(1));
        assert_close(
            &[errors.map(|(predicted, y)| predicted - y).sum::<f64>() / 60.0],
            &[0.0],
            1e-3,
        );
        assert!(sandbox.rmse("m", "data.csv") < 0.4, "{flags}");
    }
}
