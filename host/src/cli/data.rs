//! The arguments that say which data to read, and how.

use std::path::PathBuf;

use smolfit::Model;
use smolfit::table::{self, DecimalMark, Rows, Schema, Selection, Source, Table, Wanted};

use crate::console;
use crate::spelling::named;

#[derive(clap::Args)]
pub struct DataFile {
    /// The data: a CSV or other text table, a spreadsheet, or - for standard input.
    #[arg(value_name = "DATA")]
    pub path: PathBuf,

    /// A value that marks a missing reading, such as -200. Repeat it for more.
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, help_heading = "Data")]
    missing: Vec<String>,

    /// The sheet of a workbook to read.
    #[arg(long, value_name = "NAME", help_heading = "Data", hide_short_help = true)]
    sheet: Option<String>,

    /// The decimal mark, if the file does not show which one it uses.
    #[arg(long, value_name = "MARK", help_heading = "Data", hide_short_help = true)]
    #[arg(value_parser = named::<DecimalMark>())]
    decimal: Option<DecimalMark>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct Columns {
    /// The column to predict; the last if left out. Repeat it for more.
    #[arg(long, value_name = "COL")]
    target: Vec<String>,

    /// Use only these columns as inputs.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    inputs: Vec<String>,

    /// Leave these columns out.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,
}

impl DataFile {
    /// Reads the whole file for training, and prints how.
    pub fn read(&self, columns: &Columns, no_target: bool) -> anyhow::Result<Table> {
        let selection = Selection {
            targets: columns.target.clone(),
            inputs: columns.inputs.clone(),
            ignore: columns.ignore.clone(),
            missing: self.missing.clone(),
            no_target,
        };
        let table = table::read(&self.source(), &selection)?;
        console::notify(&table.notices);
        Ok(table)
    }

    /// Opens the file to stream the columns of `model`.
    pub fn rows(&self, model: &Model, wanted: Wanted) -> anyhow::Result<Rows> {
        self.rows_of(model.schema(), wanted)
    }

    /// Opens the file to stream the columns of `schema`.
    pub fn rows_of(&self, schema: &Schema, wanted: Wanted) -> anyhow::Result<Rows> {
        Ok(Rows::open(&self.source(), schema, wanted, &self.missing)?)
    }

    fn source(&self) -> Source {
        Source::new(&self.path).with_sheet(self.sheet.clone()).with_decimal_mark(self.decimal)
    }
}
