//! One run of the emulator.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use tempfile::TempDir;

use super::cache_folder;
use crate::error::SimulateError;
use crate::model::Board;

/// A running board. Dropping it ends it.
pub(super) struct Qemu {
    process: Child,
    folder: TempDir,
}

impl Qemu {
    /// Starts the program `elf`. The files that it opens are in `directory`.
    pub fn start(board: Board, elf: &[u8], directory: &Path) -> Result<Self, SimulateError> {
        let folder = TempDir::with_prefix("smolfit-")?;
        let path = |name: &str| folder.path().join(name);
        fs::write(path("firmware"), elf)?;

        let (program, machine) = board.emulator();
        let search = env::var_os("PATH").unwrap_or_default();
        let search = env::split_paths(&search).chain([cache_folder().join("bin")]);
        let process = Command::new(program)
            .env("PATH", env::join_paths(search).map_err(io::Error::other)?)
            .current_dir(directory)
            .args(machine.split(' '))
            .args(["-display", "none", "-monitor", "none", "-serial", "none"])
            .args(["-semihosting-config", "enable=on,target=native", "-kernel"])
            .arg(path("firmware"))
            .stdin(Stdio::null())
            .stdout(File::create(path("output"))?)
            .stderr(File::create(path("errors"))?)
            .spawn()
            .map_err(|error| match error.kind() {
                ErrorKind::NotFound => SimulateError::NoQemu(program),
                _ => error.into(),
            })?;
        Ok(Self { process, folder })
    }

    /// The firmware's standard output, which grows as it runs.
    pub fn output(&self) -> io::Result<File> {
        File::open(self.folder.path().join("output"))
    }

    /// Waits a moment, and says whether the firmware has ended. Ending badly is an error.
    pub fn has_ended(&mut self) -> Result<bool, SimulateError> {
        thread::sleep(Duration::from_millis(10));
        let Some(status) = self.process.try_wait()? else { return Ok(false) };
        let errors =
            String::from_utf8_lossy(&fs::read(self.folder.path().join("errors"))?).into_owned();
        // These statuses are those of `board::Exit`.
        Err(SimulateError::Failed(match status.code() {
            Some(0) => return Ok(true),
            Some(101) => "panicked".into(),
            Some(102) => "met a processor fault".into(),
            _ if errors.contains("Lockup") => "locked up, as when it runs out of RAM".into(),
            _ => format!("failed ({status}) {}", errors.trim()).trim_end().into(),
        }))
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
