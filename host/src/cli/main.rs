//! The `smolfit` command: it parses, calls the library and prints.

mod adapt;
mod autoencoder;
mod bandwidth;
mod console;
mod data;
mod destination;
mod eval;
mod export;
mod flags;
mod inspect;
mod predict;
mod report;
mod run;
mod simulate;
mod spelling;
mod train;

use std::io::{self, ErrorKind};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Non-linear regression for microcontrollers: from a CSV of sensor readings to a model in flash.
#[derive(Parser)]
#[command(version, name = "smolfit", max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Use this many threads; all cores if left out.
    #[arg(long, global = true, value_name = "N", help_heading = "Control", hide_short_help = true)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Fit a model to a file. With no flags, you get the most accurate one.
    #[command(allow_negative_numbers = true)]
    Train(Box<train::Args>),
    /// Predict each row of a file, as CSV on standard output.
    Predict(predict::Args),
    /// Compress each row of a file into an autoencoder's latents.
    Encode(predict::Args),
    /// Rebuild an autoencoder's inputs from a file of latents.
    Decode(predict::Args),
    /// Measure a model's errors on a file that has the true values.
    Eval(eval::Args),
    /// Show what a model is, what it needs and what it costs.
    Inspect(inspect::Args),
    /// Write an HTML page that describes a model and its errors on a file.
    Report(report::Args),
    /// Write a model as source code, with named inputs and outputs.
    Export(export::Args),
    /// Run a model as firmware in QEMU, and compare it with the host.
    Simulate(simulate::Args),
    /// Replay recalibration in the field, with some rows as reference readings.
    Adapt(adapt::Args),
    /// Run firmware of your own in QEMU, and print its defmt log.
    Run(run::Args),
    /// Compare the rules for choosing a kernel's bandwidth.
    Bandwidth(bandwidth::Args),
    /// Print the completion script for a shell.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}

fn run(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
    }
    match cli.command {
        Command::Train(args) => train::run(&args),
        Command::Predict(args) => predict::run(&args),
        Command::Encode(args) => autoencoder::encode(&args),
        Command::Decode(args) => autoencoder::decode(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Simulate(args) => simulate::run(&args),
        Command::Adapt(args) => adapt::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Bandwidth(args) => bandwidth::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "smolfit", &mut script);
            console::print(String::from_utf8(script)?.trim_end())
        }
    }
}

fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    // The reader has all that it wants, as in `smolfit predict … | head`.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    console::tell("error", &error);
    ExitCode::from(if matches!(error.downcast_ref(), Some(smolfit::Error::Settings(_))) {
        2
    } else {
        1
    })
}
