//! What a family of models does for training, and what it hands back.

use smolfit_core::model::{FamilyId, Labels, Output, Span, Writer};

use super::{CoefficientPath, Findings, Options};
use crate::data::{Data, Schema};
use crate::error::{Notice, Result};
use crate::math::{Matrix, summaries};
use crate::model::{Model, encode};

/// Hears how training is going: what it is doing, and how many of how many steps of that are done.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// What stays the same throughout one training.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub options: &'a Options,
    pub schema: &'a Schema,
    pub progress: Progress<'a>,
}

/// A way from rows to a model, with all its tuning inside.
pub(crate) trait Recipe {
    /// Fits `data`, using nothing that an earlier call has seen: its error is measured on others.
    fn fit(&mut self, data: &Data) -> Result<Fit>;

    /// Fits `data`, which holds the rows of the last [`fit`](Self::fit) and more. It may keep what
    /// that call chose.
    fn refit(&mut self, data: &Data) -> Result<Fit> {
        self.fit(data)
    }

    /// Fits `data`, if the recipe has cross-validation of its own that can also measure its error.
    fn fit_cross_validated(&mut self, _data: &Data) -> Result<Option<CrossValidated>> {
        Ok(None)
    }
}

/// A fit of all rows, and the fits of its folds.
pub(crate) struct CrossValidated {
    pub fit: Fit,
    /// Each with its held-out rows, whose error had no say in its settings.
    pub folds: Vec<(Vec<usize>, Fit)>,
}

/// A fitted model's body, and what to tell the user of it.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    pub family: FamilyId,
    pub body: Vec<u8>,
    /// The inputs that the body takes, in ascending order. There is at least one.
    pub inputs: Vec<usize>,
    /// Lines for the summary, on how the model was fitted.
    pub summary: Vec<String>,
    /// Things that the user should know of.
    pub notices: Vec<Notice>,
    pub findings: Findings,
    pub path: Option<CoefficientPath>,
    /// The rows that were left out as gross outliers, in ascending order.
    pub outliers: Vec<usize>,
    /// The share of the variance that tuning left unexplained, if it measured that.
    pub unexplained: Option<f64>,
}

impl Fit {
    /// A fit whose body `write` appends.
    pub fn new(
        family: FamilyId,
        inputs: Vec<usize>,
        write: impl Fn(&mut Writer<'_>),
    ) -> Result<Self> {
        let body = encode(|buffer| Writer::body(buffer, &write))?;
        Ok(Self {
            family,
            body,
            inputs,
            summary: Vec::new(),
            notices: Vec::new(),
            findings: Findings::default(),
            path: None,
            outliers: Vec::new(),
            unexplained: None,
        })
    }

    /// Predicts the rows of `data` as the model will ship. A row that overflows gives NaN.
    pub fn predict(&self, data: &Data) -> Result<Matrix> {
        let unknown = Span { low: 0.0, high: 0.0 };
        let outputs = vec![Output::unvalidated(unknown); data.targets.columns()];
        let model =
            self.assemble(&vec![unknown; self.inputs.len()], &outputs, Labels::default())?;
        let inputs = Matrix::from_fn(data.rows(), self.inputs.len(), |i, j| {
            data.inputs[(i, self.inputs[j])] as f32
        });
        Ok(model.predict_rows(&inputs).outputs.map(f64::from))
    }

    /// The finished model, with the ranges of `data` and the names in `schema`.
    pub fn ship(&self, data: &Data, schema: &Schema, outputs: &[Output]) -> Result<Model> {
        let spans: Vec<Span> = summaries(&data.inputs).map(Span::from).collect();
        let spans: Vec<Span> = self.inputs.iter().map(|&input| spans[input]).collect();
        let (input_labels, output_labels) = schema.keep_inputs(&self.inputs).encode();
        self.assemble(&spans, outputs, Labels { inputs: &input_labels, outputs: &output_labels })
    }

    fn assemble(&self, spans: &[Span], outputs: &[Output], labels: Labels<'_>) -> Result<Model> {
        Model::from_bytes(&encode(|buffer| {
            Writer::model(buffer, self.family, spans.iter().copied(), outputs, labels, |writer| {
                writer.put(&self.body[..])
            })
        })?)
    }
}
