//! What training passed through on the way to a model. A model's bytes have no room for it.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::Provenance;
use super::chart::{COLOURS, Chart, Mark, Point};
use super::page::charts;
use super::survey::Survey;
use crate::data::Table;
use crate::error::{Error, Result};
use crate::fit::{CoefficientPath, Findings, TriedSize};
use crate::math::summaries;
use crate::model::Model;
use crate::output::write_atomically;
use crate::train::Trained;

/// The curves of one training, and where its model came from, for a [`Report`](super::Report).
///
/// It is stored as JSON. Later releases only add keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    /// Of the model that it belongs to.
    checksum: u32,
    /// What competed for a budget.
    sizes: Vec<Size>,
    /// Steps, and the held-out loss as a share of that of predicting the mean.
    curve: Vec<Point>,
    path: Option<Coefficients>,
    pub(super) provenance: Option<Provenance>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Size {
    family: String,
    bytes: f64,
    rmse: f64,
    chosen: bool,
}

/// A linear model's path, for its first target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Coefficients {
    position_name: String,
    positions: Vec<f64>,
    chosen: Option<usize>,
    held_out_rmse: Vec<Option<f64>>,
    /// The strongest inputs, each with its coefficients times its standard deviation.
    inputs: Vec<(String, Vec<f64>)>,
}

impl Coefficients {
    fn new(path: &CoefficientPath, table: &Table) -> Option<Self> {
        let points: Vec<_> = path.points.iter().filter(|point| point.target == 0).collect();
        (points.len() > 1).then_some(())?;
        let inputs =
            table.schema.input_names().into_iter().zip(summaries(&table.inputs)).enumerate();
        let mut inputs: Vec<(String, Vec<f64>)> = inputs
            .map(|(input, (name, summary))| {
                (
                    name,
                    points
                        .iter()
                        .map(|point| point.coefficients[input] * summary.deviation)
                        .collect(),
                )
            })
            .collect();
        // Magnitudes are ordered as their bits are.
        inputs.sort_by_cached_key(|(_, sizes)| {
            Reverse(sizes.iter().map(|size| size.abs().to_bits()).max())
        });
        inputs.truncate(40);
        Some(Self {
            position_name: path.position_name.into(),
            positions: points.iter().map(|point| point.position).collect(),
            chosen: points.iter().position(|point| point.is_chosen),
            held_out_rmse: points.iter().map(|point| point.held_out_rmse).collect(),
            inputs,
        })
    }

    fn charts(&self, survey: &Survey<'_>) -> impl Iterator<Item = Chart> {
        let target = &survey.targets[0];
        let new =
            |title, y: String| Chart::new(title, &self.position_name, y).logarithmic([true, false]);
        let along =
            |values: Vec<f64>| self.positions.iter().copied().zip(values).collect::<Vec<Point>>();
        let chosen = |points: &[Point]| self.chosen.and_then(|at| points.get(at).copied());

        let mut paths = new("Coefficient paths", target.label("change in "))
            .remark("for one standard deviation of each input; rings mark this model");
        // The weak inputs go first, so that the named ones are drawn over them.
        let (named, rest) = self.inputs.split_at(self.inputs.len().min(COLOURS.len()));
        for (_, sizes) in rest {
            paths = paths.with("", Mark::Guide, super::chart::GREY, along(sizes.clone()));
        }
        for ((name, sizes), colour) in named.iter().zip(COLOURS) {
            let points = along(sizes.clone());
            paths = paths.with("", Mark::Rings, colour, chosen(&points)).with(
                name,
                Mark::Line,
                colour,
                points,
            );
        }
        let errors =
            along(self.held_out_rmse.iter().map(|rmse| rmse.unwrap_or(f64::NAN)).collect());
        let title =
            if self.position_name == "lambda" { "Error along the path" } else { "Early stopping" };
        let validated = self.held_out_rmse.iter().any(Option::is_some).then(|| {
            new(title, target.label("held-out RMSE of "))
                .with("this model", Mark::Rings, COLOURS[1], chosen(&errors))
                .with("", Mark::Line, COLOURS[0], errors)
        });
        [paths].into_iter().chain(validated)
    }
}

