//! Recognising set points, and fitting to them in every family.

use rand::RngExt;
use smolfit::Matrix;
use smolfit_tests::*;

use super::{repeated, shuffled, steps, sweep, thermistor, trained, worst};

/// The number of set points that training finds in `rows`.
fn found(rows: &Matrix) -> usize {
    trained(rows, "--model linear").findings.set_points.len()
}

#[test]
fn they_are_found_in_any_order_whatever_wanders() {
    let line = sweep(steps(0.0, 90.0, 10), thermistor);
    for noise in [[0.0, 0.0], [2.0, 0.0], [2.0, 0.05], [0.0, 0.05], [25.0, 0.0]] {
        for times in [2, 5, 400] {
            let rows = repeated(&line, times, &noise, 1);
            assert_eq!(
                [found(&rows), found(&shuffled(&rows))],
                [10; 2],
                "{times} times with {noise:?}"
            );
        }
    }
    assert_eq!(found(&repeated(&line, 30, &[1.0, 0.0], 2).map(f64::round)), 10);
    let decades = sweep([0.1, 1.0, 10.0, 100.0, 1e3, 1e4].into_iter(), |lux| 3.0 * lux);
    assert_eq!(found(&repeated(&decades, 8, &[0.01, 0.001], 3)), 6);
    let grid = steps(0.0, 100.0, 6)
        .flat_map(|kpa| steps(0.0, 60.0, 4).flat_map(move |t| [kpa * (40.0 - t / 20.0), t, kpa]));
    assert_eq!(
        found(&shuffled(&repeated(&Matrix::new(3, grid.collect()), 12, &[1.0, 0.1, 0.01], 4))),
        24
    );
}

#[test]
fn ratings_gears_and_sweeps_are_not_set_points() {
    let ratings = sampled(400, 1, |rng| {
        let [x, noise] = [(); 2].map(|()| rng.random::<f64>());
        [x, (1.0 + 6.0 * x + 2.0 * noise).round()]
    });
    let gears = sampled(200, 2, |rng| {
        let gear = f64::from(rng.random_range(1..=6));
        [gear, 40.0 / gear + 0.01 * rng.random::<f64>()]
    });
    let two_stretches = sweep(steps(0.0, 10.0, 40).chain(steps(80.0, 90.0, 40)), thermistor);
    assert_eq!([found(&ratings), found(&gears), found(&two_stretches)], [0; 3]);
}

#[test]
fn no_family_draws_a_staircase_or_claims_too_much() {
    let bow = |grams: f64| 1000.0 + 4.0 * grams - 5e-4 * grams * grams;
    let rows = shuffled(&repeated(&sweep(steps(0.0, 1000.0, 11), bow), 25, &[1.0, 0.0], 5));
    let fresh = repeated(&sweep(steps(0.0, 1000.0, 201), bow), 2, &[1.0, 0.0], 6);
    for (flags, limit) in [
        ("", 0.2),
        ("--budget 200", 0.2),
        ("--model kernel", 0.5),
        ("--model kernel --bandwidth cv", 1.0),
        ("--model polynomial", 0.3),
        ("--model compact", 2.0),
        ("--model network", 10.0),
        ("--model linear", 15.0),
    ] {
        let trained = trained(&rows, flags);
        let (printed, found) = (trained.held_out[0].rmse, rmse(&trained.model, &fresh));
        assert!(found < limit && found < 1.5 * printed, "{flags}: {found} for {printed}");
    }
}

#[test]
fn a_temperature_may_drift_while_each_set_point_is_held() {
    let reading =
        |kpa: f64, t: f64| 200.0 + 30.0 * kpa * (1.0 - 2e-3 * t) - 0.02 * kpa * kpa + 3.0 * t;
    let bench = |rows, seed, level: fn(f64) -> f64, noise: f64| {
        sampled(rows, seed, |rng| {
            let (kpa, t) = (level(rng.random_range(0.0..100.0)), rng.random_range(0.0..60.0));
            [reading(kpa, t) + noise * rng.random_range(-1.0..1.0), t, kpa]
        })
    };
    let trained = trained(&bench(1200, 1, |kpa| (kpa / 20.0).round() * 20.0, 1.0), "");
    let between = bench(500, 2, |kpa| kpa, 0.0);
    assert!(worst(&trained.model, &between) < 0.05, "{}", worst(&trained.model, &between));
    assert!(rmse(&trained.model, &between) < trained.held_out[0].rmse);
}

