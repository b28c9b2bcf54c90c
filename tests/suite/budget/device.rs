//! Budgeted models on the emulated boards, and what `inspect` estimates of every family.

use rand::RngExt;
use serde_json::Value;
use smolfit::simulate::Board;
use smolfit_tests::*;

use super::ripples;

fn number(figures: &Value, key: &str) -> f64 {
    figures[key].as_f64().unwrap()
}

/// Simulates the model `m` on `data.csv`, and checks the bits and the estimates.
#[track_caller]
fn simulate(sandbox: &Sandbox, board: Board) -> Value {
    let measured = sandbox.json(&format!("simulate m data.csv --board {board}"));
    assert_eq!(measured["mismatches"], 0);
    let about = sandbox.json("inspect m");
    let estimated = &about["boards"][board.to_string()];
    // Within 10%, or within a few bytes where the whole is so small that unrolling decides.
    for (key, slack) in
        [("instructions_per_prediction", 0.0), ("flash_bytes", 128.0), ("stack_bytes", 48.0)]
    {
        let (estimated, measured) = (number(estimated, key), number(&measured, key));
        let close = (estimated - measured).abs() <= f64::max(0.1 * measured, slack);
        assert!(close, "{key} of {} on {board}: {estimated} for {measured}", about["structure"]);
    }
    measured
}

#[test]
fn a_kibibyte_of_eight_inputs_is_cheap_and_alike_on_every_board() {
    let mut rows = sampled(2000, 1, |rng| {
        let mut row: Vec<f64> = (0..8).map(|_| rng.random_range(-1.0..1.0)).collect();
        let ripple: f64 = row.windows(2).map(|pair| (pair[0] + 2.0 * pair[1]).sin()).sum();
        row.push(ripple + rng.random_range(-0.1..0.1));
        row
    });
    let (sandbox, model) = (Sandbox::new(), fit(&rows, "--budget 1KiB --model kernel --folds 0"));
    assert!(model.bytes().len() > 980 && model.schema().input_names().len() == 8);
    for (row, extreme) in [1e30, -1e30, 3.0, 1e-42].into_iter().enumerate() {
        rows[(row, row)] = extreme;
    }
    sandbox.write("m", model.bytes());
    sandbox.write("data.csv", csv_text(&rows.select_rows(&(0..100).collect::<Vec<_>>())));
    for board in Board::ALL {
        let cost = simulate(&sandbox, board);
        let (instructions, flash) = match board {
            Board::CortexM4f => (2600.0, 3584.0),
            _ => (6000.0, 5120.0),
        };
        assert!(number(&cost, "instructions_per_prediction") <= instructions, "{board}: {cost}");
        assert!(
            number(&cost, "flash_bytes") <= flash && number(&cost, "stack_bytes") < 256.0,
            "{board}: {cost}"
        );
    }

    let scaled = sandbox.json("simulate m data.csv --board cortex-m0 --scaled --elf firmware");
    assert_eq!(scaled["mismatches"], 0);
    // The control: the other entry point converts its result, with one of Arm's float routines.
    sandbox.run("simulate m data.csv --board cortex-m0 --elf control");
    let links_floats = |elf: &str| {
        let text = String::from_utf8_lossy(&sandbox.read(elf)).into_owned();
        ["__aeabi_f", "__aeabi_d", "__aeabi_i2f"].iter().any(|routine| text.contains(routine))
    };
    assert!(links_floats("control") && !links_floats("firmware"));
}

#[test]
fn every_other_family_runs_alike_and_costs_what_inspect_says() {
    let sandbox = Sandbox::new();
    let rows = ripples(150, 2, 0.1);
    sandbox.write("data.csv", csv_text(&rows));
    let trained = ["--model linear --lambda 1", "--model network --hidden 14,9 --folds 0"]
        .map(|flags| fit(&rows, flags));
    let stored: [&[u8]; _] = [
        include_bytes!("../../stored/compact-f32-v1.smol"),
        include_bytes!("../../stored/polynomial-v1.smol"),
        include_bytes!("../../stored/kernel-sum-v1.smol"),
    ];
    for bytes in stored.into_iter().chain(trained.iter().map(|model| model.bytes())) {
        sandbox.write("m", bytes);
        for board in [Board::CortexM0, Board::CortexM4f] {
            simulate(&sandbox, board);
        }
    }
}
