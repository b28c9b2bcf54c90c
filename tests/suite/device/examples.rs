use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs};

use smolfit::simulate::{Board, cache_folder};
use smolfit_core::Model;
use smolfit_core::descent::{Rule, Settings};
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::train::{Stop, Trainer, workspace_len};
use smolfit_tests::{Finished, Sandbox, smolfit_binary};

use super::program::{Log, build, checkout, example, run};

#[expect(dead_code)]
#[path = "../../../firmware-example/board/sensor.rs"]
mod sensor;

/// The log of an example, which must be the same on every board.
fn log_of(name: &str) -> Log {
    let [first, others @ ..] =
        Board::ALL.map(|board| run(&example(name, board), board, &Sandbox::new()));
    others.iter().for_each(|other| assert_eq!(other, &first));
    first
}

#[test]
fn predict_is_accurate_and_notices_a_broken_wire() {
    let log = log_of("predict");
    assert!((0.05..0.5).contains(&log.number("predicted", "interval")), "{log:?}");
    let Log(log) = log;
    let pressures: Vec<f64> =
        log.lines().take(8).map(|line| line.rsplit(' ').nth(1).unwrap().parse().unwrap()).collect();
    assert!(pressures.chunks(2).all(|pair| (pair[0] - pair[1]).abs() < 0.5), "{log}");
    assert!(log.contains("is out of range") && log.contains("NotFinite { input: 0 }"), "{log}");
}

#[test]
fn train_gives_the_bits_of_the_same_calls_on_the_host() {
    let log = log_of("train");
    let mut trainer = Trainer::<f32, 48, 2, { workspace_len(48, 2) }>::new();
    let mut sensor = sensor::Sensor::new(1);
    for reading in (0..48).map(|_| sensor.read()) {
        trainer.push(reading.inputs(), reading.pressure_kpa).unwrap();
    }
    let bandwidth = trainer.problem().unwrap().jacobian_bandwidth(1e-3).unwrap();
    let kernel = Kernel::radial(Radial::Gaussian, 3.0 * bandwidth).unwrap();
    for (name, rule) in [
        ("gradient", Some(Rule::Gradient)),
        ("sign", Some(Rule::Sign)),
        ("coordinate", Some(Rule::Coordinate)),
        ("elastic", Some(Rule::Elastic { alpha: 0.5 })),
        ("ridge", None),
    ] {
        let problem = trainer.problem().unwrap();
        let bytes = match rule {
            Some(rule) => problem
                .descent(kernel, Settings::new(rule), Stop::Early { limit: 400 })
                .unwrap()
                .finish(),
            None => problem.ridge(kernel, 1e-3),
        };
        let model: Model = Model::load(bytes.unwrap()).unwrap();
        assert_eq!(log.number(name, "checksum"), f64::from(model.checksum()), "{name}");
        assert!(log.number(name, "error") < 5.0, "{log:?}");
    }
}

#[test]
fn recalibrate_removes_most_of_the_drift() {
    let log = log_of("recalibrate");
    assert!(log.number("year-3", "corrected") < log.number("year-3", "frozen") / 4.0, "{log:?}");
}

#[test]
fn stream_learns_the_sensor() {
    let log = log_of("stream");
    assert!(log.number("sample-600", "error") < 0.5, "{log:?}");
}

#[test]
fn select_keeps_the_two_channels_that_matter() {
    let log = log_of("select");
    let kept: Vec<&str> =
        log.0.lines().filter_map(|line| line.split("keeps channel ").nth(1)).collect();
    assert_eq!(kept, ["2", "3"]);
    // The sensor is not quite linear. This is 1% of the pressure's variance.
    assert!(log.number("lasso", "mse") < 27.0 && log.number("descent", "mse") < 27.0, "{log:?}");
    assert!((log.number("model", "predicted") - log.number("model", "measured")).abs() < 10.0);
}

#[test]
fn store_resumes_after_a_restart_and_with_an_installed_model() {
    let Log(log) = log_of("store");
    let states: Vec<&str> = log.lines().filter_map(|line| line.split("power-up ").nth(1)).collect();
    assert_eq!(
        states,
        [
            "installed=false restored=false",
            "installed=false restored=true",
            "installed=true restored=true"
        ]
    );
}

#[test]
fn the_demo_runs_and_the_firmware_guide_works_word_for_word() {
    let mut demo = Command::new(checkout("firmware-example/demo"));
    demo.env("SMOLFIT", smolfit_binary());
    let demo = Finished::from(demo.output().unwrap()).succeeded().stdout;
    assert!(demo.contains("of which 0 differ") && demo.contains("predicted"), "{demo}");
    // The thermistor comes first.
    let instructions = demo.lines().find_map(|line| line.strip_prefix("Instructions")).unwrap();
    let instructions: u32 = instructions.split_whitespace().next().unwrap().parse().unwrap();
    assert!(instructions <= 600 && demo.contains("at 12 set points"), "{demo}");

    let sandbox = Sandbox::new();
    symlink(checkout(""), sandbox.path("smolfit")).unwrap();
    let guide = fs::read_to_string(checkout("docs/firmware.md")).unwrap();
    let steps = guide.split("\n## ").find(|section| section.starts_with("A new crate")).unwrap();
    let mut script = "";
    for pair in steps.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let (language, code) = pair[1].split_once('\n').unwrap();
        if language == "sh" {
            script = code;
            continue;
        }
        let path = sandbox.path("gauge").join(pair[0].rsplit('`').nth(1).unwrap());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, code).unwrap();
    }
    sandbox.copy(checkout("firmware-example/target/demo/model.smol"), "gauge/model.smol");
    // What `setup` has provided, in the folder above so that the guide's own files stay as they are.
    fs::create_dir(sandbox.path(".cargo")).unwrap();
    sandbox.copy(cache_folder().join("cargo.toml"), ".cargo/config.toml");

    let path =
        format!("{}:{}", smolfit_binary().parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell
        .args(["-ec", &format!("exec >log\n{script}")])
        .current_dir(sandbox.path("gauge"))
        .env("PATH", path);
    let log = Log(String::from_utf8(build(&mut shell, sandbox.path("gauge/log"))).unwrap());
    assert!((log.number("InRange", "pressure") - 100.0).abs() < 0.5, "{log:?}");
}
