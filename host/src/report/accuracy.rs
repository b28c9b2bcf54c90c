//! How far the predictions are from the measurements.

use maud::{Markup, html};
use smolfit_core::Coverage;

use super::chart::{COLOURS, Chart, GREY, Mark, Point};
use super::page::{charts, grouped, table};
use super::survey::{Reading, Survey};
use crate::text::rounded;

/// Further targets have their row in the table, and no charts.
pub const MOST_TARGETS: usize = 6;

pub fn section(survey: &Survey<'_>) -> Markup {
    let model = survey.model.core();
    let or_dash = |value: Option<String>| value.unwrap_or_else(|| "–".into());
    let rows = survey.evaluation.targets.iter().enumerate().map(|(target, score)| {
        let output = model.envelope().outputs[target];
        let percent = if score.relative_rmse.is_some() { "%" } else { "" };
        vec![
            survey.targets[target].label(""),
            rounded(score.rmse)
                + &score
                    .relative_rmse
                    .map(|share| format!(" ({}%)", rounded(100.0 * share)))
                    .unwrap_or_default(),
            or_dash(output.rmse().map(|rmse| rounded(rmse.into()))),
            or_dash(score.r2.is_finite().then(|| format!("{:.4}", score.r2))),
            format!("{}, on line {}", rounded(score.max_error), survey.worst[target].line),
            or_dash(
                survey.interval(target).map(|interval| format!("±{}{percent}", rounded(interval))),
            ),
            or_dash(score.interval_coverage.map(|share| format!("{:.1}%", 100.0 * share))),
        ]
    });
    let header = [
        "Target",
        "RMSE",
        "RMSE expected in training",
        "R²",
        "Worst error",
        "90% interval",
        "Rows within it",
    ];
    html! {
        h2 { "Accuracy" }
        p { "If the model was trained on these rows they flatter it, and the RMSE expected in training is the figure to trust." }
        (table(&header, rows))
        @if survey.sample.len() < survey.evaluation.rows {
            p { "The table covers every row. The charts show " (grouped(survey.sample.len())) " drawn at random, and the worst." }
        }
        @if survey.targets.len() > MOST_TARGETS {
            p { "The first " (MOST_TARGETS) " targets have charts." }
        }
        @for target in 0..survey.targets.len().min(MOST_TARGETS) {
            @if survey.targets.len() > 1 { h3 { (survey.targets[target].label("")) } }
            (charts(target_charts(survey, target)))
        }
    }
}

fn target_charts(survey: &Survey<'_>, target: usize) -> [Chart; 4] {
    let (variable, interval) = (&survey.targets[target], survey.interval(target));
    let is_relative = survey.model.core().envelope().relative(target).is_some();
    let measured = |row: &Reading| row.measured[target] + variable.origin;
    let predicted = |row: &Reading| f64::from(row.predicted[target]) + variable.origin;

    // Dots over the line on which a perfect model would put them, and the interval around that.
    let scatter = |chart: Chart, place: &dyn Fn(&Reading) -> Point, slope: f64| {
        let rows = || survey.shown(target);
        let ends =
            [f64::min, f64::max].map(|end| rows().map(|row| place(row).0).fold(f64::NAN, end));
        let guide = |shift: Option<f64>| {
            let unit = move |x: f64| if is_relative && slope > 0.0 { x.abs() / 100.0 } else { 1.0 };
            shift.into_iter().flat_map(move |shift| ends.map(|x| (x, slope * x + shift * unit(x))))
        };
        let dots = |coverage| rows().filter(move |row| row.coverage == coverage).map(place);
        chart
            .with("", Mark::Dots, COLOURS[0], dots(Coverage::InRange))
            .with("out of the training range", Mark::Dots, COLOURS[1], dots(Coverage::OutOfRange))
            .with("", Mark::Guide, COLOURS[6], guide(Some(0.0)))
            .with("90% interval", Mark::Guide, GREY, guide(interval))
            .with("", Mark::Guide, GREY, guide(interval.map(|interval| -interval)))
    };
    let against = Chart::new(
        "Predicted against measured",
        variable.label("measured "),
        variable.label("predicted "),
    )
    .logarithmic([survey.spans_decades(target); 2]);
    let residual = survey.residual_label(target);
    let by_value =
        Chart::new("Residuals: measured − predicted", variable.label("predicted "), &residual)
            .logarithmic([survey.spans_decades(target), false]);
    let by_line = Chart::new("Residuals through the file", "line of the file", &residual);

    let mut errors: Vec<f64> =
        survey.sample.iter().map(|row| survey.residual(row, target).abs()).collect();
    errors.sort_by(f64::total_cmp);
    let shares = errors
        .iter()
        .zip(1..)
        .map(|(&error, rank)| (error, 100.0 * f64::from(rank) / errors.len() as f64));
    let coverage =
        Chart::new("Coverage of the interval", format!("± {residual}"), "rows within (%)")
            .with("these rows", Mark::Line, COLOURS[0], [(0.0, 0.0)].into_iter().chain(shares))
            .with(
                "the model's promise",
                Mark::Rings,
                COLOURS[1],
                interval.map(|interval| (interval, 90.0)),
            );
    [
        scatter(against, &|row| (measured(row), predicted(row)), 1.0),
        scatter(by_value, &|row| (predicted(row), survey.residual(row, target)), 0.0),
        scatter(by_line, &|row| (row.line as f64, survey.residual(row, target)), 0.0),
        coverage,
    ]
}
