//! Fits from running sums, in the device's precision, against the host's.

use smolfit::{Choice, Method, PenaltyKind};
use smolfit_core::descent::{Rule, Settings};
use smolfit_core::linear::{Line, RunningSums, encoded_len};
use smolfit_core::model::Linear;
use smolfit_core::penalty::Penalty;
use smolfit_core::{FitError, Model};
use smolfit_tests::{assert_close, table};

use super::*;

/// Six inputs, of which the first is a pressure far from zero; the first and third matter.
fn stream(rows: usize, seed: u64) -> Matrix {
    let rows = correlated((rows, 6), 0.5, &[2.0, 0.0, -1.0], 0.3, seed);
    let offset = |column| if column == 0 { 101_325.0 } else { 0.0 };
    Matrix::from_fn(rows.rows(), 7, |i, j| f64::from((rows[(i, j)] + offset(j)) as f32))
}

fn sums(rows: &Matrix) -> RunningSums<f32, 6> {
    let mut sums = RunningSums::new();
    for row in rows.map(|value| value as f32).iter_rows() {
        sums.push(row[..6].try_into().unwrap(), row[6]).unwrap();
    }
    sums
}

fn slopes(line: &Line<f32, 6>) -> [f64; 6] {
    line.coefficients().map(f64::from)
}

#[test]
fn fits_match_the_host() {
    let rows = stream(500, 1);
    let (sums, table) = (sums(&rows), table(&rows));
    let problem = sums.problem().unwrap();
    let groups = [2, 3];
    for (penalty, kind) in [
        (Penalty::Ridge, PenaltyKind::Ridge),
        (Penalty::Lasso, PenaltyKind::Lasso),
        (Penalty::ElasticNet { alpha: 0.5 }, PenaltyKind::ElasticNet),
        (Penalty::GroupLasso { groups: &groups }, PenaltyKind::GroupLasso),
        (Penalty::ExclusiveLasso { groups: &groups }, PenaltyKind::ExclusiveLasso),
        (Penalty::Linf, PenaltyKind::Linf),
    ] {
        let mut options = Options::builder().penalty(kind).lambda(Choice::Value(20.0));
        if matches!(kind, PenaltyKind::GroupLasso | PenaltyKind::ExclusiveLasso) {
            let group = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
            options = options.groups([group(&["x3", "x5", "x4"]), group(&["x2", "x1"])]);
        }
        let line = problem.penalised(penalty, 20.0).unwrap();
        assert_close(&slopes(&line), &coefficients(&train(&table, options)), 1e-3);
    }

    let settings = Settings { rule: Rule::Gradient, momentum: 0.5, step_size: Some(0.1) };
    let options = Options::builder().method(Method::Gradient).steps(30);
    let host = train(&table, options.step_size(0.1).momentum(0.5));
    assert_close(
        &slopes(&problem.descend(settings, 30, None).unwrap()),
        &coefficients(&host),
        1e-4,
    );
}

#[test]
fn held_out_sums_choose_the_inputs() {
    let unseen = stream(150, 3);
    let (fitted, held_out) = (sums(&stream(600, 2)), sums(&unseen));
    let problem = fitted.problem().unwrap();
    let line = problem.select(Penalty::Lasso, &held_out).unwrap();
    assert!(line.selected().eq([0, 2]), "{line:?}");
    let descended =
        problem.descend(Settings::new(Rule::Coordinate), 5000, Some(&held_out)).unwrap();
    assert_close(&slopes(&descended), &[2.0, 0.0, -1.0, 0.0, 0.0, 0.0], 0.1);

    assert_eq!(line.write(&mut [0; encoded_len(2) - 1]).ok(), None);
    let mut buffer = [0; encoded_len(2)];
    let model = Model::<Linear>::load(line.write(&mut buffer).unwrap()).unwrap();
    let squared_error = |row: &[f64]| {
        let mut output = [0.0];
        let _ = model.predict(&[row[0] as f32, row[2] as f32], &mut output, &mut []).unwrap();
        (f64::from(output[0]) - row[6]).powi(2)
    };
    let measured = unseen.iter_rows().map(squared_error).sum::<f64>() / 150.0;
    assert_close(&[held_out.mean_squared_error(&line).into()], &[measured], 1e-4);
    assert!(measured < 0.12);
}

#[test]
fn bad_samples_change_nothing_and_long_streams_stay_accurate() {
    let mut sums = RunningSums::<f32, 2>::new();
    assert_eq!(sums.problem().err(), Some(FitError::TooFewRows { needed: 2 }));
    for step in 0.. {
        let input = (step * 37 % 101) as f32 * 0.1;
        if sums.push([input, 0.1], 1000.0 + 2.0 * input) == Err(FitError::Full) {
            break;
        }
        if step == 9 {
            for bad in [f32::NAN, f32::INFINITY, 1e30] {
                assert_eq!(sums.push([bad, 0.1], 1.0), Err(FitError::NotFinite));
            }
        }
    }
    assert_eq!(sums.len(), 1 << 18);
    let line = sums.problem().unwrap().penalised(Penalty::Ridge, 0.0).unwrap();
    let [slope, constant] = line.coefficients().map(f64::from);
    assert_close(&[slope, constant, f64::from(line.intercept()) / 10.0], &[2.0, 0.0, 100.0], 2e-3);
}
