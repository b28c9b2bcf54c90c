//! Finding columns by name, and quoting users' text in messages.

use std::collections::{HashMap, HashSet};

use super::Problem;

/// The name of a column that has none, from its position counted from 0.
pub fn unnamed(position: usize) -> String {
    format!("x{}", position + 1)
}

/// Names every column, and no two alike: a second `T` becomes `T_2`.
pub fn distinct(headings: &[String]) -> Vec<String> {
    let mut taken: HashSet<String> = headings.iter().cloned().collect();
    let mut copies = HashMap::new();
    let mut names = Vec::with_capacity(headings.len());
    for (position, heading) in headings.iter().enumerate() {
        let base = if heading.is_empty() { unnamed(position) } else { heading.clone() };
        let copy = copies.entry(base.clone()).or_insert(1);
        let mut name = base.clone();
        let is_first = *copy == 1 && !heading.is_empty();
        while !is_first && !taken.insert(name.clone()) {
            *copy = (*copy).max(2);
            name = format!("{base}_{copy}");
            *copy += 1;
        }
        *copy = (*copy).max(1 + usize::from(is_first));
        names.push(name);
    }
    names
}

/// The position of `name`: an exact match, or the only one that differs just in case.
pub fn find(names: &[String], name: &str) -> Result<usize, Problem> {
    let exact = names.iter().position(|candidate| candidate == name);
    let loose = || {
        let name = name.trim().to_lowercase();
        let mut matches = (0..names.len()).filter(|&at| names[at].to_lowercase() == name);
        matches.next().filter(|_| matches.next().is_none())
    };
    exact.or_else(loose).ok_or_else(|| no_such_column(names, name))
}

pub fn no_such_column(names: &[String], name: &str) -> Problem {
    Problem::NoSuchColumn { name: quoted(name), hint: hint(names, name) }
}

/// Suggests the nearest of `names`, or lists them when none is near.
pub fn hint(names: &[String], mistyped: &str) -> String {
    let comparable = |name: &str| shortened(name).to_lowercase();
    let mistyped = comparable(mistyped);
    let likeness = |name: &str| {
        let name = comparable(name);
        let edits = strsim::normalized_damerau_levenshtein(&name, &mistyped);
        if name.starts_with(&mistyped) { edits.max(0.6) } else { edits }
    };
    let scored = names.iter().rev().map(|name| (likeness(name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= 0.5 => {
            format!("did you mean {}?", quoted(nearest))
        }
        _ => format!("the file has {}", list(names)),
    }
}

fn shortened(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` in quotation marks, short, and with nothing that a terminal would act on.
pub fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text))
}

/// The first few of `names`, quoted.
pub fn list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        others => format!("{} and {others} more", shown.join(", ")),
    }
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
