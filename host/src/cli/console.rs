//! Results go to standard output; progress and notices go to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use smolfit::Notice;

use crate::spelling::with_flags;

/// Prints a result. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(text: &str) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", harmless(text))?)
}

/// Prints a result as one JSON object.
pub fn print_json(object: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string_pretty(object)?)?)
}

/// Prints lines of a label and its text, with the texts aligned.
pub fn print_fields(fields: &[(&str, String)]) -> anyhow::Result<()> {
    let width = fields.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    fields.iter().try_for_each(|(label, text)| print(format!("{label:width$}  {text}").trim_end()))
}

/// Prints rows of cells, with the columns aligned.
pub fn print_table(rows: &[Vec<String>]) -> anyhow::Result<()> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<usize> = (0..).map_while(width).collect();
    rows.iter().try_for_each(|row| {
        let cells: Vec<String> =
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        print(cells.join("  ").trim_end())
    })
}

/// Prints notices.
pub fn notify(notices: &[Notice]) {
    notices.iter().for_each(|notice| tell("note", notice));
}

/// Prints a line of some `kind` to standard error, if anyone is listening.
pub fn tell(kind: &str, message: &dyn Display) {
    let _ = writeln!(io::stderr(), "{kind}: {}", harmless(&with_flags(message)));
}

/// A progress bar that shows only on a terminal, and clears itself when dropped.
pub fn progress_bar() -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{spinner} {msg:32} {wide_bar} {elapsed}")?;
    let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    Ok(bar)
}

/// Does `work`, showing its progress on a [`progress_bar`].
pub fn with_progress<R>(work: impl FnOnce(smolfit::Progress<'_>) -> R) -> anyhow::Result<R> {
    let bar = progress_bar()?;
    Ok(work(&|stage, done, total| {
        bar.set_message(stage.to_owned());
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }))
}

/// `path` without its folders, which are not for a report's readers.
pub fn file_name(path: &Path) -> String {
    smolfit::table::Source::new(path).file_name()
}

/// `path` as it must be typed in a shell.
pub fn typed(path: &Path) -> String {
    let path = path.display().to_string();
    let plain = path.chars().all(|c| c.is_alphanumeric() || "/._-=:%,".contains(c));
    if plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}

/// Column names come from files, and must not steer the terminal.
fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}")
}
