//! Running any firmware, and decoding its log.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use defmt_decoder::{DecodeError, Table};

use super::flash_bytes;
use super::qemu::Qemu;
use crate::error::SimulateError;
use crate::model::Board;

/// Runs the program `elf` until it exits through semihosting, or for at most `limit`. The files
/// that it opens are in `directory`.
///
/// `print` gets the log as it comes: decoded if the program uses defmt, and else as it is.
pub fn run(
    board: Board,
    elf: &[u8],
    directory: &Path,
    limit: Duration,
    print: &mut dyn FnMut(&str),
) -> Result<(), SimulateError> {
    flash_bytes(elf)?; // QEMU would run anything else as a raw image.
    let table = Table::parse(elf).map_err(|error| SimulateError::NotFirmware(error.to_string()))?;
    let mut decoder = table.as_ref().map(Table::new_stream_decoder);

    let started = Instant::now();
    let mut qemu = Qemu::start(board, elf, directory)?;
    let mut output = qemu.output()?;
    loop {
        let ended = qemu.has_ended();
        let mut bytes = Vec::new();
        output.read_to_end(&mut bytes)?;
        if let Some(decoder) = &mut decoder {
            decoder.received(&bytes);
            loop {
                match decoder.decode() {
                    Ok(frame) => print(&format!("{}\n", frame.display(false))),
                    Err(DecodeError::UnexpectedEof) => break,
                    Err(DecodeError::Malformed) => {
                        return Err(SimulateError::Failed(
                            "logged something other than defmt".into(),
                        ));
                    }
                }
            }
        } else {
            print(&String::from_utf8_lossy(&bytes));
        }
        if ended? {
            return Ok(());
        }
        if started.elapsed() > limit {
            return Err(SimulateError::Stalled { seconds: limit.as_secs(), awaited: "an exit" });
        }
    }
}
