//! `--model additive`

use smolfit_tests::{assert_close, numbers};

use super::*;

const TRAIN: &str = "train train.csv --model additive -o m.smol";

#[test]
fn the_legendre_components_are_found() {
    let found = (0..10).filter(|&seed| {
        let sandbox = sandbox(&legendre(1000, seed), &legendre(2000, 100 + seed));
        let trained = sandbox.json(TRAIN);
        let rmse = sandbox.rmse("m.smol", "test.csv");
        assert!(rmse <= 0.12, "seed {seed}: {rmse}");
        let linear = [0, 1, 2, 3].map(|term| trained["components"][term]["linear"] == true);
        input_sets(&trained["components"]) == ["x1", "x2", "x3", "x4"]
            && linear == [true, false, false, false]
    });
    assert!(found.count() >= 9);
}

#[test]
fn a_planted_interaction_is_found_and_explained() {
    let rows = |seed| uniform((1000, seed), 0.1, |[a, b, c, d, _]| 2.0 * a + b * b + c * d);
    let sandbox = sandbox(&rows(1), &rows(2));
    let trained = sandbox.json(TRAIN);
    assert_eq!(input_sets(&trained["components"]), ["x1", "x2", "x3 x4"]);
    assert_close(&[trained["components"][0]["slope"].as_f64().unwrap()], &[2.0], 0.05);
    // E|∂f/∂x| is 2, 1, ½, ½ and 0. The inputs' deviation is 0.577, and the target's 1.24.
    let expected = [2.0, 1.0, 0.5, 0.5, 0.0].map(|slope| slope * 0.577 / 1.24);
    assert_close(&numbers(&trained["importance"]), &expected, 0.05);

    // The model itself knows its components, and does not ask for the input that it dropped.
    let inspected = sandbox.json("inspect m.smol");
    assert_eq!(inspected["model"], "additive");
    assert_eq!(input_sets(&inspected["components"]), ["x1", "x2", "x3 x4"]);
    assert!(sandbox.run("inspect m.smol").stdout.contains("c1·x1 + f2(x2) + f3(x3, x4)"));
    sandbox.write("new.csv", "x1,x2,x3,x4\n0.5,0.5,0.5,0.5\n");
    assert_close(&sandbox.predictions("m.smol", "new.csv"), &[1.5], 0.06);
}

#[test]
fn unused_inputs_cost_nothing() {
    let rows = |seed| uniform::<40>((1000, seed), 0.1, |x| x[7] * x[7] + x[30]);
    let sandbox = sandbox(&rows(3), &rows(4));
    let trained = sandbox.json(TRAIN);
    assert_eq!(input_sets(&trained["components"]), ["x8", "x31"]);
    assert_eq!(trained["inputs"].as_array().unwrap().len(), 40);
    assert!(trained["model_bytes"].as_u64().unwrap() < 300);
}

#[test]
fn the_plain_lasso_leaves_inputs_entangled() {
    let sandbox = sandbox(&legendre(1000, 0), &legendre(10, 1));
    let components = input_sets(&sandbox.json(&format!("{TRAIN} --penalty lasso"))["components"]);
    assert!(components.iter().any(|inputs| inputs.contains(' ')), "{components:?}");
}

#[test]
fn a_given_strength_is_used_and_can_leave_a_constant() {
    let rows = uniform((200, 5), 0.1, |[a, b]| 100.0 + a + b);
    let sandbox = sandbox(&rows, &rows);
    let trained = sandbox.json(&format!("{TRAIN} --lambda 1000"));
    assert_eq!(trained["lambda"], 1000.0);
    assert!(input_sets(&trained["components"]).is_empty());
    let mean = rows.column(2).sum::<f64>() / 200.0;
    assert_close(&sandbox.predictions("m.smol", "test.csv"), &[mean; 200], 0.05);
}
