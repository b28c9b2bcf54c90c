//! A model's columns as a reader thinks of them: with units, and with categories whole.

use std::ops::Range;

use super::schema::{Column, Kind};

/// One column of a file that a model takes or gives.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    /// Empty if the file does not say.
    pub unit: String,
    pub origin: f64,
    /// The model's inputs, or outputs, that it fills.
    pub columns: Range<usize>,
    /// Its categories if it has any, each with its input unless that was pruned.
    pub levels: Vec<(String, Option<usize>)>,
}

impl Variable {
    /// Describes `columns`, given the unit that the file states for each.
    pub(crate) fn list<'a>(columns: impl Iterator<Item = (&'a Column, &'a str)>) -> Vec<Self> {
        let mut start = 0;
        let describe = |(column, stated): (&Column, &str)| {
            let columns = start..start + column.span();
            start = columns.end;
            let (mut inputs, mut unit, mut levels) = (columns.clone(), stated, Vec::new());
            match &column.kind {
                Kind::Quantity { unit: own, .. } if !own.is_empty() => unit = own,
                Kind::Categories(all) => levels.extend(all.iter().map(|level| {
                    (level.label.clone(), level.is_input.then(|| inputs.next()).flatten())
                })),
                _ => {}
            }
            Self {
                name: column.name.clone(),
                unit: unit.into(),
                origin: column.origin(),
                columns,
                levels,
            }
        };
        columns.map(describe).collect()
    }

    /// Such as `predicted power (kW)`, for the `prefix` `predicted `.
    pub fn label(&self, prefix: &str) -> String {
        match self.unit.as_str() {
            "" => format!("{prefix}{}", self.name),
            unit => format!("{prefix}{} ({unit})", self.name),
        }
    }
}
