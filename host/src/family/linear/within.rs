//! A linear model, on as many of the most useful inputs as there is room for.

use smolfit_core::model::Linear;

use super::LinearFamily;
use crate::data::{Data, Schema};
use crate::error::Result;
use crate::fit::{Candidate, Family, Fit, Job, Options, SizeLimit, Training};
use crate::math::Matrix;
use crate::math::elimination::Elimination;
use crate::math::linalg::{Par, multiply, view};

/// A line is known well enough from this many rows.
const MOST_ROWS: usize = 1 << 16;

/// The smallest budget in which a line fits, whichever input it takes.
pub fn smallest_file(limit: SizeLimit<'_>) -> usize {
    let others = (0..limit.schema.input_names().len()).map(|input| limit.other_bytes(&[input]));
    others.max().unwrap_or(0) + Linear::encoded_len(1, limit.schema.target_names().len())
}

/// The linear family in a contest.
pub struct BudgetedLinear<'a> {
    schema: &'a Schema,
    /// The fit that no size limits.
    whole: Option<Fit>,
}

impl<'a> BudgetedLinear<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, whole: None }
    }
}

impl<'a> Family<'a> for BudgetedLinear<'a> {
    fn fit(&mut self, training: &Training, limit: SizeLimit<'_>) -> Result<Option<Candidate<'a>>> {
        let (data, schema) = (&*training.data, self.schema);
        let fit = match (&self.whole, &training.piloted) {
            (Some(fit), _) => fit,
            // With few rows for each input, the lasso chooses better than the pilot has.
            (None, Some(piloted)) if data.rows() >= 8 * data.inputs.columns() => {
                self.whole.insert(fit_on(&piloted.inputs, data, schema)?)
            }
            (None, _) => {
                self.whole.insert(fit_on(&Vec::from_iter(0..data.inputs.columns()), data, schema)?)
            }
        };
        let fit = match limit.holds(fit) {
            true => fit.clone(),
            false => match most_useful(&fit.inputs, data, limit) {
                Some(inputs) => fit_on(&inputs, data, schema)?,
                None => return Ok(None),
            },
        };
        let inputs = fit.inputs.clone();
        Ok(Some(Candidate::new(fit, move |training| fit_on(&inputs, &training.data, schema))))
    }
}

/// What the default linear fit makes of these `inputs` of `data`.
fn fit_on(inputs: &[usize], data: &Data, schema: &Schema) -> Result<Fit> {
    let (options, schema) = (Options::default(), schema.keep_inputs(inputs));
    let named =
        LinearFamily::new(Job { options: &options, schema: &schema, progress: &|_, _, _| {} })?;
    let (mut fit, _) = named.fit_with_folds(&data.sample(MOST_ROWS).select_inputs(inputs))?;
    fit.inputs.iter_mut().for_each(|input| *input = inputs[*input]);
    fit.findings.widen(inputs, data.inputs.columns());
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
