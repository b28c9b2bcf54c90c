//! One sheet of an xlsx workbook as CSV, so that the rest of the reader knows only text.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use crate::error::{MAX_COLUMNS, MAX_LINES, MAX_VALUES, Problem};
use crate::text;

type Workbook = Xlsx<BufReader<File>>;

impl From<XlsxError> for Problem {
    fn from(error: XlsxError) -> Self {
        Self::Workbook(error.to_string())
    }
}

/// Converts the sheet called `wanted`, or else the first with the most numbers, and names it.
/// Both the workbook and the result lie in temporary files, so memory stays constant.
pub fn to_csv(mut bytes: impl Read, wanted: Option<&str>) -> Result<(File, String), Problem> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut bytes, &mut copy)?;
    copy.rewind()?;
    let mut workbook = Workbook::new(BufReader::new(copy))?;

    let mut sheets = workbook.sheet_names();
    if let Some(wanted) = wanted {
        let hint = text::hint(&sheets, wanted);
        sheets.retain(|sheet| sheet == wanted);
        if sheets.is_empty() {
            return Err(Problem::NoSuchSheet { name: text::quoted(wanted), hint });
        }
    }
    let mut surveys = Vec::new();
    for sheet in sheets.into_iter().rev() {
        match SheetExtent::of(&mut workbook, &sheet) {
            Err(XlsxError::NotAWorksheet(_)) => {}
            survey => surveys.push((survey?, sheet)),
        }
    }
    let fullest = surveys.into_iter().max_by_key(|(survey, _)| (survey.numbers, survey.columns));
    let (survey, sheet) = fullest.ok_or(Problem::NoRows)?;
    if survey.columns > MAX_COLUMNS as u64 {
        return Err(Problem::TooManyColumns { line: survey.rows });
    } else if survey.rows > MAX_LINES {
        return Err(Problem::TooManyLines);
    } else if survey.rows * survey.columns > MAX_VALUES {
        return Err(Problem::TooManyValues);
    }

    let mut csv = tempfile::tempfile()?;
    write_sheet(&mut workbook, &sheet, survey.columns as usize, &mut csv)?;
    csv.rewind()?;
    Ok((csv, sheet))
}

/// The extent of a sheet's cells. The one that the sheet declares is often wrong.
#[derive(Default)]
struct SheetExtent {
    rows: u64,
    columns: u64,
    numbers: u64,
}

impl SheetExtent {
    fn of(workbook: &mut Workbook, sheet: &str) -> Result<Self, XlsxError> {
        let mut survey = Self::default();
        let mut cells = workbook.worksheet_cells_reader(sheet)?;
        while let Some(cell) = cells.next_cell()? {
            let (row, column) = cell.get_position();
            let text = text(cell.get_value());
            if !text.is_empty() {
                survey.rows = survey.rows.max(u64::from(row) + 1);
                survey.columns = survey.columns.max(u64::from(column) + 1);
                survey.numbers += u64::from(text.parse::<f64>().is_ok());
            }
        }
        Ok(survey)
    }
}

/// Writes one line for each row, so that messages give the sheet's own row numbers.
fn write_sheet(
    workbook: &mut Workbook,
    sheet: &str,
    width: usize,
    csv: &mut File,
) -> Result<(), Problem> {
    let mut csv = BufWriter::new(csv);
    let mut row = vec![String::new(); width];
    let mut current = 0;
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells.next_cell()? {
        let (index, column) = cell.get_position();
        let text = text(cell.get_value());
        if text.is_empty() {
            continue;
        }
        if index < current {
            return Err(Problem::Workbook("its rows are out of order".to_owned()));
        }
        for _ in current..index {
            writeln!(csv, "{}", row.join(","))?;
            row.fill(String::new());
        }
        current = index;
        let needs_quotes = text.contains([',', '"']);
        row[column as usize] =
            if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text };
    }
    writeln!(csv, "{}", row.join(","))?;
    Ok(csv.flush()?)
}

fn text(value: &DataRef<'_>) -> String {
    let on_one_line = |text: &str| text.replace(['\r', '\n'], " ");
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => on_one_line(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            on_one_line(text)
        }
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
