//! Finding columns by name.

use std::collections::{HashMap, HashSet};

use crate::error::Problem;
use crate::text::{hint, quoted};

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
