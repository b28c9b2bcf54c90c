//! `--model network`

use smolfit_tests::{assert_close, shared};

use super::*;

const TRAIN: &str = "train train.csv --model network -o m.smol";

fn ripple(rows: usize, seed: u64) -> Matrix {
    uniform((rows, seed), 0.05, |[a, b, c]| (2.0 * a * b).sin() + c.abs())
}

#[test]
fn every_activation_and_optimiser_comes_near_the_noise() {
    let sandbox = sandbox(&ripple(1000, 1), &ripple(1000, 2));
    for flags in [
        "",
        "--activation tanh --hidden 21",
        "--activation relu --hidden 17,10,9",
        "--optimiser rmsprop",
        "--optimiser nesterov",
    ] {
        sandbox.run(&format!("{TRAIN} {flags}"));
        let rmse = sandbox.rmse("m.smol", "test.csv");
        assert!(rmse < 0.07, "{flags}: {rmse}");
    }
}

#[test]
fn sixteen_bits_follow_f32_in_half_the_bytes() {
    let sandbox = sandbox(&ripple(500, 1), &ripple(300, 2));
    for activation in ["tanh", "relu"] {
        let [(narrow, rounded), (wide, exact)] = ["i16", "f32"].map(|precision| {
            sandbox.run(&format!("{TRAIN} --activation {activation} --precision {precision}"));
            (sandbox.read("m.smol").len(), sandbox.predictions("m.smol", "test.csv"))
        });
        assert_close(&rounded, &exact, 3e-3);
        assert!(narrow * 100 < wide * 55, "{narrow} and {wide} bytes");
    }
}

#[test]
fn the_format_follows_the_precision_of_the_data() {
    for (deviation, format) in [(0.1, "in 16 bits"), (0.0, "in f32")] {
        let rows = uniform((400, 1), deviation, |[x]| 1000.0 + 2.0 * x);
        let sandbox = sandbox(&rows, &uniform((1, 1), 0.0, |[_]| 0.0));
        assert!(sandbox.run(TRAIN).stdout.contains(format), "not {format}");
        sandbox.write("new.csv", "x1\n0.45\n");
        assert_close(&sandbox.predictions("m.smol", "new.csv"), &[1000.9], 0.005 + deviation / 2.0);
    }
}

#[test]
fn early_stopping_leaves_noise_unfitted() {
    let rows = |seed| uniform::<6>((300, seed), 1.0, |_| 0.0);
    let sandbox = sandbox(&rows(1), &rows(2));
    let trained = sandbox.json(&format!("{TRAIN} --lambda 0"));
    assert!(trained["steps"].as_u64().unwrap() < 200);
    assert!(sandbox.rmse("m.smol", "test.csv") < 1.15);
}

#[test]
fn the_jacobian_penalty_flattens_a_line_as_theory_says() {
    // (1 − s)² + λs² is least at the slope s = 1 / (1 + λ). With normal inputs, a line is best.
    let rows = sampled(3000, 1, |rng| [noise(rng, 1.0); 2]);
    let sandbox = sandbox(&rows, &Matrix::new(2, vec![-1.0, 0.0, 1.0, 0.0]));
    sandbox.run(&format!("{TRAIN} --activation tanh --jacobian 1"));
    assert_close(&sandbox.predictions("m.smol", "test.csv"), &[-0.5, 0.5], 0.06);

    let chosen = sandbox.json(&format!("{TRAIN} --steps 300 --hidden 8 --jacobian"));
    assert!(chosen["jacobian"].as_f64().unwrap() < 0.01);
}

#[test]
fn units_and_offsets_do_not_matter_and_targets_may_be_several() {
    let base = ripple(600, 1);
    let rows = Matrix::from_fn(600, 5, |i, j| match j {
        0 => 101_325.0 + 50.0 * base[(i, 0)],
        1 => 1e-12 * base[(i, 1)],
        2 => base[(i, 2)],
        3 => 1e-9 * base[(i, 3)],
        _ => 5e4 + 100.0 * base[(i, 0)] * base[(i, 2)],
    });
    let sandbox = sandbox(&rows, &rows);
    for precision in ["i16", "f32"] {
        sandbox.run(&format!("{TRAIN} --target x4 --target y --precision {precision}"));
        let scores = sandbox.json("eval m.smol test.csv");
        assert!([0, 1].iter().all(|&at| scores["targets"][at]["r2"].as_f64().unwrap() > 0.98));
    }
}

