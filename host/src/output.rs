//! Writing files so that a failure loses nothing.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Replaces the file at `path` with `contents`, whole or not at all.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents).map_err(Error::file(path))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A rename would put a plain file in the place of a device or a pipe, and of a link.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, contents);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let mut file = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(&path), |temporary| fs::File::create_new(temporary))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(contents)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

/// A line of column names for a CSV file. A name that a spreadsheet would run as a formula gets the
/// leading apostrophe that keeps it text.
pub fn csv_header(names: &[String]) -> String {
    let as_text = |name: &String| match name.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{name}"),
        false => name.clone(),
    };
    let mut line = Vec::new();
    csv::Writer::from_writer(&mut line)
        .write_record(names.iter().map(as_text))
        .expect("writing to memory works");
    String::from_utf8_lossy(&line).into_owned()
}
