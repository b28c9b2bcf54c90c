//! Leaving gross outliers out of a fit, whatever its family.

use crate::data::Data;
use crate::error::Result;
use crate::family::kernel::outliers;
use crate::fit::{Fit, Job, Recipe};

/// A recipe that sees the rows without their gross outliers.
pub(super) struct Screened<'a> {
    pub job: Job<'a>,
    pub recipe: Box<dyn Recipe + 'a>,
}

impl Screened<'_> {
    fn run(
        &mut self,
        data: &Data,
        fit: fn(&mut (dyn Recipe + '_), &Data) -> Result<Fit>,
    ) -> Result<Fit> {
        match outliers::without(data, self.job.progress)? {
            Some((kept, outliers)) => Ok(Fit { outliers, ..fit(self.recipe.as_mut(), &kept)? }),
            None => fit(self.recipe.as_mut(), data),
        }
    }
}

impl Recipe for Screened<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        self.run(data, |recipe, data| recipe.fit(data))
    }

    fn refit(&mut self, data: &Data) -> Result<Fit> {
        self.run(data, |recipe, data| recipe.refit(data))
    }
}
