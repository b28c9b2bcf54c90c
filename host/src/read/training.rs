//! Reads a whole file for training.

use super::assemble::{self, ParsedColumn};
use super::cell::{Cell, Markers};
use super::column::{Collector, Content};
use super::grid::{CellReader, not_a_number};
use super::records::Record;
use super::{Selection, Source};
use crate::data::{Table, names};
use crate::error::{MAX_LINES, MAX_VALUES, Notice, Problem, TableError};
use crate::text::quoted;

/// Reads the columns that `selection` asks for, and leaves out rows that have gaps in them.
///
/// # Errors
///
/// Whatever could otherwise be misread: see [`Problem`].
pub fn read(source: &Source, selection: &Selection) -> Result<Table, TableError> {
    read_file(source, selection).map_err(|problem| problem.in_file(source))
}

fn read_file(source: &Source, selection: &Selection) -> Result<Table, Problem> {
    let mut grid = CellReader::open(source)?;
    let roles = selection.resolve(&grid.names)?;
    let positions = [&roles.targets[..], &roles.inputs, &roles.open].concat();
    check_size(source.count_lines()?, positions.len())?;
    for &position in &positions {
        grid.notations[position].unit = grid.common_unit(position);
    }

    let (collectors, rows) = collect(&mut grid, &positions, &Markers::new(&selection.missing))?;
    let chosen = roles.targets.len() + roles.inputs.len();
    let candidates = collectors.into_iter().zip(positions).enumerate();
    let candidates = candidates.map(|(index, (collector, position))| ParsedColumn {
        name: grid.names[position].clone(),
        position,
        heading: grid.headings[position].clone(),
        unit: grid.notations[position].unit.clone(),
        content: collector.finish(index < chosen),
    });
    let layout = assemble::FileExtent { rows, width: grid.width, has_header: grid.has_header() };
    let mut table = assemble::table(candidates.collect(), &roles, layout, selection)?;

    let summary = Notice::ReadTable {
        file: source.to_string(),
        format: grid.description(),
        rows: table.inputs.rows(),
        inputs: table.inputs.columns(),
        targets: table.schema.target_names(),
    };
    table.notices.insert(0, summary);
    Ok(table)
}

fn check_size(lines: u64, columns: usize) -> Result<(), Problem> {
    if lines > MAX_LINES {
        Err(Problem::TooManyLines)
    } else if lines * columns as u64 > MAX_VALUES {
        Err(Problem::TooManyValues)
    } else {
        Ok(())
    }
}

/// The columns at `positions`, and the number of rows. One thread cuts rows while another reads
/// the numbers of those before.
fn collect(
    grid: &mut CellReader,
    positions: &[usize],
    markers: &Markers,
) -> Result<(Vec<Collector>, usize), Problem> {
    let mut collectors: Vec<_> = positions.iter().map(|_| Collector::default()).collect();
    let (names, notations) = (grid.names.clone(), grid.notations.clone());
    let mut convert = |rows: &[Record]| {
        check_size(rows.last().map_or(0, |row| row.line), positions.len())?;
        collectors.iter_mut().try_for_each(|collector| collector.reserve(rows.len()))?;
        for row in rows {
            for (collector, &position) in collectors.iter_mut().zip(positions) {
                let fault =
                    |is_ambiguous| not_a_number(row, position, &names[position], is_ambiguous);
                match notations[position].read(row.cell(position), markers) {
                    Cell::Number(value) => collector.push_number(value),
                    Cell::Ambiguous => return Err(fault(true)),
                    Cell::Text(text) => collector.push_text(&text, || fault(false)),
                }
            }
        }
        Ok(())
    };

    let (mut current, mut next, mut rows) = (Vec::new(), Vec::new(), 0);
    grid.read_chunk(&mut current)?;
    rayon::scope(|_| {
        while !current.is_empty() {
            let (converted, cut) = rayon::join(|| convert(&current), || grid.read_chunk(&mut next));
            converted.and(cut)?;
            rows += current.len();
            std::mem::swap(&mut current, &mut next);
        }
        Ok::<_, Problem>(())
    })?;
    Ok((collectors, rows))
}

impl Table {
    /// A table from named columns in memory, with the same checks as [`read`]. NaN is a gap.
    ///
    /// ```
    /// use smolfit::table::{Selection, Table};
    ///
    /// let columns = [("volts", vec![0.5, 1.5, 2.5]), ("celsius", vec![21.5, f64::NAN, 73.0])];
    /// let table = Table::from_columns(columns, &Selection::default())?;
    /// assert_eq!(table.inputs.as_slice(), [0.5, 2.5]);
    /// # Ok::<(), smolfit::table::TableError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the columns differ in length, or leave nothing to train on.
    pub fn from_columns<N: Into<String>>(
        columns: impl IntoIterator<Item = (N, Vec<f64>)>,
        selection: &Selection,
    ) -> Result<Self, TableError> {
        let (headings, columns) = columns.into_iter().map(|(name, v)| (name.into(), v)).unzip();
        from_memory(headings, columns, selection).map_err(|problem| problem.in_file("the table"))
    }
}

fn from_memory(
    headings: Vec<String>,
    mut columns: Vec<Vec<f64>>,
    selection: &Selection,
) -> Result<Table, Problem> {
    let names = names::distinct(&headings);
    let rows = columns.first().map_or(0, Vec::len);
    if let Some(odd) = columns.iter().position(|column| column.len() != rows) {
        let (name, found) = (quoted(&names[odd]), columns[odd].len());
        return Err(Problem::UnequalColumns { name, found, expected: rows });
    }
    let roles = selection.resolve(&names)?;
    let markers = Markers::new(&selection.missing);
    let candidate = |&position: &usize| {
        let values = std::mem::take(&mut columns[position]);
        ParsedColumn {
            name: names[position].clone(),
            position,
            heading: headings[position].clone(),
            unit: String::new(),
            content: Content::of_numbers(values.into_iter().map(|v| markers.screen(v)).collect()),
        }
    };
    let candidates = roles.targets.iter().chain(&roles.inputs).chain(&roles.open).map(candidate);
    let layout = assemble::FileExtent { rows, width: names.len(), has_header: true };
    assemble::table(candidates.collect(), &roles, layout, selection)
}
