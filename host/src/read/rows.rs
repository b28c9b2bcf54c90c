//! Streams a file through a model's schema, in constant memory.

use super::Source;
use super::cell::{self, Cell, Markers};
use super::grid::{CellReader, not_a_number};
use super::records::Record;
use crate::data::schema::{self, Column, Kind};
use crate::data::{Schema, Variable, names};
use crate::error::{MAX_COLUMNS, Notice, Problem, TableError};
use crate::math::Matrix;
use crate::text::{self, quoted};

/// Which of a model's columns a file must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// To predict.
    Inputs,
    /// To compare predictions with measurements.
    InputsAndTargets,
}

/// Consecutive rows of a file, less their origins, with NaN where a cell is missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// The model's inputs, in its order.
    pub inputs: Matrix,
    /// The measured targets. It has no columns unless they were wanted.
    pub targets: Matrix,
    /// The line on which each row starts, from 1.
    pub lines: Vec<u64>,
}

/// A file that is being read for an existing model.
///
/// ```
/// use smolfit::table::{Rows, Schema, Source, Wanted};
///
/// let source = Source::from_bytes("new.csv", "x2,x1\n20,10\n40,30\n");
/// let mut rows = Rows::open(&source, &Schema::unnamed(2, 1), Wanted::Inputs, &[])?;
/// while let Some(batch) = rows.next_batch(1024)? {
///     assert_eq!(batch.inputs.as_slice(), [10.0, 20.0, 30.0, 40.0]);
/// }
/// # Ok::<(), smolfit::table::TableError>(())
/// ```
pub struct Rows {
    file: String,
    grid: CellReader,
    markers: Markers,
    /// The inputs and then the targets, and where this file has each.
    columns: Vec<Column>,
    positions: Vec<usize>,
    input_columns: usize,
    row: Record,
    /// The line of the last row handed out, which is behind `row` while blank lines are.
    line: u64,
    rows: usize,
    incomplete: usize,
}

impl Rows {
    /// Opens `source` and finds the model's columns in it. `missing` adds to the markers that the
    /// model was trained with.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or lacks a wanted column.
    pub fn open(
        source: &Source,
        schema: &Schema,
        wanted: Wanted,
        missing: &[String],
    ) -> Result<Self, TableError> {
        let in_file = |problem: Problem| problem.in_file(source);
        let mut grid = CellReader::open(source).map_err(in_file)?;
        let mut columns = schema.inputs.clone();
        if wanted == Wanted::InputsAndTargets {
            columns.extend_from_slice(&schema.targets);
        }
        let positions = locate(&grid, schema, &columns).map_err(in_file)?;
        for (column, &position) in columns.iter().zip(&positions) {
            if let Kind::Quantity { unit, .. } = &column.kind {
                grid.notations[position].unit.clone_from(unit);
            }
        }
        Ok(Self {
            file: source.to_string(),
            grid,
            markers: Markers::new(schema.missing.iter().chain(missing)),
            columns,
            positions,
            input_columns: schema.inputs.len(),
            row: Record::default(),
            line: 0,
            rows: 0,
            incomplete: 0,
        })
    }

    /// Up to `max_rows` further rows, or `None` at the end of the file.
    ///
    /// # Errors
    ///
    /// At a row that is malformed, or has a category that the model does not know.
    pub fn next_batch(&mut self, max_rows: usize) -> Result<Option<Batch>, TableError> {
        let (inputs, targets) = self.columns.split_at(self.input_columns);
        let (inputs, targets) = (schema::span(inputs), schema::span(targets));
        let mut batch = Batch {
            inputs: Matrix::zeros(0, inputs),
            targets: Matrix::zeros(0, targets),
            lines: Vec::new(),
        };
        let mut values = Vec::with_capacity(inputs + targets);
        while batch.lines.len() < max_rows.max(1)
            && self.next_row(&mut values).map_err(|problem| problem.in_file(&self.file))?
        {
            self.rows += 1;
            self.incomplete += usize::from(values.iter().any(|value| value.is_nan()));
            batch.inputs.push_row(&values[..inputs]);
            batch.targets.push_row(&values[inputs..]);
            batch.lines.push(self.line);
        }
        Ok((!batch.lines.is_empty()).then_some(batch))
    }

    /// The inputs and the targets, with the units that this file or the training file gives them.
    pub(crate) fn variables(&self) -> (Vec<Variable>, Vec<Variable>) {
        let unit = |&position: &usize| self.grid.units.get(position).map_or("", String::as_str);
        let mut columns = self.columns.iter().zip(self.positions.iter().map(unit));
        (Variable::list(columns.by_ref().take(self.input_columns)), Variable::list(columns))
    }

    /// How the file was read, and how many rows had gaps. Complete after the last batch.
    pub fn notices(&self) -> Vec<Notice> {
        let (file, format) = (&self.file, self.grid.description());
        let mut notices =
            vec![Notice::ReadRows { file: file.to_string(), format, rows: self.rows }];
        if self.incomplete > 0 {
            notices.push(Notice::IncompleteRows { count: self.incomplete });
        }
        notices
    }

