//! `smolfit inspect`

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value, json};
use smolfit::internal::{rounded, widened};
use smolfit::simulate::Board;
use smolfit::{Model, ModelFindings};
use smolfit_core::model::{Relative, Span, Stage};

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// The model file.
    model: PathBuf,

    /// Print one JSON object.
    #[arg(long)]
    json: bool,
}

/// What `--json` prints.
#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    object: Value,
    #[serde(flatten)]
    findings: ModelFindings,
}

/// An input or output, in the units of the training file.
#[derive(Serialize)]
struct Column {
    name: String,
    low: f64,
    high: f64,
    /// What firmware subtracts from an input, or adds to an output.
    origin: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    rmse: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    interval: Option<f32>,
    #[serde(flatten)]
    relative: Option<RelativeErrors>,
    /// The ends of each stretch of an input's range that has no training data.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<[f64; 2]>,
    /// The curve between the column and the body.
    #[serde(skip_serializing_if = "Option::is_none")]
    curve: Option<CurveShape>,
}

/// An output's errors as shares of the reading, or of the floor if the reading is smaller.
#[derive(Serialize)]
struct RelativeErrors {
    relative_rmse: f32,
    relative_interval: f32,
    relative_floor: f32,
}

impl From<&Relative> for RelativeErrors {
    fn from(&Relative { rmse, interval, floor }: &Relative) -> Self {
        Self { relative_rmse: rmse, relative_interval: interval, relative_floor: floor }
    }
}

#[derive(Serialize)]
struct CurveShape {
    pieces: u8,
    degree: u8,
}

impl Column {
    fn new(name: String, span: Span, origin: f64) -> Self {
        let [low, high] = ends(span, origin);
        Self {
            name,
            low,
            high,
            origin,
            rmse: None,
            interval: None,
            relative: None,
            gaps: Vec::new(),
            curve: None,
        }
    }

    fn cells(&self, role: &str) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(errors) = &self.relative {
            let percent = |share: f32| rounded(100.0 * f64::from(share));
            let (rmse, interval) =
                (percent(errors.relative_rmse), percent(errors.relative_interval));
            let mut text = format!("RMSE {rmse}%, 90% within ±{interval}% of the reading");
            if f64::from(errors.relative_floor) > self.low.max(0.0) {
                text +=
                    &format!(", or of {} if that is more", rounded(errors.relative_floor.into()));
            }
            remarks.push(text);
        } else if let (Some(rmse), Some(interval)) = (self.rmse, self.interval) {
            remarks.push(format!(
                "RMSE {}, 90% within ±{}",
                rounded(rmse.into()),
                rounded(interval.into())
            ));
        }
        remarks.extend(self.gaps.iter().map(|[low, high]| format!("no data from {low} to {high}")));
        if let Some(CurveShape { pieces, degree }) = self.curve {
            let noun = if pieces == 1 { "piece" } else { "pieces" };
            remarks.push(format!("through a curve of {pieces} {noun} of degree {degree}"));
        }
        if self.origin != 0.0 {
            remarks.push(format!("firmware counts it from {}", self.origin));
        }
        vec![
            role.into(),
            self.name.clone(),
            format!("{} to {}", self.low, self.high),
            remarks.join("; "),
        ]
    }
}

/// A span's ends in the units of the training file.
fn ends(span: Span, origin: f64) -> [f64; 2] {
    [span.low, span.high].map(|end| widened(end) + origin)
}

/// The model's inputs and its outputs.
fn columns(model: &Model) -> [Vec<Column>; 2] {
    let (envelope, schema) = (*model.core().envelope(), model.schema());
    let inputs = schema.input_names().into_iter().zip(envelope.inputs).zip(schema.input_origins());
    let mut inputs: Vec<Column> =
        inputs.map(|((name, &span), origin)| Column::new(name, span, origin)).collect();
    for gap in envelope.gaps {
        let input = &mut inputs[gap.input as usize];
        input.gaps.push(ends(gap.span, input.origin));
    }
    let outputs =
        schema.target_names().into_iter().zip(envelope.outputs).zip(schema.target_origins());
    let mut outputs: Vec<Column> = outputs
        .enumerate()
        .map(|(index, ((name, output), origin))| Column {
            rmse: output.rmse(),
            interval: output.interval(),
            relative: envelope.relative(index).map(RelativeErrors::from),
            ..Column::new(name, output.span, origin)
        })
        .collect();
    for (columns, stage) in
        [(&mut inputs, envelope.input_curves), (&mut outputs, envelope.output_curves)]
    {
        for (column, spline) in columns.iter_mut().zip(stage.into_iter().flat_map(Stage::splines)) {
            let shape = spline.map(|spline| *spline.axes()[0].shape);
            column.curve =
                shape.map(|shape| CurveShape { pieces: shape.pieces, degree: shape.degree });
        }
    }
    [inputs, outputs]
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let (core, [inputs, outputs]) = (model.core(), columns(&model));
    let (bytes, scratch_bytes) = (model.bytes().len(), core.scratch_len() * size_of::<f32>());
    let costs = Board::ALL.map(|board| (board, model.cost(board)));
    if args.json {
        let object = json!({
            "model": model.family_name(),
            "structure": model.structure(),
            "model_bytes": bytes,
            "scratch_bytes": scratch_bytes,
            "checksum": core.checksum(),
            "inputs": inputs,
            "targets": outputs,
            "boards": Map::from_iter(costs.map(|(board, cost)| (board.to_string(), json!(cost)))),
            "cost_counts": model.cost_counts(),
        });
        return console::print_json(&Json { object, findings: model.findings() });
    }
    console::print_fields(&[
        ("Model", model.structure()),
        ("Size", format!("{bytes} bytes, and {scratch_bytes} bytes of scratch in RAM")),
        ("Checksum", format!("{:08x}", core.checksum())),
    ])?;
    console::print("")?;
    let columns = inputs
        .iter()
        .map(|input| input.cells("Input"))
        .chain(outputs.iter().map(|output| output.cells("Output")));
    console::print_table(&columns.collect::<Vec<_>>())?;
    console::print("")?;
    let header = ["Estimated for", "Instructions", "Flash bytes", "RAM bytes"].map(String::from);
    let costs = costs.map(|(board, cost)| {
        let figures = [cost.instructions_per_prediction, cost.flash_bytes, cost.stack_bytes];
        [board.to_string()].into_iter().chain(figures.map(|figure| figure.to_string())).collect()
    });
    console::print_table(&[&[header.to_vec()][..], &costs].concat())
}
