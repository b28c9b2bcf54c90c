//! `smolfit inspect`

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value, json};
use smolfit::internal::{rounded, widened};
use smolfit::simulate::Board;
use smolfit::{Model, ModelFindings};
use smolfit_core::model::Span;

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
}

impl Column {
    fn new(name: String, span: Span, origin: f64) -> Self {
        Self {
            name,
            low: widened(span.low) + origin,
            high: widened(span.high) + origin,
            origin,
            rmse: None,
            interval: None,
        }
    }

    fn cells(&self, role: &str) -> Vec<String> {
        let mut remarks = Vec::new();
        if let (Some(rmse), Some(interval)) = (self.rmse, self.interval) {
            remarks.push(format!(
                "RMSE {}, 90% within ±{}",
                rounded(rmse.into()),
                rounded(interval.into())
            ));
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

pub fn run(args: &Args) -> anyhow::Result<()> {
    let model = Model::open(&args.model)?;
    let (core, schema) = (model.core(), model.schema());
    let inputs =
        schema.input_names().into_iter().zip(core.envelope().inputs).zip(schema.input_origins());
    let inputs: Vec<Column> =
        inputs.map(|((name, &span), origin)| Column::new(name, span, origin)).collect();
    let outputs =
        schema.target_names().into_iter().zip(core.envelope().outputs).zip(schema.target_origins());
    let outputs: Vec<Column> = outputs
        .map(|((name, output), origin)| Column {
            rmse: output.rmse(),
            interval: output.interval(),
            ..Column::new(name, output.span, origin)
        })
        .collect();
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
