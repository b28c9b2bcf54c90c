//! Line and scatter charts, as inline SVG.

use maud::{Markup, PreEscaped, Render, html};
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

const SIZE: (u32, u32) = (420, 300);
/// Longer names would run off the chart. Tables and captions give them whole.
const LONGEST_LABEL: usize = 40;

/// Okabe and Ito's colours, which suit colour-blind readers.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
pub const GREY: RGBColor = RGBColor(130, 138, 150);

pub type Point = (f64, f64);

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Dots,
    /// Larger dots, for when they are few.
    Points,
    Line,
    /// A line with a dot at each point.
    Beads,
    /// A thin line, to read others against.
    Guide,
    /// A ring around each point.
    Rings,
}

struct Series {
    name: String,
    mark: Mark,
    colour: RGBColor,
    points: Vec<Point>,
}

/// A chart with its caption and legend.
pub struct Chart {
    title: String,
    remark: String,
    labels: [String; 2],
    logarithmic: [bool; 2],
    series: Vec<Series>,
}

impl Chart {
    pub fn new(title: impl Into<String>, x: impl Into<String>, y: impl Into<String>) -> Self {
        let labels = [x.into(), y.into()];
        Self {
            title: title.into(),
            remark: String::new(),
            labels,
            logarithmic: [false; 2],
            series: Vec::new(),
        }
    }

    /// Adds a line under the title.
    pub fn remark(self, remark: impl Into<String>) -> Self {
        Self { remark: remark.into(), ..self }
    }

    /// Says which of x and y are logarithmic. Call it before [`with`](Self::with).
    pub fn logarithmic(self, logarithmic: [bool; 2]) -> Self {
        Self { logarithmic, ..self }
    }

    /// Adds the `points` that can be drawn. An empty `name` stays out of the legend.
    pub fn with(
        mut self,
        name: &str,
        mark: Mark,
        colour: RGBColor,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        let place =
            |axis: usize, value: f64| if self.logarithmic[axis] { value.log10() } else { value };
        let placed = points.into_iter().map(|(x, y)| (place(0, x), place(1, y)));
        let points: Vec<Point> = placed.filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        if !points.is_empty() {
            self.series.push(Series { name: name.into(), mark, colour, points });
        }
        self
    }

    fn svg(&self) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = Axis::spanning(points().map(|point| point.0), self.logarithmic[0]);
        let y = Axis::spanning(points().map(|point| point.1), self.logarithmic[1]);
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(8)
            .margin_left(6)
            .margin_bottom(3)
            .margin_right(6 + 4 * x.longest_tick())
            .x_label_area_size(46)
            .y_label_area_size(36 + 8 * y.longest_tick())
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .x_desc(shortened(&self.labels[0]))
            .y_desc(shortened(&self.labels[1]))
            .label_style(("sans-serif", 16))
            .axis_style(GREY)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GREY.mix(0.2))
            .draw()?;
        for Series { mark, colour, points, .. } in &self.series {
            let (width, dot) = match mark {
                Mark::Dots => (0, Some((2, colour.mix(0.5).filled()))),
                Mark::Points => (0, Some((4, colour.mix(0.8).filled()))),
                Mark::Line => (2, None),
                Mark::Beads => (2, Some((4, colour.filled()))),
                Mark::Guide => (1, None),
                Mark::Rings => (0, Some((8, colour.stroke_width(2)))),
            };
            if width > 0 {
                chart
                    .draw_series([PathElement::new(points.clone(), colour.stroke_width(width))])?;
            }
            if let Some((radius, style)) = dot {
                chart.draw_series(points.iter().map(|&point| Circle::new(point, radius, style)))?;
            }
        }
        area.present()?;
        drop((chart, area));
        Ok(svg)
    }
}

