//! Linear models as users train them.

use smolfit::{Choice, LambdaRule, PenaltyKind};
use smolfit_tests::{Sandbox, assert_close, csv_text, table};

use super::*;

const EVERY_WAY: [&str; 21] = [
    "",
    "--method ridge",
    "--lambda loo",
    "--lambda gcv",
    "--lambda likelihood",
    "--lambda convex",
    "--lambda convex --loss absolute",
    "--penalty lasso",
    "--penalty elastic-net",
    "--penalty adaptive-lasso",
    "--penalty group-lasso --group x1,x2",
    "--penalty exclusive-lasso --group x1,x2",
    "--penalty linf",
    "--method flow",
    "--method gradient",
    "--method gradient --momentum 0.5",
    "--method sign",
    "--method coordinate",
    "--method elastic",
    "--method elastic --momentum 0.5",
    "--method elastic-flow",
];

fn sandbox_with(rows: &Matrix) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(rows));
    sandbox
}

#[test]
fn every_method_tunes_itself_and_knows_its_error() {
    let rows = |count, seed| correlated((count, 6), 0.6, &[2.0, -1.0, 0.5], 0.5, seed);
    let sandbox = sandbox_with(&rows(200, 1));
    sandbox.write("test.csv", csv_text(&rows(2000, 2)));
    for flags in EVERY_WAY {
        let printed = sandbox.json(&format!("train data.csv -o m --model linear {flags}"));
        let (claimed, measured) =
            (printed["held_out"][0]["rmse"].as_f64().unwrap(), sandbox.rmse("m", "test.csv"));
        assert!(
            measured < 0.53 && (claimed - measured).abs() < 0.06,
            "{flags}: {claimed}, {measured}"
        );
    }
}

#[test]
fn every_method_survives_awkward_data() {
    let line = |rows, slope: f64| {
        Matrix::from_fn(rows, 3, |i, j| [i as f64, i as f64, 1000.0 + slope * i as f64][j])
    };
    for (rows, expected) in
        [(line(20, 2.0), 1009.0), (line(20, 0.0), 1000.0), (line(2, 2.0), 1009.0)]
    {
        let sandbox = sandbox_with(&rows);
        sandbox.write("query.csv", "x1,x2\n4.5,4.5\n");
        for flags in EVERY_WAY {
            sandbox.run(&format!("train data.csv -o m --model linear {flags}"));
            let predicted = sandbox.predictions("m", "query.csv")[0];
            // Signed steps of one size never settle.
            let tolerance = if flags.contains("momentum") { 0.5 } else { 1e-3 };
            assert!((predicted - expected).abs() < tolerance, "{flags}: {predicted}");
        }
    }
}

#[test]
fn coefficients_are_in_the_units_of_the_file() {
    let rows = Matrix::from_fn(40, 3, |i, j| {
        let (seconds, millivolts) = (60.0 * i as f64, (i * i % 17) as f64 * 1e3);
        [1.7e9 + seconds, millivolts, 5.0 + 0.5 * seconds - 2e-3 * millivolts][j]
    });
    let trained = train(&table(&rows), Options::builder().lambda(Choice::Value(0.0)));
    assert_close(&coefficients(&trained), &[0.5, -2e-3], 1e-12);
    assert_close(&[trained.findings.intercept.unwrap()], &[5.0 - 0.85e9], 1e-3);
}

/// With more inputs than rows, duplicates, and enough of them to outgrow the active-set method.
#[test]
fn wide_fits_meet_the_optimality_conditions() {
    for (size, alpha) in [(60, 1.0), (300, 0.5), (1500, 0.001)] {
        let mut rows = correlated((25, size), 0.5, &[2.0, -1.0, 1.0], 0.5, 4);
        (0..25).for_each(|row| rows[(row, 5)] = rows[(row, 0)]);
        let options = Options::builder()
            .penalty(PenaltyKind::ElasticNet)
            .alpha(alpha)
            .lambda(Choice::Value(0.3))
            .no_scaling(true)
            .folds(0);
        let (slopes, (inputs, target)) =
            (coefficients(&train(&table(&rows), options)), split(&rows));
        let errors: Vec<_> =
            inputs.iter_rows().zip(target).map(|(x, y)| y - dot(x, &slopes)).collect();
        for (input, slope) in slopes.into_iter().enumerate() {
            let pull = dot(&inputs.column(input).collect::<Vec<_>>(), &errors) / 0.3
                - (1.0 - alpha) * slope;
            let violation = if slope == 0.0 {
                pull.abs() - alpha
            } else {
                (pull - alpha * slope.signum()).abs()
            };
            assert!(violation < 1e-6, "{size} inputs: {violation}");
        }
    }
}

