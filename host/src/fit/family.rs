//! The one trait that a family of models implements.

use std::sync::Arc;

use super::pilot::TrainingSet;
use super::{Fit, Options, SizeLimit};
use crate::data::{Data, Schema};
use crate::error::Result;

/// Hears how training is going: what it is doing, and how many of how many steps of that are done.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// What stays the same throughout one training.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub options: &'a Options,
    pub schema: &'a Schema,
    pub progress: Progress<'a>,
}

/// A way from rows to a model, with all its tuning inside.
pub(crate) trait Family<'a>: Send {
    /// The best model that it can fit within `limit`, if it has one to offer.
    ///
    /// It may be called with one limit after another, most often from large to small, and always
    /// with the same `training`. The model is judged on other rows.
    fn fit(&mut self, training: &Training, limit: SizeLimit<'_>) -> Result<Option<Candidate<'a>>>;

    /// Whether it starts from [`Training::piloted`].
    fn needs_pilot(&self) -> bool {
        false
    }

    /// Whether it fits [`Training::rows`] as they are, and so needs no stages.
    fn takes_plain_rows(&self) -> bool {
        false
    }

    /// Whether its tuning leaves [`Candidate::folds`], which can also measure its error.
    fn validates_itself(&self) -> bool {
        false
    }
}

pub(crate) type Boxed<'a> = Box<dyn Family<'a> + 'a>;

/// The rows that a family learns from.
pub(crate) struct Training {
    /// As they were measured.
    pub rows: Arc<Data>,
    /// As a body should see them: a mean for each set point, and through the stages.
    pub data: Arc<Data>,
    /// What a pilot found in `data`, if any family needs that.
    pub piloted: Option<TrainingSet>,
    /// The share of the targets' variance that the pilot, or the families so far, have left.
    pub unexplained: f64,
}

impl Training {
    pub fn piloted(&self) -> &TrainingSet {
        self.piloted.as_ref().expect("a family that needs the pilot says so")
    }
}

/// Fits of some rows, each with the other rows, whose error had no say in its settings.
pub(crate) type FoldFits = Vec<(Vec<usize>, Fit)>;

type Refit<'a> = Box<dyn FnMut(&Training) -> Result<Fit> + Send + 'a>;

/// A model, and the means to train it further if it is chosen.
pub(crate) struct Candidate<'a> {
    pub fit: Fit,
    /// Gives the best model of the same design, for the same rows and more.
    pub refit: Refit<'a>,
    pub folds: FoldFits,
}

impl<'a> Candidate<'a> {
    pub fn new(fit: Fit, refit: impl FnMut(&Training) -> Result<Fit> + Send + 'a) -> Self {
        Self { fit, refit: Box::new(refit), folds: Vec::new() }
    }
}
