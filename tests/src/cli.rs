//! Running the `smolfit` command as a user does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

/// The `smolfit` command, brought up to date: cargo builds no other package's binaries for a test.
pub fn smolfit_binary() -> &'static Path {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--workspace", "--bin", "smolfit", "--message-format=json"]);
        // Build scripts that watch the variables that cargo sets for a test would run again.
        for (name, _) in std::env::vars().filter(|(name, _)| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            cargo.env_remove(name);
        }
        let built = Finished::from(cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap())
            .succeeded();
        let mut messages =
            built.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        messages.find_map(|message| message["executable"].as_str().map(PathBuf::from)).unwrap()
    });
    &BINARY
}

/// An empty folder to run commands in. It is deleted when dropped.
pub struct Sandbox(TempDir);

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    /// Makes the folder.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Where the file `name` is.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes the file `name`.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Copies `source` to the file `name`.
    pub fn copy(&self, source: impl AsRef<Path>, name: &str) -> &Self {
        self.write(name, fs::read(source).unwrap())
    }

    /// Reads the file `name`.
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `smolfit` in this folder, with `arguments` split at white space.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(smolfit_binary());
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    /// Runs [`command`](Self::command), however it ends.
    pub fn attempt(&self, arguments: &str) -> Finished {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs [`command`](Self::command), which must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> Finished {
        self.attempt(arguments).succeeded()
    }

    /// Runs [`command`](Self::command) with `--json`, and parses what it prints.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).stdout).unwrap()
    }

    /// The first column that `smolfit predict` prints.
    #[track_caller]
    pub fn predictions(&self, model: &str, data: &str) -> Vec<f64> {
        let printed = self.run(&format!("predict {model} {data}")).stdout;
        printed
            .lines()
            .skip(1)
            .map(|line| line.split(',').next().unwrap().parse().unwrap())
            .collect()
    }

    /// The first target's RMSE, as `smolfit eval` gives it.
    #[track_caller]
    pub fn rmse(&self, model: &str, data: &str) -> f64 {
        self.json(&format!("eval {model} {data}"))["targets"][0]["rmse"].as_f64().unwrap()
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Finished {
    /// The exit status, unless a signal ended it.
    pub status: Option<i32>,
    /// Its results.
    pub stdout: String,
    /// Its notices and errors.
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Finished {
    /// Asserts success.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Asserts this exit `status`, and an error that holds `words`.
    #[track_caller]
    pub fn failed(self, status: i32, words: &str) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(words), "no `{words}` in: {}", self.stderr);
        self
    }
}