#[test]
fn leave_one_out_agrees_with_leaving_each_row_out() {
    for size in [8, 40] {
        let table = table(&correlated((24, size), 0.3, &[1.0, 1.0], 1.0, 5));
        let lambda = |rule| {
            let options = Options::builder().lambda(Choice::Rule(rule)).folds(24);
            train(&table, options).findings.hyperparameters.lambda.unwrap().ln()
        };
        assert_close(&[lambda(LambdaRule::Loo)], &[lambda(LambdaRule::Cv)], 0.3);
    }
}

#[test]
fn inputs_that_drop_out_are_not_in_the_model() {
    let sandbox = sandbox_with(&correlated((300, 40), 0.2, &[3.0, -2.0], 0.1, 6));
    let printed = sandbox.json("train data.csv -o m --model linear --penalty lasso --lambda 6");
    assert_eq!(printed["inputs_used"], serde_json::json!(["x1", "x2"]));
    assert_eq!(numbers(&printed["coefficients"]).len(), 40);
    assert!(sandbox.read("m").len() < 110);
    assert_close(
        &sandbox.write("query.csv", "x2,x1\n1,1\n").predictions("m", "query.csv"),
        &[1.0],
        0.1,
    );
}

#[test]
fn each_target_gets_a_line() {
    let sandbox = sandbox_with(&Matrix::from_fn(30, 4, |i, j| {
        let (a, b) = (i as f64, (i * i % 7) as f64);
        [a, b, 1.0 + 2.0 * a, 5.0 - b][j]
    }));
    sandbox.run("train data.csv -o m --model linear --target x3 --target y");
    let scores = sandbox.json("eval m data.csv");
    assert!(
        scores["targets"]
            .as_array()
            .unwrap()
            .iter()
            .all(|score| score["rmse"].as_f64().unwrap() < 1e-4)
    );
}

#[test]
fn the_path_runs_from_the_empty_model_to_least_squares() {
    let sandbox = sandbox_with(&correlated((80, 5), 0.5, &[2.0, -1.0], 1.0, 7));
    let least_squares =
        numbers(&sandbox.json("train data.csv --model linear --lambda 0")["coefficients"]);
    for flags in ["--penalty lasso", "--method elastic", "--lambda gcv", "--method flow"] {
        let printed =
            sandbox.json(&format!("train data.csv --model linear --path path.csv {flags}"));
        let text = String::from_utf8(sandbox.read("path.csv")).unwrap();
        let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
        assert_eq!(rows[0][2..7], ["chosen", "held_out_rmse", "intercept", "x1", "x2"]);
        let slopes =
            |row: &[&str]| row[5..].iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>();
        assert_close(&slopes(&rows[1]), &[0.0; 5], 0.01);
        assert_close(&slopes(&rows[rows.len() - 1]), &least_squares, 1e-3);
        let chosen: Vec<_> = rows.iter().filter(|row| row[2] == "true").collect();
        assert_eq!(chosen.len(), 1);
        assert_close(&slopes(chosen[0]), &numbers(&printed["coefficients"]), 1e-14);
    }
    sandbox.attempt("train data.csv --model linear --path data.csv").failed(1, "overwrite");
}

#[test]
fn mistakes_are_named() {
    let sandbox = sandbox_with(&correlated((30, 3), 0.5, &[1.0], 1.0, 8));
    for (flags, status, words) in [
        ("--kernel laplace", 2, "--kernel does not apply"),
        ("--penalty lasso --alpha 0.5", 2, "--alpha does not apply"),
        ("--penalty lasso --lambda loo", 2, "only ridge"),
        ("--method shrinking", 2, "kernel models"),
        ("--method elastic --alpha 2", 2, "alpha must"),
        ("--penalty group-lasso", 2, "--group"),
        ("--penalty group-lasso --group x1,x2 --group x2", 2, "two groups"),
        ("--penalty group-lasso --group x1,x22", 1, "did you mean \"x2\""),
        ("--lambda convex --validation 30", 2, "not all"),
        ("--method gradient --step-size 5", 1, "step size"),
    ] {
        sandbox.attempt(&format!("train data.csv --model linear {flags}")).failed(status, words);
    }
}

#[test]
fn a_gram_matrix_that_is_mostly_zeros_decomposes() {
    for seed in 0..6 {
        let rows = correlated((300, 200), 0.0, &[1.0, -1.0], 0.1, seed);
        let (inputs, target) = split(&rows);
        let inputs =
            Matrix::from_fn(
                300,
                200,
                |i, j| if j < 2 || j % 23 == 0 { inputs[(i, j)] } else { 0.0 },
            );
        let tuning = smolfit::convex::tune_linear(
            &inputs,
            &target,
            &[(240..300).collect()],
            Default::default(),
        );
        assert!(tuning.unwrap().best_ridge_loss < 0.02);
    }
}

/// Least squares on y = 1 + 2 x1 − x2/2, written by format version 1.
#[test]
fn a_stored_model_predicts_the_same_bits() {
    let model = smolfit::Model::from_bytes(include_bytes!("../../stored/linear-v1.smol")).unwrap();
    assert_eq!(model.predict(&[1.5, 3.0]).unwrap().0, [2.5]);
}
