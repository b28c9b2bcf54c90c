//! The curve family and the stages, against the true functions.

use rand::RngExt;
use smolfit::{Matrix, Notice, Trained};
use smolfit_core::Coverage;
use smolfit_tests::*;

use super::bench::coverage;
use super::{repeated, steps, sweep, thermistor, trained, worst, worst_by};

#[test]
fn a_dozen_points_give_a_thermistor_to_hundredths_of_a_degree() {
    let points = repeated(&sweep(steps(-20.0, 90.0, 12), thermistor), 1, &[0.1, 0.0], 1);
    let (trained, truth) = (trained(&points, ""), sweep(steps(-19.9, 89.9, 500), thermistor));
    assert_eq!(trained.model.family_name(), "curve");
    // Straight interpolation is off by 0.4.
    assert!(worst(&trained.model, &truth) < 0.02 && trained.model.bytes().len() < 400);
    assert!(coverage(&trained.model, &truth) > 0.8 && trained.held_out[0].rmse < 0.02);
}

#[test]
fn transforms_come_from_the_numbers() {
    let laws: [fn(f64) -> f64; 4] =
        [|y| 30.0 / (y + 0.4), |y| 2.0 + y.ln(), |y| y.powf(-0.6), |y| 1023.0 * y / (y + 9.0)];
    for (number, law) in laws.into_iter().enumerate() {
        let model = fit(&sweep(steps(4.0, 40.0, 6), law), "");
        assert!(worst(&model, &sweep(steps(4.0, 40.0, 300), law)) < 0.03, "law {number}");
    }
}

#[test]
fn a_handful_of_points_is_met_and_gets_no_error_figure() {
    let all = Matrix::new(2, vec![1.0, 3.0, 2.0, 3.7, 4.0, 9.0, 5.0, 9.4, 7.5, 20.0]);
    for count in 2..=5 {
        let points = all.select_rows(&Vec::from_iter(0..count));
        let trained = trained(&points, "");
        assert!(worst(&trained.model, &points) < 0.01, "{count} points");
        assert!(
            trained.held_out.is_empty()
                && trained.model.core().envelope().outputs[0].interval().is_none()
        );
        assert!(trained.notices.contains(&Notice::TooFewPoints { points: count }));
    }
}

#[test]
fn noise_is_smoothed_and_counted() {
    // The noise has a deviation of 0.0115.
    for (count, limit) in [(10, 0.009), (40, 0.005), (400, 0.002), (20_000, 5e-4)] {
        let points = Matrix::new(
            2,
            steps(0.0, 1.0, count).flat_map(|x| [x, (1.0 + 2.0 * x).ln()]).collect(),
        );
        let runs = [1, 2, 3, 4, 5, 6, 7, 8]
            .map(|seed| trained(&repeated(&points, 1, &[0.0, 0.02], seed), ""));
        let mean = |figure: &dyn Fn(&Trained) -> f64| runs.iter().map(figure).sum::<f64>() / 8.0;
        let (found, printed) =
            (mean(&|run| rmse(&run.model, &points)), mean(&|run| run.held_out[0].rmse));
        assert!(
            found < limit && (0.009..0.02).contains(&printed),
            "{count}: {found} and {printed}"
        );
    }
}

#[test]
fn a_surface_follows_a_reading_and_two_temperatures() {
    let grid = |counts: [usize; 3]| {
        let mut rows = Matrix::zeros(0, 4);
        for kpa in steps(0.0, 100.0, counts[0]) {
            for (a, b) in steps(0.0, 60.0, counts[1])
                .flat_map(|a| steps(10.0, 40.0, counts[2]).map(move |b| (a, b)))
            {
                rows.push_row(&[
                    a,
                    20.0 * kpa * (1.0 + 2e-3 * a) - 0.01 * kpa * kpa + 2.0 * b,
                    b,
                    kpa,
                ]);
            }
        }
        rows
    };
    let model = fit(&grid([5, 3, 3]), "");
    assert!(
        model.family_name() == "curve" && worst(&model, &grid([21, 7, 5])) < 0.03,
        "{}",
        worst(&model, &grid([21, 7, 5]))
    );
}

#[test]
fn each_target_gets_a_curve() {
    let sandbox = Sandbox::new();
    let file = |count| {
        let lines = steps(0.0, 80.0, count).map(|celsius| {
            format!("{},{celsius},{}\n", thermistor(celsius), 1e3 / (celsius + 20.0))
        });
        "adc,celsius,rate\n".to_owned() + &lines.collect::<String>()
    };
    sandbox.write("points.csv", file(9)).write("truth.csv", file(200));
    sandbox.run("train points.csv --target celsius --target rate -o m");
    for score in sandbox.json("eval m truth.csv")["targets"].as_array().unwrap() {
        assert!(score["max_error"].as_f64().unwrap() < 0.02, "{score}");
    }
}

