//! What training does when no flag is given, at every size.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;
use smolfit::{Matrix, Options};
use smolfit_tests::*;

fn normal(rng: &mut Xoshiro256PlusPlus) -> f64 {
    rng.sample(StandardNormal)
}

/// Friedman's function of the first five of `inputs` inputs.
fn friedman(rows: usize, inputs: usize, noise: f64, seed: u64) -> Matrix {
    sampled(rows, seed, |rng| {
        let mut x: Vec<f64> = (0..inputs).map(|_| rng.random()).collect();
        let signal = 10.0 * (std::f64::consts::PI * x[0] * x[1]).sin()
            + 20.0 * (x[2] - 0.5).powi(2)
            + 10.0 * x[3]
            + 5.0 * x[4];
        x.push(signal + noise * normal(rng));
        x
    })
}

/// The share of `rows` within the model's interval.
fn coverage(model: &smolfit::Model, rows: &Matrix) -> f64 {
    let interval = f64::from(model.core().envelope().outputs[0].interval().unwrap());
    let pairs = predictions(model, rows).into_iter().zip(rows.column(rows.columns() - 1));
    pairs.filter(|(predicted, measured)| (predicted - measured).abs() <= interval).count() as f64
        / rows.rows() as f64
}

#[test]
fn the_reported_error_and_interval_hold_on_fresh_rows() {
    let trained = smolfit::train(&table(&friedman(2500, 6, 1.0, 1)), &Options::default()).unwrap();
    let fresh = friedman(4000, 6, 1.0, 2);
    assert!(rmse(&trained.model, &fresh) < 1.06);
    assert_close(&[trained.held_out[0].rmse], &[rmse(&trained.model, &fresh)], 0.1);
    assert_close(&[coverage(&trained.model, &fresh)], &[0.9], 0.04);
    assert_eq!(trained.notices, []);
}

#[test]
fn five_inputs_of_two_hundred_are_found() {
    let model = fit(&friedman(800, 200, 1.0, 3), "--folds 0");
    let used = model.schema().input_names();
    assert!(used.len() <= 12 && used[..5] == ["x1", "x2", "x3", "x4", "x5"], "{used:?}");
    assert!(rmse(&model, &friedman(500, 200, 0.0, 4)) < 0.6);
}

#[test]
fn wild_targets_are_left_out_and_said_to_be() {
    let (mut train, truth) = (friedman(600, 5, 0.5, 5), friedman(1000, 5, 0.0, 6));
    let clean = rmse(&fit(&train, "--folds 0"), &truth);
    let wild: Vec<usize> = (7..600).step_by(20).collect();
    wild.iter().for_each(|&row| train[(row, 5)] = [-9999.0, 60.0, 1e7, -25.0][row / 20 % 4]);
    let trained = smolfit::train(&table(&train), &Options::default()).unwrap();
    assert!(rmse(&trained.model, &truth) < 1.25 * clean);
    assert_eq!(trained.findings.outliers, wild);
    assert!(
        trained.notices[0].to_string().contains("gross outliers") && trained.held_out[0].rmse < 0.8
    );
}

#[test]
fn a_noisy_target_costs_a_clean_one_nothing() {
    // Of 14 inputs, each target needs one.
    let rows = sampled(200, 16, |rng| {
        let x: Vec<f64> = (0..14).map(|_| rng.random()).collect();
        [&x[..], &[(6.0 * x[9]).sin(), x[2] + 0.3 * normal(rng)]].concat()
    });
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", csv_text(&rows)).run("train d.csv --target x15 --target y --folds 0");
    let scores = &sandbox.json("eval model.smol d.csv")["targets"];
    assert_close(&[scores[0]["rmse"].as_f64().unwrap()], &[0.0], 1e-3);
    assert_close(&[scores[1]["rmse"].as_f64().unwrap()], &[0.3], 0.06);
}

#[test]
fn a_glitch_in_an_input_costs_little() {
    let (mut train, truth) = (friedman(300, 5, 0.5, 17), friedman(500, 5, 0.0, 18));
    (train[(5, 1)], train[(9, 3)]) = (1e6, -65_535.0);
    let error = rmse(&fit(&train, "--folds 0"), &truth);
    assert!(error < 0.7, "{error}");
    let trained = smolfit::train(&table(&train), &options("--budget 256 --folds 0")).unwrap();
    assert_eq!(trained.findings.outliers, [5, 9]);
}

