//! Values from NumPy, scikit-learn, CVXPY and NIST.

use smolfit::convex::{Loss, tune_linear};
use smolfit_tests::{Sandbox, assert_close, read_csv, reference, reference_cases, shared};

use super::*;

#[test]
fn coefficient_cases_pass_through_the_command() {
    let sandbox = Sandbox::new();
    sandbox.copy(reference("linear.csv"), "linear.csv");
    let mut cases = reference_cases("linear.jsonl");
    cases.retain(|case| case.get("coefficients").is_some());
    assert_eq!(cases.len(), 11);
    for case in cases {
        let mut command = String::from("train linear.csv --model linear --no-scaling");
        for (key, value) in case.as_object().unwrap() {
            match key.as_str() {
                "coefficients" => {}
                "groups" => value.as_array().unwrap().iter().for_each(|group| {
                    let names: Vec<_> =
                        numbers(group).iter().map(|at| format!("x{}", at + 1.0)).collect();
                    command += &format!(" --group {}", names.join(","));
                }),
                _ => command += &format!(" --{} {value}", key.replace('_', "-")).replace('"', ""),
            }
        }
        let tolerance = if case["method"] == "elastic-flow" { 1e-3 } else { 1e-6 };
        let (printed, expected) = (sandbox.json(&command), numbers(&case["coefficients"]));
        assert_close(&numbers(&printed["coefficients"]), &expected, tolerance);
        assert_eq!(printed["intercept"], 0.0);
        let used = expected.iter().filter(|&&coefficient| coefficient != 0.0).count();
        assert_eq!(printed["inputs_used"].as_array().unwrap().len(), used, "{command}");
    }
}

#[test]
fn tuning_cases() {
    let (inputs, target) = split(&read_csv(reference("linear.csv")));
    let rows = target.len();
    let validation = vec![(rows - 20..rows).collect()];
    let folds = (0..5).map(|fold| (fold..rows).step_by(5).collect()).collect();
    let mut cases = reference_cases("linear.jsonl");
    cases.retain(|case| case["tuning"] == "convex");
    assert_eq!(cases.len(), 2);
    for (case, held_out) in cases.iter().zip([validation, folds]) {
        let tuning = tune_linear(&inputs, &target, &held_out, Loss::Squared).unwrap();
        let expected =
            ["relaxed_mse", "best_single_ridge_mse"].map(|key| case[key].as_f64().unwrap());
        assert_close(&[tuning.relaxed_loss, tuning.best_ridge_loss], &expected, 1e-6);
    }

    let sandbox = Sandbox::new();
    sandbox.copy(reference("linear.csv"), "linear.csv");
    let printed = sandbox
        .json("train linear.csv --model linear --no-scaling --lambda convex --validation 20");
    let relaxed =
        [&printed["convex"]["relaxed_loss"], &cases[0]["relaxed_mse"]].map(|v| v.as_f64().unwrap());
    assert_close(&relaxed[..1], &relaxed[1..], 1e-6);
}

/// The intercept and then the coefficients of least squares on a public file.
fn least_squares(name: &str) -> Vec<f64> {
    let sandbox = Sandbox::new();
    let printed = sandbox.copy(shared(name), "data").json("train data --model linear --lambda 0");
    [vec![printed["intercept"].as_f64().unwrap()], numbers(&printed["coefficients"])].concat()
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn longley_matches_the_certified_values() {
    let certified = [
        -3_482_258.634_595_82,
        15.061_872_271_373_3,
        -0.035_819_179_292_591,
        -2.020_229_803_816_83,
        -1.033_226_867_173_59,
        -0.051_104_105_653_580_7,
        1_829.151_464_613_55,
    ];
    let ratios: Vec<_> =
        least_squares("data/longley.csv").iter().zip(certified).map(|(a, b)| a / b).collect();
    assert_close(&ratios, &[1.0; 7], 1e-11);
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn diabetes_matches_least_squares() {
    let line = least_squares("inputs/diabetes.tab.txt");
    assert_close(&[line[0], line[3], line[9]], &[-334.5671, 5.6030, 68.4831], 1e-4);
}
