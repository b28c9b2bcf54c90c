//! A model as a Rust module.

use super::column::{Column, columns, lines, summary};
use crate::model::{Codec, Model};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return self static struct super trait true try type typeof unsafe unsized use virtual where \
    while yield";

const INTERVAL_AT: &str = "
    /// Half the width of the 90% interval about each output of a `prediction`, if it was measured.
    #[inline]
    pub fn interval_at(&self, prediction: &Outputs) -> Outputs<Option<f32>> {
        let (prediction, mut widths) = (<[f32; Self::OUTPUTS]>::from(*prediction), [None; Self::OUTPUTS]);
        if let Ok(model) = self.core() {
            for (output, (width, value)) in widths.iter_mut().zip(prediction).enumerate() {
                *width = model.envelope().interval_at(output, value);
            }
        }
        widths.into()
    }
";

/// The source of a module, for `mod` or `include!`, that needs only `smolfit-core`.
///
/// It lets the compiler see the model's bytes, so that loops have known lengths and the code of
/// other families and kernels drops out.
pub fn rust(model: &Model) -> String {
    let [inputs, outputs] = columns(model);
    let core = model.core();
    let (family, scratch, length) =
        (core.body().type_name(), core.scratch_len(), model.bytes().len());
    let (input_count, output_count, checksum) = (inputs.len(), outputs.len(), core.checksum());
    // With no sections to look for, the compiler sees further into the bytes.
    let opener = if core.has_sections() { "Model" } else { "PlainModel" };

    let mut items =
        method("Predicts from readings in the units of the training data.", "predict", "f32");
    if core.grids().is_some() {
        let about =
            "Predicts from values times 2^(their fraction bits), with no floating-point code.";
        items += &method(about, "predict_scaled", "i32");
        let bits = |column: &Column| column.fraction_bits.unwrap_or(0).to_string();
        let about = "The binary point of each scaled integer.";
        items += &constant(about, "INPUT_FRACTION_BITS", "Inputs<i8>", &inputs, bits);
        items += &constant(about, "OUTPUT_FRACTION_BITS", "Outputs<i8>", &outputs, bits);
    }
    items += INTERVAL_AT;
    if let Some(codec) = model.codec() {
        items += &autoencoder_items(&codec);
    }
    if inputs.iter().chain(&outputs).any(|column| column.origin != 0.0) {
        let origin = |column: &Column| format!("{:?}", column.origin);
        let about = "What to subtract from each reading, before it is narrowed to `f32`.";
        items += &constant(about, "INPUT_ORIGINS", "Inputs<f64>", &inputs, origin);
        items += &constant(
            "What to add to each output.",
            "OUTPUT_ORIGINS",
            "Outputs<f64>",
            &outputs,
            origin,
        );
    }

    let summary = summary(model);
    let inputs = record(
        "The model's inputs. A category is 1 where it applies, and else 0.",
        "Inputs",
        &inputs,
    );
    let outputs = record("The model's outputs.", "Outputs", &outputs);
    let line = |bytes: &[u8]| bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    let bytes = model.bytes().chunks(23).map(line).collect::<Vec<_>>().join("\\\n    ");
    format!(
        r#"// {summary}

use smolfit_core::model::{family};
use smolfit_core::{{Coverage, ModelError, PredictError}};

type Core = smolfit_core::model::{opener}<'static, {family}<'static>>;

{inputs}
{outputs}
/// The model, once its checksum has been verified. It takes no RAM.
#[derive(Clone, Copy, Debug)]
pub struct Model(());

#[allow(dead_code)]
impl Model {{
    /// The number of inputs.
    pub const INPUTS: usize = {input_count};
    /// The number of outputs.
    pub const OUTPUTS: usize = {output_count};
    /// The numbers of scratch that a prediction takes on the stack.
    pub const SCRATCH: usize = {scratch};
    /// The model's identity.
    pub const CHECKSUM: u32 = {checksum:#010x};

    /// Verifies the bytes in flash. Call it once, at start-up.
    #[inline(never)]
    pub fn load() -> Result<Self, ModelError> {{
        smolfit_core::model::verify_checksum(&BYTES.0).map(|()| Self(()))
    }}

    /// The model as the rest of `smolfit_core` takes it.
    #[inline(always)]
    pub fn view(&self) -> Result<smolfit_core::Model<'static, {family}<'static>>, PredictError> {{
        smolfit_core::Model::view(&BYTES.0).map_err(|_| PredictError::Changed)
    }}

    #[inline(always)]
    fn core(&self) -> Result<Core, PredictError> {{
        Core::view(&BYTES.0).map_err(|_| PredictError::Changed)
    }}
{items}}}

#[repr(C, align(4))]
struct Aligned([u8; {length}]);

static BYTES: Aligned = Aligned(
    *b"\
    {bytes}",
);
"#
    )
}

fn field(column: &Column) -> String {
    let is_keyword = KEYWORDS.split(' ').any(|keyword| keyword == column.identifier);
    format!("{}{}", column.identifier, if is_keyword { "_" } else { "" })
}

/// A struct with a field for each column, and its conversions from and to an array.
fn record(about: &str, name: &str, columns: &[Column]) -> String {
    let count = columns.len();
    let fields = lines(columns, |_, column| {
        format!("    /// {}\n    pub {}: T,", column.description, field(column))
    });
    let from_array =
        lines(columns, |index, column| format!("            {}: row[{index}],", field(column)));
    let to_array = lines(columns, |_, column| format!("            row.{},", field(column)));
    format!(
        "/// {about}
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct {name}<T = f32> {{
{fields}}}

impl<T: Copy> From<[T; {count}]> for {name}<T> {{
    fn from(row: [T; {count}]) -> Self {{
        Self {{
{from_array}        }}
    }}
}}

impl<T> From<{name}<T>> for [T; {count}] {{
    fn from(row: {name}<T>) -> Self {{
        [
{to_array}        ]
    }}
}}
"
    )
}

/// A method that wraps core's method of the same name.
fn method(about: &str, name: &str, number: &str) -> String {
    format!(
        "
    /// {about}
    #[inline]
    pub fn {name}(&self, inputs: &Inputs<{number}>) -> Result<(Outputs<{number}>, Coverage), PredictError> {{
        let inputs: [{number}; Self::INPUTS] = (*inputs).into();
        let (mut outputs, mut scratch) = ([0_{number}; Self::OUTPUTS], [0_{number}; Self::SCRATCH]);
        let coverage = self.core()?.{name}(&inputs, &mut outputs, &mut scratch)?;
        Ok((outputs.into(), coverage))
    }}
"
    )
}

/// What an autoencoder has besides `predict`, which rebuilds its inputs.
fn autoencoder_items(codec: &Codec<'_>) -> String {
    let (latents, limit) = (codec.latents().len(), codec.error_limit().to_bits());
    format!(
        "
    /// The number of latents.
    pub const LATENTS: usize = {latents};
    /// The reconstruction error that 99 in 100 rows like the training data stay within.
    pub const ERROR_LIMIT: f32 = f32::from_bits({limit:#010x});

    /// Squeezes readings into latents.
    #[inline]
    pub fn encode(&self, inputs: &Inputs) -> Result<([f32; Self::LATENTS], Coverage), PredictError> {{
        let inputs: [f32; Self::INPUTS] = (*inputs).into();
        let mut latents = [0.0; Self::LATENTS];
        let coverage = self.core()?.encode(&inputs, &mut latents, &mut [0.0; Self::SCRATCH])?;
        Ok((latents, coverage))
    }}

    /// Rebuilds readings from latents.
    #[inline]
    pub fn decode(&self, latents: &[f32; Self::LATENTS]) -> Result<(Outputs, Coverage), PredictError> {{
        let mut outputs = [0.0; Self::OUTPUTS];
        let coverage = self.core()?.decode(latents, &mut outputs, &mut [0.0; Self::SCRATCH])?;
        Ok((outputs.into(), coverage))
    }}

    /// How far readings are from their reconstruction. Above [`Self::ERROR_LIMIT`], a sensor may be failing.
    #[inline]
    pub fn reconstruction_error(&self, inputs: &Inputs) -> Result<f32, PredictError> {{
        let inputs: [f32; Self::INPUTS] = (*inputs).into();
        self.core()?.reconstruction_error(&inputs, &mut [0.0; Self::OUTPUTS], &mut [0.0; Self::SCRATCH])
    }}
"
    )
}

/// A constant of the type `record`, with a value for each column.
fn constant(
    about: &str,
    name: &str,
    record: &str,
    columns: &[Column],
    value: impl Fn(&Column) -> String,
) -> String {
    let fields =
        lines(columns, |_, column| format!("        {}: {},", field(column), value(column)));
    let (bare, _) = record.split_once('<').unwrap_or_default();
    format!("\n    /// {about}\n    pub const {name}: {record} = {bare} {{\n{fields}    }};\n")
}
