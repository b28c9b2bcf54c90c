//! What a model remembers about its columns. docs/data-files.md gives the bytes.

use serde::{Deserialize, Serialize};

use crate::error::{Problem, TableError};
use crate::text::{quoted, rounded};

/// The columns that a model takes and gives: their names, places, categories and origins.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    pub(crate) inputs: Vec<Column>,
    pub(crate) targets: Vec<Column>,
    /// The number of columns in the training file.
    pub(crate) width: usize,
    pub(crate) has_header: bool,
    pub(crate) missing: Vec<String>,
}

// These three types are a stored format: only add variants to `Kind`, at its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    /// Its place in the training file from 1, or 0 if it was not in the file.
    pub position: usize,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Number,
    Quantity { origin: f64, unit: String },
    Categories(Vec<Level>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Level {
    pub label: String,
    /// False once a trainer has pruned it.
    pub is_input: bool,
}

impl Kind {
    pub fn number(origin: f64, unit: String) -> Self {
        if origin == 0.0 && unit.is_empty() {
            Self::Number
        } else {
            Self::Quantity { origin, unit }
        }
    }
}

impl Column {
    fn plain(name: String, position: usize) -> Self {
        Self { name, position, kind: Kind::Number }
    }

    /// The name of each matrix column that it fills.
    fn names(&self) -> Vec<String> {
        match &self.kind {
            Kind::Categories(levels) => {
                let inputs = levels.iter().filter(|level| level.is_input);
                inputs.map(|level| format!("{}={}", self.name, level.label)).collect()
            }
            _ => vec![self.name.clone()],
        }
    }

    /// How many matrix columns it fills.
    pub fn span(&self) -> usize {
        match &self.kind {
            Kind::Categories(levels) => levels.iter().filter(|level| level.is_input).count(),
            _ => 1,
        }
    }

    pub fn origin(&self) -> f64 {
        if let Kind::Quantity { origin, .. } = self.kind { origin } else { 0.0 }
    }
}

pub(crate) fn span(columns: &[Column]) -> usize {
    columns.iter().map(Column::span).sum()
}

fn origins(columns: &[Column]) -> Vec<f64> {
    columns.iter().flat_map(|column| std::iter::repeat_n(column.origin(), column.span())).collect()
}

impl Schema {
    /// Inputs `x1`, `x2`, … followed by targets `y1`, `y2`, …, to be matched by position.
    #[doc(hidden)]
    pub fn unnamed(inputs: usize, targets: usize) -> Self {
        Self {
            inputs: (1..=inputs).map(|n| Column::plain(format!("x{n}"), n)).collect(),
            targets: (1..=targets).map(|n| Column::plain(format!("y{n}"), inputs + n)).collect(),
            width: inputs + targets,
            has_header: false,
            missing: Vec::new(),
        }
    }

    /// The name of each of the model's inputs. A category's is `column=level`.
    pub fn input_names(&self) -> Vec<String> {
        self.inputs.iter().flat_map(Column::names).collect()
    }

    /// The name of each of the model's outputs.
    pub fn target_names(&self) -> Vec<String> {
        self.targets.iter().flat_map(Column::names).collect()
    }

    /// What is subtracted from each input before the model sees it. Nearly always zero.
    pub fn input_origins(&self) -> Vec<f64> {
        origins(&self.inputs)
    }

    /// What must be added to each of the model's outputs. Nearly always zero.
    pub fn target_origins(&self) -> Vec<f64> {
        origins(&self.targets)
    }

    /// A row of `inputs` in words, such as `near "adc" = 512, "t" = 25`.
    pub(crate) fn place(&self, inputs: &[f64]) -> String {
        const SHOWN: usize = 4;
        let named =
            self.input_names().into_iter().zip(self.input_origins()).zip(inputs).take(SHOWN);
        let words = named.map(|((name, origin), input)| {
            format!("{} = {}", quoted(&name), rounded(origin + input))
        });
        format!("near {}", words.collect::<Vec<_>>().join(", "))
    }

    /// The inputs that `name` stands for: one, or all the levels of a column of categories.
    ///
    /// # Errors
    ///
    /// If there is no such input. The message suggests the nearest.
    pub(crate) fn find_inputs(&self, name: &str) -> Result<std::ops::Range<usize>, Problem> {
        match self.inputs.iter().position(|column| column.name == name) {
            Some(at) => Ok(span(&self.inputs[..at])..span(&self.inputs[..=at])),
            None => super::names::find(&self.input_names(), name).map(|input| input..input + 1),
        }
    }

    /// The schema of a model that reads only the inputs `kept`. Files then need not have the others.
    ///
    /// # Panics
    ///
    /// If `kept` is not in ascending order.
    #[must_use]
    #[doc(hidden)]
    pub fn keep_inputs(&self, kept: &[usize]) -> Self {
        assert!(kept.is_sorted_by(|a, b| a < b), "inputs cannot be reordered");
        let mut verdicts = (0..).map(|input| kept.binary_search(&input).is_ok());
        let mut keeps_next = || verdicts.next() == Some(true);
        let mut schema = self.clone();
        schema.inputs.retain_mut(|column| match &mut column.kind {
            Kind::Categories(levels) => {
                levels.iter_mut().for_each(|level| level.is_input = level.is_input && keeps_next());
                column.span() > 0
            }
            _ => keeps_next(),
        });
        schema
    }

    /// The input labels and the target labels of a model file.
    #[doc(hidden)]
    pub fn encode(&self) -> (Vec<u8>, Vec<u8>) {
        fn bytes(labels: &impl Serialize) -> Vec<u8> {
            postcard::to_stdvec(labels).expect("lists and strings always serialise")
        }
        (bytes(&(self.width, self.has_header, &self.missing, &self.inputs)), bytes(&self.targets))
    }

    /// Reads what [`encode`](Self::encode) wrote. Empty labels give an [unnamed](Self::unnamed)
    /// schema.
    ///
    /// # Errors
    ///
    /// If the labels are damaged, or do not describe that many inputs and targets.
    #[doc(hidden)]
    pub fn decode(
        input_labels: &[u8],
        target_labels: &[u8],
        input_count: usize,
        target_count: usize,
    ) -> Result<Self, TableError> {
        let damaged = || Problem::DamagedLabels.in_file("the model");
        let mut schema = Self::unnamed(input_count, target_count);
        if !input_labels.is_empty() {
            (schema.width, schema.has_header, schema.missing, schema.inputs) =
                postcard::from_bytes(input_labels).map_err(|_| damaged())?;
        }
        if !target_labels.is_empty() {
            schema.targets = postcard::from_bytes(target_labels).map_err(|_| damaged())?;
        }
        let is_sound = span(&schema.inputs) == input_count
            && schema.targets.len() == target_count
            && schema.targets.iter().all(|target| !matches!(target.kind, Kind::Categories(_)))
            && schema.inputs.iter().all(|input| (1..=schema.width).contains(&input.position))
            && schema.inputs.iter().chain(&schema.targets).all(|c| c.origin().is_finite());
        if is_sound { Ok(schema) } else { Err(damaged()) }
    }
}
