//! No bytes make the reader panic, and what it accepts is sound.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use smolfit::table::{Rows, Schema, Wanted};

use super::*;

const PIECES: [&str; 32] = [
    "1", "2", "0", "3.5", "4,25", "1e308", "-200", "1.234", "inf", "NA", "x", "y", "é", "V", "−",
    "12:30", ",", ",", ",", ";", "\t", " ", "|", "\n", "\n", "\n", "\r", "\"", "#", "Total",
    "\u{feff}", "\0",
];
const SAMPLE: &str =
    "Run 1\nn;t;batch;y\n;s;;V\n1;0,5;A;2 V\n2;1,5;B;n/a\n3;2,5;B;4 V\n4;3;A;7 V\n";

fn stream(bytes: &[u8], schema: &Schema) {
    for wanted in [Wanted::Inputs, Wanted::InputsAndTargets] {
        if let Ok(mut rows) = Rows::open(&source(bytes), schema, wanted, &[]) {
            while let Ok(Some(batch)) = rows.next_batch(3) {
                assert_eq!(batch.inputs.columns(), schema.input_names().len());
            }
        }
    }
}

fn exercise(bytes: &[u8]) {
    stream(bytes, &Schema::unnamed(1, 1));
    if let Ok(Table { schema, inputs, targets, .. }) =
        table::read(&source(bytes), &Selection::default())
    {
        assert_eq!(inputs.rows(), targets.rows());
        assert!(inputs.as_slice().iter().chain(targets.as_slice()).all(|value| value.is_finite()));
        let (input_labels, target_labels) = schema.encode();
        let decoded =
            Schema::decode(&input_labels, &target_labels, inputs.columns(), targets.columns());
        assert_eq!(decoded.unwrap(), schema);
        stream(bytes, &schema);
    }
}

fn damaged(original: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    vec(any::<(Index, u8)>(), 1..4).prop_map(move |changes| {
        let mut bytes = original.clone();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_bytes(bytes in vec(any::<u8>(), 0..200)) {
        exercise(&bytes);
    }

    #[test]
    fn numbers_are_rounded_correctly(whole in -99_999_999..99_999_999, fraction in 1000..99_999_999) {
        let text = format!("{whole}.{fraction}");
        let value = read(format!("x,y\n1,{text}\n2,0\n")).targets[(0, 0)];
        prop_assert_eq!(value, text.parse::<f64>().unwrap());
    }

    #[test]
    fn jumbled_tables(pieces in vec(select(&PIECES[..]), 0..60)) {
        exercise(pieces.concat().as_bytes());
    }

    #[test]
    fn damaged_tables(bytes in damaged(SAMPLE.into())) {
        exercise(&bytes);
    }

    #[test]
    fn damaged_workbooks(bytes in damaged(formats::workbook(&[("Log", "x,y\n1,2\n3,5")]))) {
        exercise(&bytes);
    }

    #[test]
    fn damaged_labels(labels in damaged(read(SAMPLE).schema.encode().0)) {
        if let Ok(schema) = Schema::decode(&labels, &[], 3, 1) {
            stream(SAMPLE.as_bytes(), &schema);
        }
    }
}
