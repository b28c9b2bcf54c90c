//! All three kinds in QEMU.

use super::*;

const BOARDS: [&str; 4] = ["cortex-m0", "cortex-m3", "cortex-m4f", "riscv32"];

/// A sandbox whose test rows end with some that are far out of range.
fn with_wild_rows(rows: &Matrix) -> Sandbox {
    let mut test = rows.select_rows(&(0..40).collect::<Vec<_>>());
    for size in [5.0, -1e4, 1e20, 3e38] {
        test.push_row(&(0..rows.columns()).map(|at| [size, -size][at % 2]).collect::<Vec<_>>());
    }
    sandbox(rows, &test)
}

/// The instructions per prediction and the flash beyond the model, once the bits have matched.
fn simulate(sandbox: &Sandbox, board: &str) -> (u64, u64) {
    let figures = sandbox.json(&format!("simulate m.smol test.csv --board {board}"));
    assert_eq!((&figures["rows"], &figures["mismatches"]), (&44.into(), &0.into()), "{board}");
    let [instructions, flash] =
        ["instructions_per_prediction", "flash_bytes"].map(|key| figures[key].as_u64().unwrap());
    (instructions, flash - sandbox.read("m.smol").len() as u64)
}

#[test]
fn a_26_by_26_tanh_network_is_quicker_than_emlearn_s() {
    let sandbox = with_wild_rows(&uniform::<8>((1000, 1), 0.1, |x| {
        x[0] * x[1] + x[2..].iter().sum::<f64>().sin()
    }));
    let train = "train train.csv --model network --hidden 26,26 --activation tanh -o m.smol";
    sandbox.run(train);
    let [m0, _, m4f, _] = BOARDS.map(|board| simulate(&sandbox, board));
    // emlearn takes 392,564 and 11,889 instructions for this shape.
    assert!(m0.0 <= 392_564 / 30 && m4f.0 <= 11_889 / 2, "{m0:?} {m4f:?}");
    assert!(m0.1 <= 2400 && m4f.1 <= 2400, "{m0:?} {m4f:?}");

    sandbox.run(&format!("{train} --precision f32"));
    simulate(&sandbox, "cortex-m4f");
}

#[test]
fn an_additive_model_runs_only_its_live_links() {
    let sandbox = with_wild_rows(&legendre(1000, 1));
    sandbox.run("train train.csv --model additive -o m.smol");
    let [_, _, (instructions, _), _] = BOARDS.map(|board| simulate(&sandbox, board));
    // The 50 units that it starts from would take over 3,000.
    assert!(instructions < 2000, "{instructions}");
}

#[test]
fn an_autoencoder_gives_the_host_s_bits() {
    let sandbox = with_wild_rows(&clusters(1));
    sandbox.run("train train.csv --model autoencoder -o m.smol");
    BOARDS.iter().for_each(|board| _ = simulate(&sandbox, board));
    sandbox.run("train train.csv --model autoencoder --precision f32 -o m.smol");
    simulate(&sandbox, "cortex-m0");
}
