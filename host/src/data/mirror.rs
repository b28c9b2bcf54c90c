//! Columns for a model that rebuilds its own inputs.

use super::schema::{Column, Kind};
use super::{Schema, Table};
use crate::error::Notice;

impl Table {
    /// The table whose targets are its inputs. Categories cannot be targets, so they are left out,
    /// and the notices say only that.
    pub(crate) fn mirrored(&self) -> Self {
        let is_number = |column: &Column| !matches!(column.kind, Kind::Categories(_));
        let owners = self.schema.inputs.iter().flat_map(|column| vec![column; column.span()]);
        let kept: Vec<usize> =
            (0..).zip(owners).filter(|(_, owner)| is_number(owner)).map(|(at, _)| at).collect();
        let mut schema = self.schema.keep_inputs(&kept);
        schema.targets = schema.inputs.clone();

        let left_out = self.schema.inputs.iter().filter(|column| !is_number(column));
        let names: Vec<String> = left_out.map(|column| column.name.clone()).collect();
        let notice = (!names.is_empty()).then_some(Notice::CategoriesNotEncoded { names });
        let inputs = self.inputs.select_columns(&kept);
        Self { schema, targets: inputs.clone(), inputs, notices: notice.into_iter().collect() }
    }
}

impl Schema {
    /// The schema of a file of plain numbers under these headings.
    pub(crate) fn of_inputs(names: Vec<String>) -> Self {
        let mut schema = Self { has_header: true, ..Self::unnamed(names.len(), 0) };
        schema.inputs.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        schema
    }
}