#[test]
fn one_wild_reading_does_not_move_its_set_point() {
    let clean = repeated(&sweep(steps(0.0, 90.0, 10), thermistor), 12, &[1.0, 0.0], 7);
    for wild in [4095.0, 1234.0, 8e6] {
        let mut rows = clean.clone();
        rows[(30, 0)] = wild;
        let trained = trained(&rows, "");
        assert_eq!(trained.findings.outliers, [30]);
        assert!(worst(&trained.model, &sweep(steps(0.0, 90.0, 200), thermistor)) < 0.05);
    }
}

#[test]
fn columns_that_were_only_logged_alongside_hide_nothing() {
    let points = Matrix::new(
        5,
        steps(0.0, 100.0, 6).flat_map(|c| [22.0, thermistor(c), 40.0, 3.3, c]).collect(),
    );
    let truth = Matrix::new(
        5,
        steps(0.0, 100.0, 99).flat_map(|c| [22.0, thermistor(c), 40.0, 3.3, c]).collect(),
    );
    let rows = repeated(&points, 20, &[0.5, 1.0, 2.0, 0.01, 0.0], 8);
    let model = fit(&rows, "");
    assert_eq!(model.schema().input_names(), ["x2"]);
    assert!(worst(&model, &truth) < 0.1);
}

#[test]
fn readings_that_have_not_settled_do_not_move_their_set_point() {
    let (mut rows, mut actual) = (Matrix::zeros(0, 2), 0.0);
    for set in steps(0.0, 80.0, 9).flat_map(|set| [set; 200]) {
        actual += 0.15 * (set - actual);
        rows.push_row(&[thermistor(actual), set]);
    }
    let model = fit(&repeated(&rows, 1, &[1.5, 0.0], 9), "");
    assert!(worst(&model, &sweep(steps(0.0, 80.0, 99), thermistor)) < 0.05);
}

#[test]
fn points_at_which_a_converter_saturates_spoil_no_others() {
    let law = |lux: f64| (13.0 * lux).min(1023.0);
    let model = fit(&sweep(steps(0.0, 100.0, 11), law), "");
    assert!(worst(&model, &sweep(steps(0.0, 70.0, 99), law)) < 0.2);
}

#[test]
fn a_round_set_point_is_no_marker_for_a_missing_reading() {
    let rows =
        repeated(&sweep(steps(-100.0, 900.0, 11), |celsius| 0.04 * celsius), 5, &[0.01, 0.0], 10);
    assert_eq!(Sandbox::new().write("run.csv", csv_text(&rows)).json("train run.csv")["rows"], 55);
}

#[test]
fn whole_volts_are_set_points() {
    let law = |volts: f64| 100.0 * (volts / 3.0).sin();
    let rows = |count| Matrix::new(2, steps(0.0, 10.0, count).flat_map(|x| [x, law(x)]).collect());
    assert!(worst(&fit(&repeated(&rows(11), 10, &[0.0, 0.1], 11), ""), &rows(99)) < 0.15);
}

#[test]
fn a_room_that_warms_up_is_not_taken_for_the_sensor() {
    for (count, times, limit) in [(2, 20, 11.0), (3, 1, 4.0), (3, 20, 4.0), (8, 1, 0.1)] {
        let run = steps(0.0, 60.0, count).flat_map(|c| [21.0 + c / 40.0, thermistor(c), c]);
        let rows = repeated(&Matrix::new(3, run.collect()), times, &[0.02, 0.5, 0.0], 12);
        let (trained, later) =
            (trained(&rows, ""), steps(0.0, 60.0, 99).flat_map(|c| [21.5, thermistor(c), c]));
        assert!(trained.notices[0].to_string().contains("moved along with \"x2\""), "{count}");
        assert!(worst(&trained.model, &Matrix::new(3, later.collect())) < limit, "{count}");
        assert!(rmse(&fit(&rows, "--model linear"), &rows) < 3.0);
    }
}
