//! `smolfit bandwidth`

use serde_json::json;
use smolfit::internal::rounded;
use smolfit::{BandwidthRule, Choice, KernelKind, LambdaRule, Options};

use crate::console;
use crate::data::{Columns, DataFile};
use crate::spelling::named;

#[derive(clap::Args)]
pub struct Args {
    /// The kernel; Gaussian if left out.
    #[arg(long, value_parser = named::<KernelKind>(), ignore_case = true)]
    kernel: Option<KernelKind>,

    /// A bandwidth to compare with the rules, or the name of the only rule to run.
    #[arg(long, value_name = "NUMBER|RULE")]
    bandwidth: Option<Choice<BandwidthRule>>,

    /// The ridge's strength, or a rule for it. By default each bandwidth rule also chooses it.
    #[arg(long, value_name = "NUMBER|RULE")]
    lambda: Option<Choice<LambdaRule>>,

    /// Measure the error by N-fold cross-validation; 0 measures no error.
    #[arg(long, value_name = "N")]
    folds: Option<usize>,

    /// Use the numbers as they are: no standardising, and no intercept.
    #[arg(long)]
    no_scaling: bool,

    /// The seed for all random choices.
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Print one JSON object.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: DataFile,

    #[command(flatten)]
    columns: Columns,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let table = args.data.read(&args.columns, false)?;
    let options = Options::builder()
        .kernel(args.kernel)
        .bandwidth(args.bandwidth)
        .lambda(args.lambda)
        .folds(args.folds)
        .no_scaling(args.no_scaling)
        .seed(args.seed)
        .build()
        .map_err(smolfit::Error::from)?;
    let results = console::with_progress(|progress| {
        smolfit::compare_bandwidths(&table, &options, progress)
    })??;
    if args.json {
        return console::print_json(&json!({ "rows": table.inputs.rows(), "rules": results }));
    }
    let errors = results[0].held_out.iter().map(|score| format!("Held-out RMSE of {}", score.name));
    let mut lines = vec![
        ["Rule", "Bandwidth", "Lambda", "Seconds"]
            .map(String::from)
            .into_iter()
            .chain(errors)
            .collect(),
    ];
    for result in &results {
        let numbers = [result.bandwidth, result.lambda, result.seconds]
            .into_iter()
            .chain(result.held_out.iter().map(|score| score.rmse));
        lines.push([result.rule.clone()].into_iter().chain(numbers.map(rounded)).collect());
    }
    console::print_table(&lines)
}
