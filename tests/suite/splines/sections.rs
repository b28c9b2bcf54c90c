//! Gaps and relative errors, and what the commands make of sections.

use rand::RngExt;
use serde_json::json;
use smolfit_core::model::{Curve, PlainModel, Relative};
use smolfit_core::recalibration::Corrector;
use smolfit_core::{Coverage, ModelError};
use smolfit_tests::splines::{Axis, OUTER, Parts, Spline, stored};
use smolfit_tests::{Sandbox, rng};

use super::{predict, predict_scaled};

const ONE_PERCENT: Relative = Relative { rmse: 0.005, interval: 0.01, floor: 0.001 };

/// y = x from 0 to 1,000, with errors of 1% of the reading.
fn identity() -> Parts {
    let knots = (0..=250).map(|knot| knot << 22).collect::<Vec<_>>();
    let axes = vec![Axis { column: 0, degree: 1, knots: knots.clone() }];
    Parts::curve(&[Spline { axes, controls: knots }]).with_relative(ONE_PERCENT)
}

#[test]
fn only_a_model_with_sections_takes_version_2_and_a_plain_loader_refuses_it() {
    let parts = Parts::sample_curve(&[(2, 3)], 1);
    let (plain, gapped) = (parts.model(), parts.with_gap(0, 0.0, 0.5).model());
    assert_eq!([plain.bytes()[8], gapped.bytes()[8]], [1, 2]);
    assert_eq!([&plain, &gapped].map(|model| model.core().has_sections()), [false, true]);
    assert!(PlainModel::<Curve>::load(plain.bytes()).is_ok());
    assert_eq!(
        PlainModel::<Curve>::load(gapped.bytes()).err(),
        Some(ModelError::Section { found: 1 })
    );
}

#[test]
fn a_gap_is_out_of_range_with_its_ends_and_changes_no_prediction() {
    let parts = Parts::sample_curve(&[(2, 3), (1, 1)], 1);
    let (whole, gapped) = (parts.model(), parts.with_gap(1, 0.25, 0.5).model());
    for (x, in_range) in [(0.2499, true), (0.25, false), (0.4, false), (0.5, false), (0.5001, true)]
    {
        let expected = (predict(&whole, &[0.3, x]).unwrap().0, Coverage::from(in_range));
        assert_eq!(predict_scaled(&gapped, &[0.3, x].map(|x| OUTER.scale(x))).1, expected.1);
        assert_eq!(predict(&gapped, &[0.3, x]), Ok(expected));
    }
}

#[test]
fn a_relative_interval_grows_with_the_prediction_from_its_floor() {
    let model = Parts::sample_curve(&[(2, 3)], 2).with_relative(ONE_PERCENT).model();
    let envelope = *model.core().envelope();
    let widths = [0.0, -0.0005, 50.0, -200.0].map(|prediction| envelope.interval_at(0, prediction));
    assert_eq!(widths, [0.001, 0.001, 50.0, 200.0].map(|size| Some(0.01 * size)));
    assert_eq!(envelope.interval_at(1, 50.0), envelope.outputs[1].interval());
    assert_eq!((envelope.relative(1), envelope.interval_at(2, 50.0)), (None, None));
}

#[test]
fn recalibration_of_relative_errors_helps_in_every_decade() {
    let (model, mut rng) = (identity().model(), rng(1));
    let core = model.core();
    for gain in [1.0, 1.1] {
        let mut corrector = Corrector::new(&core, 0).unwrap();
        for _ in 0..200 {
            let x = 10_f32.powf(rng.random_range(-1.0..3.0));
            corrector.update(&core, &[x], x, gain * x * rng.random_range(0.99..1.01)).unwrap();
        }
        for x in [0.1, 1.0, 30.0, 900.0] {
            let estimate = corrector.correct(&core, &[x], x).unwrap();
            assert!((estimate.value / x - gain).abs() < 0.01, "{estimate:?} at {x}");
            assert!((0.005..0.03).contains(&(estimate.interval / x)), "{estimate:?} at {x}");
        }
    }
}

#[test]
fn eval_and_adapt_use_the_local_interval() {
    let (sandbox, model) = (Sandbox::new(), identity().model());
    let header = [model.schema().input_names(), model.schema().target_names()].concat().join(",");
    sandbox.write("m.smol", model.bytes());
    sandbox.write("rows.csv", header + "\n1,1.005\n2,2.1\n500,504\n900,895\n");
    assert_eq!(sandbox.json("eval m.smol rows.csv")["targets"][0]["interval_coverage"], 0.75);
    assert_eq!(
        sandbox.json("adapt m.smol rows.csv --every 9")["targets"][0]["interval_coverage"],
        0.75
    );
}

#[test]
fn inspect_and_export_show_relative_errors_gaps_and_stages() {
    let parts = Parts::of(&stored("compact")).sample_staged(&[1], &[0], (4, 3));
    let sandbox = Sandbox::new();
    sandbox.write("m.smol", parts.with_gap(1, 0.25, 0.5).with_relative(ONE_PERCENT).bytes());

    let about = sandbox.json("inspect m.smol");
    let (inputs, target) = (&about["inputs"], &about["targets"][0]);
    assert!(inputs[0].get("gaps").is_none() && inputs[0].get("curve").is_none());
    assert_eq!(inputs[1]["gaps"], json!([[0.25, 0.5]]));
    assert_eq!([&inputs[1]["curve"], &target["curve"]], [&json!({"pieces": 4, "degree": 3}); 2]);
    assert_eq!(target["relative_interval"].as_f64().map(|share| share as f32), Some(0.01));

    let text = sandbox.run("inspect m.smol").stdout;
    for words in ["no data from 0.25 to 0.5", "4 pieces of degree 3", "±1% of the reading"] {
        assert!(text.contains(words), "no `{words}` in:\n{text}");
    }
    sandbox.run("export m.smol --format c -o m.h");
    let header = String::from_utf8(sandbox.read("m.h")).unwrap();
    for words in
        ["No data from 0.25 to 0.5", "±1% of the reading", "smolfit_load_compact(", " (20)"]
    {
        assert!(header.contains(words), "no `{words}` in:\n{header}");
    }
}