/// Rows of four inputs. The first, or else the target, runs over four decades.
fn decades(rows: usize, seed: u64, is_target: bool, noise: f64) -> Matrix {
    sampled(rows, seed, |rng| {
        let [a, b, c, d, error] = [(); 5].map(|()| rng.random_range(-1.0..1.0_f64));
        let value = 1.8 * a + 0.2 * (2.0 * b).sin() + 0.1 * c * d + noise * error;
        if is_target { [a, b, c, d, 10_f64.powf(value)] } else { [100_f64.powf(a), b, c, d, value] }
    })
}

#[test]
fn a_curve_before_a_body_takes_an_input_over_decades() {
    let model = fit(&decades(800, 1, false, 0.01), "--budget 1KiB");
    assert!(model.structure().contains("after a curve on \"x1\"") && model.bytes().len() <= 1024);
    assert!(
        rmse(&model, &decades(500, 2, false, 0.0)) < 0.006,
        "{}",
        rmse(&model, &decades(500, 2, false, 0.0))
    );
}

#[test]
fn a_curve_after_a_body_gives_a_target_over_decades() {
    for flags in ["", "--budget 1KiB", "--model network --error relative"] {
        let trained = trained(&decades(800, 1, true, 0.005), flags);
        assert!(trained.model.structure().contains("before a curve on \"y\""), "{flags}");
        assert!(worst_by(&trained.model, &decades(500, 2, true, 0.0), f64::abs) < 0.1, "{flags}");
        assert!(trained.held_out[0].relative_rmse.unwrap() < 0.02);
        assert!(
            (0.8..0.97).contains(&coverage(&trained.model, &decades(1000, 3, true, 0.005))),
            "{flags}"
        );
    }
    assert!(
        fit(&decades(300, 1, true, 0.005), "--model kernel")
            .core()
            .envelope()
            .output_curves
            .is_none()
    );
}

#[test]
fn a_glitch_in_an_input_costs_no_accuracy_and_widens_no_range() {
    let rows = |seed| {
        sampled(600, seed, |rng| {
            let [a, b] = [(); 2].map(|()| rng.random::<f64>());
            [1000.0 * a, b, (5.0 * a).sin() + b * b + 0.01 * rng.random_range(-1.0..1.0)]
        })
    };
    let mut spoilt = rows(1);
    spoilt[(17, 0)] = 4e9;
    for flags in ["", "--budget 512"] {
        let trained = trained(&spoilt, flags);
        assert!(trained.notices.contains(&Notice::Glitches { rows: vec![17] }));
        assert!(rmse(&trained.model, &rows(2)) < 0.008);
        assert_eq!(trained.model.predict(&[2000.0, 0.5]).unwrap().1, Coverage::OutOfRange);
    }
}

#[test]
fn whole_counts_are_known_to_be_rounded() {
    let trained = trained(&sweep(steps(0.0, 100.0, 11), |celsius| thermistor(celsius).round()), "");
    let fresh = sweep(steps(0.0, 100.0, 500), |celsius| thermistor(celsius).round());
    assert!(coverage(&trained.model, &fresh) > 0.8 && worst(&trained.model, &fresh) < 0.1);
}

#[test]
fn a_zero_point_does_not_hide_the_decades_above_it() {
    let law = |ppm: f64| 2.0 + 10.0 * ppm / (1.0 + ppm / 7000.0);
    let trained = trained(&sweep([0.0, 1.0, 10.0, 100.0, 1e3, 1e4].into_iter(), law), "");
    assert!(trained.held_out[0].relative_rmse.is_some());
    assert!(
        worst_by(&trained.model, &sweep(steps(0.0, 9.2, 99).map(f64::exp), law), f64::abs) < 0.02
    );
}

#[test]
fn wobble_among_crowded_points_does_not_bow_a_long_gap() {
    let points = Matrix::new(2, vec![1000.3, 0.0, 1042.1, 10.0, 1078.2, 20.0, 5000.4, 1000.0]);
    let model = fit(&points, "");
    assert!(worst(&model, &points) < 0.1);
    assert!(worst(&model, &sweep(steps(0.0, 1000.0, 99), |grams| 1000.0 + 4.0 * grams)) < 20.0);
}

#[test]
fn a_noisy_sweep_over_decades_is_right_at_the_bottom_too() {
    let rows = |noise: f64| {
        sampled(300, 3, |rng| {
            let x = 1e4_f64.powf(rng.random());
            [x, 5.0 * x.powf(1.2) * (1.0 + noise * rng.random_range(-1.0..1.0))]
        })
    };
    assert!(worst_by(&fit(&rows(0.01), ""), &rows(0.0), f64::abs) < 0.02);
}
