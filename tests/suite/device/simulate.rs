use std::fs;

use smolfit::simulate::{Board, Build, Figures, Firmware, OptLevel, Simulation};
use smolfit::{Matrix, Model};
use smolfit_tests::{Finished, Sandbox, shared};

use super::program::{F32, F64, PANIC, assert_lean, attempt, example, run, symbols};
use super::{PLAIN_GAUSSIAN, awkward_file, smooth_rows, trained};

/// Ordinary rows, and then one for each extreme value.
fn probing_rows(inputs: usize) -> Matrix<f32> {
    let columns: Vec<usize> = (0..inputs).collect();
    let mut rows = smooth_rows(40, inputs, 9).select_columns(&columns).map(|input| input as f32);
    for extreme in [f32::NAN, f32::NEG_INFINITY, f32::MAX, -1e20, 7.0, 1e-42, -0.0] {
        rows.push_row(&[vec![0.5; inputs - 1], vec![extreme]].concat());
    }
    rows
}

fn figures(model: &Model, firmware: &Firmware) -> Figures {
    let mut simulation = Simulation::new(model, firmware);
    simulation.run(&probing_rows(model.core().envelope().inputs.len()), &|_| ()).unwrap();
    simulation.figures()
}

#[track_caller]
fn assert_faithful_and_lean(model: &Model, build: Build) -> (Firmware, Figures) {
    let firmware = Firmware::build(model, build).unwrap();
    let figures = figures(model, &firmware);
    assert_eq!((figures.rows, figures.mismatches), (47, 0), "{build:?}");
    assert_lean(firmware.elf());
    (firmware, figures)
}

#[test]
fn the_meter_counts_exactly() {
    for board in Board::ALL {
        let log = run(&example("check-meter", board), board, &Sandbox::new());
        let count = |turns: u32| log.number(&format!("spin-{turns} "), "instructions");
        for turns in [2, 3, 1_001, 10_000_001] {
            assert_eq!(count(turns) - count(1), f64::from(2 * (turns - 1)), "{board}");
        }
        assert!(count(1) <= 4.0 && log.number("nothing", "instructions") == 0.0);
        assert!((1000.0..1064.0).contains(&log.number("array-1000", "stack")), "{log:?}");
    }
}

#[test]
fn a_planted_panic_and_planted_f64_arithmetic_are_found() {
    for board in Board::ALL {
        let elf = example("check-planted", board);
        assert!(!symbols(&elf, PANIC).is_empty() && !symbols(&elf, F64).is_empty(), "{board}");
        assert_eq!(
            attempt(&elf, board, &Sandbox::new()).0.unwrap_err().to_string(),
            "the firmware panicked"
        );
    }
}

#[test]
fn the_default_model_of_two_targets_runs_alike_on_every_board() {
    let (_, model) = trained(&smooth_rows(100, 4, 1), "--target y --target x4");
    for board in Board::ALL {
        assert_faithful_and_lean(&model, Build::new(board));
    }
}

#[test]
fn no_panic_path_comes_back_when_optimising_for_size() {
    let compact = "--budget 1KiB --model kernel --precision i16";
    let models = ["", "--model linear", compact, "--model network"]
        .map(|flags| trained(&smooth_rows(100, 4, 1), flags).1);
    for opt_level in [OptLevel::Size, OptLevel::Smallest] {
        for model in &models {
            assert_faithful_and_lean(model, Build { opt_level, ..Build::new(Board::CortexM0) });
        }
    }
}

#[test]
fn a_16_bit_model_takes_scaled_integers_with_no_float_routine() {
    let (_, model) = trained(&smooth_rows(300, 3, 1), "--model network --precision i16");
    let build = Build::new(Board::CortexM0);
    assert!(!symbols(assert_faithful_and_lean(&model, build).0.elf(), F32).is_empty());
    let (firmware, _) = assert_faithful_and_lean(&model, Build { scaled: true, ..build });
    assert_eq!(symbols(firmware.elf(), F32), [""; 0]);
}

