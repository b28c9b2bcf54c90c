//! Later files, read through a model's schema.

use smolfit::table::{Rows, Schema, Wanted};

use super::*;

const TRAINING: &str = "a,batch,b,y\n1,A,10,5\n2,B,30,6\n3,A,20,8\n";

/// Every row's inputs and targets, as text so that NaN compares.
fn stream(schema: &Schema, wanted: Wanted, text: &str) -> String {
    let run = || {
        let mut rows = Rows::open(&source(text), schema, wanted, &[])?;
        let mut all = Vec::new();
        while let Some(batch) = rows.next_batch(2)? {
            let both = batch.inputs.iter_rows().zip(batch.targets.iter_rows());
            all.extend(both.map(|(inputs, targets)| [inputs, targets].concat()));
        }
        Ok(format!("{all:?}").replace(".0", ""))
    };
    run().unwrap_or_else(|error: table::TableError| error.to_string())
}

#[test]
fn columns_are_matched_by_name() {
    let schema = read(TRAINING).schema;
    let inputs = |text| stream(&schema, Wanted::Inputs, text);
    assert_eq!(inputs("b;extra;batch;A\n7,5;?!;B;4\n"), "[[4, 0, 1, 7.5]]");
    assert_says(&inputs("a,batch\n1,A\n"), &["no column \"b\""]);
    assert_says(&inputs("a,batch,b\n1,A,2\n1,C,2\n"), &["line 3", "\"C\"", "\"A\", \"B\""]);
    assert_says(&inputs("a,batch,b\n12.5x,A,2\n"), &["line 2, column 1"]);
    assert_eq!(inputs("a,batch,b\n"), "[]");
    assert_says(&stream(&schema, Wanted::InputsAndTargets, "a,batch,b\n1,A,2\n"), &["\"y\""]);
}

#[test]
fn columns_without_names_are_matched_by_position() {
    let target_first = Selection { targets: strings(&["y"]), ..Selection::default() };
    let schema = read_with("y,a,b\n5,1,10\n6,2,30\n", &target_first).schema;
    assert_eq!(stream(&schema, Wanted::Inputs, "9,1,2\n"), "[[1, 2]]");
    assert_eq!(stream(&schema, Wanted::Inputs, "1,2\n"), "[[1, 2]]");
    assert_eq!(stream(&schema, Wanted::InputsAndTargets, "9,1,2\n"), "[[1, 2, 9]]");
    assert_says(&stream(&schema, Wanted::Inputs, "1,2,3,4\n"), &["add a header"]);

    let counted = read("index,x,y\n1,5,2\n2,7,3\n").schema;
    assert_says(&stream(&counted, Wanted::Inputs, "1,2\n"), &["add a header"]);
    assert_eq!(stream(&Schema::unnamed(2, 1), Wanted::Inputs, "p,q,r\n1,2,3\n"), "[[1, 2]]");
}

#[test]
fn every_row_comes_out() {
    let markers = Selection { missing: strings(&["-200"]), ..Selection::default() };
    let schema = read_with(TRAINING, &markers).schema;
    assert_eq!(
        stream(&schema, Wanted::Inputs, "a,batch,b\nn/a,A,1\n1,,-200.0\ninf,B,\n"),
        "[[NaN, 1, 0, 1], [1, NaN, NaN, NaN], [inf, 0, 1, NaN]]"
    );
    let single = read("x,y\n1,2\n3,5\n").schema;
    for text in ["x\n1.5\n\n\"\"\n4\n\n", "x\n1,5\nNA\n\n4\n", "1.5\n\nNaN\n4"] {
        assert_eq!(stream(&single, Wanted::Inputs, text), "[[1.5], [NaN], [NaN], [4]]", "{text}");
    }
    let long = file("x", 100, |i| format!("{i},5"));
    assert!(stream(&single, Wanted::Inputs, &long).ends_with("[99.5]]"));
    assert_eq!(stream(&single, Wanted::Inputs, "NA\n4\n"), "[[NaN], [4]]");
    assert_eq!(stream(&single, Wanted::Inputs, "x\nNA\nNA\n4\n"), "[[NaN], [NaN], [4]]");
}

#[test]
fn pruned_inputs_are_not_needed() {
    let schema = read(TRAINING).schema.keep_inputs(&[2, 3]);
    assert_eq!(schema.input_names(), ["batch=B", "b"]);
    assert_eq!(stream(&schema, Wanted::Inputs, "batch,b\nA,1\nB,2\n"), "[[0, 1], [1, 2]]");
    assert_says(&stream(&schema, Wanted::Inputs, "batch,b\nC,1\n"), &["\"C\""]);
}

#[test]
fn origins_and_units_apply_again() {
    let schema = read("time,y\n1700000000,1 V\n1700000060,2 V\n").schema;
    let both = |text| stream(&schema, Wanted::InputsAndTargets, text);
    assert_eq!(both("time,y\n1700000001,3 V\n1700000002,4\n"), "[[1, 3], [2, 4]]");
    assert_says(&both("time,y\n1700000001,3 mV\n"), &["3 mV"]);
}
