//! Building the programs in firmware-example, running them, and looking inside them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use object::{Object, ObjectSymbol};
use smolfit::simulate::{self, Board, SimulateError};
use smolfit_tests::{Finished, Sandbox};

pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// Runs a build, and returns the `product`. All builds share one target folder, one at a time.
pub fn build(command: &mut Command, product: impl AsRef<Path>) -> Vec<u8> {
    static BUILDING: Mutex<()> = Mutex::new(());
    let _turn = BUILDING.lock().unwrap_or_else(PoisonError::into_inner);
    command.env("CARGO_TARGET_DIR", checkout("firmware-example/target")).env_remove("RUSTFLAGS");
    Finished::from(command.output().unwrap()).succeeded();
    fs::read(product).unwrap()
}

/// Where cargo leaves the program `name`.
pub fn built(name: &str, board: Board) -> PathBuf {
    checkout("firmware-example/target").join(board.target()).join("release").join(name)
}

/// A program of firmware-example, compiled with these environment `variables`.
pub fn example_with(name: &str, board: Board, variables: &[(&str, &str)]) -> Vec<u8> {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(checkout("firmware-example")).envs(variables.iter().copied());
    cargo.args(["build", "--locked", "--release", "--target", board.target(), "--bin", name]);
    build(&mut cargo, built(name, board))
}

pub fn example(name: &str, board: Board) -> Vec<u8> {
    example_with(name, board, &[])
}

/// What a program logged.
#[derive(Debug, PartialEq)]
pub struct Log(pub String);

impl Log {
    /// The number after `key=` on the first line that holds `label`.
    #[track_caller]
    pub fn number(&self, label: &str, key: &str) -> f64 {
        let line = self.0.lines().find(|line| line.contains(label));
        let value = line.and_then(|line| {
            line.split_once(&format!("{key}="))?.1.split(' ').next()?.parse().ok()
        });
        value.unwrap_or_else(|| panic!("no {key} for {label} in:\n{}", self.0))
    }
}

/// Runs a program on the files in `sandbox`, however it ends.
pub fn attempt(elf: &[u8], board: Board, sandbox: &Sandbox) -> (Result<(), SimulateError>, Log) {
    let (mut log, limit) = (String::new(), Duration::from_secs(120));
    let outcome = simulate::run(board, elf, &sandbox.path(""), limit, &mut |text| log += text);
    (outcome, Log(log))
}

#[track_caller]
pub fn run(elf: &[u8], board: Board, sandbox: &Sandbox) -> Log {
    let (outcome, log) = attempt(elf, board, sandbox);
    assert!(outcome.is_ok(), "{board}: {outcome:?}\n{}", log.0);
    log
}

/// Parts of the names of the routines that only a panic, a heap or such arithmetic links.
pub const PANIC: &[&str] = &["panic", "rust_begin_unwind"];
pub const HEAP: &[&str] = &["rust_alloc", "malloc"];
pub const F64: &[&str] = &["__aeabi_d", "__aeabi_f2d", "df3", "df2", "dfsf", "sidf", "dfsi"];
pub const F32: &[&str] = &["__aeabi_f", "i2f", "sf3", "sf2", "sisf", "sfsi"];

/// The symbols of a linked program that hold any of `parts`.
pub fn symbols(elf: &[u8], parts: &[&str]) -> Vec<String> {
    let file = object::File::parse(elf).unwrap();
    let names =
        file.symbols().filter(|symbol| symbol.is_definition()).map(|symbol| symbol.name().unwrap());
    // A Rust name ends in a hash, which may spell anything in hexadecimal.
    let names = names.map(|name| name.rsplit_once("17h").map_or(name, |(name, _)| name));
    let names: Vec<&str> = names.collect();
    assert!(names.contains(&"main"), "the program has lost its symbols");
    names
        .into_iter()
        .filter(|name| parts.iter().any(|part| name.contains(part)))
        .map(String::from)
        .collect()
}

#[track_caller]
pub fn assert_lean(elf: &[u8]) {
    assert_eq!(symbols(elf, &[PANIC, HEAP, F64].concat()), [""; 0]);
}
