//! What training tells the user about the rows.

use crate::data::{Data, Schema};
use crate::math::{percentile, summaries};
use crate::text::rounded;

/// That the rows numbered `outliers` were left out.
pub(super) fn outliers(outliers: &[usize]) -> String {
    const SHOWN: usize = 5;
    let rows: Vec<String> = outliers.iter().take(SHOWN).map(|row| (row + 1).to_string()).collect();
    format!(
        "took the robust route, as held-out error is lower so: the fit and its error leave out gross outliers in the target ({} in all; usable row {}{})",
        outliers.len(),
        rows.join(", "),
        if outliers.len() > SHOWN { ", …" } else { "" }
    )
}

/// That some inputs' ranges dwarf where most of their values lie. Only the learned kernel warps its
/// inputs; to any other model, most rows then look alike in them.
pub(super) fn lopsided_inputs(data: &Data, schema: &Schema) -> Option<String> {
    const LOPSIDED: f64 = 200.0;
    const PROBES: usize = 1001;
    let columns = summaries(&data.inputs).zip(schema.input_names()).enumerate();
    let mut lopsided = columns.filter_map(|(input, (summary, name))| {
        let values = data.inputs.column(input).step_by(data.rows().div_ceil(PROBES));
        let bulk = percentile(values.clone(), 90) - percentile(values, 10);
        let ratio = (summary.high - summary.low) / bulk;
        (bulk > 0.0 && ratio > LOPSIDED).then_some((name, ratio))
    });
    let (name, ratio) = lopsided.next()?;
    let others = match lopsided.count() {
        0 => String::new(),
        count => format!(" (and {count} more like it)"),
    };
    Some(format!(
        "the range of {name:?}{others} is {} times that of its middle 80%, which costs this model accuracy; correct its extreme values, or give it the logarithm",
        rounded(ratio.round())
    ))
}
