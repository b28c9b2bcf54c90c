//! Public data sets, as their authors saved them.

use std::path::Path;

use super::*;

fn input(name: &str, selection: &Selection) -> Result<Table, table::TableError> {
    let shared = std::env::var_os("SMOLFIT_SHARED").expect("SMOLFIT_SHARED is not set");
    table::read(&Source::new(Path::new(&shared).join("inputs").join(name)), selection)
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn files_have_their_known_shapes() {
    let plain = |name| input(name, &Selection::default()).unwrap();
    for (name, shape) in
        [("concrete.txt", (1030, 8)), ("diabetes.tab.txt", (442, 10)), ("mcycle.csv", (133, 1))]
    {
        let inputs = plain(name).inputs;
        assert_eq!((inputs.rows(), inputs.columns()), shape, "{name}");
    }
    let (european, usual) = (plain("ENB2012_data_eu.csv"), plain("ENB2012_data.csv"));
    assert_eq!(european.schema.input_names()[0], "X1");
    assert_eq!(european.targets, usual.targets);
    let pairs = european.inputs.as_slice().iter().zip(usual.inputs.as_slice());
    assert_eq!(pairs.filter(|(a, b)| a != b).count(), 1);
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn air_quality_needs_its_marker() {
    let sensors = ["PT08.S1(CO)", "PT08.S2(NMHC)", "PT08.S3(NOx)", "PT08.S4(NO2)", "PT08.S5(O3)"];
    let mut selection = Selection {
        targets: strings(&["CO(GT)"]),
        inputs: strings(&[&sensors[..], &["T", "RH", "AH"]].concat()),
        ..Selection::default()
    };
    assert_says(
        &smolfit_tests::with_flags(&input("AirQualityUCI.csv", &selection).unwrap_err()),
        &["--missing -200"],
    );
    selection.missing = strings(&["-200"]);
    assert_eq!(input("AirQualityUCI.csv", &selection).unwrap().inputs.rows(), 7344);
}
