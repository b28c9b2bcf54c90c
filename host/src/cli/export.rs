//! `smolfit export`

use std::path::PathBuf;

use smolfit::internal::write_atomically;
use smolfit::{Model, export};

use crate::destination::check_destination;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    model: PathBuf,

    /// The language.
    #[arg(long)]
    format: Format,

    /// The file to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A module that calls smolfit-core
    Rust,
    /// A header to use with smolfit.h; every name in it starts with the file's name
    C,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    check_destination(&args.output, &[&args.model])?;
    let model = Model::open(&args.model)?;
    let source = match args.format {
        Format::Rust => export::rust(&model),
        Format::C => {
            export::c(&model, &args.output.file_stem().unwrap_or_default().to_string_lossy())
        }
    };
    Ok(write_atomically(&args.output, source.as_bytes())?)
}
