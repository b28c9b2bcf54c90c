//! Properties of core's building blocks.

use std::cell::Cell;

use proptest::prelude::*;
use rand::RngExt;
use smolfit::Matrix;
use smolfit_core::cholesky::{self, packed_len};
use smolfit_core::descent::{Descent, Rule, Settings, workspace_len};
use smolfit_core::gram::{Gram, KernelGram, PackedGram};
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::rows::Rows;
use smolfit_core::{FitError, Real, bandwidth, lambert};
use smolfit_tests::*;

const RULES: [Rule<f64>; 4] =
    [Rule::Gradient, Rule::Sign, Rule::Coordinate, Rule::Elastic { alpha: 0.5 }];

fn points(rows: usize, seed: u64) -> Matrix {
    sampled(rows, seed, |rng| [rng.random_range(-2.0..2.0), rng.random_range(-2.0..2.0)])
}

fn gaussian(points: &Matrix, bandwidth: f64) -> KernelGram<'_, f64> {
    KernelGram {
        kernel: Kernel::radial(Radial::Gaussian, bandwidth).unwrap(),
        rows: Rows::new(points.as_slice(), 2).unwrap(),
    }
}

#[test]
fn the_exponential_keeps_its_stated_error() {
    for step in -48_000..=48_000 {
        let x = step as f32 / 1000.0;
        assert!((f64::from(x.exp2_neg()) * f64::from(x).exp2() - 1.0).abs() < 3e-7, "{x}");
        let x = f64::from(step) / 241.0;
        assert!((x.exp2_neg() * x.exp2() - 1.0).abs() < 1e-15, "{x}");
    }
}

#[test]
fn lambert_w_inverts_w_exp_w() {
    for step in 0..=1000 {
        let w = -f64::from(step) / 1000.0;
        // At the branch point an error ε in x moves w by √ε.
        assert_close(&[lambert::w0(w * w.exp())], &[w], 1e-7);
        assert_close(&[lambert::w0((w * w.exp()) as f32).into()], &[w], 1e-3);
    }
}

/// Counts the columns that a solver asks for.
struct Counting<'a>(KernelGram<'a, f64>, Cell<usize>);

impl Gram<f64> for Counting<'_> {
    fn size(&self) -> usize {
        self.0.size()
    }
    fn accumulate(&self, weights: &[f64], sum: &mut [f64]) {
        self.1.set(self.1.get() + weights.iter().filter(|&&weight| weight != 0.0).count());
        self.0.accumulate(weights, sum);
    }
    fn largest_diagonal(&self) -> f64 {
        1.0
    }
}

#[test]
fn a_coordinate_step_costs_one_column_and_its_renewal_at_most_another() {
    let points = points(300, 1);
    let (gram, targets) =
        (Counting(gaussian(&points, 0.3), Cell::new(0)), points.column(0).collect::<Vec<_>>());
    let mut workspace = vec![0.0; workspace_len(300)];
    let settings = Settings { step_size: Some(0.01), ..Settings::new(Rule::Coordinate) };
    let mut descent = Descent::new(&gram, &targets, settings, &mut workspace).unwrap();
    (0..2000).for_each(|_| descent.step(&gram).unwrap());
    assert!((2000..=4000).contains(&gram.1.get()), "{}", gram.1.get());
}

#[test]
fn a_running_gradient_does_not_drift_in_f32() {
    let points = points(40, 2).map(|value| value as f32);
    let gram = KernelGram {
        kernel: Kernel::radial(Radial::Gaussian, 1.0).unwrap(),
        rows: Rows::new(points.as_slice(), 2).unwrap(),
    };
    let (targets, mut workspace) =
        (points.column(0).map(f32::sin).collect::<Vec<_>>(), vec![0.0; workspace_len(40)]);
    let mut descent =
        Descent::new(&gram, &targets, Settings::new(Rule::Coordinate), &mut workspace).unwrap();
    (0..100_000).for_each(|_| descent.step(&gram).unwrap());
    let mut fresh: Vec<f32> = targets.iter().map(|target| -target).collect();
    gram.accumulate(descent.weights(), &mut fresh);
    assert!(
        fresh.iter().zip(descent.gradient()).all(|(fresh, running)| (fresh - running).abs() < 1e-5)
    );
}

