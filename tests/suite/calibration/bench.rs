//! The figures of the calibration benchmark, held to their limits.

use smolfit::Matrix;
use smolfit_tests::*;

use super::{is_monotone, trained, worst_by};

fn holds_its_figures(flags: &str) {
    let textbook = std::fs::read_to_string(shared("bench/textbook.csv")).unwrap();
    let (mut ratios, mut cautions, mut covered) = (Vec::new(), Vec::new(), 0);
    for line in textbook.lines().skip(1) {
        let [case, sensor, kind, best, ..] = line.split(',').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let [rows, truth] = [format!("{case}.csv"), format!("{sensor}.truth.csv")]
            .map(|name| read_csv(shared("bench").join(name)));
        let trained = trained(&rows, flags);
        let (model, targets) = (&trained.model, truth.column(truth.columns() - 1));
        let range =
            targets.clone().fold(f64::MIN, f64::max) - targets.clone().fold(f64::MAX, f64::min);
        let (worst, floor) = match kind {
            "relative" => (worst_by(model, &truth, f64::abs), 2e-3),
            _ => (worst_by(model, &truth, |_| 1.0), 1e-4 * range),
        };
        let ratio = (worst + floor) / (best.parse::<f64>().unwrap() + floor);
        assert!(ratio <= 4.0, "{case} has a ratio of {ratio}");
        ratios.push(ratio);

        let predicted = predictions(model, &truth);
        assert!(truth.columns() > 2 || is_monotone(&predicted), "{case} is wavy");
        assert_eq!(trained.held_out.is_empty(), rows.rows() == 5, "{case}");
        if let Some(printed) = trained.held_out.first() {
            covered += usize::from(coverage(&trained.model, &truth) >= 0.8);
            cautions.push(printed.rmse / rmse(model, &truth));
        }
    }
    let ratio = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    cautions.sort_by(f64::total_cmp);
    assert_eq!((ratios.len(), cautions.len()), (46, 38));
    assert!(ratio <= 0.55, "the ratio is {ratio}");
    assert!(10 * covered >= 9 * cautions.len(), "{covered} are covered");
    assert!(cautions[18].midpoint(cautions[19]) <= 5.0, "{cautions:?}");
}

/// The share of `rows` that the model's interval holds.
pub fn coverage(model: &smolfit::Model, rows: &Matrix) -> f64 {
    let envelope = *model.core().envelope();
    let (output, relative) = (envelope.outputs[0], envelope.relative(0));
    let (rmse, interval) = relative
        .map_or((output.rmse().unwrap(), output.interval().unwrap()), |own| {
            (own.rmse, own.interval)
        });
    assert!(interval <= 3.0 * rmse, "±{interval} for an RMSE of {rmse}");
    let pairs = predictions(model, rows).into_iter().zip(rows.column(rows.columns() - 1));
    let held = pairs.filter(|&(predicted, target)| {
        (predicted - target).abs() <= envelope.interval_at(0, predicted as f32).unwrap().into()
    });
    held.count() as f64 / rows.rows() as f64
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn with_no_flags() {
    holds_its_figures("");
}

#[test]
#[ignore = "needs SMOLFIT_SHARED"]
fn in_one_kibibyte() {
    holds_its_figures("--budget 1KiB");
}
