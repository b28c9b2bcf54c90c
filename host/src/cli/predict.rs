//! `smolfit predict`

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::PathBuf;

use smolfit::Model;
use smolfit::table::Wanted;
use smolfit_core::Coverage;

use crate::console;
use crate::data::DataFile;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    model: PathBuf,

    #[command(flatten)]
    data: DataFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let mut rows = args.data.rows(&model, Wanted::Inputs)?;
    let origins = model.schema().target_origins();
    let mut names = model.schema().target_names();
    names.push("in_range".into());

    // The header waits for the first rows, so that a file that cannot be read prints nothing.
    let mut text = smolfit::csv_header(&names);
    let (mut out_of_range, mut incomplete) = (0, 0);
    while let Some((_, predictions)) = model.predict_next(&mut rows)? {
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
