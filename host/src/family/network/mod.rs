//! Small networks: plain ones, additive ones (Allerbo's Paper I) and sparse autoencoders (Paper II).
//!
//! Each is an [`Architecture`] on the one [`trainer`]. It searches on part of the rows and judges
//! on the rest; the winner is then polished on them all.

mod additive;
mod autoencoder;
mod coding;
mod components;
mod net;
mod options;
mod pass;
mod paths;
mod plain;
mod products;
mod pruning;
mod ship;
mod split;
#[cfg(test)]
mod tests;
mod trainer;
mod widest;

use std::sync::Arc;

pub(crate) use widest::WidestNetwork;

use self::net::Net;
use self::split::{HoldOutSplit, all_rows};
use self::trainer::{OptimiserSettings, Penalty, Trainer};
use crate::data::{Data, Scales, Table};
use crate::error::{Error, Result, SettingsError, TrainError};
use crate::fit::{Boxed, Candidate, Family, Fit, Hyperparameters, Job, SizeLimit, Training};
use crate::math::minibatches::Minibatches;

/// Predicting the mean gives a loss of about 1, so one this high means that training has diverged.
const DIVERGED_LOSS: f32 = 4.0;

/// One kind of network: how to find it, and how to ship it.
trait Architecture: Send + Sync {
    /// Trains candidates on `split`, and chooses one.
    fn search(&self, data: &Data, split: &HoldOutSplit) -> Result<TrainedNet>;

    /// Makes a model of `found`, whose last training was on `rows`.
    fn ship(&self, found: &TrainedNet, rows: &ScaledRows<'_>) -> Result<Fit>;
}

/// The winner of a search.
#[derive(Clone, Debug)]
struct TrainedNet {
    net: Net,
    /// Its squared error on each held-out row.
    errors: Vec<f32>,
    /// How to go on training it on more rows.
    polish: FineTuning,
    hyperparameters: Hyperparameters,
    /// Of early stopping, as in [`Findings::curve`](crate::fit::Findings::curve).
    curve: Vec<(u64, f64)>,
}

#[derive(Clone, Debug)]
struct FineTuning {
    steps: usize,
    pace: OptimiserSettings,
    penalty: Penalty,
}

/// The rows of a fit, in the file's units and in the trainer's.
struct ScaledRows<'a> {
    data: &'a Data,
    scales: &'a Scales,
    sample: &'a Minibatches,
}

/// A network as the settings describe it.
#[derive(Clone)]
struct NetworkFamily<'a>(Arc<dyn Architecture + 'a>);

impl<'a> Family<'a> for NetworkFamily<'a> {
    fn fit(&mut self, training: &Training, _: SizeLimit<'_>) -> Result<Option<Candidate<'a>>> {
        let (mut found, scales) = self.search(&training.data)?;
        let (fit, named) = (self.finish(&mut found, &training.data, &scales)?, self.clone());
        Ok(Some(Candidate::new(fit, move |Training { data, .. }| {
            if are_alike(&scales, &Scales::of(data)) {
                return named.finish(&mut found, data, &scales);
            }
            let (mut found, scales) = named.search(data)?;
            named.finish(&mut found, data, &scales)
        })))
    }
}

impl NetworkFamily<'_> {
    fn search(&self, data: &Data) -> Result<(TrainedNet, Scales)> {
        let scales = Scales::of(data);
        let split = HoldOutSplit::new(&scales.apply(data));
        Ok((self.0.search(data, &split)?, scales))
    }

    /// Polishes `found` on all of `data`, and ships it.
    fn finish(&self, found: &mut TrainedNet, data: &Data, scales: &Scales) -> Result<Fit> {
        let sample = &all_rows(&scales.apply(data));
        let rows = ScaledRows { data, scales, sample };
        let FineTuning { steps, pace, penalty } = &found.polish;
        found.net = Trainer::new(found.net.clone(), rows.sample).anneal(*steps, *pace, penalty);
        if pass::loss(&found.net, rows.sample) > DIVERGED_LOSS {
            return Err(diverged());
        }
        let mut fit = self.0.ship(found, &rows)?;
        fit.findings.hyperparameters = found.hyperparameters;
        fit.findings.curve.clone_from(&found.curve);
        Ok(fit)
    }
}

/// Whether weights learned under one scaling suit rows that call for another. They do not if the
/// new rows hold wild values, or the only ones in which a column varies.
fn are_alike(old: &Scales, new: &Scales) -> bool {
    /// Further training can make up for a spread that has changed by this factor.
    const MOST_CHANGE: f64 = 1.5;
    let columns = old.inputs.iter().zip(&new.inputs).chain(old.targets.iter().zip(&new.targets));
    let mut factors = columns.map(|(old, new)| (old.factor, new.factor));
    factors.all(|(old, new)| old.max(new) <= MOST_CHANGE * old.min(new))
}

fn diverged() -> Error {
    TrainError::NetworkDiverged.into()
}

fn boxed<'a>(design: impl Architecture + 'a) -> Boxed<'a> {
    Box::new(NetworkFamily(Arc::new(design)))
}

/// What an autoencoder trains on: `table`, with its inputs as targets.
pub(crate) fn mirrored(table: &Table) -> Result<Table> {
    if table.targets.columns() > 0 {
        return Err(SettingsError::AutoencoderTarget.into());
    }
    Ok(table.mirrored())
}

/// A dense network.
pub(crate) fn plain(job: Job<'_>) -> Result<Boxed<'_>> {
    Ok(boxed(plain::PlainNetwork::new(job)))
}

/// A sparse additive network.
pub(crate) fn additive(job: Job<'_>) -> Result<Boxed<'_>> {
    Ok(boxed(additive::Additive::new(job)))
}

/// A path lasso autoencoder.
pub(crate) fn autoencoder(job: Job<'_>) -> Result<Boxed<'_>> {
    autoencoder::PathLasso::new(job).map(boxed)
}
