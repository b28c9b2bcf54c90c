//! A model in memory: its bytes, and what its columns mean.

mod adapt;
mod board;
mod codec;
mod cost;
mod describe;
mod predict;
mod score;

use std::io::{self, Read};
use std::path::Path;

pub use adapt::{Adaptation, Drift};
pub use board::Board;
pub use codec::Codec;
pub use cost::Cost;
pub use describe::{Component, Latent, ModelFindings};
pub(crate) use describe::{components, shape_name};
pub use predict::Predictions;
pub(crate) use score::Tally;
pub use score::{Evaluation, Score};
use smolfit_core::model::WriteError;
use smolfit_core::{Coverage, PredictError};
use zerocopy::IntoBytes;

use self::predict::predict_rows;
use crate::data::Schema;
use crate::error::{Error, Result};
use crate::math::Matrix;
use crate::output::write_atomically;

/// A valid model. It predicts through the code that firmware runs, and gives the same bits.
#[derive(Clone, Debug)]
pub struct Model {
    /// Words, so that the bytes are aligned as core needs them.
    words: Vec<u32>,
    schema: Schema,
}

impl Model {
    /// Checks and copies a model's bytes, which need no alignment.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut words = vec![0; bytes.len().div_ceil(4)];
        let aligned = &mut words.as_mut_bytes()[..bytes.len()];
        aligned.copy_from_slice(bytes);
        let model: smolfit_core::Model<'_> = smolfit_core::Model::load(aligned)?;
        let (envelope, labels) = (model.envelope(), model.envelope().labels);
        let schema = Schema::decode(
            labels.inputs,
            labels.outputs,
            envelope.inputs.len(),
            envelope.outputs.len(),
        )?;
        let length = model.bytes().len();
        words.truncate(length.div_ceil(4));
        Ok(Self { words, schema })
    }

    /// Reads a model file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || -> io::Result<Self> {
            // Look at the start first: a data file given by mistake may be huge.
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            file.by_ref().take(4).read_to_end(&mut bytes)?;
            if matches!(
                Self::from_bytes(&bytes),
                Err(Error::Model(smolfit_core::ModelError::Truncated { .. }))
            ) {
                file.take(u32::MAX.into()).read_to_end(&mut bytes)?;
            }
            Self::from_bytes(&bytes).map_err(io::Error::other)
        };
        read().map_err(Error::file(path))
    }

    /// Writes a model file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), self.bytes())
    }

    /// The model as it goes into flash.
    pub fn bytes(&self) -> &[u8] {
        self.core().bytes()
    }

    /// The model as firmware sees it.
    pub fn core(&self) -> smolfit_core::Model<'_> {
        smolfit_core::Model::view(self.words.as_bytes())
            .expect("the bytes were checked on the way in")
    }

    /// The names and meanings of the inputs and outputs.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Predicts one row, in the units of the training file. `inputs` follows [`Schema::input_names`].
    pub fn predict(&self, inputs: &[f64]) -> Result<(Vec<f64>, Coverage), PredictError> {
        let (model, origins) = (self.core(), self.schema.input_origins());
        let origins = origins.iter().chain(std::iter::repeat(&0.0));
        let inputs: Vec<f32> =
            inputs.iter().zip(origins).map(|(input, origin)| (input - origin) as f32).collect();
        let mut outputs = vec![0.0; model.envelope().outputs.len()];
        let coverage = model.predict(&inputs, &mut outputs, &mut vec![0.0; model.scratch_len()])?;
        let outputs = outputs.iter().zip(self.schema.target_origins());
        Ok((outputs.map(|(&output, origin)| f64::from(output) + origin).collect(), coverage))
    }

    /// Predicts many rows, on every core and vector lane.
    ///
    /// Rows are as firmware passes them and as [`table::Rows`](crate::table::Rows) reads them: each
    /// column less its origin in the [`Schema`], which is nearly always zero. So are the outputs.
    pub fn predict_rows(&self, inputs: &Matrix<f32>) -> Predictions {
        predict_rows(&self.core(), inputs)
    }
}

/// Runs one of core's writers twice: once to learn the size, and once to fill it.
pub(crate) fn encode(
    write: impl for<'a> Fn(&'a mut [u8]) -> Result<&'a [u8], WriteError>,
) -> Result<Vec<u8>> {
    let needed = match write(&mut []) {
        Err(WriteError::Buffer { needed }) => needed,
        other => other?.len(),
    };
    let mut bytes = vec![0; needed];
    write(&mut bytes)?;
    Ok(bytes)
}
