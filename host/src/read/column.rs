//! Collects one column's cells, then decides what the column is.

use super::{cell, number};
use crate::error::{MAX_LEVELS, Problem};

const INDEX_NAMES: [&str; 20] = [
    "", "index", "idx", "id", "i", "n", "no", "nr", "num", "number", "row", "rows", "rowid",
    "rownames", "obs", "sample", "record", "line", "seq", "unnamed",
];

/// Whether `heading` is what people call a column of row numbers: `Index`, `Sample no.`, `#`.
pub fn is_index_name(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    let mut words = heading.split(|character: char| !character.is_alphabetic());
    words.all(|word| INDEX_NAMES.contains(&word))
}

/// A column while it is being read.
#[derive(Default)]
pub struct Collector {
    /// One value for each row: NaN for gaps and for text.
    values: Vec<f64>,
    /// The distinct texts, until there are too many for categories.
    levels: Vec<String>,
    /// The row and the level of each text.
    labels: Vec<(u32, u8)>,
    texts: usize,
    /// What to say if this is a column of numbers after all.
    first_fault: Option<Problem>,
}

/// What a column turned out to be.
pub enum Content {
    /// NaN stands for a gap.
    Numbers(Vec<f64>),
    /// The levels in order, and each row's index among them, or NaN.
    Categories(Vec<String>, Vec<f64>),
    /// Nothing to learn from, with the reason.
    Unusable(&'static str),
    /// Numbers, with something among them that is none.
    Faulty(Problem),
}

pub const DATES: &str = "holds dates or times";
pub const EMPTY: &str = "is empty";
pub const CONSTANT: &str = "never changes";

impl Collector {
    #[inline]
    pub fn push_number(&mut self, value: f64) {
        self.values.push(value);
    }

    pub fn push_text(&mut self, text: &str, fault: impl FnOnce() -> Problem) {
        if self.first_fault.is_none() && !cell::is_none(text) {
            self.first_fault = Some(fault());
        }
        if self.levels.len() <= MAX_LEVELS {
            let level = self.levels.iter().position(|level| level == text).unwrap_or_else(|| {
                self.levels.push(text.to_owned());
                self.levels.len() - 1
            });
            self.labels.push((self.values.len() as u32, level as u8));
        }
        self.texts += 1;
        self.values.push(f64::NAN);
    }

    /// Makes room for more rows, where a plain `push` would abort for lack of memory.
    pub fn reserve(&mut self, rows: usize) -> Result<(), Problem> {
        self.values.try_reserve(rows).map_err(|_| Problem::OutOfMemory)
    }

    /// `is_chosen` says that the user asked for this column, so that rare categories are meant.
    pub fn finish(mut self, is_chosen: bool) -> Content {
        let Some(fault) = self.first_fault.take() else {
            return Content::of_numbers(self.values);
        };
        let numbers = self.values.iter().filter(|value| !value.is_nan()).count();
        let mostly = |is_so: fn(&str) -> bool| {
            self.levels.iter().filter(|level| is_so(level)).count() * 2 > self.levels.len()
        };
        let is_varied = self.levels.len() > MAX_LEVELS
            || !is_chosen && self.levels.len() > (self.texts / 2).max(3);

        if numbers * 3 >= self.texts {
            Content::Faulty(fault)
        } else if mostly(cell::is_date_or_time) {
            Content::Unusable(DATES)
        } else if if is_varied { mostly(number::resembles_number) } else { numbers > 0 } {
            Content::Faulty(fault)
        } else if is_varied || !is_chosen && self.texts * 2 < self.values.len() {
            Content::Unusable("holds free text")
        } else if self.levels.len() == 1 {
            Content::Unusable(CONSTANT)
        } else {
            self.into_categories()
        }
    }

    fn into_categories(mut self) -> Content {
        let mut sorted = self.levels.clone();
        sorted.sort();
        let rank = |level| sorted.partition_point(|other| other < level) as f64;
        let ranks: Vec<_> = self.levels.iter().map(rank).collect();
        for (row, level) in self.labels {
            self.values[row as usize] = ranks[usize::from(level)];
        }
        Content::Categories(sorted, self.values)
    }
}

impl Content {
    pub fn of_numbers(values: Vec<f64>) -> Self {
        if values.iter().any(|value| value.is_finite()) {
            Self::Numbers(values)
        } else {
            Self::Unusable(EMPTY)
        }
    }
}

/// Whether all finite `values` are the same.
pub fn is_constant(values: &[f64]) -> bool {
    let mut finite = values.iter().filter(|value| value.is_finite());
    let first = finite.next();
    finite.all(|value| Some(value) == first)
}

/// Whether `values` step by 1 from 0 or 1.
pub fn is_counter(values: &[f64]) -> bool {
    [0, 1].into_iter().any(|first| values.iter().zip(first..).all(|(&v, n)| v == f64::from(n)))
}
