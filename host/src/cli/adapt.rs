//! `smolfit adapt`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde_json::json;
use smolfit::Model;
use smolfit::internal::rounded;
use smolfit::table::Wanted;

use crate::console;
use crate::data::DataFile;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    model: PathBuf,

    /// Take rows 0, N, 2N, … as reference readings.
    #[arg(long, value_name = "N")]
    every: NonZeroUsize,

    /// Print one JSON object.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: DataFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let mut rows = args.data.rows(&model, Wanted::InputsAndTargets)?;
    let targets = model.adapt(&mut rows, args.every)?.targets;
    console::notify(&rows.notices());
    if args.json {
        return console::print_json(&json!({
            "frozen_rmse": targets[0].frozen_rmse,
            "adapted_rmse": targets[0].adapted_rmse,
            "targets": targets,
        }));
    }
    let header =
        ["Target", "Rows", "References", "Frozen RMSE", "Adapted RMSE", "In the 90% interval"];
    let mut table = vec![header.map(String::from).to_vec()];
    for drift in targets {
        table.push(vec![
            drift.name,
            drift.rows.to_string(),
            drift.references.to_string(),
            rounded(drift.frozen_rmse),
            rounded(drift.adapted_rmse),
            format!("{:.1}%", 100.0 * drift.interval_coverage),
        ]);
    }
    console::print_table(&table)
}
