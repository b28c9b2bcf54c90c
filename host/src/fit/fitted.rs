//! What a family hands back: a model's body, and what to tell the user of it.

use std::sync::Arc;

use smolfit_core::model::{FamilyId, Labels, Output, Relative, SectionId, Span, Writer};

use super::{CoefficientPath, Findings, Sections};
use crate::data::{Data, Schema};
use crate::error::{Notice, Result};
use crate::math::{Matrix, summaries};
use crate::model::{Model, encode};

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
    /// What goes with the body in the file.
    pub sections: Arc<Sections>,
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
            sections: Arc::default(),
        })
    }

    /// Predicts rows of all the table's `inputs` as the model will ship. An overflow gives NaN.
    pub fn predict(&self, inputs: &Matrix, targets: usize) -> Result<Matrix> {
        let unknown = Span { low: 0.0, high: 0.0 };
        let outputs = vec![(Output::unvalidated(unknown), Relative::NONE); targets];
        let model =
            self.assemble(&vec![unknown; self.inputs.len()], &outputs, Labels::default())?;
        let inputs = Matrix::from_fn(inputs.rows(), self.inputs.len(), |i, j| {
            inputs[(i, self.inputs[j])] as f32
        });
        Ok(model.predict_rows(&inputs).outputs.map(f64::from))
    }

    /// The finished model, with the ranges of `data` and the names in `schema`.
    pub fn ship(
        &self,
        data: &Data,
        schema: &Schema,
        outputs: &[(Output, Relative)],
    ) -> Result<Model> {
        let spans: Vec<Span> = summaries(&data.inputs).map(Span::from).collect();
        let spans: Vec<Span> = self.inputs.iter().map(|&input| spans[input]).collect();
        let (input_labels, output_labels) = schema.keep_inputs(&self.inputs).encode();
        self.assemble(&spans, outputs, Labels { inputs: &input_labels, outputs: &output_labels })
    }

    fn assemble(
        &self,
        spans: &[Span],
        outputs: &[(Output, Relative)],
        labels: Labels<'_>,
    ) -> Result<Model> {
        let (outputs, relative): (Vec<Output>, Vec<Relative>) = outputs.iter().copied().unzip();
        let model = |sections: &[(SectionId, &[u8])]| {
            Model::from_bytes(&encode(|buffer| {
                let body = |writer: &mut Writer<'_>| writer.put(&self.body[..]);
                Writer::model_with_sections(
                    buffer,
                    self.family,
                    spans.iter().copied(),
                    &outputs,
                    labels,
                    sections,
                    body,
                )
            })?)
        };
        // A stage repeats the body's grids for the columns that it leaves alone.
        let bare = self.sections.has_stages().then(|| model(&[])).transpose()?;
        let sections = self.sections.encode(
            &self.inputs,
            &relative,
            bare.as_ref().and_then(|bare| bare.core().grids()),
        );
        model(&sections.iter().map(|(id, bytes)| (*id, &bytes[..])).collect::<Vec<_>>())
    }
}
