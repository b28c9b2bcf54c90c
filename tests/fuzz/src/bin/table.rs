//! Any bytes as a data file: read for training, then streamed through the schema that results.

#![no_main]

use smolfit::table::{self, Rows, Schema, Selection, Source, Wanted};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let source = Source::from_bytes("fuzz", data);
    let schema = table::read(&source, &Selection::default()).map(|table| {
        let values = table.inputs.as_slice().iter().chain(table.targets.as_slice());
        assert!(values.into_iter().all(|value| value.is_finite()));
        table.schema
    });
    let schema = schema.unwrap_or_else(|_| Schema::unnamed(1, 1));
    if let Ok(mut rows) = Rows::open(&source, &schema, Wanted::InputsAndTargets, &[]) {
        while let Ok(Some(_)) = rows.next_batch(64) {}
    }
});
