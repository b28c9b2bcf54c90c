//! Curves and staged models on the boards, from Rust and from C.

use std::process::Command;

use smolfit::simulate::{Board, Build, Figures, Firmware, OptLevel, Simulation};
use smolfit::{Matrix, Model, export};
use smolfit_core::Coverage;
use smolfit_core::model::Relative;
use smolfit_tests::Sandbox;
use smolfit_tests::splines::{Parts, probing_rows, rows_over, stored};
use zerocopy::IntoBytes;

use super::c_interface::c_program;
use super::program::{F32, F64, PANIC, assert_lean, build, built, checkout, run, symbols};

/// Curves of one to three inputs, and stages around bodies in integers and in `f32`.
fn samples() -> [Model; 6] {
    let relative = Relative { rmse: 0.01, interval: 0.02, floor: 0.5 };
    [
        Parts::sample_curve(&[(5, 3)], 1).with_gap(0, 0.2, 0.4).with_relative(relative),
        Parts::sample_curve(&[(12, 3), (1, 2)], 2),
        Parts::sample_curve(&[(2, 2), (2, 1), (3, 3)], 1),
        Parts::of(&stored("compact")).sample_staged(&[0, 1], &[0], (4, 3)),
        Parts::of(&stored("network-tanh")).sample_staged(&[2], &[0], (3, 2)),
        Parts::of(&stored("compact-f32")).sample_staged(&[0], &[0], (7, 1)),
    ]
    .map(|parts| parts.model())
}

#[track_caller]
fn assert_faithful_and_lean(model: &Model, build: Build, rows: &Matrix<f32>) -> Figures {
    let firmware = Firmware::build(model, build).unwrap();
    let mut simulation = Simulation::new(model, &firmware);
    simulation.run(rows, &|_| ()).unwrap();
    let figures = simulation.figures();
    assert_eq!(
        (figures.rows, figures.mismatches),
        (rows.rows(), 0),
        "{}: {build:?}",
        model.structure()
    );
    assert_lean(firmware.elf());
    assert!(!build.scaled || symbols(firmware.elf(), F32).is_empty());
    figures
}

#[test]
fn rust_gives_the_bits_of_the_host_on_every_board() {
    for (index, model) in samples().iter().enumerate() {
        let rows = probing_rows(model, 50);
        for board in Board::ALL {
            assert_faithful_and_lean(model, Build::new(board), &rows);
        }
        if model.core().grids().is_some() {
            let build = Build { scaled: true, ..Build::new(Board::ALL[index % 4]) };
            assert_faithful_and_lean(model, build, &rows);
        }
    }
}

#[test]
fn no_panic_path_comes_back_when_optimising_for_size() {
    let [line, _, cube, integers, _, floats] = samples();
    for opt_level in [OptLevel::Size, OptLevel::Smallest] {
        for model in [&line, &cube, &integers, &floats] {
            let build = Build { opt_level, ..Build::new(Board::CortexM0) };
            assert_faithful_and_lean(model, build, &probing_rows(model, 20));
        }
    }
}

#[test]
fn curves_and_stages_stay_within_their_costs_on_the_cortex_m0() {
    let build = Build { scaled: true, ..Build::new(Board::CortexM0) };
    let cost = |parts: Parts| {
        let model = parts.model();
        let figures = assert_faithful_and_lean(&model, build, &probing_rows(&model, 100));
        (figures.instructions_per_prediction, figures.flash_bytes - model.bytes().len() as u64)
    };
    for (shapes, most) in [(&[(5, 3)][..], (120, 720)), (&[(4, 3), (2, 3)], (520, 1050))] {
        let (instructions, code) = cost(Parts::sample_curve(shapes, 1));
        assert!(instructions <= most.0 && code <= most.1, "{shapes:?}: {instructions}, {code}");
    }
    let body = Parts::of(&stored("compact"));
    let (plain, staged) = (cost(body.clone()), cost(body.sample_staged(&[0], &[0], (4, 3))));
    assert!(staged.0 <= plain.0 + 520 && staged.1 <= plain.1 + 800, "{staged:?} for {plain:?}");
}

