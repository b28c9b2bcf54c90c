//! Why firmware cannot be built or run.

use std::io;
use std::path::PathBuf;

use super::Setting;

/// Why firmware cannot be built or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SimulateError {
    /// Cargo is not installed.
    #[error(
        "firmware is built with cargo, which is not on PATH; install Rust from https://rustup.rs"
    )]
    NoCargo,
    /// The board's Rust target is not installed.
    #[error(
        "the Rust target for {board} is missing; run `rustup target add {target}`, \
         or firmware-example/setup in a checkout"
    )]
    NoTarget {
        /// The board's name.
        board: String,
        /// The target.
        target: &'static str,
    },
    /// The emulator is not installed.
    #[error(
        "{0} is not on PATH; run `sudo apt-get install qemu-system-arm qemu-system-misc` \
         (macOS: `brew install qemu`), or firmware-example/setup in a checkout"
    )]
    NoQemu(&'static str),
    /// The model and its code do not fit in flash.
    #[error(
        "the model is {excess} bytes too big for the flash of {board}; \
         train a smaller one with {}, or choose another {}",
        Setting::Budget,
        Setting::Board
    )]
    TooBig {
        /// The board's name.
        board: String,
        /// By how many bytes.
        excess: u64,
    },
    /// The build failed for another reason.
    #[error("the firmware did not build:\n{0}")]
    Build(String),
    /// The file is not firmware.
    #[error("this is not a firmware's ELF file: {0}")]
    NotFirmware(String),
    /// The firmware ran out of time.
    #[error("the firmware was stopped after {seconds} s without {awaited}")]
    Stalled {
        /// The time limit.
        seconds: u64,
        /// What did not come.
        awaited: &'static str,
    },
    /// The firmware ended badly.
    #[error("the firmware {0}")]
    Failed(String),
    /// A working file cannot be read or written.
    #[error("cannot work in {} or in the temporary folder: {cause}", cache.display())]
    Io {
        /// The folder in which firmware is built.
        cache: PathBuf,
        /// What went wrong.
        #[source]
        cause: io::Error,
    },
}
