//! The pieces that the report's sections share.

use maud::{Markup, Render, html};

use super::chart::Chart;

/// A table. Its first column is set to the left, as is any cell in a `span`.
pub fn table<Cell: Render>(header: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) -> Markup {
    html! {
        div.table { table {
            tr { @for name in header { th scope="col" { (name) } } }
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        } }
    }
}

/// Charts, as many to a line as fit.
pub fn charts(charts: impl IntoIterator<Item = Chart>) -> Markup {
    html! { div.charts { @for chart in charts { (chart) } } }
}

/// A count with its thousands set apart.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
