use std::process::Command;

use smolfit::Model;
use smolfit::simulate::{Board, flash_bytes};
use smolfit_tests::splines::{Parts, stored};
use smolfit_tests::{Finished, Sandbox};
use zerocopy::IntoBytes;

use super::program::{F32, F64, PANIC, build, checkout, example_with, run, symbols};
use super::{PLAIN_GAUSSIAN, awkward_file, smooth_rows, trained};

/// The program `main` of firmware-example, linked with the `library` for a board.
pub fn c_program(main: &str, library: &str, flags: &str) -> Vec<u8> {
    let sandbox = Sandbox::new();
    let mut make = Command::new("make");
    make.current_dir(checkout("firmware-example/c")).args([
        format!("BOARD={library}"),
        format!("MAIN=../{main}"),
        format!("CPPFLAGS={flags}"),
        format!("OUT={}", sandbox.path("out").display()),
    ]);
    build(&mut make, sandbox.path("out/firmware.elf"))
}

#[test]
fn the_example_runs_with_every_arm_library() {
    let libraries = [
        ("cortex-m0", Board::CortexM0),
        ("cortex-m3", Board::CortexM3),
        ("cortex-m4f", Board::CortexM4f),
        ("cortex-m4f-softfp", Board::CortexM4f),
    ];
    let [log, others @ ..] = libraries
        .map(|(library, board)| run(&c_program("c/main.c", library, ""), board, &Sandbox::new()));
    others.iter().for_each(|other| assert_eq!(other, &log));
    for (label, pascals) in [("predicted", 100e3), ("corrected", 102e3), ("trained", 90e3)] {
        assert!((log.number(label, "pascals") - pascals).abs() < 500.0, "{log:?}");
    }
}

#[test]
fn every_function_works_refuses_bad_calls_and_cannot_panic() {
    let (sandbox, _) =
        trained(&smooth_rows(200, 3, 1), "--model autoencoder --latent 2 --precision i16");
    sandbox.run("export m.smol --format c -o codec.h");
    let staged = Parts::of(&stored("compact")).sample_staged(&[0], &[], (2, 3)).model();
    sandbox.write("staged.h", smolfit::export::c(&staged, "staged"));
    let elf =
        c_program("checks/interface.c", "cortex-m0", &format!("-I{}", sandbox.path("").display()));
    assert!(run(&elf, Board::CortexM0, &sandbox).0.contains("all checks passed"));
    assert_eq!(symbols(&elf, &[PANIC, F64].concat()), [""; 0]);
}

#[test]
fn scaled_prediction_links_no_float_routine_and_no_other_family() {
    let elf = c_program("checks/scaled.c", "cortex-m0", "");
    let log = run(&elf, Board::CortexM0, &Sandbox::new());
    assert!((log.number("scaled", "pascals") - 100e3).abs() < 500.0, "{log:?}");
    assert_eq!(symbols(&elf, F32), [""; 0]);
    assert_eq!(symbols(&elf, &["smolfit_load"]), ["smolfit_load_compact_scaled_plain"]);
}

/// The outputs' bits, the slowest row's instructions, and the flash over `empty`.
fn measure(elf: &[u8], empty: &[u8], board: Board, sandbox: &Sandbox) -> (Vec<u32>, u32, u64) {
    run(elf, board, sandbox);
    let words: Vec<u32> =
        sandbox.read("result").as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let instructions = *words.iter().skip(1).step_by(2).max().unwrap();
    (
        words.into_iter().step_by(2).collect(),
        instructions,
        flash_bytes(elf).unwrap() - flash_bytes(empty).unwrap(),
    )
}

fn assert_as_good_as_rust(family: &str, model: &Model, sandbox: &Sandbox) {
    let rows =
        smooth_rows(30, 8, 2).select_columns(&[0, 1, 2, 3, 4, 5, 6, 7]).map(|input| input as f32);
    sandbox.write("model", model.bytes()).write("rows", rows.as_slice().as_bytes());
    let expected = model.predict_rows(&rows).outputs.map(f32::to_bits);
    for board in [Board::CortexM0, Board::CortexM4f] {
        let [rust, empty] = [family, "none"]
            .map(|family| example_with("check-runtime", board, &[("FAMILY", family)]));
        let (rust_bits, rust_instructions, rust_flash) = measure(&rust, &empty, board, sandbox);
        let flags = [format!("-DLOAD=smolfit_load_{family}_plain"), String::new()];
        let [c, empty] =
            flags.map(|flags| c_program("checks/runtime.c", &board.to_string(), &flags));
        let (bits, instructions, flash) = measure(&c, &empty, board, sandbox);

        let costs = format!(
            "{family} on {board}: {instructions} and {flash} in C, {rust_instructions} and {rust_flash} in Rust"
        );
        println!("{costs}");
        assert!(bits == rust_bits && bits == expected.as_slice(), "{costs}");
        assert!(
            f64::from(instructions) <= 1.05 * f64::from(rust_instructions)
                && flash <= rust_flash + 1024,
            "{costs}"
        );
    }
}

#[test]
fn a_kernel_model_costs_as_much_in_c_as_in_rust() {
    let (sandbox, model) = trained(&smooth_rows(64, 8, 1), PLAIN_GAUSSIAN);
    assert_as_good_as_rust("kernel_sum", &model, &sandbox);
}

#[test]
fn a_compact_model_costs_as_much_in_c_as_in_rust() {
    let (sandbox, model) =
        trained(&smooth_rows(1500, 8, 1), "--budget 1KiB --model kernel --precision i16");
    assert_as_good_as_rust("compact", &model, &sandbox);
}

#[test]
fn the_headers_compile_cleanly_as_c_and_as_cpp_with_awkward_names() {
    let sandbox = Sandbox::new();
    sandbox
        .write("data.csv", awkward_file())
        .run("train data.csv -o m.smol --model linear --lambda 0.1");
    sandbox.run("export m.smol --format c -o 2nd-model.h");
    sandbox.run("export m.smol --format c -o smolfit_model.h");
    let source = "#include \"2nd-model.h\"\n#include \"smolfit_model.h\"\n\
                  double last(void) { return X_2ND_MODEL_ORIGIN_IN_TIME_LESS_ORIGIN + X_2ND_MODEL_IN_TYPE; }\n";
    sandbox.write("use.c", source);
    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++17"]] {
        let mut gcc = Command::new("arm-none-eabi-gcc");
        gcc.current_dir(sandbox.path(""))
            .args(language)
            .arg("-I")
            .arg(checkout("core/c-api/include"));
        gcc.args(["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-c", "use.c"]);
        Finished::from(gcc.output().unwrap()).succeeded();
    }
}
