//! `smolfit predict`

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::PathBuf;

use smolfit::internal::csv_header;
use smolfit::table::{Rows, Wanted};
use smolfit::{Model, Predictions};
use smolfit_core::Coverage;

use crate::autoencoder::print_with_errors;
use crate::console;
use crate::data::DataFile;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    pub model: PathBuf,

    #[command(flatten)]
    pub data: DataFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    if let Some(codec) = model.codec() {
        return print_with_errors(args, &model, &codec, columns(&model), |_, rebuilt| rebuilt);
    }
    print(args.data.rows(&model, Wanted::Inputs)?, columns(&model), |rows| {
        Ok(model.predict_next(rows)?.map(|(_, predictions)| predictions))
    })
}

/// The name and origin of each output.
pub fn columns(model: &Model) -> Vec<(String, f64)> {
    model.schema().target_names().into_iter().zip(model.schema().target_origins()).collect()
}

/// Prints each batch that `next` makes of `rows` as CSV, under the names in `columns`.
pub fn print(
    mut rows: Rows,
    columns: Vec<(String, f64)>,
    mut next: impl FnMut(&mut Rows) -> smolfit::Result<Option<Predictions>>,
) -> anyhow::Result<()> {
    let (mut names, origins): (Vec<String>, Vec<f64>) = columns.into_iter().unzip();
    names.push("in_range".into());

    // The header waits for the first rows, so that a file that cannot be read prints nothing.
    let mut text = csv_header(&names);
    let (mut out_of_range, mut incomplete) = (0, 0);
    while let Some(predictions) = next(&mut rows)? {
        for (outputs, verdict) in predictions.outputs.iter_rows().zip(&predictions.verdicts) {
            for (&output, &origin) in outputs.iter().zip(&origins) {
                match verdict {
                    Ok(_) if origin == 0.0 => write!(text, "{output},")?,
                    Ok(_) => write!(text, "{},", f64::from(output) + origin)?,
                    Err(_) => text.push(','),
                }
            }
            text.push_str(if *verdict == Ok(Coverage::InRange) { "true\n" } else { "false\n" });
            out_of_range += usize::from(*verdict == Ok(Coverage::OutOfRange));
            incomplete += usize::from(verdict.is_err());
        }
        io::stdout().write_all(text.as_bytes())?;
        text.clear();
    }
    io::stdout().write_all(text.as_bytes())?;

    console::notify(&rows.notices());
    if incomplete > 0 {
        console::tell(
            "note",
            &format!("rows with a missing input, and so no prediction: {incomplete}"),
        );
    }
    if out_of_range > 0 {
        console::tell("note", &format!("rows out of the training range: {out_of_range}"));
    }
    Ok(())
}
