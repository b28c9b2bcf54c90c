//! One table, saved in many ways.

use std::io::{Cursor, Write};

use smolfit::table::DecimalMark;

use super::*;

const HEADER: &str = "volts,température,kPa\n";
const ROWS: &str = "0.5,-20,1013.25\n1.25,3.5,998\n2,40,1250.5\n3.75,18.5,1100\n";

fn clean() -> String {
    format!("{HEADER}{ROWS}")
}

#[track_caller]
fn assert_same_numbers(bytes: impl AsRef<[u8]>) -> Table {
    let (table, text) = (read(&bytes), String::from_utf8_lossy(bytes.as_ref()));
    assert_eq!(table.inputs.as_slice(), [0.5, -20., 1.25, 3.5, 2., 40., 3.75, 18.5], "{text}");
    assert_eq!(table.targets.as_slice(), [1013.25, 998., 1250.5, 1100.], "{text}");
    table
}

#[track_caller]
fn assert_same(bytes: impl AsRef<[u8]>) {
    let (schema, text) =
        (assert_same_numbers(&bytes).schema, String::from_utf8_lossy(bytes.as_ref()));
    assert_eq!(schema.input_names(), ["volts", "température"], "{text}");
    assert_eq!(schema.target_names(), ["kPa"], "{text}");
}

#[test]
fn delimiters_line_ends_and_decimal_marks() {
    for delimiter in [",", ", ", ";", " ; ", "\t", "|", " ", "   ", " \t", "\t\t"] {
        for end in ["\n", "\r\n", "\r", "\n\n"] {
            for mark in [".", ","].into_iter().filter(|mark| !delimiter.contains(mark)) {
                let save =
                    |text: &str| text.replace(',', delimiter).replace('.', mark).replace('\n', end);
                assert_same(save(&clean()));
                assert_same(save(&clean()).trim_end());
                assert_same_numbers(save(ROWS));
            }
        }
    }
}

#[test]
fn two_columns_of_integers_are_not_decimals() {
    for top in ["x,y", "Run 4\nx,y", "7,1"] {
        for sign in ["", "-"] {
            let table = read(file(top, 100, |i| {
                format!("{i},{}{}", if i % 9 == 0 { sign } else { "" }, i * 7)
            }));
            assert_eq!(
                table.targets.as_slice().last().map(|last| last.abs()),
                Some(693.0),
                "{top}"
            );
        }
    }
}

#[test]
fn the_first_notice_says_how_the_file_was_read() {
    let table = read(format!("Run 4\n{}", clean().replace(',', ";").replace('.', ",")));
    assert_says(
        &table.notices[0].to_string(),
        &["semicolons", "decimal commas", "line 2", "4 rows", "kPa"],
    );
}

