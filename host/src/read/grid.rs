//! A file as named columns and rows of data, with everything else skipped.

use std::collections::VecDeque;
use std::io::Read;

use super::cell::{self, Notation};
use super::delimiter::Delimiter;
use super::header::{self, Head};
use super::records::{Record, Records};
use super::{DecimalMark, Source, number};
use crate::data::names;
use crate::error::Problem;
use crate::text::{counted, quoted};

/// The layout is judged by this many records, or by as many as fit in [`PREVIEW_BYTES`].
const PREVIEW_RECORDS: usize = 500;
const PREVIEW_BYTES: usize = 16 << 20;
/// Enough work to hand to a thread, and little enough to stay in its cache.
const CHUNK_BYTES: usize = 1 << 17;
/// How many numbers of a column vote on its decimal mark.
const VOTES: usize = 5;
const MAX_FOOTER_ROWS: usize = 8;
const SUMMARIES: [&str; 8] =
    ["total", "totals", "grand total", "sum", "average", "avg", "mean", "summe"];

pub struct CellReader {
    records: Records<Box<dyn Read + Send>>,
    /// Records that were read ahead.
    queue: VecDeque<Record>,
    header: Option<Record>,
    /// The header's cells as written; empty where there is none.
    pub headings: Vec<String>,
    /// A distinct name for each column.
    pub names: Vec<String>,
    pub notations: Vec<Notation>,
    /// The cells of a row of units below the header, if there is one.
    pub units: Vec<String>,
    /// The fewest cells that a row may have.
    required: usize,
    /// The columns up to the last that is named or filled.
    pub width: usize,
    format: String,
    skipped: usize,
    /// Whether a row that looks like a footer turned out to be data.
    footers_are_data: bool,
}

impl CellReader {
    pub fn open(source: &Source) -> Result<Self, Problem> {
        let text = source.open()?;
        let mut records = Records::new(text.reader, text.delimiter);
        let mut preview = preview(&mut records)?;
        let head = Head::find(&preview, text.delimiter);
        if head.width == 0 {
            return Err(Problem::NoRows);
        }
        let header = head.header.map(|at| preview[at].clone());
        let units =
            head.header.map_or(Vec::new(), |at| units(&preview[at + 1..head.start.max(at + 1)]));
        preview.drain(..head.start);

        let data = || preview.iter().filter(|record| !record.is_comment);
        let mut headings = head.headings.unwrap_or_default();
        let is_used = |&position: &usize| {
            headings.get(position).is_some_and(|heading| !heading.is_empty())
                || data().any(|row| !row.cell(position).is_empty())
        };
        let columns = if header.is_some() { headings.len() } else { head.width };
        let width = (0..columns).rfind(is_used).map_or(1, |last| last + 1);
        headings.resize(columns.max(width), String::new());

        let notations = notations(data(), headings.len(), text.delimiter, source.decimal_mark);
        let mut format = text.description;
        if notations.iter().any(|notation| notation.mark == Some(DecimalMark::Comma)) {
            format += ", decimal commas";
        }
        Ok(Self {
            records,
            skipped: head.start - usize::from(header.is_some()),
            header,
            names: names::distinct(&headings),
            headings,
            notations,
            units,
            required: head.width.min(width),
            width,
            format,
            footers_are_data: false,
            queue: preview.into(),
        })
    }

    pub fn has_header(&self) -> bool {
        self.header.is_some()
    }

    /// How the file has been read so far, in words.
    pub fn description(&self) -> String {
        let header = match &self.header {
            Some(header) => format!("header on line {}", header.line),
            None => "no header".to_owned(),
        };
        let skipped = match self.skipped {
            0 => String::new(),
            lines => format!(", {} of titles, units, comments or totals", counted(lines, "line")),
        };
        format!("{}, {header}{skipped}", self.format)
    }

    /// The unit that all of a column's first cells carry, or nothing.
    pub fn common_unit(&self, position: usize) -> String {
        let rows = self.queue.iter().filter(|record| !record.is_comment);
        let texts = rows.map(|row| cell::text(row.cell(position)));
        let mut texts = texts.filter(|text| !cell::is_gap(text));
        let first = texts.next().unwrap_or_default();
        let unit = number::unit(&first);
        let common = unit.filter(|_| texts.all(|text| number::unit(&text) == unit));
        common.unwrap_or_default().to_owned()
    }

    /// Reads the next row of data into `row`. False at the end.
    pub fn read(&mut self, row: &mut Record) -> Result<bool, Problem> {
        loop {
            if let Some(queued) = self.queue.pop_front() {
                *row = queued;
            } else if !self.records.read(row)? {
                return Ok(false);
            }
            if self.is_decoration(row) || self.is_footer(row)? {
                self.skipped += 1;
                continue;
            }
            let (line, found, width) = (row.line, row.len(), self.names.len());
            if found < self.required {
                return Err(Problem::ShortRow { line, found, name: quoted(&self.names[found]) });
            }
            if (width..found).any(|position| !row.cell(position).is_empty()) {
                return Err(Problem::LongRow { line, width });
            }
            return Ok(true);
        }
    }

