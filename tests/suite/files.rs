//! Files as people save them, from bytes to numbers.

mod columns;
mod formats;
mod limits;
mod public;
mod robustness;
mod streaming;

use smolfit::table::{self, Selection, Source, Table};

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

fn source(bytes: impl AsRef<[u8]>) -> Source {
    Source::from_bytes("data.csv", bytes)
}

#[track_caller]
fn read_with(bytes: impl AsRef<[u8]>, selection: &Selection) -> Table {
    let text = String::from_utf8_lossy(bytes.as_ref());
    table::read(&source(&bytes), selection).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Table {
    read_with(bytes, &Selection::default())
}

#[track_caller]
fn refusal_with(bytes: impl AsRef<[u8]>, selection: &Selection) -> String {
    smolfit_tests::with_flags(&table::read(&source(bytes), selection).unwrap_err())
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    refusal_with(bytes, &Selection::default())
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

/// A header, and `count` rows made by `row`.
fn file(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}
