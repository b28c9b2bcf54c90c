//! Files that the first release got wrong, each with its right result.

use smolfit::{Matrix, Model, Trained};
use smolfit_tests::*;

use super::bench::coverage;
use super::{is_monotone, steps, trained, worst, worst_by};

fn file(name: &str) -> Matrix {
    read_csv(shared(&format!("faults/fits/{name}.csv")))
}

/// The models of a file with no flags, with a budget, and with a `tolerance` that can be met.
fn models(name: &str, tolerance: &str) -> [Trained; 3] {
    ["", "--budget 1KiB", &format!("--max-error {tolerance}")]
        .map(|flags| trained(&file(name), flags))
}

fn at(model: &Model, input: f64) -> f64 {
    model.predict(&[input]).unwrap().0[0]
}

/// The means of the rows that have the same target, to four places.
fn means(rows: &Matrix) -> Matrix {
    let mut rows: Vec<&[f64]> = rows.iter_rows().collect();
    rows.sort_by(|a, b| a[1].total_cmp(&b[1]));
    let groups = rows.chunk_by(|a, b| (a[1] - b[1]).abs() < 1e-4);
    let mean = |group: &[&[f64]]| {
        [0, 1].map(|column| group.iter().map(|row| row[column]).sum::<f64>() / group.len() as f64)
    };
    Matrix::new(2, groups.flat_map(mean).collect())
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn repeated_readings_give_an_error_that_holds_on_fresh_rows() {
    for (name, tolerance, limits) in [
        ("load-cell", "0.5", [0.1, 0.1, 0.1]),
        ("thermistor", "0.6", [0.1, 0.1, 0.25]),
        ("grid", "0.3", [0.02, 0.02, 0.1]),
    ] {
        let fresh = file(&format!("{name}.fresh"));
        for (trained, limit) in models(name, tolerance).iter().zip(limits) {
            let (printed, found) = (trained.held_out[0].rmse, rmse(&trained.model, &fresh));
            assert!(
                found < limit && found < 1.3 * printed && printed < 0.25,
                "{name}: {found} for {printed}"
            );
            assert!(coverage(&trained.model, &fresh) > 0.8, "{name}");
        }
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn levels_of_a_wandering_reference_give_no_steps() {
    let (rows, means) = (file("levels"), means(&file("levels")));
    let between = Matrix::from_fn(means.rows() - 1, 2, |gap, column| {
        means[(gap, column)].midpoint(means[(gap + 1, column)])
    });
    for trained in models("levels", "0.001") {
        let (printed, found) = (trained.held_out[0].rmse, rmse(&trained.model, &rows));
        assert!(worst(&trained.model, &between) < 5e-4);
        assert!((0.7..1.5).contains(&(printed / found)), "{printed} for {found}");
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn two_points_give_the_line_between() {
    for trained in models("two-points", "0.01") {
        let predicted = [1500.0, 1650.0, 1800.0, 2100.0].map(|counts| at(&trained.model, counts));
        assert_close(&predicted, &[7.0, 6.25, 5.5, 4.0], 1e-3);
        assert!(trained.held_out.is_empty());
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn power_laws_are_met_at_their_points_and_between_them() {
    for (name, tolerance) in
        [("four-points", "1%"), ("decades", "1%"), ("four-points", "5"), ("decades", "5")]
    {
        let points = file(name);
        let (first, last) = (points.row(0), points.row(points.rows() - 1));
        let power = (last[1] / first[1]).ln() / (last[0] / first[0]).ln();
        let inputs = steps(first[0].ln(), last[0].ln(), 200).map(f64::exp);
        let law = Matrix::new(
            2,
            inputs.flat_map(|x| [x, first[1] * (x / first[0]).powf(power)]).collect(),
        );
        for (trained, limit) in models(name, tolerance).iter().zip([0.002, 0.002, 0.025]) {
            assert!(worst_by(&trained.model, &points, f64::abs) < limit, "{name}");
            assert!(worst_by(&trained.model, &law, f64::abs) < 0.05, "{name}");
        }
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn tables_give_a_monotone_curve_through_their_points() {
    for (name, tolerance, limits) in [
        ("knee", "5", [1.0, 1.0, 5.0]),
        ("battery", "6", [0.5, 0.5, 6.0]),
        ("table", "0.1", [0.01, 0.01, 0.1]),
    ] {
        let points = file(name);
        for (trained, limit) in models(name, tolerance).iter().zip(limits) {
            let inputs = steps(points[(0, 0)], points[(points.rows() - 1, 0)], 2000);
            assert!(
                is_monotone(&inputs.map(|input| at(&trained.model, input)).collect::<Vec<_>>()),
                "{name}"
            );
            assert!(
                worst(&trained.model, &points) <= limit,
                "{name}: {}",
                worst(&trained.model, &points)
            );
            assert!(name != "knee" || (110.0..400.0).contains(&at(&trained.model, 0.68)));
        }
    }
    let refusal = smolfit::train(&table(&file("battery")), &options("--max-error 0.5"))
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("between the points where") && !refusal.contains("noise"),
        "{refusal}"
    );
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn a_plane_is_as_good_as_a_named_line() {
    let fresh = file("plane.fresh");
    let line = rmse(&fit(&file("plane"), "--model linear"), &fresh);
    for trained in models("plane", "1") {
        assert!(
            rmse(&trained.model, &fresh) < 1.1 * line,
            "{} for {line}",
            rmse(&trained.model, &fresh)
        );
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn a_target_over_four_decades_is_right_in_each() {
    let fresh = file("ppm.fresh");
    for trained in models("ppm", "4%") {
        let shares = predictions(&trained.model, &fresh)
            .into_iter()
            .zip(fresh.column(3))
            .map(|(predicted, ppm)| predicted / ppm);
        let shares: Vec<f64> = shares.collect();
        assert!(shares.iter().all(|&share| share > 0.0));
        assert!(
            100 * shares.iter().filter(|&share| (share - 1.0).abs() <= 0.05).count()
                >= 99 * shares.len()
        );
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn an_input_over_five_decades_costs_no_accuracy() {
    for (trained, limit) in models("lux", "0.045").iter().zip([0.0115, 0.0115, 0.014]) {
        assert!(rmse(&trained.model, &file("lux.fresh")) < limit);
    }
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn every_code_of_a_converter_takes_few_bytes_and_instructions() {
    let sandbox = Sandbox::new();
    sandbox.copy(shared("faults/fits/every-code.csv"), "data.csv");
    let bytes = sandbox.json("train data.csv --max-error 0.1 --precision i16 -o m")["model_bytes"]
        .as_u64()
        .unwrap();
    assert!(bytes <= 192, "{bytes}");
    assert!(sandbox.json("eval m data.csv")["targets"][0]["max_error"].as_f64().unwrap() <= 0.1);
    sandbox
        .attempt(&format!("train data.csv --max-error 0.1 --precision i16 --budget {}", bytes - 4))
        .failed(1, "Raise --budget");
    let run = sandbox.json("simulate m data.csv --board cortex-m0 --scaled");
    assert_eq!(run["mismatches"], 0);
    assert!(run["instructions_per_prediction"].as_f64().unwrap() <= 120.0, "{run}");
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn a_thermocouple_meets_its_standard_in_384_bytes() {
    let [rows, test] =
        ["train", "test"].map(|part| read_csv(shared(&format!("data/thermocouple.{part}.csv"))));
    assert!(worst(&fit(&rows, "--budget 384"), &test) <= 0.048);
}