#[test]
fn encodings() {
    let marked = format!("\u{feff}{}", clean());
    assert_same(&marked);
    assert_same(clean().chars().map(|character| character as u8).collect::<Vec<_>>());
    assert_same(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_same(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    assert_says(&refusal([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3]), &["save it as CSV"]);
}

#[test]
fn titles_units_comments_and_totals() {
    let above = [
        "",
        "Oven test, 3 May\n\n",
        "Oven test,,\n,,\n",
        "Run 5, lab A, Monday\n",
        "sep=,\n",
        "# logger v2; \"beta\n# a,b,c\n",
        "Operator,Ann\nRate,100\nChannels,3\nGain,2\nRange,10\nFilter,50\n",
        "Rate,100,\nGain,2,4\n\n",
        "Inputs,,Output\n",
    ];
    let between = [
        "",
        "V,°C,kPa\n",
        "[V],[degC],[-]\n",
        ",°C,\n",
        ",-,-\n",
        "-----,-----,-----\n",
        "# start\n",
    ];
    let below = ["", "\n\n", ",,\n", "Total,42,4361.75\n", "End of log\n", "# stopped\n"];
    for (above, between) in above.iter().flat_map(|a| between.iter().map(move |b| (a, b))) {
        for below in below {
            assert_same(format!("{above}{HEADER}{between}{ROWS}{below}"));
        }
    }
    assert_same(format!("# {HEADER}{ROWS}"));
    assert_same(format!("# {HEADER}{ROWS}").replace(',', " "));
    assert_same(clean().replace("998\n", &format!("998\n# restart\n{HEADER}")));
    assert_same(clean().replace('\n', ",,\n"));
    assert_same(format!("{HEADER}{}", ROWS.replace('\n', ",\n")));
    assert_same_numbers(format!("Oven test\n{ROWS}"));
    assert_same_numbers(format!("0,1,2\n0.5,-20.0,1013.25\n{}", ROWS.split_once('\n').unwrap().1));
}

#[test]
fn settings_above_two_columns_are_not_data() {
    let table = read("Operator,Ann\nRate,100\nseconds,level\ns,V\n1,5\n2,7\n3,8\n4,8.5\n");
    assert_eq!(table.schema.input_names(), ["seconds"]);
    assert_eq!(table.targets.as_slice(), [5., 7., 8., 8.5]);
}

#[test]
fn numbers_may_be_names() {
    let table = read("400,410,protein\n0.1,0.2,12\n0.3,0.1,13\n0.2,0.4,11\n");
    assert_eq!(table.schema.input_names(), ["400", "410"]);
    assert_eq!(table.inputs.rows(), 3);
}

#[test]
fn numbers_as_people_write_them() {
    let with_pressures = |[a, b, c]: [&str; 3]| {
        clean().replace(',', ";").replace("1013.25", a).replace("1250.5", b).replace("1100", c)
    };
    assert_same(with_pressures(["1,013.25", "1,250.5", "1,100"]));
    assert_same(with_pressures(["1.013,25", "1.250,5", "1.100"]));
    assert_same(with_pressures(["1 013.25", "1\u{a0}250.5", "1'100"]));
    assert_same(with_pressures(["+1.01325E3", "\"1250.5\"", "1100 # checked"]));
    assert_same(clean().replace('-', "−"));
    assert_same(format!("{HEADER}{}", ROWS.replace('\n', " kPa\n")));
    assert_same(format!(
        "\"{}\"",
        clean().trim().replace(',', "\",\"").replace('\n', "\"\n\"").replace('.', ",")
    ));
}

#[test]
fn ambiguous_numbers_need_the_decimal_mark() {
    let text = "x;y\n1;1,234\n2;2,500\n3;999\n";
    assert_says(&refusal(text), &["line 2", "1,234", "--decimal"]);
    for (mark, first) in [(DecimalMark::Point, 1234.0), (DecimalMark::Comma, 1.234)] {
        let source = source(text).with_decimal_mark(Some(mark));
        assert_eq!(table::read(&source, &Selection::default()).unwrap().targets[(0, 0)], first);
    }
    assert_eq!(read("x;y\n1;1,234e0\n2;2,500e0\n").targets.as_slice(), [1.234, 2.5]);
    assert_eq!(read("Rig 4; run 2\nx y\n1 7,5\n2 3,5\n").targets.as_slice(), [7.5, 3.5]);
    assert_eq!(read("x,y\n1,1.234\n2,2.500\n").targets.as_slice(), [1.234, 2.5]);
}

#[test]
fn faults_are_reported_with_their_place() {
    for end in ["\n", "\r\n", "\r"] {
        let with = |from, to| {
            refusal(format!("# log\n\n{}", clean().replace(from, to)).replace('\n', end))
        };
        assert_says(&with("3.5", "12.5x"), &["data.csv", "line 5, column 2", "12.5x"]);
        assert_says(&with("-20", "ERR"), &["line 4, column 2", "ERR"]);
        assert_says(&with(",998", ""), &["line 5", "column 3"]);
        assert_says(&with(",1013.25", ""), &["line 4", "column 3"]);
        assert_says(&with(",1100", ""), &["line 7", "column 3"]);
        assert_says(&with("998", "998,5"), &["line 5, column 4"]);
        assert_says(&with("998", "\"998"), &["line 5", "quotation mark"]);
    }
    assert_says(&refusal(ROWS.replace("-20", "12.5x")), &["line 1, column 2"]);
    assert_says(&refusal("x,y\n1,5,2,5\n3,5,4,25\n"), &["line 2"]);
    let warming_up = "clock,x,y\n12:00,ERR,wait\n12:01,1,2\n12:02,2,3\n";
    assert_says(&refusal(warming_up), &["line 2, column 3"]);
    for empty in ["", "\n\n", HEADER, "# nothing\n"] {
        assert_says(&refusal(empty), &["no rows"]);
    }
}

/// An xlsx workbook whose sheets hold the given comma-separated cells, from B2 on.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        zip.start_file(name, stored).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let relation = |id, kind, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#)
    };
    let (mut names, mut relations) = (String::new(), String::new());
    for (id, (name, text)) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        relations += &relation(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
        let mut rows = String::new();
        for (line, row) in text.lines().zip(2..) {
            let cells =
                line.split(',').zip('B'..).map(|(cell, column)| match cell.parse::<f64>() {
                    Ok(_) => format!(r#"<c r="{column}{row}"><v>{cell}</v></c>"#),
                    Err(_) => {
                        format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#)
                    }
                });
            rows += &format!(r#"<row r="{row}">{}</row>"#, cells.collect::<String>());
        }
        let xml = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        add(&format!("xl/worksheets/sheet{id}.xml"), xml);
    }
    let root = relation(0, "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>"));
    add(
        "xl/workbook.xml",
        format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>"#),
    );
    zip.finish().unwrap().into_inner()
}

#[test]
fn workbooks() {
    let bytes = workbook(&[
        ("Cover", "a,b\n1,2\n3,oops\n5,6"),
        ("Log", &format!("Oven test\n{}", clean())),
    ]);
    assert_same(&bytes);
    let sheet = |name: &str| {
        let source = source(&bytes).with_sheet(Some(name.to_owned()));
        table::read(&source, &Selection::default()).unwrap_err().to_string()
    };
    assert_says(&sheet("Cover"), &["line 4, column 3", "oops"]);
    assert_says(&sheet("Logs"), &["did you mean \"Log\""]);
}
