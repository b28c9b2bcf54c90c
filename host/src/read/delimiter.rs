//! What separates a file's cells.
//!
//! csv-nose chooses between delimiters. It knows neither decimal commas nor runs of blanks, and
//! starting it costs more than reading a typical file, so it is asked only when there is a choice.

use std::fmt;

use super::number::is_number;
use super::records::{Record, Records};

/// How many lines from the end of the sample are looked at. Titles stand at its start.
const JUDGED_LINES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    Byte(u8),
    /// Any run of spaces and tabs.
    Blanks,
    /// There is only one column.
    Absent,
}

impl Delimiter {
    pub const COMMA: Self = Self::Byte(b',');
    pub const SEMICOLON: Self = Self::Byte(b';');
    const TAB: Self = Self::Byte(b'\t');
    const BAR: Self = Self::Byte(b'|');

    pub fn detect(sample: &[u8]) -> Self {
        let all = sample.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii_start);
        let all = all.filter(|line| line.first().is_some_and(|&first| first != b'#'));
        let mut lines: Vec<_> = all.clone().rev().take(JUDGED_LINES).collect();
        lines.reverse();

        // A line at a time, since the sample may begin or end inside quotation marks.
        let split = |delimiter| SplitLines::new(&lines, delimiter);
        let occurs = |delimiter: &Self| lines.iter().any(|line| line.contains(&delimiter.byte()));
        let mut splits: Vec<_> = [Self::TAB, Self::SEMICOLON, Self::BAR, Self::COMMA]
            .into_iter()
            .filter(occurs)
            .map(split)
            .filter(SplitLines::yields_numbers)
            .collect();
        if splits.iter().any(SplitLines::has_only_decimal_commas) {
            splits.retain(|split| split.delimiter != Self::COMMA);
        }

        match splits.as_slice() {
            [] => split(Self::Blanks).or(|| Self::of_text(&lines)),
            [only] if only.delimiter == Self::TAB && only.is_ragged() => {
                let blanks = split(Self::Blanks);
                if blanks.is_ragged() { Self::TAB } else { Self::Blanks }
            }
            [only] if only.delimiter == Self::COMMA => {
                // `1,5` is one number or two. The line above the first number says which.

                let blanks = split(Self::Blanks);
                let heading = all.take_while(|line| is_heading(line)).last();
                let is_table =
                    heading.map_or(blanks.yields_numbers(), |heading| !heading.contains(&b','));
                let decimals = is_table && blanks.has_only_decimal_commas() && !blanks.is_ragged();
                match (decimals, blanks.yields_numbers()) {
                    (true, true) => Self::Blanks,
                    (true, false)
                        if blanks.others.iter().all(|other| !other.cell(0).contains(&b',')) =>
                    {
                        Self::Absent
                    }
                    _ => Self::COMMA,
                }
            }
            [only] => only.delimiter,
            [first, ..] => {
                let sniffed = Self::sniff(&lines);
                let chosen = splits.iter().find(|split| Some(split.delimiter) == sniffed);
                chosen.unwrap_or(first).delimiter
            }
        }
    }

    fn sniff(lines: &[&[u8]]) -> Option<Self> {
        let found = csv_nose::Sniffer::new().sniff_bytes(&lines.join(&b'\n')).ok()?;
        Some(Self::Byte(found.dialect.delimiter))
    }

    /// For a single column, a header alone, or a table without numbers.
    fn of_text(lines: &[&[u8]]) -> Self {
        let usual = [Self::TAB, Self::SEMICOLON, Self::BAR, Self::COMMA];
        let on_most_lines = |found: &Self| {
            lines.iter().filter(|line| line.contains(&found.byte())).count() * 2 > lines.len()
        };
        usual.into_iter().find(on_most_lines).unwrap_or(Self::Absent)
    }

    pub fn byte(self) -> u8 {
        match self {
            Self::Byte(byte) => byte,
            Self::Blanks => b' ',
            // ASCII's unit separator, which text does not contain.
            Self::Absent => 0x1f,
        }
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::COMMA => "commas",
            Self::SEMICOLON => "semicolons",
            Self::TAB => "tabs",
            Self::Byte(_) => "bars",
            Self::Blanks => "blanks",
            Self::Absent => "line ends",
        })
    }
}

/// The sample's lines, cut at one delimiter.
struct SplitLines {
    delimiter: Delimiter,
    /// The lines that hold a number, and those that hold none.
    rows: Vec<Record>,
    others: Vec<Record>,
}

fn is_heading(line: &[u8]) -> bool {
    !line.first().is_some_and(|first| first.is_ascii_digit() || b"+-".contains(first))
}

impl SplitLines {
    fn new(lines: &[&[u8]], delimiter: Delimiter) -> Self {
        let mut splitter = Records::new(std::io::empty(), delimiter);
        // A number in a title must not make it a row.
        let headings = lines.iter().position(|line| !is_heading(line)).unwrap_or(0);
        let headings = if headings * 2 <= lines.len() { headings } else { 0 };
        let records = lines[headings..].iter().filter_map(|line| splitter.split_alone(line));
        let (rows, others) = records.partition(|record| record.cells().any(is_number));
        Self { delimiter, rows, others }
    }

    fn or(self, otherwise: impl FnOnce() -> Delimiter) -> Delimiter {
        if self.yields_numbers() { self.delimiter } else { otherwise() }
    }

    /// Whether the delimiter cuts numbers out of the lines, rather than just occurring in a title.
    fn yields_numbers(&self) -> bool {
        self.rows.iter().filter(|row| row.len() > 1).count() * 2 > self.rows.len()
            && self.rows.len() * 4 >= self.others.len()
    }

    /// Whether commas occur between digits, and there only inside numbers.
    fn has_only_decimal_commas(&self) -> bool {
        let has_comma = |cell: &&[u8]| {
            cell.windows(3).any(|w| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit())
        };
        let mut cells = self.rows.iter().flat_map(Record::cells).filter(has_comma).peekable();
        self.delimiter != Delimiter::COMMA && cells.peek().is_some() && cells.all(is_number)
    }

    /// Whether the rows differ in length, or a cell holds several numbers.
    fn is_ragged(&self) -> bool {
        let is_several = |cell: &[u8]| {
            let mut parts = cell.split(|&byte| byte == b' ').filter(|part| !part.is_empty());
            !cell.is_empty() && !is_number(cell) && parts.all(is_number)
        };
        self.rows.windows(2).any(|pair| pair[0].len() != pair[1].len())
            || self.rows.iter().flat_map(Record::cells).any(is_several)
    }
}