#[test]
fn fine_ripples_are_not_taken_for_noise() {
    let rows = |noise: f64, seed| {
        sampled(300, seed, |rng| {
            let x: f64 = rng.random_range(-1.0..1.0);
            [x, (60.0 * x).sin() + noise * normal(rng)]
        })
    };
    let error = rmse(&fit(&rows(0.1, 19), "--folds 0"), &rows(0.0, 20));
    assert!(error < 0.1, "{error}");
}

#[test]
fn a_real_spike_is_no_outlier() {
    let spike = |x: f64| 50.0 * (-40.0 * x * x).exp();
    let train = sampled(400, 7, |rng| {
        let x = rng.random_range(-5.0..5.0);
        [x, spike(x) + 0.1 * normal(rng)]
    });
    assert_close(&fit(&train, "--folds 0").predict(&[0.0]).unwrap().0, &[50.0], 1.5);
}

#[test]
fn a_log_is_held_out_in_blocks_so_its_error_is_not_flattered() {
    // Inputs and noise both wander slowly, so a row's neighbours in time give its noise away.
    let log = |rows, seed| {
        let mut state = [0.0; 5];
        sampled(rows, seed, |rng| {
            state = state.map(|value| 0.97 * value + 0.243 * normal(rng));
            let [a, b, c, d, noise] = state;
            [a, b, c, d, a + b.sin() + 0.5 * noise]
        })
    };
    let trained = smolfit::train(&table(&log(2000, 8)), &Options::default()).unwrap();
    let (reported, actual) = (trained.held_out[0].rmse, rmse(&trained.model, &log(20_000, 9)));
    assert!(trained.notices[0].to_string().contains("blocks"));
    assert!(actual < 0.65 && reported > 0.75 * actual, "reported {reported}, actual {actual}");
}

#[test]
fn collinear_inputs_lose_nothing_to_a_cubic() {
    // The target lies in the inputs' small differences. It is a sine, so no cubic is exact:
    // on [−1.5, 1.5] the best one has an RMS error of 0.0025.
    let rows = |count, seed| {
        sampled(count, seed, |rng| {
            let shared = normal(rng);
            let own: Vec<f64> = (0..15).map(|_| rng.random_range(-0.75..0.75)).collect();
            own.iter()
                .map(|own| shared + 0.05 * own)
                .chain([(own[0] - own[1]).sin()])
                .collect::<Vec<_>>()
        })
    };
    let error = rmse(&fit(&rows(1000, 10), "--folds 0"), &rows(500, 11));
    assert!(error < 0.002, "{error}");
}

#[test]
fn noiseless_data_get_a_polynomial_where_that_is_better() {
    let rows = |count, seed| {
        sampled(count, seed, |rng| {
            let [a, b, c, d] = [(); 4].map(|()| rng.random_range(-1.0..1.0));
            [a, b, c, d, a * b * c + d * d - 2.0 * a]
        })
    };
    let error = |flags: &str| rmse(&fit(&rows(250, 21), flags), &rows(200, 22));
    assert!(error("--folds 0") < 1e-6 && error("--folds 0 --model kernel") > 1e-5);
}

#[test]
fn the_iterative_and_low_rank_solvers_agree_with_the_exact_one() {
    let (train, queries) = (friedman(4600, 5, 1.0, 12), friedman(200, 5, 0.0, 13));
    let predict = |rows: &Matrix, flags: &str| {
        predictions(&fit(rows, &format!("--bandwidth 2 --folds 0 {flags}")), &queries)
    };
    let exact = predict(&train, "--lambda 0.05");
    assert_close(&predict(&train, "--lambda 0.05 --centres 900"), &exact, 0.15);
    // Each row twice, a hair apart, with twice the λ, is the same problem but too large to factor.
    let doubled =
        Matrix::from_fn(9200, 6, |row, column| train[(row / 2, column)] + 1e-6 * (row % 2) as f64);
    assert_close(&predict(&doubled, "--lambda 0.1"), &exact, 0.15);
}

#[test]
fn a_hundred_thousand_rows_give_a_small_accurate_model() {
    let model = fit(&friedman(100_000, 5, 1.0, 14), "--folds 0");
    assert!(model.bytes().len() < 150_000);
    assert!(rmse(&model, &friedman(1000, 5, 0.0, 15)) < 0.1);
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn public_data_are_fitted_as_well_as_by_the_best_peer() {
    let peers = [("airfoil", 1.206), ("concrete", 4.418), ("energy", 0.3516)];
    let ratios = peers.map(|(name, peer)| {
        let [train, test] =
            ["train", "test"].map(|part| read_csv(shared(&format!("data/{name}.{part}.csv"))));
        rmse(&fit(&train, ""), &test) / peer
    });
    assert!(ratios.iter().product::<f64>().cbrt() < 1.03, "{ratios:?}");
}
