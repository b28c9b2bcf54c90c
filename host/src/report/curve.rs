//! For one or two inputs: the points, the curve through them, its interval, and the residuals.

use maud::{Markup, html};

use super::accuracy::MOST_TARGETS;
use super::chart::{COLOURS, Chart, GREY, Mark, Point};
use super::page::charts;
use super::survey::{Reading, Survey};
use crate::math::{Matrix, correlation, range};
use crate::text::rounded;

const STEPS: usize = 301;
/// The settings of a second input that get a curve each.
const MOST_CURVES: usize = 5;

pub fn section(survey: &Survey<'_>) -> Markup {
    let is_plain = survey.inputs.iter().all(|input| input.levels.is_empty());
    let has_curve = survey.inputs.len() <= 2 && is_plain && survey.model.codec().is_none();
    html! {
        @if has_curve {
            h2 { "The curve" }
            @for target in 0..survey.targets.len().min(MOST_TARGETS) {
                (charts(View::new(survey, target).charts()))
            }
        }
    }
}

/// One target, along the input that has most to do with it.
struct View<'a> {
    survey: &'a Survey<'a>,
    target: usize,
    input: usize,
    is_logarithmic: bool,
    /// The values of the other input at which curves are drawn. With no other, there is one.
    settings: Vec<f32>,
}

impl<'a> View<'a> {
    fn new(survey: &'a Survey<'a>, target: usize) -> Self {
        let values =
            |input: usize| survey.sample.iter().map(move |row| f64::from(row.inputs[input]));
        let strength = |input| {
            correlation(values(input), survey.sample.iter().map(|row| row.measured[target])).abs()
        };
        let input = usize::from(survey.inputs.len() == 2 && strength(1) > strength(0));
        let span = survey.model.core().envelope().inputs[input];
        let mut settings = vec![0.0];
        if survey.inputs.len() == 2 {
            // Measured values, so that on a grid the curves go through its points.
            let [low, high] = range(values(1 - input));
            let nearest = |step: usize| {
                let wanted = low + (high - low) * step as f64 / (MOST_CURVES - 1) as f64;
                values(1 - input).min_by(|a, b| (a - wanted).abs().total_cmp(&(b - wanted).abs()))
            };
            settings = (0..MOST_CURVES).filter_map(nearest).map(|value| value as f32).collect();
            settings.dedup_by(|next, kept| f64::from(*next - *kept) <= (high - low) / 20.0);
        }
        Self {
            survey,
            target,
            input,
            is_logarithmic: span.low > 0.0 && span.high > 90.0 * span.low,
            settings,
        }
    }

    fn charts(&self) -> [Chart; 2] {
        let (survey, target) = (self.survey, self.target);
        let (along, variable) = (survey.inputs[self.input].label(""), &survey.targets[target]);
        let mut curve = Chart::new("The points and the curve", &along, variable.label(""))
            .logarithmic([self.is_logarithmic, survey.spans_decades(target)]);
        let mut residuals =
            Chart::new("Residuals along the curve", &along, survey.residual_label(target))
                .remark("measured − predicted")
                .logarithmic([self.is_logarithmic, false]);
        let few = if survey.sample.len() <= 100 { Mark::Points } else { Mark::Dots };
        for (index, (&setting, colour)) in self.settings.iter().zip(COLOURS).enumerate() {
            let rows =
                || survey.shown(target).filter(move |row| self.nearest_setting(row) == index);
            let name = match survey.inputs.get(1 - self.input) {
                Some(other) => {
                    format!("{} = {}", other.name, rounded(other.origin + f64::from(setting)))
                }
                None => "the model".into(),
            };
            let [lower, middle, upper] = self.sweep(setting);
            curve = curve
                .with(if index == 0 { "90% interval" } else { "" }, Mark::Guide, GREY, lower)
                .with("", Mark::Guide, GREY, upper)
                .with(&name, Mark::Line, colour, middle)
                .with(
                    "",
                    few,
                    colour,
                    rows().map(|row| (self.x(row), variable.origin + row.measured[target])),
                );
            residuals = residuals.with(
                "",
                few,
                colour,
                rows().map(|row| (self.x(row), survey.residual(row, target))),
            );
        }
        let ends = range(survey.shown(target).map(|row| self.x(row)));
        let level =
            |level: Option<f64>| level.into_iter().flat_map(move |level| ends.map(|x| (x, level)));
        let interval = survey.interval(target);
        let residuals = residuals
            .with("", Mark::Guide, COLOURS[6], level(Some(0.0)))
            .with("90% interval", Mark::Guide, GREY, level(interval))
            .with("", Mark::Guide, GREY, level(interval.map(|interval| -interval)));
        [curve, residuals]
    }

    fn x(&self, row: &Reading) -> f64 {
        self.survey.inputs[self.input].origin + f64::from(row.inputs[self.input])
    }

    fn nearest_setting(&self, row: &Reading) -> usize {
        let other = row.inputs.get(1 - self.input).copied().unwrap_or_default();
        // Numbers that are not negative are ordered as their bits are.
        (0..self.settings.len())
            .min_by_key(|&at| (self.settings[at] - other).abs().to_bits())
            .unwrap_or(0)
    }

    /// The bottom of the interval, the prediction, and the top, across the input's training range.
    fn sweep(&self, setting: f32) -> [Vec<Point>; 3] {
        let (survey, envelope) = (self.survey, *self.survey.model.core().envelope());
        let span = envelope.inputs[self.input];
        let steps: Vec<f32> = match self.is_logarithmic {
            true => (0..STEPS)
                .map(|step| {
                    span.low * (span.high / span.low).powf(step as f32 / (STEPS - 1) as f32)
                })
                .collect(),
            false => survey.sweep(self.input, STEPS).collect(),
        };
        let rows = Matrix::from_fn(STEPS, survey.inputs.len(), |step, input| {
            if input == self.input { steps[step] } else { setting }
        });
        let predicted = survey.model.predict_rows(&rows).outputs;
        let origins = [survey.inputs[self.input].origin, survey.targets[self.target].origin];
        [-1.0, 0.0, 1.0].map(|side: f32| {
            let points = steps.iter().zip(predicted.column(self.target)).filter_map(|(&x, y)| {
                let shift =
                    if side == 0.0 { 0.0 } else { side * envelope.interval_at(self.target, y)? };
                Some((origins[0] + f64::from(x), origins[1] + f64::from(y) + f64::from(shift)))
            });
            points.collect()
        })
    }
}
