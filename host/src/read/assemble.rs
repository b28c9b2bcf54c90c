//! Chooses the target and the inputs among a file's columns, and makes matrices of them.

use rayon::prelude::*;

use super::column::{self, CONSTANT, Content, DATES, EMPTY};
use super::selection::Roles;
use super::{Selection, cell, markers, origin};
use crate::data::schema::{Column, Kind, Level};
use crate::data::{Schema, Table};
use crate::error::{MAX_VALUES, Notice, Problem};
use crate::math::Matrix;
use crate::text::quoted;

/// One column of a file, read to its end.
pub struct ParsedColumn {
    pub name: String,
    pub position: usize,
    /// The header's cell, which may be empty.
    pub heading: String,
    pub unit: String,
    pub content: Content,
}

impl ParsedColumn {
    fn is_counter(&self) -> bool {
        matches!(&self.content, Content::Numbers(values) if column::is_index_name(&self.heading) && column::is_counter(values))
    }
}

pub struct FileExtent {
    pub rows: usize,
    pub width: usize,
    pub has_header: bool,
}

/// A column that takes part in the fit.
struct UsedColumn {
    name: String,
    position: usize,
    unit: String,
    /// Empty for numbers. Otherwise `values` are indices into it.
    levels: Vec<String>,
    values: Vec<f64>,
}

/// `candidates` are the targets, the inputs and the open columns of `roles`, in that order.
pub fn table(
    mut candidates: Vec<ParsedColumn>,
    roles: &Roles,
    layout: FileExtent,
    selection: &Selection,
) -> Result<Table, Problem> {
    if layout.rows == 0 {
        return Err(Problem::NoRows);
    }
    let mut open = candidates.split_off(roles.targets.len() + roles.inputs.len());
    let chosen = candidates.split_off(roles.targets.len());
    if selection.wants_default_target() {
        let last = open.iter().rposition(|column| {
            !matches!(column.content, Content::Unusable(_))
                && (column.heading.is_empty() || !column.is_counter())
        });
        candidates.push(open.remove(last.ok_or(Problem::NoTarget)?));
    }
    let mut targets = candidates.into_iter().map(target).collect::<Result<Vec<_>, _>>()?;
    if let ([only], false) = (targets.as_mut_slice(), layout.has_header) {
        only.name = "y".to_owned();
    }

    let mut notices = Notices::default();
    let is_chosen = !chosen.is_empty();
    let mut inputs = inputs(if is_chosen { chosen } else { open }, is_chosen, &mut notices)?;
    if !selection.missing.iter().any(|marker| cell::is_none(marker)) {
        targets.iter().chain(&inputs).try_for_each(refuse_markers)?;
    }
    let rows = drop_incomplete_rows(&mut inputs, &mut targets, layout.rows, &mut notices)?;
    for constant in inputs.extract_if(.., |input| column::is_constant(&input.values)) {
        notices.leave_out(constant.name, CONSTANT);
    }
    if inputs.is_empty() {
        return Err(Problem::NoInputs(notices.into_lines()));
    }

    let (input_columns, inputs) = matrix(inputs, rows, false, &mut notices)?;
    let (target_columns, targets) = matrix(targets, rows, true, &mut notices)?;
    let missing = selection.missing.iter().filter(|marker| !cell::is_none(marker)).cloned();
    let schema = Schema {
        inputs: input_columns,
        targets: target_columns,
        width: layout.width,
        has_header: layout.has_header,
        missing: missing.collect(),
    };
    Ok(Table { schema, inputs, targets, notices: notices.into_lines() })
}

const ROW_COUNTER: &str = "is a row counter";

#[derive(Default)]
struct Notices {
    /// The names of the columns left out, for each reason.
    left_out: Vec<(&'static str, Vec<String>)>,
    lines: Vec<Notice>,
}

impl Notices {
    fn leave_out(&mut self, name: String, reason: &'static str) {
        match self.left_out.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, names)) => names.push(name),
            None => self.left_out.push((reason, vec![name])),
        }
    }

    fn into_lines(self) -> Vec<Notice> {
        let line = |(reason, names)| match reason {
            ROW_COUNTER => Notice::RowCounters { names },
            _ => Notice::ColumnsLeftOut { names, reason },
        };
        self.left_out.into_iter().map(line).chain(self.lines).collect()
    }
}

fn target(candidate: ParsedColumn) -> Result<UsedColumn, Problem> {
    let ParsedColumn { name, position, unit, content, .. } = candidate;
    match content {
        Content::Numbers(values) => {
            Ok(UsedColumn { name, position, unit, levels: Vec::new(), values })
        }
        Content::Faulty(problem) => Err(problem),
        _ => Err(Problem::TargetNotNumbers { name: quoted(&name) }),
    }
}

