//! Compiling a model into firmware.

use std::env;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSegment};
use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

use super::{cache_folder, sources};
use crate::error::{Result, SettingsError, SimulateError};
use crate::export;
use crate::model::{Board, Model};

/// What the compiler optimises for.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum OptLevel {
    /// The fewest instructions
    #[default]
    #[strum(serialize = "3")]
    Speed,
    /// Less flash
    #[strum(serialize = "s")]
    Size,
    /// The least flash
    #[strum(serialize = "z")]
    Smallest,
}

/// How to build firmware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Build {
    /// The board to emulate.
    pub board: Board,

    /// What the compiler optimises for, as `opt-level` in a Cargo profile.
    pub opt_level: OptLevel,

    /// Pass scaled integers to an integer model, as firmware with no floating-point code does.
    pub scaled: bool,
}

impl Build {
    /// The build that the firmware guide recommends.
    pub fn new(board: Board) -> Self {
        Self { board, opt_level: OptLevel::default(), scaled: false }
    }
}

/// A model, linked with the harness for one board.
#[derive(Clone, Debug)]
pub struct Firmware {
    pub(super) build: Build,
    pub(super) flash_bytes: u64,
    elf: Vec<u8>,
}

impl Firmware {
    /// Builds in the [cache](cache_folder), where all but the model is compiled only once. Builds
    /// by other threads and processes wait their turn.
    pub fn build(model: &Model, build: Build) -> Result<Self> {
        if build.scaled && model.core().grids().is_none() {
            return Err(SettingsError::NeedsFloats.into());
        }
        Ok(Self::compile(&export::rust(model), build)?)
    }

    /// The linked program.
    pub fn elf(&self) -> &[u8] {
        &self.elf
    }

    fn compile(module: &str, build: Build) -> Result<Self, SimulateError> {
        let cache = cache_folder();
        fs::create_dir_all(&cache)?;
        let lock = File::create(cache.join("simulation.lock"))?;
        lock.lock()?;

        let project = cache.join("simulation");
        sources::unpack(&project)?;
        // Cargo goes by the time of a file, so one that is already right is left alone.
        let module_path = project.join("src/model.rs");
        if !fs::read(&module_path).is_ok_and(|old| old == module.as_bytes()) {
            fs::write(module_path, module)?;
        }

        let program = if build.scaled { "scaled" } else { "floats" };
        cargo(&cache, &project, program, build)?;
        let built = cache.join("target").join(build.board.target()).join("release");
        let (elf, empty) = (fs::read(built.join(program))?, fs::read(built.join("empty"))?);
        Ok(Self {
            build,
            flash_bytes: flash_bytes(&elf)?.saturating_sub(flash_bytes(&empty)?),
            elf,
        })
    }
}

/// The flash that a linked program fills: its code, its constants and its statics' first values.
pub fn flash_bytes(elf: &[u8]) -> Result<u64, SimulateError> {
    let file =
        object::File::parse(elf).map_err(|error| SimulateError::NotFirmware(error.to_string()))?;
    Ok(file.segments().map(|segment| segment.file_range().1).sum())
}

fn cargo(cache: &Path, project: &Path, program: &str, build: Build) -> Result<(), SimulateError> {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(project).args(["build", "--release", "--quiet", "--color=never"]);
    cargo.args(["--bin", program, "--bin", "empty", "--target", build.board.target()]);
    cargo.arg("--target-dir").arg(cache.join("target"));
    let from_setup = cache.join("cargo.toml");
    if from_setup.exists() {
        cargo.arg("--config").arg(from_setup);
    }
    // Flags that are meant for the host would break the build, or change what is measured.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.ends_with("RUSTFLAGS") || text.starts_with("CARGO_PROFILE_") {
            cargo.env_remove(&name);
        }
    }
    cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", build.opt_level.to_string());

    let output = cargo.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => SimulateError::NoCargo,
        _ => error.into(),
    })?;
    if output.status.success() {
        return Ok(());
    }
    Err(diagnose(String::from_utf8_lossy(&output.stderr).into_owned(), build.board))
}

fn diagnose(log: String, board: Board) -> SimulateError {
    let overflows = log.split("region 'FLASH': overflowed by ").skip(1);
    if let Some(excess) = overflows.filter_map(|rest| rest.split(' ').next()?.parse().ok()).max() {
        SimulateError::TooBig { board: board.to_string(), excess }
    } else if log.contains("can't find crate for `core`")
        || log.contains("found crate `core` compiled by")
    {
        SimulateError::NoTarget { board: board.to_string(), target: board.target() }
    } else {
        SimulateError::Build(log)
    }
}
