//! Running a model as firmware in QEMU.
//!
//! [`Firmware::build`] exports the model and compiles it, as the firmware guide tells users to,
//! beside a harness that reads rows from the host. A [`Simulation`] runs that one binary on any
//! number of rows, and compares every bit with the host's.
//!
//! ```no_run
//! use smolfit::simulate::{Board, Build, Firmware, Simulation};
//! use smolfit::{Matrix, Model};
//!
//! let model = Model::open("model.smol")?;
//! let firmware = Firmware::build(&model, Build::new(Board::CortexM0))?;
//! let mut simulation = Simulation::new(&model, &firmware);
//! simulation.run(&Matrix::new(2, vec![1.5, 20.0]), &|_rows_done| ())?;
//! assert_eq!(simulation.figures().mismatches, 0);
//! # Ok::<(), smolfit::Error>(())
//! ```

mod firmware;
mod log;
mod qemu;
mod simulation;
mod sources;
#[path = "../../firmware/src/verdict.rs"]
mod verdict;

use std::path::PathBuf;
use std::{env, io};

pub use firmware::{Build, Firmware, OptLevel, flash_bytes};
pub use log::run;
pub use simulation::{Figures, Simulation};

pub use crate::error::SimulateError;
pub use crate::model::Board;

/// Where firmware is built, and where `firmware-example/setup` puts what the system lacks.
pub fn cache_folder() -> PathBuf {
    let base = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|base| base.is_absolute());
    base.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache")).join("smolfit")
}

impl From<io::Error> for SimulateError {
    fn from(cause: io::Error) -> Self {
        Self::Io { cache: cache_folder(), cause }
    }
}
