//! What an autoencoder offers beyond prediction, for many rows at once.

use smolfit_core::model::network::Feedforward;
use smolfit_core::model::{Autoencoder, AutoencoderF32, Span};
use smolfit_core::{Coverage, PredictError};

use super::{Model, Predictions};
use crate::data::Schema;
use crate::math::Matrix;

type Verdict = Result<Coverage, PredictError>;

/// Core's autoencoder, in either number format.
trait Halves {
    fn latents(&self) -> &[Span];
    fn error_limit(&self) -> f32;
    fn distance(&self, inputs: &[f32], rebuilt: &[f32]) -> f32;
    fn encode(&self, inputs: &[f32], latents: &mut [f32], scratch: &mut [f32]) -> Verdict;
    fn decode(&self, latents: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> Verdict;
}

impl<'a, N: Feedforward<'a>> Halves for smolfit_core::Model<'a, Autoencoder<'a, N>> {
    fn latents(&self) -> &[Span] {
        self.body().latents()
    }

    fn error_limit(&self) -> f32 {
        self.body().error_limit()
    }

    fn distance(&self, inputs: &[f32], rebuilt: &[f32]) -> f32 {
        self.body().distance(inputs, rebuilt)
    }

    fn encode(&self, inputs: &[f32], latents: &mut [f32], scratch: &mut [f32]) -> Verdict {
        Self::encode(self, inputs, latents, scratch)
    }

    fn decode(&self, latents: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> Verdict {
        Self::decode(self, latents, outputs, scratch)
    }
}

/// An autoencoder's two halves. Rows are as for [`Model::predict_rows`], which runs both.
///
/// ```
/// use smolfit::table::{Selection, Table};
/// use smolfit::{Matrix, ModelKind, Options, train};
///
/// // Two sensors that see the same thing.
/// let level: Vec<f64> = (0..300).map(|step| f64::from(step % 97) / 97.0).collect();
/// let columns = [("a", level.clone()), ("b", level.iter().map(|x| 2.0 * x).collect())];
/// let table = Table::from_columns(columns, &Selection { no_target: true, ..Selection::default() })?;
/// let options = Options::builder().model(ModelKind::Autoencoder).build()?;
/// let model = train(&table, &options)?.model;
///
/// let codec = model.codec().expect("it is an autoencoder");
/// let readings = Matrix::new(2, vec![0.5, 1.0, 0.5, 0.0]);
/// assert_eq!(codec.encode_rows(&readings).outputs.columns(), 1);
/// let errors = codec.reconstruction_errors(&readings, &model.predict_rows(&readings).outputs);
/// assert!(errors[0] < 0.05 && errors[1] > 5.0 * codec.error_limit());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Codec<'a> {
    model: &'a Model,
    halves: Box<dyn Halves + 'a>,
}

impl Model {
    /// The model's halves, if it is an autoencoder.
    pub fn codec(&self) -> Option<Codec<'_>> {
        let halves: Box<dyn Halves> = match smolfit_core::Model::<Autoencoder>::view(self.bytes()) {
            Ok(model) => Box::new(model),
            Err(_) => Box::new(smolfit_core::Model::<AutoencoderF32>::view(self.bytes()).ok()?),
        };
        Some(Codec { model: self, halves })
    }
}

impl Codec<'_> {
    /// The training range of each latent.
    pub fn latents(&self) -> &[Span] {
        self.halves.latents()
    }

    /// The schema of a file of latents, whose columns are `z1`, `z2`, ….
    pub fn latent_schema(&self) -> Schema {
        Schema::of_inputs((1..=self.latents().len()).map(|number| format!("z{number}")).collect())
    }

    /// The reconstruction error that 99 in 100 rows like the training data stay within.
    pub fn error_limit(&self) -> f32 {
        self.halves.error_limit()
    }

    /// The latents of each row.
    pub fn encode_rows(&self, inputs: &Matrix<f32>) -> Predictions {
        self.each_row(inputs, self.latents().len(), Halves::encode)
    }

    /// The inputs that each row of latents stands for.
    pub fn decode_rows(&self, latents: &Matrix<f32>) -> Predictions {
        self.each_row(latents, self.model.core().envelope().outputs.len(), Halves::decode)
    }

    /// For each row, the root mean square of `inputs` − `rebuilt`, in standard deviations.
    pub fn reconstruction_errors(&self, inputs: &Matrix<f32>, rebuilt: &Matrix<f32>) -> Vec<f32> {
        let rows = inputs.iter_rows().zip(rebuilt.iter_rows());
        rows.map(|(inputs, rebuilt)| self.halves.distance(inputs, rebuilt)).collect()
    }
}

impl<'a> Codec<'a> {
    fn each_row(
        &self,
        rows: &Matrix<f32>,
        width: usize,
        half: impl Fn(&(dyn Halves + 'a), &[f32], &mut [f32], &mut [f32]) -> Verdict,
    ) -> Predictions {
        let mut scratch = vec![0.0; self.model.core().scratch_len()];
        let mut outputs = Matrix::zeros(rows.rows(), width);
        let results = rows.iter_rows().zip(outputs.as_mut_slice().chunks_mut(width));
        let verdicts = results
            .map(|(row, outputs)| {
                half(&*self.halves, row, outputs, &mut scratch)
                    .inspect_err(|_| outputs.fill(f32::NAN))
            })
            .collect();
        Predictions { outputs, verdicts }
    }
}
