//! Awkward numbers, each with its right result.

use smolfit::Matrix;
use smolfit_core::{Coverage, PredictError};
use smolfit_tests::*;

fn line(rows: usize, row: impl Fn(f64) -> Vec<f64>) -> Matrix {
    Matrix::new(row(0.0).len(), (0..rows).flat_map(|index| row(index as f64)).collect())
}

fn at(model: &smolfit::Model, inputs: &[f64]) -> f64 {
    model.predict(inputs).unwrap().0[0]
}

#[test]
fn a_constant_target_comes_back_everywhere() {
    for flags in [
        "",
        "--bandwidth jacobian",
        "--method sign",
        "--method flow",
        "--method shrinking",
        "--method l1",
    ] {
        let model = fit(&line(10, |x| vec![x, 100.0]), flags);
        assert_eq!([at(&model, &[4.5]), at(&model, &[-50.0])], [100.0; 2], "{flags}");
    }
}

#[test]
fn an_offset_in_the_target_only_shifts_the_predictions() {
    for offset in [0.0, 1000.0, 1e9] {
        assert_close(
            &[at(&fit(&line(10, |x| vec![x, offset + 2.0 * x]), ""), &[4.5])],
            &[offset + 9.0],
            0.01,
        );
    }
}

#[test]
fn units_and_offsets_of_an_input_change_nothing() {
    let curve = |x: f64| (x / 5.0).sin();
    for (offset, unit) in [(0.0, 1.0), (0.0, 1000.0), (0.0, 1e-12), (101_325.0, 1.0), (1.7e9, 60.0)]
    {
        let model = fit(&line(30, |x| vec![offset + unit * x, curve(x)]), "--folds 0");
        assert_close(&[at(&model, &[offset + unit * 12.5])], &[curve(12.5)], 1e-3);
    }
}

#[test]
fn identical_columns_and_more_inputs_than_rows_are_fitted() {
    let twins = fit(&line(20, |x| vec![x, x, x * x]), "");
    assert_close(&predictions(&twins, &Matrix::new(2, vec![7.5, 7.5])), &[56.25], 0.2);
    let wide = line(6, |x| (1..=20).map(|k| (x * f64::from(k)).sin() + x).chain([x]).collect());
    assert!(rmse(&fit(&wide, ""), &wide) < 1.0);
}

#[test]
fn repeated_rows_with_no_ridge_are_averaged() {
    let rows = Matrix::new(2, vec![0.0, 1.0, 0.0, 3.0, 1.0, 5.0]);
    for flags in
        ["--lambda 0", "--lambda 0 --bandwidth jacobian", "--lambda 0 --bandwidth 1 --no-scaling"]
    {
        assert_close(&[at(&fit(&rows, flags), &[0.0])], &[2.0], 1e-3);
    }
}

#[test]
fn one_row_that_differs_is_enough() {
    let rows = line(20, |row| vec![f64::from(row == 0.0); 2]);
    assert_close(&[at(&fit(&rows, "--bandwidth jacobian"), &[1.0])], &[1.0], 0.01);
}

#[test]
fn a_lambda_too_small_for_f32_is_raised_and_said_to_be() {
    let rows = line(60, |x| vec![x, (x / 9.0).sin() + 0.05 * (x * 37.0).sin()]);
    let trained = smolfit::train(&table(&rows), &options("--lambda 0 --bandwidth 1")).unwrap();
    assert!(rmse(&trained.model, &rows) < 0.05);
    assert!(trained.notices.iter().any(|notice| notice.to_string().contains("lambda was raised")));
}

#[test]
fn very_few_rows_give_a_model_or_say_what_is_needed() {
    let sandbox = Sandbox::new();
    sandbox.write("0.csv", "x,y\n").write("1.csv", "x,y\n1,2\n").write("2.csv", "x,y\n1,2\n3,6\n");
    sandbox.attempt("train 0.csv").failed(1, "row");
    sandbox.attempt("train 1.csv").failed(1, "row");
    sandbox.attempt("train 2.csv --bandwidth jacobian").failed(1, "at least 3 rows");
    assert!(sandbox.run("train 2.csv").stderr.contains("2 are too few to tell"));
    assert_close(
        &sandbox.write("query.csv", "x\n2\n").predictions("model.smol", "query.csv"),
        &[4.0],
        0.01,
    );
}