#[test]
fn tiny_and_constant_files_give_sensible_models() {
    let sandbox = Sandbox::new();
    for model in ["network", "additive"] {
        let train = format!("train train.csv --model {model} -o m.smol");
        sandbox.write("train.csv", "x,y\n0,100\n1,100\n3,100\n").run(&train);
        assert_eq!(sandbox.predictions("m.smol", "train.csv"), [100.0; 3]);
        sandbox.write("train.csv", "x,y\n0,1\n0,3\n1,5\n").run(&train);
        assert_close(&sandbox.predictions("m.smol", "train.csv"), &[2.0, 2.0, 5.0], 0.7);
    }
}

#[test]
fn one_wild_row_is_not_taken_for_divergence_wherever_it_is_held_out() {
    for odd in 0..6 {
        let mut rows = uniform((800, 1), 0.05, |[a, _]| a);
        (0..800).for_each(|row| rows[(row, 1)] = 0.0);
        (rows[(odd, 1)], rows[(odd, 2)]) = (1.0, 300.0);
        let sandbox = sandbox(&rows, &rows);
        sandbox.run(&format!("{TRAIN} --hidden 8"));
        assert!(sandbox.rmse("m.smol", "test.csv") < 12.0);
    }
}

#[test]
fn the_same_seed_gives_the_same_model_on_any_number_of_threads() {
    let sandbox = sandbox(&ripple(800, 1), &ripple(1, 2));
    for model in ["network", "additive", "autoencoder"] {
        let bytes = |flags: &str| {
            sandbox.run(&format!("train train.csv --model {model} --hidden 6 -o m.smol {flags}"));
            sandbox.read("m.smol")
        };
        let first = bytes("--threads 1");
        assert!(first == bytes("--threads 3") && first != bytes("--seed 1"), "{model}");
    }
}

#[test]
fn a_budget_takes_a_network_where_one_is_best() {
    // A few sharp ridges across many inputs: what a network is made of, and a kernel is not.
    let ridges = |x: [f64; 8]| {
        let sum = |at: usize| {
            (0..8).map(|j| x[j] * ((1 + at * 7 + j * j * at) as f64).sin()).sum::<f64>()
        };
        (1..6).map(|at| sum(at).abs() * if at % 2 == 0 { 1.0 } else { -1.0 }).sum()
    };
    let sandbox = sandbox(&uniform((3000, 1), 0.05, ridges), &uniform((500, 2), 0.05, ridges));
    assert_eq!(sandbox.json("train train.csv --budget 1KiB -o m.smol")["model"], "network");
    assert!(sandbox.read("m.smol").len() <= 1024 && sandbox.rmse("m.smol", "test.csv") < 0.1);
}

#[test]
fn a_network_keeps_to_any_budget() {
    let sandbox = sandbox(&ripple(100, 1), &ripple(1, 2));
    for (budget, precision) in [(200, "i16"), (333, "i16"), (500, "f32")] {
        let trained =
            sandbox.json(&format!("{TRAIN} --budget {budget} --precision {precision} --folds 0"));
        assert_eq!(trained["model"], "network");
        assert!(sandbox.read("m.smol").len() <= budget);
    }
}

#[test]
fn mistakes_get_help() {
    let sandbox = sandbox(&ripple(100, 1), &ripple(1, 2));
    for (flags, status, words) in [
        ("--hidden 0", 2, "1 to 1024 units"),
        ("--hidden 4,4,4,4", 2, "up to 3 layers"),
        ("--lambda gcv", 2, "--lambda is cv or a number"),
        ("--lambda -1", 2, "--lambda is cv or a number"),
        ("--lambda 1 --jacobian 1", 2, "give one"),
        ("--kernel laplace", 2, "--kernel does not apply"),
        ("--no-scaling", 2, "--no-scaling does not apply"),
        ("--momentum 1", 2, "--momentum"),
        ("--steps 0", 2, "--steps"),
        ("--step-size 0", 2, "--step-size"),
        ("--optimiser nesterov --step-size 1e4", 1, "--step-size"),
    ] {
        sandbox.attempt(&format!("{TRAIN} {flags}")).failed(status, words);
    }
    sandbox.attempt("train train.csv --model additive --hidden 4,4").failed(2, "one hidden layer");
    sandbox.attempt("train train.csv --model additive --penalty linf").failed(2, "--penalty lasso");
    assert!(!sandbox.path("m.smol").exists());
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn it_beats_the_default_mlp_regressor_on_public_data() {
    // The test RMSE of scikit-learn's MLPRegressor(random_state=0), on standardised columns.
    for (name, peer) in [("airfoil", 3.49), ("concrete", 5.88), ("power", 3.99), ("kin8nm", 0.0772)]
    {
        let sandbox = Sandbox::new();
        for part in ["train", "test"] {
            sandbox.copy(shared(&format!("data/{name}.{part}.csv")), &format!("{part}.csv"));
        }
        sandbox.run(TRAIN);
        assert!(sandbox.rmse("m.smol", "test.csv") < peer, "{name}");
    }
}
