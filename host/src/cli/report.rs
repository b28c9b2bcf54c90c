//! `smolfit report`

use std::path::PathBuf;

use smolfit::internal::write_atomically;
use smolfit::report::{History, Report};
use smolfit::table::Wanted;
use smolfit::{Model, Tolerance};

use crate::console;
use crate::data::DataFile;
use crate::destination::check_destination;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    model: PathBuf,

    /// The page to write.
    #[arg(short, long, value_name = "FILE.html", default_value = "report.html")]
    output: PathBuf,

    /// Report whether every row's error is within this tolerance, such as 0.5, 2% or 0.1%FS. By
    /// default it is the tolerance that the model was trained for.
    #[arg(long, value_name = "E")]
    max_error: Option<Tolerance>,

    #[command(flatten)]
    data: DataFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let history_file = History::path_beside(&args.model);
    check_destination(&args.output, &[&args.model, &args.data.path, &history_file])?;
    let model = Model::open(&args.model)?;
    let history = history_file.exists().then(|| History::open(&history_file)).transpose();
    let history = history.unwrap_or_else(|error| {
        console::tell("note", &format!("the curves of training are left out: {error}"));
        None
    });

    let mut rows = args.data.rows(&model, Wanted::InputsAndTargets)?;
    let (model_name, data_name) =
        (&console::file_name(&args.model), &console::file_name(&args.data.path));
    let page = Report { model: &model, model_name, data_name, history: history.as_ref() }
        .html_against(&mut rows, args.max_error)?;
    console::notify(&rows.notices());
    Ok(write_atomically(&args.output, page.as_bytes())?)
}