#[test]
fn a_diverging_step_size_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("d.csv", csv_text(&line(50, |x| vec![x, x * x])));
    sandbox
        .attempt("train d.csv --method gradient --bandwidth 1 --steps 100 --step-size 0.5")
        .failed(1, "step size 0.5");
    assert!(!sandbox.path("model.smol").exists());
}

#[test]
fn nan_and_infinity_are_the_same_typed_error_on_every_path() {
    let model = fit(&line(20, |x| vec![x, x.sin(), x]), "--bandwidth 1 --lambda 0.1");
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let expected = Err(PredictError::NotFinite { input: 1 });
        assert_eq!(model.core().predict(&[1.0, bad], &mut [0.0], &mut [0.0; 2]), expected);
        assert_eq!(
            model.predict_rows(&Matrix::from_fn(70, 2, |_, column| [1.0, bad][column])).verdicts,
            [expected; 70]
        );
    }
    assert_eq!(model.predict(&[f32::MAX.into(), 0.0]).unwrap().1, Coverage::OutOfRange);
    let cubic = fit(&line(20, |x| vec![x, x]), "--kernel polynomial --lambda 0.1");
    assert_eq!(cubic.predict(&[1e30]), Err(PredictError::Overflow));
}

#[test]
fn the_ends_of_the_range_and_gaps_in_it_are_told_apart() {
    let rows = line(60, |x| {
        [if x < 30.0 { x / 30.0 } else { 8.1 + x / 30.0 }]
            .iter()
            .flat_map(|&x| [x, x.sin()])
            .collect()
    });
    for flags in ["", "--bandwidth jacobian", "--method coordinate --bandwidth 0.2"] {
        let model = fit(&rows, flags);
        let in_range = |x: f64| model.predict(&[x]).unwrap().1 == Coverage::InRange;
        assert!(rows.column(0).all(in_range) && in_range(0.51) && in_range(-0.0), "{flags}");
        assert!(!in_range(rows[(59, 0)] + 1e-3) && !in_range(-1e-3) && !in_range(5.0), "{flags}");
    }
}

#[test]
fn several_targets_each_get_a_named_output() {
    let sandbox = Sandbox::new();
    sandbox
        .write("d.csv", csv_text(&line(40, |x| vec![(x / 7.0).cos(), x / 2.0, 1000.0 + x * x])))
        .write("q.csv", "x2\n10.25\n");
    for method in ["ridge", "gradient", "flow", "shrinking", "l1"] {
        let printed = sandbox
            .json(&format!("train d.csv --target y --target x1 --method {method} --folds 0"));
        assert_eq!(
            (&printed["inputs"], &printed["targets"]),
            (&serde_json::json!(["x2"]), &serde_json::json!(["y", "x1"]))
        );
        let predicted = sandbox.run("predict model.smol q.csv").stdout;
        let cells: Vec<&str> = predicted.split([',', '\n']).collect();
        assert_eq!(cells[..3], ["y", "x1", "in_range"]);
        assert_close(
            &[cells[3].parse::<f64>().unwrap() / 1420.25, cells[4].parse().unwrap()],
            &[1.0, (20.5_f64 / 7.0).cos()],
            0.05,
        );
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn public_files_with_repeats_and_exact_collinearity_are_fitted() {
    let chwirut = read_csv(shared("data/chwirut.csv"));
    for flags in ["", "--lambda 0", "--lambda 0 --bandwidth jacobian", "--method linf"] {
        assert!(rmse(&fit(&chwirut, flags), &chwirut) < 4.0, "{flags}");
    }
    let energy =
        read_csv(shared("inputs/ENB2012_data.csv")).select_columns(&[0, 1, 2, 3, 4, 5, 6, 7, 8]);
    assert!(rmse(&fit(&energy, "--folds 0"), &energy) < 0.5);
}
