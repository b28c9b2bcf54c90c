//! Small networks: plain ones, additive ones (Allerbo's Paper I) and sparse autoencoders (Paper II).
//!
//! Each is a [`Design`] on the one [`trainer`]. It searches on part of the rows and judges on the
//! rest; the winner is then polished on them all.

mod additive;
mod autoencoder;
mod codec;
mod coding;
mod components;
mod describe;
mod net;
mod options;
mod pass;
mod paths;
mod plain;
mod products;
mod pruning;
mod sample;
mod ship;
mod trainer;

pub use codec::Codec;
pub(crate) use describe::{
    autoencoder_findings, autoencoder_structure, network_findings, network_name, network_structure,
};
pub use options::{ActivationKind, NetworkOptions, OptimiserKind, Precision};
use serde_json::{Map, Value};

use self::net::Net;
use self::sample::{Sample, Split};
use self::trainer::{Pace, Penalty, Trainer};
use crate::table::Table;
use crate::train::{Data, Fit, Job, Recipe, Scales};
use crate::{Error, Result};

/// One kind of network: how to find it, and how to ship it.
trait Design {
    /// Trains candidates on `split`, and chooses one.
    fn search(&self, data: &Data, split: &Split) -> Result<Found>;

    /// Makes a model of `found`, whose last training was on `rows`.
    fn ship(&self, found: &Found, rows: &Rows<'_>) -> Result<Fit>;
}

/// The winner of a search.
#[derive(Clone, Debug)]
struct Found {
    net: Net,
    /// Its squared error on each held-out row.
    errors: Vec<f32>,
    /// How to go on training it on more rows.
    polish: Polish,
    /// What was chosen, for `--json`.
    details: Map<String, Value>,
}

#[derive(Clone, Debug)]
struct Polish {
    steps: usize,
    pace: Pace,
    penalty: Penalty,
}

/// The rows of a fit, in the file's units and in the trainer's.
struct Rows<'a> {
    data: &'a Data,
    scales: &'a Scales,
    sample: Sample,
}

struct NetworkRecipe<D> {
    design: D,
    /// The last fit, which a refit goes on from.
    last: Option<(Found, Scales)>,
}

impl<D: Design> Recipe for NetworkRecipe<D> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        let scales = data.standardised(false).1;
        let found = self.design.search(data, &Split::new(data, &scales))?;
        self.last = Some((found, scales));
        self.refit(data)
    }

    fn refit(&mut self, data: &Data) -> Result<Fit> {
        let Some((found, scales)) = &mut self.last else { return self.fit(data) };
        let rows = Rows { data, sample: Sample::whole(data, scales), scales };
        let Polish { steps, pace, penalty } = &found.polish;
        found.net = Trainer::new(found.net.clone(), &rows.sample).anneal(*steps, *pace, penalty);
        // Predicting the mean gives an error of 1.
        if !(pass::mean(&found.errors) < 1e6 && pass::loss(&found.net, &rows.sample) < 10.0) {
            return Err(Error::Data(
                "training diverged; lower --step-size or the penalty, or leave them out".into(),
            ));
        }
        let mut fit = self.design.ship(found, &rows)?;
        fit.details.extend(found.details.clone());
        Ok(fit)
    }
}

fn boxed<'a>(design: impl Design + 'a) -> Box<dyn Recipe + 'a> {
    Box::new(NetworkRecipe { design, last: None })
}

/// What an autoencoder trains on: `table`, with its inputs as targets.
pub(crate) fn mirrored(table: &Table) -> Result<Table> {
    if table.targets.columns() > 0 {
        return Err(Error::Usage(
            "--target does not apply to an autoencoder, which rebuilds its inputs; leave it out"
                .into(),
        ));
    }
    Ok(table.mirrored())
}

/// `--model network`
pub(crate) fn plain(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    plain::Plain::new(job).map(boxed)
}

/// `--model additive`
pub(crate) fn additive(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    additive::Additive::new(job).map(boxed)
}

/// `--model autoencoder`
pub(crate) fn autoencoder(job: Job<'_>) -> Result<Box<dyn Recipe + '_>> {
    autoencoder::PathLasso::new(job).map(boxed)
}