impl Render for Chart {
    fn render(&self) -> Markup {
        // plotters escapes the text that it is given.
        let svg = PreEscaped(self.svg().expect("drawing into a string works"));
        let description = format!("{}: {} against {}", self.title, self.labels[1], self.labels[0]);
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        html! {
            figure {
                figcaption { (self.title) @if !self.remark.is_empty() { small { (self.remark) } } }
                div role="img" aria-label=(description) { (svg) }
                ul.legend {
                    @for Series { name, colour: RGBColor(red, green, blue), .. } in named {
                        li { i style=(format!("background:rgb({red},{green},{blue})")) {} (name) }
                    }
                }
            }
        }
    }
}

fn shortened(label: &str) -> String {
    let characters: Vec<char> = label.chars().collect();
    if characters.len() <= LONGEST_LABEL {
        return label.into();
    }
    // The end is kept too, since the unit is there.
    let (start, end) = (&characters[..LONGEST_LABEL - 13], &characters[characters.len() - 12..]);
    start.iter().chain(&['…']).chain(end).collect()
}

/// An axis whose ticks suit any magnitude and offset, as 10⁻¹² and 1,700,000,000 need.
/// A logarithmic one holds exponents.
struct Axis {
    low: f64,
    high: f64,
    ticks: Vec<f64>,
    logarithmic: bool,
}

impl Axis {
    fn spanning(values: impl Iterator<Item = f64> + Clone, logarithmic: bool) -> Self {
        let low = values.clone().reduce(f64::min).unwrap_or(0.0);
        let high = values.reduce(f64::max).unwrap_or(0.0);
        let margin = match 0.04 * (high - low) {
            margin if margin > 1e-13 * high.abs() => margin,
            _ if high == 0.0 || logarithmic => 0.3,
            _ => 0.05 * high.abs(),
        };
        let (low, high) = (low - margin, high + margin);
        let mut axis = Self { low, high, ticks: Vec::new(), logarithmic };
        for most in [7, 4, 3] {
            axis.ticks = match (logarithmic, high - low) {
                (false, _) => round_numbers(low, high, most),
                (true, ..1.0) => round_numbers(10_f64.powf(low), 10_f64.powf(high), most.min(5))
                    .into_iter()
                    .map(f64::log10)
                    .collect(),
                (true, decades) => {
                    let multiples: &[f64] = if decades < 3.0 { &[1.0, 3.0] } else { &[1.0] };
                    let powers =
                        (low.floor() as i32..=high as i32).step_by(decades as usize / most + 1);
                    let ticks = powers.flat_map(|power| {
                        multiples.iter().map(move |m| f64::from(power) + m.log10())
                    });
                    ticks.filter(|tick| (low..=high).contains(tick)).collect()
                }
            };
            // Long numbers need more room.
            if axis.ticks.len() as u32 * (axis.longest_tick() + 2) <= 38 {
                break;
            }
        }
        axis
    }

    fn longest_tick(&self) -> u32 {
        self.ticks.iter().map(|tick| self.format_ext(tick).len() as u32).max().unwrap_or(0)
    }
}

/// At most about `most` multiples of 1, 2 or 5 times a power of ten, between `low` and `high`.
fn round_numbers(low: f64, high: f64, most: usize) -> Vec<f64> {
    let least = (high - low) / most as f64;
    let power = 10_f64.powf(least.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= least).unwrap_or(10.0);
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(|multiple| multiple as f64 * step).collect()
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(0.0..1.0).map(&((value - self.low) / (self.high - self.low)), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> std::ops::Range<f64> {
        self.low..self.high
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, &tick: &f64) -> String {
        let value = if self.logarithmic { 10_f64.powf(tick) } else { tick };
        // Through 13 digits, so that 3 × 0.1 shows as 0.3.
        let value: f64 = format!("{value:.12e}").parse().unwrap_or(value);
        let (plain, scientific) = (value.to_string(), format!("{value:e}"));
        if plain.len() <= scientific.len() + 3 { plain } else { scientific }
    }
}
