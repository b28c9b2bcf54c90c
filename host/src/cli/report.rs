//! `smolfit report`

use std::path::{Path, PathBuf};

use smolfit::Model;
use smolfit::internal::write_atomically;
use smolfit::report::{History, Report};
use smolfit::table::Wanted;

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
    let (model_name, data_name) = (&name(&args.model), &name(&args.data.path));
    let page = Report { model: &model, model_name, data_name, history: history.as_ref() }
        .html(&mut rows)?;
    console::notify(&rows.notices());
    Ok(write_atomically(&args.output, page.as_bytes())?)
}

/// Without its folders, which are not for the page's readers.
fn name(path: &Path) -> String {
    match path.file_name() {
        Some(name) if path != "-" => name.display().to_string(),
        _ => "standard input".into(),
    }
}
