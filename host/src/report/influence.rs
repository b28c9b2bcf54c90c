//! How much each input matters, and in what way. Both come from predictions alone, so they mean
//! the same for every family.

use maud::{Markup, html};

use super::accuracy::MOST_TARGETS;
use super::chart::{COLOURS, Chart, Mark};
use super::page::{charts, table};
use super::survey::Survey;
use crate::data::Variable;
use crate::math::Matrix;
use crate::text::{rounded, widened};

/// The most important inputs get a chart each.
const MOST_CHARTS: usize = 12;
/// An effect is the mean over this many rows, at this many values of the input.
const AVERAGED_ROWS: usize = 128;
const STEPS: usize = 41;
/// The rows whose own curves are drawn behind the mean.
const SINGLE_ROWS: usize = 12;
/// Shuffling reads inputs² numbers for each row, and stays within about this many.
const SHUFFLING_WORK: usize = 200_000_000;

pub fn section(survey: &Survey<'_>) -> Markup {
    let importances = importances(survey);
    // An autoencoder's outputs follow its inputs, so its latents say more than effects would.
    let has_effects = survey.model.codec().is_none();
    html! {
        h2 { "Inputs" }
        p {
            "An input's importance is how far predictions move, as a root mean square, when its values are swapped between rows. "
            "Inputs that are strongly correlated can each seem to matter more than they do together."
        }
        @if has_effects {
            p {
                "Its effect is the mean prediction as it alone sweeps its training range. The faint lines are single rows, moved to the same level: "
                "where they part, it interacts with other inputs."
            }
        }
        @for (target, variable) in survey.targets.iter().enumerate().take(MOST_TARGETS) {
            @let ranking = ranking(survey, &importances, target);
            @if survey.targets.len() > 1 { h3 { (variable.label("")) } }
            (importance_table(survey, &ranking, variable))
            @if has_effects {
                (charts(ranking.iter().take(MOST_CHARTS).flat_map(|(input, _)| effect(survey, input, target))))
                @for (input, _) in ranking.iter().take(MOST_CHARTS).filter(|(input, _)| !input.levels.is_empty()) {
                    (level_table(survey, input, target))
                }
            }
        }
    }
}

/// For each input and then each target, the root mean square change under a shuffle.
fn importances(survey: &Survey<'_>) -> Matrix {
    let width = survey.sample[0].inputs.len();
    let rows = survey.rows((SHUFFLING_WORK / width.pow(2)).max(16));
    let (before, mut shuffled) = (survey.model.predict_rows(&rows).outputs, rows.clone());
    let mut importances = Matrix::zeros(0, before.columns());
    for input in &survey.inputs {
        // The rows are in a random order already, so each can take its neighbour's value.
        let copy_from = |shuffled: &mut Matrix<f32>, shift: usize| {
            for row in 0..rows.rows() {
                let source = &rows.row((row + shift) % rows.rows())[input.columns.clone()];
                shuffled.row_mut(row)[input.columns.clone()].copy_from_slice(source);
            }
        };
        copy_from(&mut shuffled, 1);
        let after = survey.model.predict_rows(&shuffled).outputs;
        copy_from(&mut shuffled, 0);
        let change = |target| {
            let changes =
                before.column(target).zip(after.column(target)).map(|(a, b)| f64::from(a - b));
            mean(changes.map(|change| change * change)).sqrt()
        };
        importances.push_row(&(0..before.columns()).map(change).collect::<Vec<_>>());
    }
    importances
}

/// The mean of those `values` that did not overflow.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let finite = values.filter(|value| value.is_finite());
    let (sum, count) = finite.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

fn ranking<'a>(
    survey: &'a Survey<'_>,
    importances: &Matrix,
    target: usize,
) -> Vec<(&'a Variable, f64)> {
    let mut ranking: Vec<_> = survey.inputs.iter().zip(importances.column(target)).collect();
    ranking.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranking
}

fn importance_table(
    survey: &Survey<'_>,
    ranking: &[(&Variable, f64)],
    target: &Variable,
) -> Markup {
    let (model, most) = (survey.model.core(), ranking[0].1.max(f64::MIN_POSITIVE));
    let rows = ranking.iter().map(|&(input, importance)| {
        let span = model.envelope().inputs[input.columns.start];
        let range = match input.levels.is_empty() {
            true => {
                format!("{} to {}", shown(span.low, input.origin), shown(span.high, input.origin))
            }
            false => {
                input.levels.iter().map(|(label, _)| label.as_str()).collect::<Vec<_>>().join(", ")
            }
        };
        let bar = html! { meter value=(format!("{:.3}", importance / most)) {} };
        vec![html! { (input.label("")) }, html! { (range) }, html! { (rounded(importance)) }, bar]
    });
    table(&["Input", "Training range", &target.label("Importance, in "), ""], rows)
}

/// A model's number in the file's units.
fn shown(value: f32, origin: f64) -> f64 {
    widened(value) + origin
}

/// The predictions of `target` for `rows`, with each row's `input` set to `values`.
fn predict_with(
    survey: &Survey<'_>,
    rows: &mut Matrix<f32>,
    input: &Variable,
    values: &[f32],
    target: usize,
) -> Vec<f64> {
    (0..rows.rows())
        .for_each(|row| rows.row_mut(row)[input.columns.clone()].copy_from_slice(values));
    let outputs = survey.model.predict_rows(rows).outputs;
    outputs.column(target).map(|output| f64::from(output) + survey.targets[target].origin).collect()
}

/// The partial dependence on a number.
fn effect(survey: &Survey<'_>, input: &Variable, target: usize) -> Option<Chart> {
    input.levels.is_empty().then_some(())?;
    let mut rows = survey.rows(AVERAGED_ROWS);
    let at = |value: f32| {
        (f64::from(value) + input.origin, predict_with(survey, &mut rows, input, &[value], target))
    };
    let sweep: Vec<(f64, Vec<f64>)> = survey.sweep(input.columns.start, STEPS).map(at).collect();
    let (title, y) =
        (format!("Effect of {}", input.name), survey.targets[target].label("predicted "));
    let mut chart = Chart::new(title, input.label(""), y);
    let means = sweep.iter().map(|(x, outputs)| (*x, mean(outputs.iter().copied())));
    let level = mean(means.clone().map(|(_, mean)| mean));
    for row in 0..rows.rows().min(SINGLE_ROWS) {
        let shift = level - mean(sweep.iter().map(|(_, outputs)| outputs[row]));
        let faint = plotters::style::RGBColor(185, 212, 232);
        chart = chart.with(
            "",
            Mark::Guide,
            faint,
            sweep.iter().map(|(x, outputs)| (*x, outputs[row] + shift)),
        );
    }
    Some(chart.with("", Mark::Line, COLOURS[0], means))
}

/// The partial dependence on a column of categories.
fn level_table(survey: &Survey<'_>, input: &Variable, target: usize) -> Markup {
    let mut rows = survey.rows(AVERAGED_ROWS);
    let levels = input.levels.iter().map(|(label, column)| {
        let values: Vec<f32> =
            input.columns.clone().map(|at| f32::from(Some(at) == *column)).collect();
        let mean = mean(predict_with(survey, &mut rows, input, &values, target).into_iter());
        vec![label.clone(), rounded(mean)]
    });
    table(
        &[&format!("Effect of {}", input.name), &survey.targets[target].label("Mean predicted ")],
        levels,
    )
}
