//! What only some families can say of themselves: additive components, and an autoencoder's latents.

use maud::{Markup, html};

use super::accuracy::MOST_TARGETS;
use super::chart::{COLOURS, Chart, Mark};
use super::page::{charts, table};
use super::survey::Survey;
use crate::math::Matrix;
use crate::model::{Codec, Component, Latent};
use crate::text::rounded;

const STEPS: usize = 61;
/// The values of a component's second input, each of which gets a curve.
const CURVES: usize = 5;

pub fn section(survey: &Survey<'_>) -> Markup {
    let findings = survey.model.findings();
    html! {
        @if let Some(parts) = findings.components.filter(|parts| !parts.is_empty()) { (components(survey, &parts)) }
        @if let Some((parts, codec)) = findings.latents.zip(survey.model.codec()) { (latents(survey, &parts, &codec)) }
    }
}

fn row(name: &str, inputs: &[String]) -> Vec<Markup> {
    vec![html! { (name) }, html! { span { (inputs.join(", ")) } }]
}

fn components(survey: &Survey<'_>, parts: &[Component]) -> Markup {
    let drawn = |target| {
        parts
            .iter()
            .zip(1..)
            .flat_map(move |(part, number)| component(survey, part, number, target))
    };
    html! {
        h2 { "Additive components" }
        p {
            "The prediction is a constant plus these terms. Each is drawn as the change from a prediction with every input at the middle "
            "of its range. Where two components share an input, both charts show all of its effect."
        }
        (table(&["Term", "Inputs"], parts.iter().zip(1..).map(|(part, number)| {
            row(&if part.linear { format!("c{number}, linear") } else { format!("f{number}") }, &part.inputs)
        })))
        @if parts.iter().any(|part| part.inputs.len() > 2) { p { "A component of more than two inputs has no chart." } }
        (charts((0..survey.targets.len().min(MOST_TARGETS)).flat_map(drawn)))
    }
}

fn component(survey: &Survey<'_>, part: &Component, number: usize, target: usize) -> Option<Chart> {
    let (model, names) = (survey.model, survey.model.schema().input_names());
    let inputs: Vec<usize> =
        part.inputs.iter().flat_map(|name| names.iter().position(|other| other == name)).collect();
    let (first, second) = match inputs[..] {
        [first] => (first, None),
        [first, second] => (first, Some(second)),
        _ => return None,
    };
    let middle: Vec<f32> =
        model.core().envelope().inputs.iter().map(|span| span.low.midpoint(span.high)).collect();
    let base = model.predict_rows(&Matrix::new(middle.len(), middle.clone())).outputs[(0, target)];
    let label = |input: usize| match survey.variable(input) {
        variable if variable.levels.is_empty() => variable.label(""),
        _ => names[input].clone(),
    };
    let in_units = |input: usize, value: f32| f64::from(value) + survey.variable(input).origin;
    let curve = |held: Option<(usize, f32)>| {
        let mut rows = Matrix::new(middle.len(), middle.repeat(STEPS));
        for (row, value) in survey.sweep(first, STEPS).enumerate() {
            rows[(row, first)] = value;
            held.into_iter().for_each(|(input, value)| rows[(row, input)] = value);
        }
        let outputs = model.predict_rows(&rows).outputs;
        let points = rows.column(first).zip(outputs.column(target));
        points.map(|(x, y)| (in_units(first, x), f64::from(y - base))).collect::<Vec<_>>()
    };

    let title = match part.linear {
        true => format!("c{number}·{}, a linear term", names[first]),
        false => format!("f{number}({})", part.inputs.join(", ")),
    };
    let chart = Chart::new(title, label(first), survey.targets[target].label("change in "));
    let Some(second) = second else {
        return Some(chart.with("", Mark::Line, COLOURS[0], curve(None)));
    };
    let chart = chart.remark(format!("a curve for each value of {}", label(second)));
    Some(survey.sweep(second, CURVES).zip(COLOURS).fold(chart, |chart, (value, colour)| {
        chart.with(
            &rounded(in_units(second, value)),
            Mark::Line,
            colour,
            curve(Some((second, value))),
        )
    }))
}

fn latents(survey: &Survey<'_>, parts: &[Latent], codec: &Codec<'_>) -> Markup {
    let rows = parts.iter().map(|part| row(&part.name, &part.inputs));
    let inputs = survey.rows(usize::MAX);
    let errors = codec.reconstruction_errors(&inputs, &survey.model.predict_rows(&inputs).outputs);
    let lines = survey.sample.iter().map(|row| row.line as f64);
    let limit = [f64::min, f64::max]
        .map(|end| (lines.clone().fold(f64::NAN, end), codec.error_limit().into()));
    let through_file = Chart::new(
        "Reconstruction error through the file",
        "line of the file",
        "error (standard deviations)",
    )
    .with("", Mark::Dots, COLOURS[0], lines.zip(errors.into_iter().map(f64::from)))
    .with("99% of training rows are below", Mark::Guide, COLOURS[1], limit);
    let encoded = codec.encode_rows(&inputs).outputs.map(f64::from);
    let plane = (encoded.columns() > 1).then(|| {
        Chart::new(
            "The rows in the first two latents",
            "z1 (standard deviations)",
            "z2 (standard deviations)",
        )
        .with("", Mark::Dots, COLOURS[0], encoded.column(0).zip(encoded.column(1)))
    });
    html! {
        h2 { "Latents" }
        (table(&["Latent", "Inputs"], rows))
        (charts([through_file].into_iter().chain(plane)))
    }
}
