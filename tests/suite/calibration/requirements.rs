//! `--monotone`, `--error` and `--max-error`, and what `train` and `report` show of a calibration.

use proptest::prelude::*;
use rand::RngExt;
use smolfit::Matrix;
use smolfit_tests::*;

use super::{repeated, steps, sweep, thermistor, worst, worst_by};

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_monotone_curve_never_turns_back_by_a_bit(seed: u64, count in 3..120_usize, noise in 0.0..0.5) {
        let rows = sampled(count, seed, |rng| {
            let x = rng.random::<f64>();
            [x, -(x * 4.0).floor() - x + noise * rng.random::<f64>()]
        });
        let model = fit(&rows, "--monotone x1");
        let inputs = Matrix::new(1, steps(-0.2, 1.2, 200_000).map(|x| x as f32).collect());
        prop_assert!(super::is_monotone(model.predict_rows(&inputs).outputs.map(f64::from).as_slice()));
    }
}

#[test]
fn a_surface_is_monotone_along_the_input_that_is_named() {
    let law = |a: f64, b: f64| (8.0 * a - 4.0).tanh() + 0.3 * (3.0 * b).sin();
    let rows = sampled(500, 1, |rng| {
        let [a, b, noise] = [(); 3].map(|()| rng.random::<f64>());
        [b, a, law(a, b) + 0.1 * (noise - 0.5)]
    });
    let model = fit(&rows, "--monotone x2:up");
    for b in steps(0.02, 0.98, 25) {
        let line =
            Matrix::new(3, steps(0.01, 0.99, 2000).flat_map(|a| [b, a, law(a, b)]).collect());
        assert!(predictions(&model, &line).is_sorted() && rmse(&model, &line) < 0.03);
    }
}

#[test]
fn data_that_turn_back_are_not_made_monotone() {
    for count in [7, 30, 300] {
        let peak = Matrix::new(2, steps(0.0, 2.2, count).flat_map(|x| [x, x.sin()]).collect());
        assert!(worst(&fit(&peak, ""), &peak) < 0.002, "{count}");
    }
}

#[test]
fn what_cannot_be_monotone_is_wrong_usage() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", csv_text(&sweep(steps(0.0, 90.0, 10), thermistor)));
    for (flags, status, words) in [
        ("--monotone x1 --model network", 2, "cannot be kept monotone"),
        ("--monotone x1 --method sign", 2, "cannot be kept monotone"),
        ("--monotone x2", 2, "did you mean \"x1\""),
        ("--monotone x1:up", 1, "go against the direction"),
        ("--max-error 2ppm", 2, "0.1%FS"),
        ("--model curve --lambda 1", 2, "does not apply to a curve model"),
    ] {
        sandbox.attempt(&format!("train data.csv {flags}")).failed(status, words);
    }
    let trained = sandbox.json("train data.csv --monotone x1 --model linear");
    assert_eq!(trained["monotone"], serde_json::json!([{"input": "x1", "direction": "down"}]));
}

#[test]
fn tolerances_are_met_as_they_are_written_and_cost_bytes() {
    let rows = sweep(steps(0.0, 9.0, 2000).map(f64::exp), |ppm| 500.0 * ppm.powf(0.4));
    let [loose, tight] =
        ["2%", "0.05%"].map(|tolerance| fit(&rows, &format!("--max-error {tolerance}")));
    assert!(worst_by(&loose, &rows, f64::abs) <= 0.02 && worst_by(&tight, &rows, f64::abs) <= 5e-4);
    assert!(worst_by(&loose, &rows, f64::abs) > 0.002 && loose.bytes().len() < tight.bytes().len());
    let of_range = worst(&fit(&rows, "--max-error 0.1%FS"), &rows) / (9_f64.exp() - 1.0);
    assert!((5e-5..=1e-3).contains(&of_range), "{of_range}");
}

#[test]
fn a_refusal_names_its_cause() {
    let refusal = |rows: &Matrix, flags: &str| {
        smolfit::train(&table(rows), &options(flags)).unwrap_err().to_string()
    };
    let noisy = repeated(&sweep(steps(0.0, 90.0, 10), thermistor), 20, &[5.0, 0.0], 1);
    assert!(refusal(&noisy, "--max-error 0.05").contains("The cause is noise"));
    let wavy = |y: f64| y + 3.0 * (y / 9.0).sin();
    let sparse =
        sweep([0.0, 5.0, 10.0, 15.0, 20.0, 25.0, 70.0, 75.0, 80.0, 85.0].into_iter(), wavy);
    assert!(refusal(&sparse, "--max-error 0.02").contains("where \"y\" is 25 and 70"));
    assert!(
        refusal(&sweep(steps(0.0, 90.0, 500), thermistor), "--max-error 0.001 --budget 140")
            .contains("Raise `budget`")
    );
}

#[test]
fn the_kind_of_error_is_chosen_and_printed() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "gas.csv",
        csv_text(&sweep(steps(1.0, 4.0, 7).map(|power| 10_f64.powf(power)), |ppm| {
            20.0 * ppm.powf(-0.4)
        })),
    );
    assert!(sandbox.run("train gas.csv").stdout.contains("% of the reading"));
    assert_eq!(sandbox.json("train gas.csv")["error"], "relative");
    assert!(
        sandbox.json("eval model.smol gas.csv")["targets"][0]["relative_max_error"]
            .as_f64()
            .unwrap()
            < 1e-3
    );
    assert_eq!(sandbox.json("train gas.csv --error absolute")["error"], "absolute");
}

#[test]
fn train_lists_the_set_points_and_the_report_shows_the_curve_its_verdict_and_its_source() {
    let (sandbox, rows) =
        (Sandbox::new(), repeated(&sweep(steps(0.0, 90.0, 10), thermistor), 20, &[1.0, 0.0], 1));
    std::fs::create_dir(sandbox.path("private")).unwrap();
    sandbox.write("private/run.csv", csv_text(&rows));
    let printed = sandbox.run("train private/run.csv --max-error 0.3 -o m").stdout;
    assert!(printed.contains("200, at 10 set points"), "{printed}");
    assert_eq!(printed.lines().filter(|line| line.ends_with(" 20")).count(), 10, "{printed}");

    let report = |flags: &str| {
        sandbox.run(&format!("report m private/run.csv {flags}"));
        String::from_utf8(sandbox.read("report.html")).unwrap()
    };
    let page = report("");
    assert!(
        page.find("The points and the curve") < page.find("<h2>Accuracy")
            && page.contains("Residuals along the curve")
    );
    let checksum =
        crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&sandbox.read("private/run.csv"));
    for words in [
        "PASS",
        &format!("{checksum:08x}"),
        "smolfit train run.csv --max-error 0.3 -o m",
        env!("CARGO_PKG_VERSION"),
    ] {
        assert!(page.contains(words), "no {words}");
    }
    assert!(!page.contains("private") && report("--max-error 0.01%FS").contains("FAIL"));
}
