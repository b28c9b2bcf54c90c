//! What becomes of each column.

use smolfit::table::Schema;

use super::*;

fn notices(table: &Table) -> String {
    table.notices.iter().map(|notice| format!("{notice}\n")).collect()
}

#[test]
fn rows_with_gaps_are_left_out_and_counted() {
    for gap in ["n/a", "NA", "NaN", "", "null", "None", "#N/A", "#DIV/0!", "-", "inf"] {
        let table = read(format!("x,y\n{gap},1\n2,4\n3,{gap}\n4,16\n5,25\n"));
        assert_eq!(table.inputs.as_slice(), [2., 4., 5.], "{gap}");
        assert_says(&notices(&table), &["2 rows of 5"]);
    }
}

#[test]
fn unused_columns_cost_nothing() {
    let text = "x,spare,y,\n1,,2,\n2,12.5x,4,\n3,7,6,\n";
    let chosen = Selection { inputs: strings(&["x"]), ..Selection::default() };
    let ignoring = Selection { ignore: strings(&["spare"]), ..Selection::default() };
    for selection in [chosen, ignoring] {
        assert_eq!(read_with(text, &selection).targets.as_slice(), [2., 4., 6.]);
    }
}

#[test]
fn markers_stop_the_fit_until_they_are_declared() {
    for marker in ["-200", "-999,9", "9999", "-32768"] {
        let text = file("x;y", 40, |i| match i % 10 {
            3 => format!("{i},5;{marker}"),
            _ => format!("{i},5;{}", 20 + i),
        });
        let value = marker.replace(',', ".");
        assert_says(&refusal(&text), &[&format!("--missing {value}"), "\"y\""]);
        let rows = |missing| {
            read_with(&text, &Selection { missing: strings(&[missing]), ..Selection::default() })
                .inputs
                .rows()
        };
        assert_eq!((rows(&value), rows(marker), rows("none")), (36, 36, 40));
    }
    let wide_range =
        file("x,y", 40, |i| format!("{i},{}", if i % 9 == 0 { -200 } else { i as i32 * 70 }));
    assert_says(&refusal(wide_range), &["--missing -200"]);
    let sweep = file("celsius,y", 60, |i| format!("{},{i}", i as i32 / 2 * 10 - 200));
    assert_eq!(read(sweep).inputs.rows(), 60);
}

#[test]
fn counters_are_no_inputs() {
    let inputs = |name: &str, first: usize| {
        read(file(&format!("{name},x,y"), 5, |i| format!("{},{},{i}", i + first, i * i)))
            .schema
            .input_names()
    };
    for (name, first) in [("Index", 1), ("", 0), ("Unnamed: 0", 0), ("#", 1), ("Sample no.", 1)] {
        assert_eq!(inputs(name, first), ["x"], "{name}");
    }
    assert_eq!(inputs("Date", 20_240_501), ["x"]);
    assert_eq!(read("x,y,Index\n4,5,1\n2,6,2\n").schema.target_names(), ["y"]);
    assert_eq!(inputs("seconds", 0), ["seconds", "x"]);
    assert_eq!(inputs("id", 7), ["id", "x"]);
    assert_eq!(read("index,y\n1,5\n2,6\n3,8\n").schema.input_names(), ["index"]);
    assert_eq!(
        read("\"x\" \"y\"\n\"1\" 5 1\n\"2\" 7 2\n\"3\" 6 4\n").inputs.as_slice(),
        [5., 7., 6.]
    );
}

#[test]
fn constants_dates_and_free_text_are_left_out() {
    let table = read(file("day,clock,fixed,tiny,serial,y,remark", 12, |i| {
        let remark = if i == 4 { "\"door open,\nbriefly\"" } else { "" };
        format!("2024-05-0{},12:{i:02},0.1,{i}e-12,S{i},{i},{remark}", 1 + i / 6)
    }));
    assert_eq!((table.schema.input_names(), table.inputs.rows()), (strings(&["tiny"]), 12));
    assert_eq!(table.schema.target_names(), ["y"]);
    assert_says(&notices(&table), &["\"day\", \"clock\"", "\"fixed\"", "\"serial\", \"remark\""]);
}

#[test]
fn dirty_numbers_never_become_categories() {
    let text = file("x,y", 40, |i| format!("{},{i}", if i < 37 { "ERR" } else { "1.5" }));
    assert_says(&refusal(text), &["line 2, column 1"]);
    let units = file("x,z,y", 40, |i| format!("{i} {},{},{i}", ["V", "mV"][i % 2], i * i));
    assert_says(&refusal(units), &["line 2, column 1"]);
}

#[test]
fn selections_are_checked() {
    let text = "speed,torque,batch,power\n1,5,A,2\n2,3,B,4\n3,4,A,7\n";
    let select = |targets: &[&str], inputs: &[&str]| Selection {
        targets: strings(targets),
        inputs: strings(inputs),
        ..Selection::default()
    };
    let table = read_with(text, &select(&["power", "Speed"], &[]));
    assert_eq!(table.schema.input_names(), ["torque", "batch=A", "batch=B"]);
    assert_eq!(table.targets.row(2), [7., 3.]);
    assert_eq!(read_with(text, &select(&["2"], &[])).schema.target_names(), ["torque"]);
    assert_says(&refusal_with(text, &select(&["troque"], &[])), &["did you mean \"torque\""]);
    assert_says(&refusal_with(text, &select(&["speed"], &["speed"])), &["both"]);
    assert_says(&refusal_with(text, &select(&["batch"], &[])), &["\"batch\"", "--target"]);
    let all = read_with(text, &Selection { no_target: true, ..Selection::default() });
    assert_eq!((all.inputs.columns(), all.targets.columns(), all.targets.rows()), (5, 0, 3));
    assert_says(&refusal("x,y\n1,2\n"), &["at least two rows"]);
}

#[test]
fn repeated_names_are_told_apart() {
    let table = read("T,T,T_2,,y\n1,2,3,7,4\n2,4,1,5,3\n");
    assert_eq!(table.schema.input_names(), ["T", "T_3", "T_2", "x4"]);
}

#[test]
fn origins_keep_what_f32_would_lose() {
    let table = read(file("time,pascals,y", 50, |i| {
        format!("{},{},{i}", 1_700_000_000 + 60 * i, 101_325 + i)
    }));
    assert_eq!(table.schema.input_origins(), [1.7e9, 0.0]);
    assert_eq!(table.inputs.row(2), [120., 101_327.]);
    assert_says(&notices(&table), &["\"time\"", "1700000000", "subtract"]);
    assert_says(&refusal("x,y\n1e39,1\n2,2\n"), &["\"x\"", "f32"]);
}

#[test]
fn labels_keep_their_bytes() {
    let selection = Selection { missing: strings(&["-9"]), ..Selection::default() };
    let schema =
        read_with("x,b,y\n1,A,2V\n2,B,3V\n3,A,5V\n", &selection).schema.keep_inputs(&[0, 2]);
    let inputs = b"\x03\x01\x01\x02-9\x02\x01x\x01\x00\x01b\x02\x02\x02\x01A\x00\x01B\x01";
    let targets = b"\x01\x01y\x03\x01\0\0\0\0\0\0\0\0\x01V";
    assert_eq!(schema.encode(), (inputs.to_vec(), targets.to_vec()));
    assert_eq!(Schema::decode(inputs, targets, 2, 1).unwrap(), schema);
    assert!(Schema::decode(inputs, targets, 3, 1).is_err());
    assert_eq!(Schema::decode(&[], &[], 2, 1).unwrap().input_names(), ["x1", "x2"]);
}
