//! What one cell holds: a number, a gap, or text.

use std::borrow::Cow;

use super::number::{self, DecimalMark};

/// What programs write for a missing value, in any case.
const GAPS: [&str; 13] =
    ["", "na", "n/a", "n.a.", "nan", "-nan", "null", "<na>", "-", "--", "---", "–", "?"];
/// What spreadsheets write where a formula failed.
const ERROR_CODES: [&str; 8] =
    ["#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The text of a cell, without the blanks and quotation marks that follow a `, `.
pub fn text(cell: &[u8]) -> Cow<'_, str> {
    fn bare(text: &str) -> &str {
        let text = text.trim();
        text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
    }
    match String::from_utf8_lossy(cell) {
        Cow::Borrowed(text) => bare(text).into(),
        Cow::Owned(text) => bare(&text).to_owned().into(),
    }
}

pub fn starts_with_error_code(line: &[u8]) -> bool {
    ERROR_CODES.iter().any(|code| line.starts_with(code.as_bytes()))
}

pub fn is_gap(text: &str) -> bool {
    GAPS.iter().any(|gap| text.eq_ignore_ascii_case(gap)) || ERROR_CODES.contains(&text)
}

/// `None` is a gap among numbers, but a category among words.
pub fn is_none(text: &str) -> bool {
    text.eq_ignore_ascii_case("none")
}

pub fn is_date_or_time(text: &str) -> bool {
    let runs = |belongs: fn(char) -> bool| {
        text.split(move |character| !belongs(character)).filter(|run| !run.is_empty())
    };
    let digits: Vec<_> = runs(|character| character.is_ascii_digit()).collect();
    let is_month = |word: &str| {
        let word = word.to_lowercase();
        word.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(&word))
    };
    let starts_with_digit = text.starts_with(|character: char| character.is_ascii_digit());
    let in_figures = match digits.as_slice() {
        [] | [_] => false,
        [first, second] => {
            second.len() == 2 && (text.contains(':') || first.len() == 4 && text.contains('-'))
        }
        _ => true,
    };
    starts_with_digit && in_figures || !digits.is_empty() && runs(char::is_alphabetic).any(is_month)
}

/// The values that the user declared to mean "missing".
#[derive(Clone, Debug, Default)]
pub struct Markers {
    numbers: Vec<f64>,
    words: Vec<String>,
}

impl Markers {
    pub fn new<'a>(markers: impl IntoIterator<Item = &'a String>) -> Self {
        let words: Vec<_> = markers.into_iter().filter(|word| !is_none(word)).cloned().collect();
        let number = |word: &String| {
            DecimalMark::BOTH.into_iter().find_map(|mark| number::parse(word.as_bytes(), mark))
        };
        Self { numbers: words.iter().filter_map(number).collect(), words }
    }

    /// `value`, or NaN if it is a marker.
    #[inline]
    pub fn screen(&self, value: f64) -> f64 {
        if !self.numbers.is_empty() && self.numbers.contains(&value) { f64::NAN } else { value }
    }

    pub fn is_gap(&self, text: &str) -> bool {
        is_gap(text) || self.words.iter().any(|word| word == text)
    }
}

pub enum Cell<'a> {
    /// NaN stands for a gap.
    Number(f64),
    /// A number whose value depends on a decimal mark that is not known.
    Ambiguous,
    Text(Cow<'a, str>),
}

/// How one column writes its numbers.
#[derive(Clone, Debug)]
pub struct Notation {
    /// `None` if nothing in the file shows it.
    pub mark: Option<DecimalMark>,
    /// Whether `1.234` may then be a thousand and more, as in files with semicolons.
    pub points_may_group: bool,
    /// What may follow each number, or is empty.
    pub unit: String,
}

impl Notation {
    #[inline(always)]
    pub fn read<'a>(&self, cell: &'a [u8], markers: &Markers) -> Cell<'a> {
        match self.mark.and_then(|mark| number::parse(cell, mark)) {
            Some(value) => Cell::Number(markers.screen(value)),
            None => self.number(cell, markers).unwrap_or_else(|| self.read_text(cell, markers)),
        }
    }

    fn number(&self, cell: &[u8], markers: &Markers) -> Option<Cell<'static>> {
        let value = match self.mark {
            Some(mark) => number::parse(cell, mark)?,
            None if memchr::memchr2(b'.', b',', cell).is_none() => {
                number::parse(cell, DecimalMark::Point)?
            }
            None => match DecimalMark::BOTH.map(|mark| number::parse(cell, mark)) {
                [Some(_), Some(_)] if self.points_may_group || cell.contains(&b',') => {
                    return Some(Cell::Ambiguous);
                }
                [point, comma] => point.or(comma)?,
            },
        };
        Some(Cell::Number(markers.screen(value)))
    }

    fn read_text<'a>(&self, cell: &'a [u8], markers: &Markers) -> Cell<'a> {
        let text = text(cell);
        if markers.is_gap(&text) {
            return Cell::Number(f64::NAN);
        }
        let quantity = number::split_unit(&text).filter(|&(_, unit)| unit == self.unit);
        let number = quantity.and_then(|(amount, _)| self.number(amount.as_bytes(), markers));
        number.unwrap_or(Cell::Text(text))
    }
}