#[test]
fn sixty_four_gaussians_of_eight_inputs_stay_within_their_costs() {
    let (_, model) = trained(&smooth_rows(64, 8, 1), PLAIN_GAUSSIAN);
    let (firmware, cost) = assert_faithful_and_lean(&model, Build::new(Board::CortexM4f));
    assert!((1_500..=4_200).contains(&cost.instructions_per_prediction), "{cost:?}");
    assert!((model.bytes().len() as u64..=6_500).contains(&cost.flash_bytes), "{cost:?}");
    assert!((32..=256).contains(&cost.stack_bytes), "{cost:?}");

    // The control: another model on the host does give mismatches.
    let (_, other) = trained(&smooth_rows(64, 8, 2), PLAIN_GAUSSIAN);
    assert!(figures(&other, &firmware).mismatches >= 40);
}

#[test]
fn awkward_names_compile_and_ten_thousand_rows_pass_through_the_smallest_board() {
    let (sandbox, text) = (Sandbox::new(), awkward_file());
    sandbox.write("data.csv", &text).run("train data.csv -o m.smol --model linear --lambda 0.1");
    sandbox.run("export m.smol --format rust -o m.rs");
    let source = String::from_utf8(sandbox.read("m.rs")).unwrap();
    for field in [
        "a_b_script",
        "x_1_1",
        "temperature_degc",
        "type_",
        "type_5",
        "time_less_origin",
        "batch_b",
        "self_",
    ] {
        assert!(source.contains(&format!("pub {field}: T")), "no {field} in:\n{source}");
    }

    let (_, rows) = text.split_once("self\n").unwrap();
    sandbox.write("long.csv", text.clone() + &rows.repeat(166));
    let figures = sandbox.json("simulate m.smol long.csv --board cortex-m0");
    assert_eq!((&figures["rows"], &figures["mismatches"]), (&10_020.into(), &0.into()));
    sandbox.attempt("export m.smol --format c -o m.smol").failed(1, "would overwrite it");
    sandbox
        .attempt("simulate m.smol data.csv --board riscv32 --scaled")
        .failed(2, "leave out --scaled");
}

#[test]
fn a_model_too_big_for_the_board_is_refused() {
    let (sandbox, _) =
        trained(&smooth_rows(700, 100, 1), "--kernel gaussian --bandwidth 10 --lambda 1 --folds 0");
    sandbox
        .attempt("simulate m.smol data.csv --board cortex-m0")
        .failed(1, "bytes too big for the flash of cortex-m0");
}

#[test]
fn a_missing_tool_is_named_with_the_command_that_installs_it() {
    let (sandbox, _) = trained(&smooth_rows(8, 1, 1), PLAIN_GAUSSIAN);
    sandbox.write("meter.elf", example("check-meter", Board::CortexM0));
    let attempt = |arguments: &str, hide_path: bool| {
        let mut command = sandbox.command(&format!("{arguments} --board cortex-m0"));
        command.env("XDG_CACHE_HOME", sandbox.path("cache"));
        if hide_path {
            command.env("PATH", sandbox.path("nowhere"));
        }
        Finished::from(command.output().unwrap())
    };
    attempt("run meter.elf", true).failed(1, "apt-get install qemu-system-arm");
    attempt("run data.csv", false).failed(1, "not a firmware's ELF file");
    attempt("simulate m.smol data.csv", true).failed(1, "https://rustup.rs");

    // An empty sysroot has no target.
    let config =
        format!("[target.thumbv6m-none-eabi]\nrustflags = ['--sysroot', {:?}]", sandbox.path(""));
    fs::write(sandbox.path("cache/smolfit/cargo.toml"), config).unwrap();
    attempt("simulate m.smol data.csv", false).failed(1, "rustup target add thumbv6m-none-eabi");
}

#[test]
fn firmware_that_runs_too_long_is_stopped() {
    let sandbox = Sandbox::new();
    sandbox.write("slow.elf", example("stream", Board::CortexM0));
    sandbox
        .attempt("run slow.elf --board cortex-m0 --time-limit 0")
        .failed(1, "was stopped after 0 s");
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn the_default_airfoil_model_has_no_mismatch_on_any_board() {
    let sandbox = Sandbox::new();
    sandbox
        .copy(shared("data/airfoil.train.csv"), "train.csv")
        .copy(shared("data/airfoil.test.csv"), "test.csv");
    sandbox.run("train train.csv -o m.smol");
    for board in Board::ALL {
        let figures = sandbox.json(&format!("simulate m.smol test.csv --board {board}"));
        assert_eq!((&figures["rows"], &figures["mismatches"]), (&300.into(), &0.into()), "{board}");
    }
}
