//! `smolfit train`

use std::path::PathBuf;

use serde::Serialize;
use smolfit::internal::{rounded, write_atomically};
use smolfit::report::{History, Provenance};
use smolfit::table::{Schema, Source, Table};
use smolfit::{Direction, Findings, Monotone, Notice, Options, Score, SetPoint, Trained};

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
    save_history(args, &options, &table, &trained);
    console::notify(&trained.notices);
    if args.json { print_json(&table, &trained) } else { print_summary(args, &table, &trained) }
}

/// Keeps what `smolfit report` shows of training. The model is saved, so a failure is only a notice.
fn save_history(args: &Args, options: &Options, table: &Table, trained: &Trained) {
    if !args.output.is_file() {
        return;
    }
    let provenance = Provenance::new(&Source::new(&args.data.path), command_line(args), options);
    let history = History::with_provenance(trained, table, provenance);
    let file = History::path_beside(&args.output);
    let keep: Vec<_> =
        [args.data.path.as_path()].into_iter().chain(args.flags.path.as_deref()).collect();
    if let Err(error) = check_destination(&file, &keep).and_then(|()| Ok(history.save(&file)?)) {
        console::tell("note", &format!("a report will lack what training found: {error}"));
    }
}

/// The command as it was typed, less the folders of its files.
fn command_line(args: &Args) -> String {
    let files = [&args.data.path, &args.output]
        .into_iter()
        .chain(&args.flags.path)
        .filter(|path| *path != "-");
    let words = std::env::args_os().skip(1).map(|word| {
        let mut word = word.display().to_string();
        for file in files.clone() {
            if let Some(flag) = word
                .strip_suffix(&file.display().to_string())
                .filter(|flag| flag.is_empty() || flag.starts_with('-'))
            {
                word = flag.to_owned() + &console::file_name(file);
            }
        }
        console::typed(word.as_ref())
    });
    format!("smolfit {}", words.collect::<Vec<_>>().join(" "))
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
    let (findings, targets) = (&trained.findings, model.schema().target_names());
    let mut fields = errors(trained);
    fields.push(("Size", format!("{} bytes, in {path}", model.bytes().len())));
    fields.push(("Next", format!("smolfit export {path} --format rust -o model.rs")));
    if model.bytes().len() > ROOMY && model.family_name() == "kernel" {
        fields
            .push(("", "or, for a model that suits a small chip, train with --budget 4KiB".into()));
    }
    fields.push(("Model", model.structure()));
    fields.extend(findings.monotone.iter().map(|Monotone { input, direction }| {
        let way = if *direction == Some(Direction::Down) { "rises" } else { "falls" };
        ("", format!("monotone: {} never {way} as {input} rises", targets[0]))
    }));
    fields.extend(trained.summary.iter().map(|line| ("", line.clone())));
    let rows = table.inputs.rows();
    fields.push((
        "Rows",
        match findings.set_points.len() {
            points if (1..rows - findings.outliers.len()).contains(&points) => {
                format!("{rows}, at {points} set points")
            }
            _ => rows.to_string(),
        },
    ));
    fields.push(("Inputs", list(&used)));
    let unused: Vec<String> = offered.into_iter().filter(|name| !used.contains(name)).collect();
    if !unused.is_empty() {
        fields.push(("Not needed", list(&unused)));
    }
    fields.push(("Targets", list(&targets)));
    console::print_fields(&fields)?;
    print_set_points(model.schema(), &findings.set_points)
}

fn errors(trained: &Trained) -> Vec<(&'static str, String)> {
    let envelope = *trained.model.core().envelope();
    let source = match trained.findings.error_is_between_points {
        true => "for readings between the points".into(),
        false => format!("on {} held-out rows", trained.held_out_rows),
    };
    let lines = trained.held_out.iter().enumerate().map(|(output, score)| {
        let (name, rmse) = (&score.name, rounded(score.rmse));
        match envelope.relative(output) {
            Some(relative) => {
                let [share, interval] = [relative.rmse, relative.interval].map(|share| rounded(100.0 * f64::from(share)));
                format!("{name}: relative RMSE {share}% of the reading, 90% within ±{interval}%, {source}")
            }
            None => {
                let interval = rounded(envelope.outputs[output].interval().unwrap_or(f32::NAN).into());
                format!("{name}: RMSE {rmse}, 90% within ±{interval}, {source}")
            }
        }
    });
    let mut fields: Vec<_> = lines.map(|line| ("Error", line)).collect();
    if trained.notices.iter().any(|notice| matches!(notice, Notice::TooFewPoints { .. })) {
        fields.push(("Error", "unknown: the points are too few to tell".into()));
    }
    fields
}

/// A table of the errors at the set points or, if those are many, at the worst of them.
fn print_set_points(schema: &Schema, points: &[SetPoint]) -> anyhow::Result<()> {
    const SHOWN: usize = 20;
    const MOST_COLUMNS: usize = 4;
    if points.is_empty() {
        return Ok(());
    }
    let mut shown: Vec<usize> = (0..points.len()).collect();
    if points.len() > SHOWN {
        shown.sort_by(|&a, &b| points[b].errors[0].abs().total_cmp(&points[a].errors[0].abs()));
        shown.truncate(SHOWN / 2);
        shown.sort_unstable();
        console::print(&format!("\nThe {} worst of the {} points:", shown.len(), points.len()))?;
    } else {
        console::print("")?;
    }
    let inputs = schema.input_names().into_iter().take(MOST_COLUMNS);
    let targets = schema.target_names().into_iter().take(MOST_COLUMNS);
    let header =
        inputs.chain(targets.flat_map(|name| [name, "error".into()])).chain(["readings".into()]);
    let rows = shown.into_iter().map(|point| {
        let SetPoint { inputs, targets, errors, readings, .. } = &points[point];
        // Six digits show a set point, without the noise of its mean.
        let number = |value: &f64| match format!("{value:.5e}").parse::<f64>() {
            Ok(short) if (1e-4..1e6).contains(&short.abs()) || short == 0.0 => short.to_string(),
            _ if (1e6..1e15).contains(&value.abs()) => format!("{value:.0}"),
            _ => rounded(*value),
        };
        let targets = targets
            .iter()
            .zip(errors)
            .take(MOST_COLUMNS)
            .flat_map(|(target, &error)| [number(target), rounded(error)]);
        inputs
            .iter()
            .take(MOST_COLUMNS)
            .map(number)
            .chain(targets)
            .chain([readings.to_string()])
            .collect()
    });
    console::print_table(&[header.collect()].into_iter().chain(rows).collect::<Vec<_>>())
}

/// Names for one line: a very long list is cut.
fn list(names: &[String]) -> String {
    const SHOWN: usize = 24;
    smolfit::internal::abridged(names.iter().cloned(), SHOWN)
}
