//! A linear model, on as many of the most useful inputs as there is room for.

use smolfit_core::model::Linear;

use crate::data::{Data, Schema};
use crate::error::Result;
use crate::fit::pilot::TrainingSet;
use crate::fit::{Contender, Design, Fit, Job, Options, Proposal, SizeLimit, envelope_bytes};
use crate::math::Matrix;
use crate::math::elimination::Elimination;
use crate::math::linalg::{Par, multiply, view};

/// A line is known well enough from this many rows.
const MOST_ROWS: usize = 1 << 16;

/// The smallest budget in which a line fits, whichever input it takes.
pub fn smallest_file(schema: &Schema) -> usize {
    let envelopes = (0..schema.input_names().len()).map(|input| envelope_bytes(schema, &[input]));
    envelopes.max().unwrap_or(0) + Linear::encoded_len(1, schema.target_names().len())
}

/// The linear family, as a contender.
#[derive(Default)]
pub struct Line {
    /// The fit that no size limits.
    whole: Option<Fit>,
}

impl Contender for Line {
    fn propose(
        &mut self,
        training: &TrainingSet,
        limit: SizeLimit<'_>,
    ) -> Result<Option<Proposal>> {
        let data = &training.data;
        let fit = match &self.whole {
            Some(fit) => fit,
            // With so few rows for each input, the lasso chooses better than the training set has.
            None if data.rows() < 8 * data.inputs.columns() => {
                let all: Vec<usize> = (0..data.inputs.columns()).collect();
                self.whole.insert(fit_on(&all, data, limit.schema)?)
            }
            None => self.whole.insert(fit_on(&training.inputs, data, limit.schema)?),
        };
        let fit = match limit.holds(fit) {
            true => fit.clone(),
            false => match most_useful(&fit.inputs, data, limit) {
                Some(inputs) => fit_on(&inputs, data, limit.schema)?,
                None => return Ok(None),
            },
        };
        Ok(Some(Proposal { design: Box::new(Inputs(fit.inputs.clone())), fit }))
    }
}

/// The inputs that a line takes.
struct Inputs(Vec<usize>);

impl Design for Inputs {
    fn finish(&mut self, training: &TrainingSet, job: Job<'_>) -> Result<Fit> {
        fit_on(&self.0, &training.data, job.schema)
    }
}

/// What the default linear fit makes of these `inputs` of `data`.
fn fit_on(inputs: &[usize], data: &Data, schema: &Schema) -> Result<Fit> {
    let (options, schema) = (Options::default(), schema.keep_inputs(inputs));
    let mut recipe =
        super::recipe(Job { options: &options, schema: &schema, progress: &|_, _, _| {} })?;
    let mut fit = recipe.fit(&data.sample(MOST_ROWS).select_inputs(inputs))?;
    fit.inputs.iter_mut().for_each(|input| *input = inputs[*input]);
    fit.findings.coefficients = fit.findings.coefficients.map(|slopes| {
        let slope = |input| inputs.binary_search(&input).map_or(0.0, |at| slopes[at]);
        (0..data.inputs.columns()).map(slope).collect()
    });
    Ok(Fit { path: None, ..fit })
}

/// Those of `inputs` that backward elimination leaves once a line on them fits `limit`.
fn most_useful(inputs: &[usize], data: &Data, limit: SizeLimit<'_>) -> Option<Vec<usize>> {
    let (rows, _) = data.sample(MOST_ROWS).select_inputs(inputs).standardised(false);
    let with = |columns: &Matrix| multiply(view(&rows.inputs).transpose(), view(columns), Par::Seq);
    let mut order = Elimination::of_regression(&with(&rows.inputs), with(&rows.targets), 1e-3);
    let mut kept = inputs.to_vec();
    while limit.body_bytes(&kept) < Linear::encoded_len(kept.len(), rows.targets.columns()) as isize
    {
        kept.remove(order.remove_cheapest(usize::MAX).filter(|_| kept.len() > 1)?.place);
    }
    Some(kept)
}
