//! What training tells the user about the rows.

use crate::data::{Data, Schema};
use crate::error::Notice;
use crate::math::{percentile, summaries};

/// That some inputs' ranges dwarf where most of their values lie. Only the learned kernel warps its
/// inputs; to any other model, most rows then look alike in them.
pub(super) fn lopsided_inputs(data: &Data, schema: &Schema) -> Option<Notice> {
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
    Some(Notice::LopsidedInputs { name, others: lopsided.count(), ratio })
}