fn inputs(
    candidates: Vec<ParsedColumn>,
    is_chosen: bool,
    notices: &mut Notices,
) -> Result<Vec<UsedColumn>, Problem> {
    let (mut inputs, mut counters) = (Vec::new(), Vec::new());
    for candidate in candidates {
        let is_counter = candidate.is_counter();
        let ParsedColumn { name, position, heading, unit, content } = candidate;
        let (levels, values) = match content {
            // Such as 20240501, or a spreadsheet's day number.
            Content::Numbers(_) if !is_chosen && heading.eq_ignore_ascii_case("date") => {
                notices.leave_out(name, DATES);
                continue;
            }
            Content::Numbers(values) => (Vec::new(), values),
            Content::Categories(levels, values) => (levels, values),
            Content::Faulty(problem) => return Err(problem),
            Content::Unusable(reason) if is_chosen && reason != CONSTANT => {
                return Err(Problem::UnusableInput { name: quoted(&name), reason });
            }
            Content::Unusable(EMPTY) if heading.is_empty() => continue,
            Content::Unusable(reason) => {
                notices.leave_out(name, reason);
                continue;
            }
        };
        // Do this before rows are dropped, so that no row is lost to a missing value in a constant
        // column.
        if column::is_constant(&values) {
            notices.leave_out(name, CONSTANT);
            continue;
        }

        let list = if is_counter && !is_chosen { &mut counters } else { &mut inputs };
        list.push(UsedColumn { name, position, unit, levels, values });
    }
    if inputs.is_empty() {
        return Ok(counters);
    }
    for counter in counters {
        notices.leave_out(counter.name, ROW_COUNTER);
    }
    Ok(inputs)
}

fn refuse_markers(column: &UsedColumn) -> Result<(), Problem> {
    markers::suspect(&column.values).map_or(Ok(()), |(value, count)| {
        Err(Problem::LikelyMarker { name: quoted(&column.name), value, count })
    })
}

/// Returns the number of rows that remain.
fn drop_incomplete_rows(
    inputs: &mut [UsedColumn],
    targets: &mut [UsedColumn],
    rows: usize,
    notices: &mut Notices,
) -> Result<usize, Problem> {
    let gaps =
        |column: &UsedColumn| column.values.iter().filter(|value| !value.is_finite()).count();
    let counts = inputs.iter().chain(&*targets).map(|column| (gaps(column), quoted(&column.name)));
    let Some((most @ 1.., name)) = counts.max_by_key(|&(gaps, _)| gaps) else {
        return Ok(rows);
    };

    let mut is_complete = vec![true; rows];
    for column in inputs.iter().chain(&*targets) {
        is_complete.iter_mut().zip(&column.values).for_each(|(row, v)| *row &= v.is_finite());
    }
    let kept = is_complete.iter().filter(|&&is_complete| is_complete).count();
    if kept == 0 {
        return Err(Problem::NoCompleteRows { name });
    }
    for column in inputs.iter_mut().chain(targets) {
        let mut keep = is_complete.iter();
        column.values.retain(|_| keep.next() == Some(&true));
    }
    notices.lines.push(Notice::RowsLeftOut {
        count: rows - kept,
        rows,
        worst_column: name,
        worst_count: most,
    });
    Ok(kept)
}

fn matrix(
    used: Vec<UsedColumn>,
    rows: usize,
    is_target: bool,
    notices: &mut Notices,
) -> Result<(Vec<Column>, Matrix), Problem> {
    let mut columns = Vec::with_capacity(used.len());
    // For each column of the matrix: its values, and a level to mark or an origin to subtract.
    let mut recipes = Vec::new();
    for UsedColumn { name, position, unit, levels, values } in &used {
        let kind = if levels.is_empty() {
            let origin = origin::choose(values)
                .map_err(|value| Problem::BeyondF32 { name: quoted(name), value })?;
            if origin != 0.0 {
                notices.lines.push(Notice::Origin { name: name.clone(), origin, is_target });
            }
            recipes.push((values, None, origin));
            Kind::number(origin, unit.clone())
        } else {
            let present = (0..levels.len()).filter(|&level| values.contains(&(level as f64)));
            let present: Vec<_> = present.collect();
            recipes.extend(present.iter().map(|&level| (values, Some(level as f64), 0.0)));
            let labels = || present.iter().map(|&level| levels[level].clone());
            notices
                .lines
                .push(Notice::Categories { name: name.clone(), levels: labels().collect() });
            Kind::Categories(labels().map(|label| Level { label, is_input: true }).collect())
        };
        columns.push(Column { name: name.clone(), position: position + 1, kind });
    }
    if rows as u64 * recipes.len() as u64 > MAX_VALUES {
        return Err(Problem::TooManyValues);
    }
    let mut matrix = Matrix::zeros(rows, recipes.len());
    let entries = matrix.as_mut_slice().par_chunks_mut(recipes.len().max(1));
    entries.enumerate().for_each(|(row, entries)| {
        for (entry, &(values, level, origin)) in entries.iter_mut().zip(&recipes) {
            *entry = level.map_or(values[row] - origin, |level| f64::from(values[row] == level));
        }
    });
    Ok((columns, matrix))
}