impl History {
    /// The curves that training on `table` left in `trained`, if any.
    pub fn of(trained: &Trained, table: &Table) -> Option<Self> {
        let Findings { sizes, curve, .. } = &trained.findings;
        let size = |size: &TriedSize| Size {
            family: size.family.into(),
            bytes: size.bytes as f64,
            rmse: size.rmse,
            chosen: size.chosen,
        };
        // JSON cannot hold the infinite loss of a run that diverged.
        let curve = if curve.iter().all(|(_, loss)| loss.is_finite()) { &curve[..] } else { &[] };
        let history = Self {
            checksum: 0,
            sizes: sizes.iter().map(size).collect(),
            curve: curve.iter().map(|&(steps, loss)| (steps as f64, loss)).collect(),
            path: trained.path.as_ref().and_then(|path| Coefficients::new(path, table)),
            provenance: None,
        };
        (history != Self::default())
            .then(|| Self { checksum: trained.model.core().checksum(), ..history })
    }

    /// The curves, if any, with the `provenance` of the model.
    pub fn with_provenance(trained: &Trained, table: &Table, provenance: Provenance) -> Self {
        let curves = Self::of(trained, table).unwrap_or_default();
        Self { checksum: trained.model.core().checksum(), provenance: Some(provenance), ..curves }
    }

    /// Where the history of the model at `model` is kept: `m.smol.history.json` for `m.smol`.
    pub fn path_beside(model: &Path) -> PathBuf {
        model.with_added_extension("history.json")
    }

    /// Reads a history file.
    pub fn open(path: &Path) -> Result<Self> {
        let read = || Ok(serde_json::from_slice(&std::fs::read(path)?)?);
        read().map_err(Error::file(path))
    }

    /// Writes a history file, whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(
            path,
            &serde_json::to_vec(self).expect("numbers and strings always serialise"),
        )
    }

    /// Whether this is the history of `model`, and not of one that it has replaced.
    pub fn belongs_to(&self, model: &Model) -> bool {
        self.checksum == model.core().checksum()
    }

    pub(super) fn section(&self, survey: &Survey<'_>) -> Markup {
        let paths = self.path.iter().flat_map(|path| path.charts(survey));
        let all: Vec<Chart> =
            self.size_chart(survey).into_iter().chain(self.stopping_chart()).chain(paths).collect();
        html! {
            @if !all.is_empty() {
                h2 { "Training" }
                p { "These errors are on rows of the training file that were held out to choose by, before the last fit on all its rows." }
                (charts(all))
            }
        }
    }

    fn size_chart(&self, survey: &Survey<'_>) -> Option<Chart> {
        let y = match &survey.targets[..] {
            [target] => target.label("held-out RMSE of "),
            _ => "held-out RMSE, geometric mean".into(),
        };
        let mut sizes: Vec<&Size> = self.sizes.iter().collect();
        sizes.sort_by(|a, b| a.family.cmp(&b.family).then(a.bytes.total_cmp(&b.bytes)));
        let point = |size: &&Size| (size.bytes, size.rmse);
        let mut chart =
            Chart::new("Error against size", "model size (bytes)", y).logarithmic([true, true]);
        for (family, colour) in sizes.chunk_by(|a, b| a.family == b.family).zip(COLOURS) {
            chart = chart.with(&family[0].family, Mark::Beads, colour, family.iter().map(point));
        }
        let chosen = sizes.iter().filter(|size| size.chosen).map(point);
        (!sizes.is_empty()).then(|| chart.with("this model", Mark::Rings, COLOURS[6], chosen))
    }

    fn stopping_chart(&self) -> Option<Chart> {
        let lowest = self.curve.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let chart = Chart::new("Early stopping", "steps", "held-out loss (the mean gives 1)")
            .logarithmic([true, true])
            .with("", Mark::Line, COLOURS[0], self.curve.iter().copied())
            .with("where it stopped", Mark::Rings, COLOURS[1], [lowest]);
        Some(chart)
    }
}