    /// Replaces `rows` with the next few, reusing their memory. They are empty at the end.
    pub fn read_chunk(&mut self, rows: &mut Vec<Record>) -> Result<(), Problem> {
        let (mut count, mut bytes) = (0, 0);
        while bytes < CHUNK_BYTES {
            if count == rows.len() {
                rows.push(Record::default());
            }
            if !self.read(&mut rows[count])? {
                break;
            }
            bytes += size_of::<Record>() + rows[count].size();
            count += 1;
        }
        rows.truncate(count);
        Ok(())
    }

    /// Comments, rules, and the header again where a logger restarted.
    fn is_decoration(&self, row: &Record) -> bool {
        let repeats = |header: &Record| header.cells().eq(row.cells());
        row.is_comment || header::is_rule(row) || self.header.as_ref().is_some_and(repeats)
    }

    /// Whether `row` is a total or a remark with no data below it.
    fn is_footer(&mut self, row: &Record) -> Result<bool, Problem> {
        if self.footers_are_data || !self.resembles_footer(row) {
            return Ok(false);
        }
        let mut next = Record::default();
        while self.queue.len() <= MAX_FOOTER_ROWS && self.records.read(&mut next)? {
            self.queue.push_back(next.clone());
        }
        let is_end = self.queue.len() <= MAX_FOOTER_ROWS
            && self.queue.iter().all(|row| self.is_decoration(row) || self.resembles_footer(row));
        self.footers_are_data = !is_end;
        Ok(is_end)
    }

    fn resembles_footer(&self, row: &Record) -> bool {
        let mut filled = row.cells().filter(|cell| !cell.is_empty());
        let Some(label) = filled.next().filter(|label| label[0].is_ascii_alphabetic()) else {
            return false;
        };
        let word = label.strip_suffix(b":").unwrap_or(label);
        let is_remark = self.required > 1 && label.contains(&b' ') && filled.next().is_none();
        self.width > 1
            && (is_remark || SUMMARIES.iter().any(|sum| word.eq_ignore_ascii_case(sum.as_bytes())))
    }
}

/// The error for a cell of `row` that should be a number, and is not.
pub fn not_a_number(row: &Record, position: usize, name: &str, is_ambiguous: bool) -> Problem {
    let (line, name) = (row.line, quoted(name));
    let (cell, position) = (quoted(&cell::text(row.cell(position))), position + 1);
    if is_ambiguous {
        Problem::AmbiguousNumber { line, position, name, cell }
    } else {
        Problem::NotANumber { line, position, name, cell }
    }
}

/// The first row of units among `records`, without brackets.
fn units(records: &[Record]) -> Vec<String> {
    let texts =
        |record: &Record| record.cells().map(|cell| cell::text(cell).into_owned()).collect();
    let rows = records.iter().filter(|record| !record.is_comment && !header::is_rule(record));
    let row: Option<Vec<String>> = rows.map(texts).find(|cells: &Vec<_>| header::is_units(cells));
    let bare = |unit: &String| {
        let inner = unit.strip_prefix(['[', '(']).and_then(|unit| unit.strip_suffix([']', ')']));
        Some(inner.unwrap_or(unit)).filter(|&unit| unit != "-").unwrap_or_default().to_owned()
    };
    row.iter().flatten().map(bare).collect()
}

/// The first records that are not blank. Long runs of comments keep only their last.
fn preview(records: &mut Records<impl Read>) -> Result<Vec<Record>, Problem> {
    let (mut preview, mut bytes) = (Vec::<Record>::new(), 0);
    let mut record = Record::default();
    while preview.len() < PREVIEW_RECORDS && bytes < PREVIEW_BYTES && records.read(&mut record)? {
        let in_comments = record.is_comment && preview.last().is_some_and(|last| last.is_comment);
        if in_comments && preview.len() > PREVIEW_RECORDS / 2 {
            bytes -= preview.pop().map_or(0, |dropped| dropped.size());
        }
        bytes += record.size();
        preview.push(record.clone());
    }
    Ok(preview)
}

/// Each column takes the decimal mark that its own numbers show, or else the file's.
fn notations<'a>(
    rows: impl Iterator<Item = &'a Record> + Clone,
    columns: usize,
    delimiter: Delimiter,
    given: Option<DecimalMark>,
) -> Vec<Notation> {
    let of_column = |position| {
        let shown = rows.clone().filter_map(|row| DecimalMark::shown_by(row.cell(position)));
        majority(shown.take(VOTES))
    };
    let marks: Vec<_> = (0..columns).map(|at| given.or_else(|| of_column(at))).collect();
    let of_file = majority(marks.iter().flatten().copied());
    let notation = |mark: Option<_>| Notation {
        mark: mark.or(of_file),
        points_may_group: delimiter == Delimiter::SEMICOLON,
        unit: String::new(),
    };
    marks.into_iter().map(notation).collect()
}

fn majority(votes: impl Iterator<Item = DecimalMark>) -> Option<DecimalMark> {
    let lead =
        votes.map(|mark| if mark == DecimalMark::Comma { 1 } else { -1 }).reduce(|a, b| a + b);
    lead.map(|lead| if lead > 0 { DecimalMark::Comma } else { DecimalMark::Point })
}
