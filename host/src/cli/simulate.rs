//! `smolfit simulate`

use std::path::PathBuf;

use anyhow::ensure;
use smolfit::Model;
use smolfit::internal::write_atomically;
use smolfit::simulate::{Board, Build, Firmware, OptLevel, Simulation};
use smolfit::table::Wanted;

use crate::console;
use crate::data::DataFile;
use crate::destination::check_destination;
use crate::spelling::named;

/// Rows are read and run in batches of about this many values, so that memory stays constant.
const BATCH_VALUES: usize = 1 << 19;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    model: PathBuf,

    /// The board to emulate.
    #[arg(long, value_parser = named::<Board>())]
    board: Board,

    /// What the compiler optimises for, as `opt-level` in a Cargo profile.
    #[arg(long, value_name = "LEVEL", value_parser = named::<OptLevel>(), default_value_t)]
    opt_level: OptLevel,

    /// Pass scaled integers to an integer model, as firmware with no floating-point code does.
    #[arg(long)]
    scaled: bool,

    /// Keep the firmware, as an ELF file.
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,

    /// Print one JSON object.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: DataFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(elf) = &args.elf {
        check_destination(elf, &[&args.model, &args.data.path])?;
    }
    let model = Model::open(&args.model)?;
    let mut rows = args.data.rows(&model, Wanted::Inputs)?;

    let bar = console::progress_bar()?;
    bar.set_message(format!("building firmware for {}", args.board));
    let build = Build { board: args.board, opt_level: args.opt_level, scaled: args.scaled };
    let firmware = Firmware::build(&model, build)?;
    if let Some(elf) = &args.elf {
        write_atomically(elf, firmware.elf())?;
    }

    bar.set_message("running it in QEMU");
    bar.set_length(0);
    let mut simulation = Simulation::new(&model, &firmware);
    let batch_rows = BATCH_VALUES.div_ceil(model.core().envelope().inputs.len());
    while let Some(batch) = rows.next_batch(batch_rows)? {
        bar.inc_length(batch.inputs.rows() as u64);
        simulation.run(&batch.inputs.map(|input| input as f32), &|done| bar.inc(done as u64))?;
    }
    drop(bar);
    console::notify(&rows.notices());

    let figures = simulation.figures();
    ensure!(figures.rows > 0, "{} has no rows to run", args.data.path.display());
    if args.json {
        console::print_json(&figures)?;
    } else {
        let instructions = format!(
            "{} for the slowest prediction, {} to load",
            figures.instructions_per_prediction, figures.instructions_to_load
        );
        console::print_fields(&[
            ("Board", format!("{}, emulated", args.board)),
            (
                "Rows",
                format!(
                    "{}, of which {} differ from the host's bits",
                    figures.rows, figures.mismatches
                ),
            ),
            ("Instructions", instructions),
            (
                "Flash",
                format!(
                    "{} bytes, of which the model is {}",
                    figures.flash_bytes,
                    model.bytes().len()
                ),
            ),
            ("Stack", format!("{} bytes", figures.stack_bytes)),
        ])?;
    }
    ensure!(
        figures.mismatches == 0,
        "the board and the host disagree, which is a fault in smolfit"
    );
    Ok(())
}