    fn next_row(&mut self, values: &mut Vec<f64>) -> Result<bool, Problem> {
        values.clear();
        if self.line == self.row.line && !self.grid.read(&mut self.row)? {
            self.row = Record::default();
            self.line = 0;
            return Ok(false);
        }
        // In a file of one column, a blank line between rows is an empty cell.
        if self.grid.width == 1 && self.rows > 0 && self.row.blanks_above > 0 {
            self.line = self.row.line - self.row.blanks_above;
            self.row.blanks_above -= 1;
            values.resize(schema::span(&self.columns), f64::NAN);
            return Ok(true);
        }
        self.line = self.row.line;
        for (column, &position) in self.columns.iter().zip(&self.positions) {
            self.push_cell(column, position, values)?;
        }
        Ok(true)
    }

    #[inline]
    fn push_cell(
        &self,
        column: &Column,
        position: usize,
        values: &mut Vec<f64>,
    ) -> Result<(), Problem> {
        let bytes = self.row.cell(position);
        let cell = self.grid.notations[position].read(bytes, &self.markers);
        let Kind::Categories(levels) = &column.kind else {
            let fault =
                |is_ambiguous| not_a_number(&self.row, position, &column.name, is_ambiguous);
            values.push(match cell {
                Cell::Number(value) => value - column.origin(),
                Cell::Text(text) if cell::is_none(&text) => f64::NAN,
                Cell::Text(_) => return Err(fault(false)),
                Cell::Ambiguous => return Err(fault(true)),
            });
            return Ok(());
        };
        let text = cell::text(bytes);
        let inputs = levels.iter().filter(|level| level.is_input);
        if matches!(cell, Cell::Number(value) if value.is_nan()) {
            values.extend(inputs.map(|_| f64::NAN));
        } else if levels.iter().any(|level| level.label == text) {
            values.extend(inputs.map(|level| f64::from(level.label == text)));
        } else {
            return Err(Problem::UnknownLevel {
                line: self.row.line,
                position: position + 1,
                name: quoted(&column.name),
                cell: quoted(&text),
                known: text::list(levels.iter().map(|level| &level.label)),
            });
        }
        Ok(())
    }
}

/// Where the file has each of `columns`: by name if both sides have names, else by position.
fn locate(grid: &CellReader, schema: &Schema, columns: &[Column]) -> Result<Vec<usize>, Problem> {
    if columns.iter().any(|column| column.position == 0) {
        return Err(Problem::NoTargetColumns);
    }
    if grid.has_header() {
        let by_name = by_name(&grid.names, columns);
        if by_name.is_ok() || schema.has_header {
            return by_name;
        }
    }
    by_position(grid.width, schema, columns).ok_or_else(|| Problem::UnknownOrder {
        found: grid.width,
        trained: schema.width,
        needed: text::list(columns.iter().map(|column| &column.name)),
    })
}

fn by_name(names: &[String], columns: &[Column]) -> Result<Vec<usize>, Problem> {
    let exact: std::collections::HashMap<_, _> = names.iter().zip(0..).collect();
    let is_taken = |name: &String| columns.iter().any(|column| column.name == *name);
    let find = |column: &Column| match exact.get(&column.name) {
        Some(&position) => Ok(position),
        // If `T` is missing, do not match it to a `t` that the model also uses.
        None => names::find(names, &column.name)
            .ok()
            .filter(|&at| !is_taken(&names[at]))
            .ok_or_else(|| {
                let spare: Vec<_> = names.iter().filter(|name| !is_taken(name)).cloned().collect();
                names::no_such_column(if spare.is_empty() { names } else { &spare }, &column.name)
            }),
    };
    columns.iter().map(find).collect()
}

/// A file without names may be laid out as the training file was, or lack its targets, or hold just
/// the model's columns. `None` unless all the layouts that have this `width` agree.
fn by_position(width: usize, schema: &Schema, columns: &[Column]) -> Option<Vec<usize>> {
    let places = |columns: &[Column]| -> Vec<usize> {
        columns.iter().map(|column| column.position).filter(|&place| place > 0).collect()
    };
    let (wanted, targets) = (places(columns), places(&schema.targets));
    if schema.width > MAX_COLUMNS {
        return None;
    }
    let all: Vec<_> = (1..=schema.width).collect();
    let untargeted = all.iter().copied().filter(|place| !targets.contains(place)).collect();
    let layouts =
        [all, untargeted, places(&schema.inputs), [places(&schema.inputs), targets].concat()];

    let fitting = layouts.into_iter().filter(|layout| layout.len() == width);
    let mut readings = fitting.filter_map(|mut layout| {
        layout.sort_unstable();
        wanted.iter().map(|place| layout.binary_search(place).ok()).collect::<Option<Vec<_>>>()
    });
    let first = readings.next()?;
    readings.all(|other| other == first).then_some(first)
}
