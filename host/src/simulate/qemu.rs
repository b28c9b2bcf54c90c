//! One run of the emulator.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use tempfile::TempDir;

use super::{Board, SimulateError, cache_folder};

/// A running board, whose files are in a folder of its own. Dropping it ends it.
pub(super) struct Qemu {
    process: Child,
    folder: TempDir,
}

impl Qemu {
    /// The file that the firmware's standard output goes to.
    pub const OUTPUT: &str = "output";

    /// Starts the program `elf`, with `files` for it to open.
    pub fn start(board: Board, elf: &[u8], files: &[(&str, &[u8])]) -> Result<Self, SimulateError> {
        let folder = TempDir::with_prefix("smolfit-")?;
        let path = |name: &str| folder.path().join(name);
        for (name, contents) in [("firmware", elf)].iter().chain(files) {
            fs::write(path(name), contents)?;
        }

        let (program, machine) = board.emulator();
        let search = env::var_os("PATH").unwrap_or_default();
        let search = env::split_paths(&search).chain([cache_folder().join("bin")]);
        let process = Command::new(program)
            .env("PATH", env::join_paths(search).map_err(std::io::Error::other)?)
            .current_dir(&folder)
            .args(machine.split(' '))
            .args(["-display", "none", "-monitor", "none", "-serial", "none"])
            .args(["-semihosting-config", "enable=on,target=native", "-kernel", "firmware"])
            .stdin(Stdio::null())
            .stdout(File::create(path(Self::OUTPUT))?)
            .stderr(File::create(path("errors"))?)
            .spawn()
            .map_err(|error| match error.kind() {
                ErrorKind::NotFound => SimulateError::NoQemu(program),
                _ => error.into(),
            })?;
        Ok(Self { process, folder })
    }

    /// Where the firmware's file `name` is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Waits a moment, and says whether the firmware has ended. Ending badly is an error.
    pub fn has_ended(&mut self) -> Result<bool, SimulateError> {
        thread::sleep(Duration::from_millis(10));
        let Some(status) = self.process.try_wait()? else { return Ok(false) };
        let errors = String::from_utf8_lossy(&fs::read(self.path("errors"))?).into_owned();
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
