//! `smolfit run`

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::anyhow;
use smolfit::simulate::{self, Board};

use crate::spelling::named;

#[derive(clap::Args)]
pub struct Args {
    /// The firmware: an ELF file that exits through semihosting. It can open this computer's files.
    firmware: PathBuf,

    /// The board to emulate.
    #[arg(long, value_parser = named::<Board>())]
    board: Board,

    /// Stop the firmware after this long.
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    time_limit: u64,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let elf = fs::read(&args.firmware)
        .map_err(|error| anyhow!("{}: {error}", args.firmware.display()))?;
    // The firmware's exit status counts even if nobody reads its log.
    let mut print = |text: &str| _ = io::stdout().write_all(text.as_bytes());
    Ok(simulate::run(
        args.board,
        &elf,
        ".".as_ref(),
        Duration::from_secs(args.time_limit),
        &mut print,
    )?)
}
