//! Numbers, names and lists as people read them.

/// `value` to four significant digits, for people to read.
pub fn rounded(value: f64) -> String {
    let magnitude = value.abs();
    if magnitude == 0.0 || !magnitude.is_finite() {
        value.to_string()
    } else if (1e-4..1e9).contains(&magnitude) {
        let text = format!("{value:.*}", (3 - magnitude.log10().floor() as i32).max(0) as usize);
        if text.contains('.') {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        } else {
            text
        }
    } else {
        format!("{value:.3e}")
    }
}

/// The `f64` that prints as `value` does, so that the `f32` nearest 0.1 still shows as 0.1.
pub fn widened(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::from(value))
}

/// Suggests the nearest of `names`, or lists them when none is near.
pub(crate) fn hint(names: &[String], mistyped: &str) -> String {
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
pub(crate) fn quoted(text: &str) -> String {
    format!("{:?}", shortened(text))
}

/// The first few of `names`, quoted.
pub(crate) fn list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 12;
    abridged(names.into_iter().map(|name| quoted(name.as_ref())), SHOWN)
}

/// The first `most` of `items`, and how many others there are: "a, b and 3 more".
pub fn abridged(mut items: impl Iterator<Item = String>, most: usize) -> String {
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        others => format!("{shown} and {others} more"),
    }
}

/// "1 row", "2 rows".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
