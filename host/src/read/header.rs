//! Finds the header and the first row of data among titles, settings, comments and units.

use std::collections::HashSet;

use super::delimiter::Delimiter;
use super::records::Record;
use super::{cell, number};

/// How many rows show the shape of the data. They are the last of those looked at.
const MODEL_ROWS: usize = 24;
/// How many records of settings (`Rate,100`) may stand above a header and look like data.
const MAX_SETTINGS: usize = 64;
/// How many rows of units and remarks may stand between the header and the data.
const MAX_UNIT_ROWS: usize = 4;
const UNITS: &str = "s ms us ns sec min h hz khz mhz rpm m mm cm km um nm in ft g kg mg lb n kn nm \
    v mv uv kv a ma ua w mw kw wh kwh j kj ohm ohms pa hpa kpa mpa bar mbar psi k c f degc degf \
    deg rad db dbm ppm ppb l ml lx lux m2 m3 counts unit units -";

/// The top of a table.
pub struct Head {
    /// The header's cells, if there is one.
    pub headings: Option<Vec<String>>,
    /// The index of the header's record.
    pub header: Option<usize>,
    /// The index of the first record of data.
    pub start: usize,
    /// How many cells most rows of data have.
    pub width: usize,
}

impl Head {
    /// Judges the first `records` of a file, none of which is blank.
    pub fn find(records: &[Record], delimiter: Delimiter) -> Self {
        let shape = RowPattern::of(records, delimiter);
        let first_data = shape.first_data(records);
        let header = shape.header(records, first_data);
        let is_data = |&at: &usize| {
            let record = &records[at];
            let CellCounts { numbers, words, gaps, .. } = shape.tally(record);
            let is_row = match header {
                Some(header) => {
                    words <= numbers && !is_rule(record) && !is_unitless(record)
                        || at > header + MAX_UNIT_ROWS
                }
                None => numbers + gaps > 0 && record.len() >= shape.width,
            };
            at >= first_data || is_row && !record.is_comment
        };
        let mut below = header.map_or(0, |at| at + 1)..records.len();
        Self {
            headings: header.map(|at| shape.headings(&records[at], &records[first_data..])),
            header,
            start: below.find(is_data).unwrap_or(records.len()),
            width: shape.width,
        }
    }
}

/// What a row of data looks like.
struct RowPattern {
    delimiter: Delimiter,
    width: usize,
    number_columns: Vec<usize>,
    starts_with_date: bool,
}

/// What a record has in the columns where data has numbers.
#[derive(Default)]
struct CellCounts {
    numbers: usize,
    words: usize,
    /// Cells such as `NA`.
    gaps: usize,
    filled: usize,
}

fn is_quantity(cell: &[u8]) -> bool {
    cell.iter().any(u8::is_ascii_digit)
        && (number::is_number(cell) || number::unit(&cell::text(cell)).is_some())
}

fn starts_with_date(record: &Record) -> bool {
    cell::is_date_or_time(&cell::text(record.cell(0)))
}

impl RowPattern {
    fn of(records: &[Record], delimiter: Delimiter) -> Self {
        let latest = || records.iter().rev().filter(|record| !record.is_comment);
        let with_numbers = latest().filter(|record| record.cells().any(is_quantity));
        let mut rows: Vec<_> = with_numbers.take(MODEL_ROWS).collect();
        if rows.is_empty() {
            rows.extend(latest().take(MODEL_ROWS));
        }
        // Later rows count for more, since settings above a short table can outnumber its rows.
        let votes = |width| -> usize {
            let alike = rows.iter().enumerate().filter(|(_, row)| row.len() == width);
            alike.map(|(age, _)| if age < 4 { MODEL_ROWS } else { 1 }).sum()
        };
        let widths = rows.iter().map(|row| row.len());
        let width = widths.max_by_key(|&width| (votes(width), width)).unwrap_or(0);
        rows.retain(|row| row.len() == width);

        let holds_numbers = |&position: &usize| {
            let cells = rows.iter().map(|row| row.cell(position));
            let numbers = cells.clone().filter(|cell| is_quantity(cell)).count();
            let filled = cells.filter(|cell| !cell::is_gap(&cell::text(cell))).count();
            numbers > 0 && numbers * 2 >= filled
        };
        Self {
            delimiter,
            width,
            number_columns: (0..width).filter(holds_numbers).collect(),
            starts_with_date: rows.iter().all(|row| starts_with_date(row)),
        }
    }

    fn tally(&self, record: &Record) -> CellCounts {
        let cells = self.cells(record);
        let mut tally = CellCounts::default();
        for &position in &self.number_columns {
            let Some(text) = cells.get(position) else {
                break;
            };
            if is_quantity(text.as_bytes()) {
                tally.numbers += 1;
            } else if cell::is_gap(text)
                || cell::is_none(text)
                || number::is_number(text.as_bytes())
            {
                tally.gaps += usize::from(!text.is_empty());
            } else {
                tally.words += 1;
            }
            // A column of row numbers often has no name.
            tally.filled += usize::from(!text.is_empty() || position == 0);
        }
        tally
    }

    fn is_data(&self, record: &Record) -> bool {
        let CellCounts { numbers, words, filled, .. } = self.tally(record);
        let columns = self.number_columns.len();
        let is_dated = self.starts_with_date && starts_with_date(record) && filled == columns;
        !record.is_comment && (is_dated || words == 0 && numbers * 2 > columns)
    }