#[test]
fn inspect_estimates_what_curves_and_stages_cost() {
    for model in samples() {
        for board in [Board::CortexM0, Board::CortexM4f] {
            let measured =
                assert_faithful_and_lean(&model, Build::new(board), &rows_over(&model, 60, 0.0));
            let estimated = model.cost(board);
            for (estimated, measured, slack) in [
                (
                    estimated.instructions_per_prediction,
                    measured.instructions_per_prediction.into(),
                    30,
                ),
                (estimated.flash_bytes, measured.flash_bytes, 128),
                (estimated.stack_bytes, measured.stack_bytes.into(), 48),
            ] {
                let close = estimated.abs_diff(measured) <= (measured / 7).max(slack);
                assert!(close, "{} on {board}: {estimated} for {measured}", model.structure());
            }
        }
    }
}

/// The `rows` to send to checks/replay.c, and the `result` that it should write.
fn replayed(model: &Model, scaled: bool) -> (Vec<u8>, Vec<u8>) {
    const NOT_FINITE: i32 = -4;
    let (core, mut sent, mut result) = (model.core(), Vec::new(), Vec::new());
    let (count, scratch) = (core.envelope().outputs.len(), core.scratch_len());
    for row in probing_rows(model, 50).iter_rows() {
        let (mut outputs, mut interval) = (vec![0; count], 0.0_f32);
        let verdict = if let Some(grids) = core.grids().filter(|_| scaled) {
            let row = Vec::from_iter(row.iter().zip(grids.inputs).map(|(&x, grid)| grid.scale(x)));
            sent.extend(row.as_bytes());
            core.predict_scaled(&row, &mut outputs, &mut vec![0; scratch])
        } else {
            sent.extend(row.as_bytes());
            let mut values = vec![0.0; count];
            core.predict(row, &mut values, &mut vec![0.0; scratch]).inspect(|_| {
                outputs.as_mut_bytes().copy_from_slice(values.as_bytes());
                interval = core.envelope().interval_at(0, values[0]).unwrap_or(-1.0);
            })
        };
        let status = verdict.map_or(NOT_FINITE, |coverage| (coverage != Coverage::InRange).into());
        result.extend([status.as_bytes(), outputs.as_bytes(), interval.as_bytes()].concat());
    }
    (sent, result)
}

#[track_caller]
fn assert_replays(elf: &[u8], board: Board, model: &Model, scaled: bool, sandbox: &Sandbox) {
    let (rows, result) = replayed(model, scaled);
    run(elf, board, sandbox.write("rows", rows));
    assert!(sandbox.read("result") == result, "{} on {board}", model.structure());
    assert_eq!(symbols(elf, &[PANIC, F64].concat()), [""; 0]);
}

#[test]
fn c_gives_the_bits_of_the_host_on_every_arm_board() {
    for model in samples() {
        let sandbox = Sandbox::new();
        sandbox.write("model.h", export::c(&model, "model"));
        let include = format!("-I{}", sandbox.path("").display());
        for board in [Board::CortexM0, Board::CortexM3, Board::CortexM4f] {
            let elf = c_program("checks/replay.c", &board.to_string(), &include);
            assert_replays(&elf, board, &model, false, &sandbox);
        }
        if model.core().grids().is_some() {
            let elf = c_program("checks/replay.c", "cortex-m0", &format!("{include} -DSCALED"));
            assert_replays(&elf, Board::CortexM0, &model, true, &sandbox);
            assert_eq!(symbols(&elf, F32), [""; 0]);
        }
    }
}

#[test]
fn the_risc_v_library_gives_the_bits_of_the_host() {
    let (board, library) = (Board::Riscv32, checkout("core/c-api/lib/riscv32/libsmolfit.a"));
    // Cargo does not see the library change, so a new name makes it link again.
    let sandbox = Sandbox::new();
    sandbox.write(
        "libsmolfit.a",
        build(Command::new(checkout("core/c-api/build")).arg("riscv32"), library),
    );
    let mut cargo = Command::new("cargo");
    cargo.current_dir(checkout("firmware-example"));
    cargo.args(["rustc", "--locked", "--release", "--target", board.target()]);
    // The logger can panic, so it is left out.
    cargo.args(["--bin", "check-library", "--no-default-features", "--features=c-library", "--"]);
    cargo.arg(format!("-Clink-arg={}", sandbox.path("libsmolfit.a").display()));
    let elf = build(&mut cargo, built("check-library", board));
    for model in samples() {
        assert_replays(&elf, board, &model, false, sandbox.write("model", model.bytes()));
    }
}
