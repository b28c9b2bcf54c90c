//! Awkward data under a budget.

use rand::RngExt;
use smolfit::Matrix;
use smolfit_core::{Coverage, PredictError};
use smolfit_tests::*;

use super::ripples;

const INTEGERS: &str = "--budget 400 --precision i16 --folds 0";

fn curve(points: impl Iterator<Item = f64>, y: impl Fn(f64) -> f64) -> Matrix {
    Matrix::new(2, points.flat_map(|x| [x, y(x)]).collect())
}

#[test]
fn constants_and_lines_come_back_from_any_number_of_rows() {
    for rows in [2, 5, 7, 12] {
        for (y, expected) in
            [(&(|_| 100.0) as &dyn Fn(f64) -> f64, 100.0), (&|x| 1000.0 + 2.0 * x, 1001.0)]
        {
            let model = fit(&curve((0..rows).map(f64::from), y), "--budget 1KiB --folds 0");
            assert_close(&model.predict(&[0.5]).unwrap().0, &[expected], 0.01);
        }
    }
    let constant = fit(&curve((0..30).map(f64::from), |_| 100.0), INTEGERS);
    assert_eq!(constant.predict(&[4.5]).unwrap().0, [100.0]);
}

#[test]
fn units_and_offsets_cost_integers_no_accuracy() {
    for (offset, unit) in [(0.0, 1.0), (0.0, 1e-12), (-4e6, 1e5), (101_325.0, 1.0)] {
        let y = |x: f64| offset + unit * 10.0 * ((x - offset) / unit / 50.0).sin();
        let model = fit(&curve((0..400).map(|step| offset + unit * f64::from(step)), y), INTEGERS);
        let x = offset + unit * 123.5;
        assert_close(&model.predict(&[x]).unwrap().0, &[y(x)], 0.03 * unit);
    }
}

#[test]
fn an_input_beyond_the_integers_saturates_and_is_flagged() {
    let rows = curve((0..=400).map(|step| f64::from(step) / 100.0), f64::exp);
    let model = fit(&rows, &format!("{INTEGERS} --model compact"));
    let at = |x: f64| model.predict(&[x]).unwrap();
    assert_eq!(
        [at(0.0).1, at(4.0).1, at(4.001).1],
        [Coverage::InRange, Coverage::InRange, Coverage::OutOfRange]
    );
    let (core, grids) = (model.core(), model.core().grids().unwrap());
    for (sign, extreme) in [(1.0, i32::MAX), (-1.0, i32::MIN)] {
        let saturated = at(sign * 100.0);
        assert_eq!(saturated.1, Coverage::OutOfRange);
        for x in [1e3, 65_536.0, 1e10, f32::MAX.into()] {
            assert_eq!(at(sign * x), saturated);
        }
        let mut output = [0];
        assert_eq!(
            core.predict_scaled(&[extreme], &mut output, &mut [0; 2]),
            Ok(Coverage::OutOfRange)
        );
        assert_eq!(f64::from(grids.outputs[0].unscale(output[0])), saturated.0[0]);
    }
    assert_eq!(model.predict(&[f64::NAN]), Err(PredictError::NotFinite { input: 0 }));
}

#[test]
fn a_wide_gap_between_clusters_is_flagged_in_both_formats() {
    let points = (0..400).map(|step| f64::from(step % 200) / 100.0 + f64::from(step / 200) * 10.0);
    let mut rows = curve(points, |x| (4.0 * x).sin());
    let mut rng = rng(1);
    (0..400).for_each(|row| rows[(row, 1)] += rng.random_range(-0.1..0.1));
    for precision in ["i16", "f32"] {
        let model =
            fit(&rows, &format!("--budget 400 --model kernel --precision {precision} --folds 0"));
        let coverage = [1.0, 6.0, 11.0].map(|x| model.predict(&[x]).unwrap().1);
        assert_eq!(coverage, [Coverage::InRange, Coverage::OutOfRange, Coverage::InRange]);
    }
}

#[test]
fn identical_columns_count_once() {
    let twinned = |rows: Matrix| rows.select_columns(&[0, 0, 1, 3]);
    let model = fit(&twinned(ripples(500, 2, 0.1)), "--budget 600 --folds 0");
    assert_eq!(model.schema().input_names().len(), 2);
    assert!(rmse(&model, &twinned(ripples(200, 3, 0.0))) < 0.04);
}

#[test]
fn several_targets_share_one_budget_whatever_their_units() {
    let mut rows = ripples(800, 4, 0.05);
    (0..800).for_each(|row| rows[(row, 2)] = 5e4 + 1e3 * rows[(row, 0)].abs());
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(&rows));
    let trained = sandbox.json("train data.csv --target x3 --target y --budget 800 -o m");
    assert!(trained["model_bytes"].as_u64().unwrap() <= 800);
    let scores = sandbox.json("eval m data.csv");
    assert!(
        (0..2).all(|target| scores["targets"][target]["r2"].as_f64().unwrap() > 0.98),
        "{scores}"
    );
}

#[test]
fn a_very_skewed_input_still_gives_a_useful_model() {
    let decades = |seed| {
        sampled(1000, seed, |rng| {
            let decade = rng.random_range(0.0..3.0);
            [10_f64.powf(decade), decade + rng.random_range(-0.05..0.05)]
        })
    };
    // The target's deviation is 0.87, and a line leaves 0.55.
    let error = rmse(&fit(&decades(5), "--budget 600 --folds 0"), &decades(6));
    assert!(error < 0.1, "{error}");
}
