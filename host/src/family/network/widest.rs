//! The widest network that fits a size limit.

use rayon::prelude::*;
use smolfit_core::model::network::{Activation, BLOCK, dense_len};

use super::net::Net;
use super::options::pace;
use super::pass::loss;
use super::plain::{adam_rate, shape};
use super::split::all_rows;
use super::trainer::{OptimiserSettings, Penalty, Trainer};
use super::{ScaledRows, ship};
use crate::data::Stream;
use crate::error::Result;
use crate::fit::pilot::TrainingSet;
use crate::fit::{Candidate, Family, Fit, Options, Precision, SizeLimit, Training};
use crate::math::minibatches::Minibatches;

/// Wider layers take longer to train than a budgeted fit should, and gain little.
const WIDEST: usize = 64;
/// On data more precise than this, Adam stops far short of the second-order fits of other families.
const LEAST_NOISE: f64 = 1e-3;
/// The steps while families and sizes are compared, and the further steps of a winner.
const SEARCH_STEPS: usize = 5000;
const FINISH_STEPS: usize = 15_000;

/// The network family in one number format.
pub struct WidestNetwork {
    precision: Precision,
    /// If not, it enters only where it has a chance against the other families.
    always_enters: bool,
    /// The activations still in the running. The first size limit settles it.
    activations: Vec<Activation>,
    sample: Option<Minibatches>,
}

impl WidestNetwork {
    pub fn new(precision: Precision, always_enters: bool) -> Self {
        Self {
            precision,
            always_enters,
            activations: vec![Activation::Tanh, Activation::Relu],
            sample: None,
        }
    }

    /// The largest hidden layers that `limit` holds.
    fn hidden_layers(&self, training: &TrainingSet, limit: SizeLimit<'_>) -> Option<Vec<usize>> {
        let (inputs, outputs) = (training.inputs.len(), training.data.targets.columns());
        let fits = |hidden: &Vec<usize>| {
            let widths = [&[inputs], &hidden[..], &[outputs]].concat();
            let bytes = match self.precision {
                Precision::I16 => 4 * (inputs + outputs) + dense_len::<i16>(&widths),
                Precision::F32 => 4 * inputs + dense_len::<f32>(&widths),
            };
            bytes as isize <= limit.body_bytes(&training.inputs)
        };
        // A device is quickest on whole blocks of units. If two blocks do not fit, one layer does
        // better than two.
        let blocks = (2..=2 * WIDEST / BLOCK).rev();
        let two = blocks.map(|blocks| vec![BLOCK * blocks.div_ceil(2), BLOCK * (blocks / 2)]);
        two.chain((1..2 * BLOCK).rev().map(|units| vec![units])).find(fits)
    }
}

impl Family<'_> for WidestNetwork {
    fn needs_pilot(&self) -> bool {
        true
    }

    fn fit(
        &mut self,
        training: &Training,
        limit: SizeLimit<'_>,
    ) -> Result<Option<Candidate<'static>>> {
        let training = training.piloted();
        if !self.always_enters && training.unexplained() < LEAST_NOISE {
            return Ok(None);
        }
        let Some(hidden) = self.hidden_layers(training, limit) else { return Ok(None) };
        let sample = &*self.sample.get_or_insert_with(|| all_rows(&training.augmented));
        let pace = pace(&Options::default(), adam_rate(&hidden));
        let drafts = self.activations.par_iter().map(|&activation| {
            let shape = shape(&hidden, activation, sample.targets);
            let net =
                Net::random(sample.inputs, &shape, &mut training.data.rng(Stream::WidestWeights));
            let mut draft = BudgetedNet {
                net,
                variance: training.unexplained() as f32,
                pace,
                precision: self.precision,
            };
            draft.train(sample, SEARCH_STEPS);
            draft
        });
        let Some(mut draft) = drafts.min_by(|a, b| a.variance.total_cmp(&b.variance)) else {
            return Ok(None);
        };
        self.activations = vec![draft.net.layers[0].activation];
        // If the weights do not fit 16 bits, offer no model, so that another family wins.
        let fit = draft.ship(training, sample).ok();
        let refit = move |training: &Training| {
            let sample = all_rows(&training.piloted().augmented);
            draft.train(&sample, FINISH_STEPS);
            draft.ship(training.piloted(), &sample)
        };
        Ok(fit.map(|fit| Candidate::new(fit, refit)))
    }
}

/// A trained network that waits to be chosen.
struct BudgetedNet {
    net: Net,
    /// What it leaves unexplained of the rows that it was trained on.
    variance: f32,
    pace: OptimiserSettings,
    precision: Precision,
}

impl BudgetedNet {
    fn train(&mut self, sample: &Minibatches, steps: usize) {
        let penalty = Penalty::prior(self.variance / 3.0, sample.rows);
        self.net = Trainer::new(self.net.clone(), sample).anneal(steps, self.pace, &penalty);
        self.variance = loss(&self.net, sample);
    }

    fn ship(&self, training: &TrainingSet, sample: &Minibatches) -> Result<Fit> {
        let rows = ScaledRows {
            data: &training.data.select_inputs(&training.inputs),
            scales: &training.scales,
            sample,
        };
        let mut fit = ship::network(&self.net, &rows, &[], Some(self.precision))?;
        fit.inputs.iter_mut().for_each(|input| *input = training.inputs[*input]);
        Ok(fit)
    }
}
