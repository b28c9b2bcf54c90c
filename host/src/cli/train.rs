//! `smolfit train`

use std::path::PathBuf;

use serde::Serialize;
use smolfit::internal::{rounded, write_atomically};
use smolfit::report::History;
use smolfit::table::Table;
use smolfit::{Findings, Score, Trained};

use crate::console;
use crate::data::{Columns, DataFile};
use crate::destination::check_destination;
use crate::flags::Flags;

/// A model with more bytes than this crowds a small chip's flash.
const ROOMY: usize = 16 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the model.
    #[arg(short, long, value_name = "MODEL", default_value = "model.smol")]
    output: PathBuf,

    /// Print one JSON object.
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    data: DataFile,

    #[command(flatten)]
    columns: Columns,

    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    check_destination(&args.output, &[&args.data.path])?;
    if let Some(file) = &args.flags.path {
        check_destination(file, &[&args.data.path])?;
        anyhow::ensure!(
            std::path::absolute(file)? != std::path::absolute(&args.output)?,
            "--path and -o name the same file; change one"
        );
    }
    let table = args.data.read(&args.columns, args.flags.has_no_target())?;
    let options = args.flags.options()?;
    let trained = console::with_progress(|progress| {
        smolfit::train_with_progress(&table, &options, progress)
    })??;
    trained.model.save(&args.output)?;
    if let (Some(file), Some(path)) = (&args.flags.path, &trained.path) {
        write_atomically(file, path.to_csv(&table.schema).as_bytes())?;
    }
    save_history(args, &table, &trained);
    console::notify(&trained.notices);
    if args.json { print_json(&table, &trained) } else { print_summary(args, &table, &trained) }
}

/// Keeps the curves that `smolfit report` draws. The model is saved, so a failure is only a notice.
fn save_history(args: &Args, table: &Table, trained: &Trained) {
    let Some(history) = History::of(trained, table).filter(|_| args.output.is_file()) else {
        return;
    };
    let file = History::path_beside(&args.output);
    let keep: Vec<_> =
        [args.data.path.as_path()].into_iter().chain(args.flags.path.as_deref()).collect();
    if let Err(error) = check_destination(&file, &keep).and_then(|()| Ok(history.save(&file)?)) {
        console::tell("note", &format!("a report will lack the curves of training: {error}"));
    }
}

/// What `--json` prints.
#[derive(Serialize)]
struct Json<'a> {
    rows: usize,
    inputs: Vec<String>,
    targets: Vec<String>,
    model_bytes: usize,
    model: &'a str,
    inputs_used: Vec<String>,
    held_out_rows: usize,
    held_out: &'a [Score],
    #[serde(flatten)]
    findings: &'a Findings,
}

fn print_json(table: &Table, trained: &Trained) -> anyhow::Result<()> {
    console::print_json(&Json {
        rows: table.inputs.rows(),
        inputs: table.schema.input_names(),
        targets: table.schema.target_names(),
        model_bytes: trained.model.bytes().len(),
        model: trained.model.family_name(),
        inputs_used: trained.model.schema().input_names(),
        held_out_rows: trained.held_out_rows,
        held_out: &trained.held_out,
        findings: &trained.findings,
    })
}

fn print_summary(args: &Args, table: &Table, trained: &Trained) -> anyhow::Result<()> {
    let (model, path) = (&trained.model, console::typed(&args.output));
    let (offered, used) = (table.schema.input_names(), model.schema().input_names());
    let mut fields = vec![("Rows", table.inputs.rows().to_string()), ("Inputs", list(&used))];
    let unused: Vec<String> = offered.into_iter().filter(|name| !used.contains(name)).collect();
    if !unused.is_empty() {
        fields.push(("Not needed", list(&unused)));
    }
    fields.push(("Targets", list(&model.schema().target_names())));
    fields.push(("Model", model.structure()));
    fields.extend(trained.summary.iter().map(|line| ("", line.clone())));
    for (score, output) in trained.held_out.iter().zip(model.core().envelope().outputs) {
        let interval = rounded(output.interval().unwrap_or(f32::NAN).into());
        let (name, rmse, rows) = (&score.name, rounded(score.rmse), trained.held_out_rows);
        fields.push((
            "Error",
            format!("{name}: RMSE {rmse}, 90% within ±{interval}, on {rows} held-out rows"),
        ));
    }
    fields.push(("Size", format!("{} bytes, in {path}", model.bytes().len())));
    fields.push(("Next", format!("smolfit export {path} --format rust -o model.rs")));
    if model.bytes().len() > ROOMY && model.family_name() == "kernel" {
        fields
            .push(("", "or, for a model that suits a small chip, train with --budget 4KiB".into()));
    }
    console::print_fields(&fields)
}

/// Names for one line: a very long list is cut.
fn list(names: &[String]) -> String {
    const SHOWN: usize = 24;
    match names.split_at_checked(SHOWN) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