#[test]
fn settings_out_of_range_are_refused() {
    let points = points(5, 3);
    let start = |settings| {
        Descent::new(&gaussian(&points, 1.0), &[1.0; 5], settings, &mut [0.0; 15]).map(drop)
    };
    let safe = Settings::new(Rule::Gradient);
    assert_eq!(start(safe), Ok(()));
    for bad in [
        Settings { momentum: 1.0, ..safe },
        Settings { step_size: Some(f64::NAN), ..safe },
        Settings { step_size: Some(0.0), ..safe },
        Settings::new(Rule::Elastic { alpha: 1.5 }),
    ] {
        assert!(matches!(start(bad), Err(FitError::Invalid(_))), "{bad:?}");
    }
    for bandwidth in [0.0, -1.0, 1e-30, f32::INFINITY, f32::NAN] {
        assert!(Kernel::radial(Radial::Laplace, bandwidth).is_err(), "{bandwidth}");
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_default_step_size_lowers_the_objective(seed: u64, rows in 3..40_usize, bandwidth in 0.05..20.0, momentum in 0.0..0.9) {
        let points = points(rows, seed);
        let (gram, targets) = (gaussian(&points, bandwidth), points.column(0).map(|x| x.sin() + 2.0).collect::<Vec<_>>());
        for rule in RULES {
            let mut workspace = vec![0.0; workspace_len(rows)];
            let mut descent = Descent::new(&gram, &targets, Settings { rule, momentum, step_size: None }, &mut workspace).unwrap();
            (0..100).for_each(|_| descent.step(&gram).unwrap());
            // ½θᵀGθ − bᵀθ = ½θᵀ(g − b), and it starts at 0.
            let objective: f64 = (0..rows).map(|i| descent.weights()[i] * (descent.gradient()[i] - targets[i])).sum();
            prop_assert!(objective < 0.0, "{rule:?}");
        }
    }

    #[test]
    fn held_out_rows_play_no_part(seed: u64, wild in -100.0..100.0) {
        let points = points(12, seed);
        for rule in RULES {
            let fit = |last: f64| {
                let (gram, mut workspace) = (gaussian(&points, 1.0), [0.0; workspace_len(12)]);
                let targets: Vec<f64> = points.column(0).take(11).chain([last]).collect();
                let mut descent = Descent::new(&gram, &targets, Settings { step_size: Some(0.02), ..Settings::new(rule) }, &mut workspace).unwrap();
                descent.restart(9..12);
                (0..50).for_each(|_| descent.step(&gram).unwrap());
                descent.weights().to_vec()
            };
            prop_assert_eq!(fit(0.0), fit(wild));
        }
    }

    #[test]
    fn cholesky_solves_and_slicing_changes_no_bit(seed: u64, rows in 1..24_usize, cut in 0..24_usize) {
        let points = points(rows, seed);
        let KernelGram { rows: borrowed, .. } = gaussian(&points, 1.0);
        let gram = KernelGram { kernel: Kernel::radial(Radial::Laplace, 1.0).unwrap(), rows: borrowed };
        let mut whole = vec![0.0; packed_len(rows)];
        let (truth, mut stored, mut computed) = (points.column(1).collect::<Vec<_>>(), vec![0.0; rows], vec![0.0; rows]);
        PackedGram::of_kernel(gram.kernel, borrowed, &mut whole).unwrap().accumulate(&truth, &mut stored);
        gram.accumulate(&truth, &mut computed);
        prop_assert_eq!(&stored, &computed);

        let mut sliced = whole.clone();
        cholesky::factor(&mut whole, 0..rows).unwrap();
        cholesky::factor(&mut sliced, 0..cut.min(rows)).unwrap();
        cholesky::factor(&mut sliced, cut.min(rows)..rows).unwrap();
        prop_assert_eq!(&whole, &sliced);
        cholesky::solve(&whole, &mut computed);
        assert_close(&computed, &truth, 1e-8);
    }

    #[test]
    fn the_diameter_estimate_is_at_least_half(seed: u64, rows in 2..60_usize) {
        let points = points(rows, seed);
        let rows = Rows::new(points.as_slice(), 2).unwrap();
        let (exact, estimate) = (bandwidth::diameter(rows), bandwidth::diameter_estimate(rows));
        prop_assert!(exact / 2.0 <= estimate && estimate <= exact);
    }
}
