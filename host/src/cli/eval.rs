//! `smolfit eval`

use std::path::PathBuf;

use smolfit::Model;
use smolfit::internal::rounded;
use smolfit::table::Wanted;

use crate::console;
use crate::data::DataFile;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    model: PathBuf,

    /// Print one JSON object.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: DataFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let mut rows = args.data.rows(&model, Wanted::InputsAndTargets)?;
    let evaluation = model.evaluate(&mut rows)?;
    console::notify(&rows.notices());
    if evaluation.incomplete > 0 {
        console::tell(
            "note",
            &format!("rows left out for a missing value: {}", evaluation.incomplete),
        );
    }
    if args.json {
        return console::print_json(&evaluation);
    }
    console::print(&format!(
        "{} rows, {} of them out of the training range",
        evaluation.rows, evaluation.out_of_range
    ))?;
    let mut table = vec![
        ["Target", "RMSE", "R²", "Worst error", "In the 90% interval"].map(String::from).to_vec(),
    ];
    for score in evaluation.targets {
        let coverage = score
            .interval_coverage
            .map_or("no interval".into(), |share| format!("{:.1}%", 100.0 * share));
        let r2 = if score.r2.is_nan() { "-".into() } else { format!("{:.4}", score.r2) };
        let [rmse, worst] =
            [(score.rmse, score.relative_rmse), (score.max_error, score.relative_max_error)].map(
                |(error, share)| {
                    rounded(error)
                        + &share
                            .map(|share| format!(" ({}%)", rounded(100.0 * share)))
                            .unwrap_or_default()
                },
            );
        table.push(vec![score.name, rmse, r2, worst, coverage]);
    }
    console::print_table(&table)
}
