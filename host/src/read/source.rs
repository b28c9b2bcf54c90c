//! Where a table's bytes come from, and turning them into UTF-8.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::delimiter::Delimiter;
use super::{DecimalMark, workbook};
use crate::error::{MAX_LINE_BYTES, MAX_LINES, Problem};
use crate::text;

/// How much of a file its encoding and its delimiter are judged by.
const SAMPLE_BYTES: usize = 1 << 16;
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";

/// A table to read: a file, standard input, or bytes in memory.
#[derive(Clone, Debug)]
pub struct Source {
    name: PathBuf,
    bytes: Option<Arc<[u8]>>,
    sheet: Option<String>,
    pub(super) decimal_mark: Option<DecimalMark>,
}

/// A source as UTF-8 text.
pub(super) struct Text {
    pub reader: Box<dyn Read + Send>,
    pub delimiter: Delimiter,
    /// The format, in words.
    pub description: String,
}

impl Source {
    /// The file at `path`, or standard input if that is `-`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { name: path.into(), bytes: None, sheet: None, decimal_mark: None }
    }

    /// The contents of a file. Messages call it `name`.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self { bytes: Some(bytes.as_ref().into()), ..Self::new(name) }
    }

    /// Chooses a workbook's sheet. With `None` it is the one with the most numbers.
    #[must_use]
    pub fn with_sheet(self, sheet: Option<String>) -> Self {
        Self { sheet, ..self }
    }

    /// Settles what `1,234` means. With `None` the file's other numbers do.
    #[must_use]
    pub fn with_decimal_mark(self, decimal_mark: Option<DecimalMark>) -> Self {
        Self { decimal_mark, ..self }
    }

    /// The name without its folders, which are not for a report's readers.
    #[doc(hidden)]
    pub fn file_name(&self) -> String {
        match self.name.file_name() {
            Some(name) if !self.is_stdin() => name.display().to_string(),
            _ => "standard input".into(),
        }
    }

    /// The CRC-32 of the bytes, as zip has it, unless they can be read only once.
    pub(crate) fn checksum(&self) -> Option<u32> {
        (self.bytes.is_some() || (!self.is_stdin() && self.name.is_file())).then_some(())?;
        let (mut reader, mut hasher) = (BufReader::new(self.raw().ok()?), crc32fast::Hasher::new());
        while let bytes @ [_, ..] = reader.fill_buf().ok()? {
            let length = bytes.len();
            hasher.update(bytes);
            reader.consume(length);
        }
        Some(hasher.finalize())
    }

    fn is_stdin(&self) -> bool {
        self.bytes.is_none() && self.name.as_os_str() == "-"
    }

    fn raw(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match &self.bytes {
            Some(bytes) => Box::new(Cursor::new(Arc::clone(bytes))),
            None if self.is_stdin() => Box::new(io::stdin()),
            None => Box::new(File::open(&self.name)?),
        })
    }

    pub(super) fn open(&self) -> Result<Text, Problem> {
        let (sample, rest) = sampled(self.raw()?)?;
        if sample.starts_with(ZIP_SIGNATURE) {
            let (csv, sheet) = workbook::to_csv(rest, self.sheet.as_deref())?;
            let description = format!("sheet {}", text::quoted(&sheet));
            return Ok(Text { reader: Box::new(csv), delimiter: Delimiter::COMMA, description });
        }
        if let Some(sheet) = &self.sheet {
            return Err(Problem::NotAWorkbook { name: text::quoted(sheet) });
        }

        let encoding = csv_nose::detect_encoding(whole_lines(&sample)).name;
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Encoding::for_label(encoding.as_bytes()))
            .strip_bom(true)
            .build(rest);
        let (sample, reader) = sampled(decoder)?;
        if sample.iter().filter(|&&byte| byte < b'\t').count() * 20 > sample.len() {
            return Err(Problem::NotText);
        }
        let delimiter = Delimiter::detect(whole_lines(&sample));
        let description = format!("{encoding} text separated by {delimiter}");
        Ok(Text { reader: Box::new(reader), delimiter, description })
    }

    /// Counts the lines of a large file without parsing it, so that one past the limits is refused
    /// at once. Stops at the limit. Small files and pipes count as 0.
    pub(super) fn count_lines(&self) -> io::Result<u64> {
        let is_large = |file: std::fs::Metadata| file.is_file() && file.len() > MAX_LINES;
        if self.is_stdin() || self.bytes.is_some() || !is_large(self.name.metadata()?) {
            return Ok(0);
        }
        let mut reader = BufReader::with_capacity(SAMPLE_BYTES, self.raw()?);
        let (mut lines, mut unbroken) = (0, 0);
        while lines <= MAX_LINES && unbroken <= 4 * MAX_LINE_BYTES {
            let chunk = reader.fill_buf()?;
            let (length, found) = (chunk.len(), memchr::memchr_iter(b'\n', chunk).count());
            if length == 0 {
                break;
            }
            lines += found as u64;
            unbroken = if found == 0 { unbroken + length } else { 0 };
            reader.consume(length);
        }
        Ok(lines)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_stdin() { f.write_str("standard input") } else { self.name.display().fmt(f) }
    }
}

/// The start of `reader`, and a reader that still yields all of it.
fn sampled<R: Read>(mut reader: R) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut sample = Vec::with_capacity(SAMPLE_BYTES);
    reader.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    Ok((sample.clone(), Cursor::new(sample).chain(reader)))
}

/// Drops the line, and with it any character, that the end of the sample cut in two.
fn whole_lines(sample: &[u8]) -> &[u8] {
    if sample.len() < SAMPLE_BYTES {
        return sample;
    }
    let end = memchr::memrchr2(b'\n', b'\r', sample);
    &sample[..end.or_else(|| sample.iter().rposition(u8::is_ascii)).unwrap_or(0)]
}
