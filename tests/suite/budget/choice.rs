//! What a budget or a tolerance gives.

use rand::RngExt;
use smolfit::Matrix;
use smolfit_tests::*;

use super::{errors, ripples};

#[test]
fn a_budget_bounds_the_file_and_more_of_it_buys_accuracy() {
    let (rows, clean) = (ripples(800, 1, 0.1), ripples(500, 2, 0.0));
    let [small, large] = [170, 1024].map(|budget| {
        let model = fit(&rows, &format!("--budget {budget}"));
        assert!(model.bytes().len() <= budget, "{} bytes", model.bytes().len());
        assert_eq!(model.schema().input_names(), ["x1", "x2"]);
        assert!(model.core().grids().is_some(), "{}", model.structure());
        rmse(&model, &clean)
    });
    // The noise has a deviation of 0.058.
    assert!(large < 0.025 && large < small && small < 0.4, "{small} and {large}");
}

#[test]
fn a_line_stays_a_small_line_in_a_large_budget() {
    let rows = sampled(1000, 3, |rng| {
        let [a, b, c, noise] = [(); 4].map(|()| rng.random::<f64>());
        [a, b, c, 3.0 * a - c + 0.2 * noise]
    });
    let model = fit(&rows, "--budget 4KiB");
    assert_eq!(model.family_name(), "linear");
    assert!(model.bytes().len() < 128);
}

#[test]
fn a_budget_below_the_minimum_is_refused_with_a_minimum_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(&ripples(800, 4, 0.1)));
    let refusal = sandbox.attempt("train data.csv --budget 40 -o m").failed(1, "the minimum is");
    assert!(!sandbox.path("m").exists());
    let minimum: usize = refusal.stderr.split_whitespace().last().unwrap().parse().unwrap();
    sandbox.run(&format!("train data.csv --budget {minimum} -o m"));
    assert_eq!(sandbox.read("m").len(), minimum);
    sandbox
        .attempt(&format!("train data.csv --budget {}", minimum - 1))
        .failed(1, "the minimum is");
}

#[test]
fn flags_that_contradict_a_budget_are_wrong_usage() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(&ripples(20, 5, 0.1)));
    for (flags, words) in [
        ("--budget lots", "such as 600"),
        ("--budget 1KiB --lambda 1", "--lambda does not apply"),
        ("--budget 1KiB --model autoencoder", "--model autoencoder"),
        ("--budget 1KiB --model linear --precision i16", "--precision i16"),
        ("--max-error 0", "above 0"),
        ("--max-error nan", "above 0"),
    ] {
        sandbox.attempt(&format!("train data.csv {flags}")).failed(2, words);
    }
}

#[test]
fn a_looser_tolerance_gives_a_smaller_model_and_each_is_met() {
    let rows = ripples(800, 6, 0.03);
    let [loose, tight] = [0.5, 0.08].map(|tolerance| {
        let model = fit(&rows, &format!("--max-error {tolerance}"));
        assert!(errors(&model, &rows).iter().all(|&error| error <= tolerance));
        model.bytes().len()
    });
    assert!(loose < tight && tight < 1024, "{loose} and {tight} bytes");
}

#[test]
fn a_tolerance_below_the_noise_is_refused_with_one_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(&ripples(800, 7, 0.2)));
    let train = "train data.csv -o m --budget 400 --max-error";
    let refusal = sandbox.attempt(&format!("{train} 0.01")).failed(1, "the closest reaches");
    assert!(!sandbox.path("m").exists());
    let (_, rest) = refusal.stderr.split_once("reaches ").unwrap();
    let reachable: f64 = rest.split(' ').next().unwrap().parse().unwrap();
    assert!((0.2..0.4).contains(&reachable), "{reachable}");
    sandbox.run(&format!("{train} {reachable}"));
}

#[test]
fn the_model_does_not_depend_on_the_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(&ripples(800, 8, 0.1)));
    for threads in [1, 3] {
        sandbox.run(&format!("train data.csv --budget 300 --threads {threads} -o {threads}"));
    }
    assert_eq!(sandbox.read("1"), sandbox.read("3"));
}

#[test]
fn five_inputs_are_found_among_a_hundred() {
    let friedman = |rows, seed, noise: f64| {
        sampled(rows, seed, |rng| {
            let mut x: Vec<f64> = (0..100).map(|_| rng.random()).collect();
            let wave = (std::f64::consts::PI * x[0] * x[1]).sin();
            let y = 10.0 * wave + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4];
            x.push(y + noise * rng.random_range(-1.0..1.0));
            x
        })
    };
    let model = fit(&friedman(1500, 9, 1.0), "--budget 1KiB");
    assert_eq!(model.schema().input_names(), ["x1", "x2", "x3", "x4", "x5"]);
    assert!(rmse(&model, &friedman(300, 10, 0.0)) < 0.5);
}

#[test]
fn gross_outliers_do_not_wreck_the_fit() {
    let mut rows = ripples(800, 11, 0.1);
    (0..800).step_by(25).for_each(|row| rows[(row, 3)] = 500.0 + row as f64);
    for flags in ["--budget 600", "--max-error 0.25"] {
        assert!(rmse(&fit(&rows, flags), &ripples(300, 12, 0.0)) < 0.1, "{flags}");
    }
}

/// 15 inputs that `respond` to mixtures of 3 hidden quantities, and a smooth function of those.
fn collinear(rows: usize, seed: u64, respond: fn(f64) -> f64) -> Matrix {
    let mixing = sampled(15, 13, |rng| [(); 4].map(|()| rng.random_range(-0.6..0.6)));
    sampled(rows, seed, |rng| {
        let [a, b, c] = [(); 3].map(|()| rng.random_range(-1.0..1.0_f64));
        let inputs = mixing.iter_rows().map(|m| respond(m[0] * a + m[1] * b + m[2] * c + m[3]));
        inputs.chain([(1.5 * a).sin() + b * c]).collect::<Vec<_>>()
    })
}

#[test]
fn noiseless_collinear_data_are_fitted_to_a_part_in_a_thousand() {
    // A quadratic leaves 0.07 of the first. The second suits one.
    for respond in [|x| x, f64::tanh] {
        let model = fit(&collinear(1200, 14, respond), "--budget 1KiB");
        let error = rmse(&model, &collinear(300, 15, respond));
        assert!(error < 1e-3, "{error} from {}", model.structure());
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn a_thermocouple_is_calibrated_as_well_as_by_its_standard() {
    let sandbox = Sandbox::new();
    sandbox.copy(shared("data/thermocouple.train.csv"), "train");
    sandbox.copy(shared("data/thermocouple.test.csv"), "test");
    sandbox.run("train train --budget 1KiB -o m");
    let worst = sandbox.json("eval m test")["targets"][0]["max_error"].as_f64().unwrap();
    assert!(worst <= 0.048, "{worst}");
}
