//! Each limit, and one past it.

use smolfit::internal::{MAX_COLUMNS, MAX_LEVELS, MAX_LINE_BYTES, MAX_LINES};

use super::*;

#[test]
fn columns() {
    let wide =
        |columns: usize| format!("1{}\n2{}\n", ",1".repeat(columns - 1), ",3".repeat(columns - 1));
    assert_eq!(read(wide(MAX_COLUMNS).replacen('1', "5", 1)).inputs.columns(), MAX_COLUMNS - 1);
    assert_says(&refusal(wide(MAX_COLUMNS + 1)), &["line 1", "16384 columns"]);
}

#[test]
fn line_length() {
    let long = |bytes: usize| format!("x,y\n1,2\n3,{}4\n", " ".repeat(bytes - 3));
    assert_eq!(read(long(MAX_LINE_BYTES)).targets.as_slice(), [2., 4.]);
    assert_says(&refusal(long(MAX_LINE_BYTES + 1)), &["line 3", "1048576 bytes"]);
}

#[test]
fn lines() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.csv");
    std::fs::write(&path, "1,2\n".repeat(MAX_LINES as usize + 1)).unwrap();
    let error = table::read(&Source::new(path), &Selection::default()).unwrap_err();
    assert_says(&error.to_string(), &["12000000 lines"]);
}

#[test]
fn levels() {
    let text = |levels: usize| file("kind,y", 400, |i| format!("k{},{i}", i % levels));
    let chosen = Selection { inputs: strings(&["kind"]), ..Selection::default() };
    assert_eq!(read_with(text(MAX_LEVELS), &chosen).inputs.columns(), MAX_LEVELS);
    assert_says(&refusal_with(text(MAX_LEVELS + 1), &chosen), &["\"kind\"", "64 categories"]);
}