    fn first_data(&self, records: &[Record]) -> usize {
        let data_from =
            |from| (from..records.len()).find(|&at| self.is_data(&records[at])).unwrap_or(from);
        if self.number_columns.is_empty() {
            let is_full = |record: &Record| !record.is_comment && record.len() == self.width;
            return records.iter().position(is_full).map_or(records.len(), |header| header + 1);
        }
        let first = (0..records.len()).find(|&at| self.is_data(&records[at]));
        let Some(first) = first else {
            return records.len();
        };
        if first == 0 && records.get(1).is_some_and(|next| is_numbered_header(&records[0], next)) {
            return 1;
        }
        let is_names = |record: &Record| {
            let all_words = self.tally(record).words == self.number_columns.len();
            let distinct = record.cells().collect::<HashSet<_>>().len() >= self.width;
            all_words && distinct && !record.is_comment
        };
        let mut before_data = records[..records.len() - 1].iter().take(first + MAX_SETTINGS);
        match before_data.position(is_names) {
            Some(header) if header > first && self.header(records, first).is_none() => {
                data_from(header + 1)
            }
            _ => first,
        }
    }

    /// The record above the data that names most columns. Of several, the last that is not units.
    fn header(&self, records: &[Record], first_data: usize) -> Option<usize> {
        let nearest = first_data.checked_sub(1)?;
        let is_numbered = |next| is_numbered_header(&records[nearest], next);
        if self.number_columns.is_empty() || nearest == 0 && records.get(1).is_some_and(is_numbered)
        {
            return Some(nearest).filter(|_| self.width > 0);
        }
        let rank = |at: usize| {
            let (record, names) = (&records[at], self.cells(&records[at]));
            let CellCounts { numbers, words, filled, .. } = self.tally(record);
            let exact = names.len() == self.width;
            let fits = if record.is_comment {
                exact && at == nearest && numbers == 0
            } else if self.delimiter == Delimiter::Blanks {
                exact || names.len() + 1 == self.width && is_counted(&records[first_data..])
            } else {
                // A header that is too short must lead to an error, not pass for a title.
                let named = names.iter().filter(|name| !name.is_empty()).count();
                let touches_data = at == nearest
                    && records.get(first_data).is_some_and(|row| row.blanks_above == 0);
                filled * 2 > self.number_columns.len() || touches_data && named > 1
            };
            let is_names = !is_units(&names);
            let order = if is_names && numbers == 0 { at } else { nearest - at };
            let rank = (!record.is_comment, filled, numbers < words, is_names, order);
            (fits && words > 0 && !is_rule(record)).then_some((rank, at))
        };
        (0..first_data).filter_map(rank).max().map(|(_, at)| at)
    }

    fn headings(&self, header: &Record, data: &[Record]) -> Vec<String> {
        let mut headings = self.cells(header);
        // R leaves the row numbers without a cell in the header.
        let ends_filled = data.first().is_some_and(|row| !row.cell(headings.len()).is_empty());
        let names_counter = headings.first().is_some_and(|name| super::column::is_index_name(name));
        if headings.len() + 1 == self.width && ends_filled && is_counted(data) && !names_counter {
            headings.insert(0, String::new());
        }
        headings
    }

    /// A record's cells on one line each, without the `#` of a comment.
    fn cells(&self, record: &Record) -> Vec<String> {
        let tidy = |cell| cell::text(cell).split_whitespace().collect::<Vec<_>>().join(" ");
        let mut cells: Vec<_> = record.cells().map(tidy).collect();
        if let Some(first) = cells.first_mut().filter(|_| record.is_comment) {
            *first = first.trim_start_matches(['#', ' ']).to_owned();
            if first.is_empty() && self.delimiter == Delimiter::Blanks {
                cells.remove(0);
            }
        }
        cells
    }
}

/// Whether the first column of `data` reads 1, 2, 3.
fn is_counted(data: &[Record]) -> bool {
    (1..=3).zip(data).all(|(count, row)| row.cell(0) == count.to_string().as_bytes())
}

/// Whether `record` is the `0,1,2` or `,0,1` that pandas writes for unnamed columns.
fn is_numbered_header(record: &Record, next: &Record) -> bool {
    let skipped = usize::from(record.cell(0).is_empty());
    let mut names = record.cells().skip(skipped).enumerate();
    record.len() >= 3
        && names.all(|(position, name)| name == position.to_string().as_bytes())
        && next.cells().skip(skipped).all(|cell| cell.contains(&b'.'))
}

/// Whether `record` is a line such as `-----`.
pub fn is_rule(record: &Record) -> bool {
    record.cells().all(|cell| cell.iter().all(|byte| b"-=_+:* ".contains(byte)))
        && record.cells().any(|cell| cell.len() > 3 || cell.contains(&b'='))
}

/// Whether `record` is a row of units in which no column has one: `-,-,-`.
fn is_unitless(record: &Record) -> bool {
    record.len() > 1 && record.cells().all(|cell| matches!(cell, b"" | b"-"))
}

pub fn is_units(cells: &[String]) -> bool {
    let is_unit = |text: &&String| {
        let is_symbolic =
            text.chars().count() <= 6 && text.contains(['°', '%', '/', 'µ', '²', 'Ω']);
        is_symbolic
            || text.is_empty()
            || text.starts_with(['[', '('])
            || UNITS.split(' ').any(|unit| text.eq_ignore_ascii_case(unit))
    };
    cells.iter().filter(is_unit).count() * 2 > cells.len()
        || cells.iter().collect::<HashSet<_>>().len() * 2 <= cells.len()
}
