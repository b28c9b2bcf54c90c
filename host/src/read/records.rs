//! Text cut into records of cells, in bounded memory and with exact line numbers.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use csv_core::ReadRecordResult;

use super::cell;
use super::delimiter::Delimiter;
use crate::error::{MAX_COLUMNS, MAX_LINE_BYTES, Problem};

/// One row of a file.
#[derive(Clone, Debug, Default)]
pub struct Record {
    text: Vec<u8>,
    cells: Vec<Range<usize>>,
    /// The line on which it starts, from 1.
    pub line: u64,
    pub is_comment: bool,
    /// How many blank records stand directly above it.
    pub blanks_above: u64,
}

impl Record {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// The cell at `position` without blanks around it; empty past the end of the row.
    #[inline]
    pub fn cell(&self, position: usize) -> &[u8] {
        self.cells.get(position).map_or(&[], |span| self.text[span.clone()].trim_ascii())
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|position| self.cell(position))
    }

    /// The memory that it takes, roughly.
    pub fn size(&self) -> usize {
        self.text.len() + size_of_val(self.cells.as_slice())
    }
}

pub struct Records<R> {
    reader: BufReader<R>,
    delimiter: Delimiter,
    parser: csv_core::Reader,
    /// The current line, which always ends in `\n`.
    line: Vec<u8>,
    lines_read: u64,
    after_carriage_return: bool,
    ends: Vec<usize>,
}

impl<R: Read> Records<R> {
    pub fn new(reader: R, delimiter: Delimiter) -> Self {
        Self {
            reader: BufReader::with_capacity(1 << 16, reader),
            delimiter,
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter.byte()).build(),
            line: Vec::new(),
            lines_read: 0,
            after_carriage_return: false,
            ends: Vec::new(),
        }
    }

    /// Reads the next record that is not blank. False at the end.
    pub fn read(&mut self, record: &mut Record) -> Result<bool, Problem> {
        record.blanks_above = 0;
        while self.read_any(record)? {
            if !record.cells().all(<[u8]>::is_empty) {
                return Ok(true);
            }
            record.blanks_above += 1;
        }
        Ok(false)
    }

    fn read_any(&mut self, record: &mut Record) -> Result<bool, Problem> {
        if !self.read_line()? {
            return Ok(false);
        }
        self.begin(record);
        let line = record.line;
        while !self.feed(record)? {
            if record.text.len() > MAX_LINE_BYTES || !self.read_line()? {
                return Err(Problem::UnclosedQuote { line });
            }
        }
        Ok(true)
    }

    /// Cuts one line that did not come from the reader, if it is a whole record.
    pub fn split_alone(&mut self, line: &[u8]) -> Option<Record> {
        let mut record = Record::default();
        self.line = [line, b"\n"].concat();
        self.parser.reset();
        self.begin(&mut record);
        self.feed(&mut record).ok()?.then_some(record)
    }

    fn begin(&mut self, record: &mut Record) {
        record.text.clear();
        record.cells.clear();
        record.line = self.lines_read;
        let start = self.line.trim_ascii_start();
        record.is_comment = start.starts_with(b"#") && !cell::starts_with_error_code(start);
        if record.is_comment {
            self.line.retain(|&byte| byte != b'"');
        }
    }

    /// Adds the current line to `record`. False if it ends inside quotation marks.
    fn feed(&mut self, record: &mut Record) -> Result<bool, Problem> {
        if self.delimiter == Delimiter::Blanks {
            self.line.iter_mut().filter(|byte| **byte == b'\t').for_each(|tab| *tab = b' ');
        }
        if self.ends.len() < self.line.len() {
            self.ends.resize(self.line.len(), 0);
        }
        let is_plain = record.line == self.lines_read && memchr::memchr(b'"', &self.line).is_none();
        let (ended, is_whole) =
            if is_plain { (self.cut_plain(record), true) } else { self.cut_quoted(record) };

        // A plain line still has its delimiters.
        let mut next = record.cells.last().map_or(0, |last| last.end);
        let ends = self.ends[..ended].iter();
        record.cells.extend(
            ends.map(|&end| std::mem::replace(&mut next, end + usize::from(is_plain))..end),
        );
        if self.delimiter == Delimiter::Blanks {
            record.cells.retain(|span| !span.is_empty());
        }
        if record.len() > MAX_COLUMNS {
            return Err(Problem::TooManyColumns { line: record.line });
        }
        Ok(is_whole)
    }

    /// Finds the ends of the cells of a line without quotation marks, and counts them. With no
    /// branch to mispredict, this is much faster than the parser.
    fn cut_plain(&mut self, record: &mut Record) -> usize {
        std::mem::swap(&mut record.text, &mut self.line);
        let (delimiter, ends, mut count) = (self.delimiter.byte(), self.ends.as_mut_slice(), 0);
        for (at, &byte) in record.text.iter().enumerate() {
            ends[count] = at;
            count += usize::from(byte == delimiter);
        }
        count + 1
    }

    /// As [`cut_plain`](Self::cut_plain), and says whether the record is complete.
    fn cut_quoted(&mut self, record: &mut Record) -> (usize, bool) {
        let filled = record.text.len();
        record.text.resize(filled + self.line.len(), 0);
        let (result, _, written, ended) =
            self.parser.read_record(&self.line, &mut record.text[filled..], &mut self.ends);
        record.text.truncate(filled + written);
        (ended, result == ReadRecordResult::Record)
    }

    /// Reads up to the next LF, CRLF or CR. False at the end.
    fn read_line(&mut self) -> Result<bool, Problem> {
        self.line.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            if std::mem::take(&mut self.after_carriage_return) && buffer.starts_with(b"\n") {
                self.reader.consume(1);
                continue;
            }
            if buffer.is_empty() && self.line.is_empty() {
                return Ok(false);
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.line.extend_from_slice(&buffer[..length]);
            self.after_carriage_return = buffer.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if self.line.len() > MAX_LINE_BYTES {
                return Err(Problem::LineTooLong { line: self.lines_read + 1 });
            }
            if end.is_some() || length == 0 {
                self.line.push(b'\n');
                self.lines_read += 1;
                return Ok(true);
            }
        }
    }
}
