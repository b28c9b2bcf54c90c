//! A polynomial in the kernel model's place, where that is more accurate.
//!
//! With no noise a kernel's weights grow until they cancel in `f32`. A polynomial's do not.

use crate::data::{Data, widest_gap};
use crate::error::Result;
use crate::family::polynomial::{self, LITTLE_NOISE, Terms};
use crate::fit::{Errors, Fit, Job, Recipe};
use crate::math::summaries;

/// With fewer inputs the rows are dense, and a kernel is as good.
const FEWEST_INPUTS: usize = 4;
/// Fewer rows cannot tell the two apart.
const FEWEST_ROWS: usize = 200;
const MOST_ROWS: usize = 10_000;

pub(super) struct OrPolynomial<'a> {
    job: Job<'a>,
    kernel: Box<dyn Recipe + 'a>,
    /// The polynomial that won the last fit.
    winner: Option<Terms>,
}

impl<'a> OrPolynomial<'a> {
    pub fn new(job: Job<'a>, kernel: Box<dyn Recipe + 'a>) -> Self {
        Self { job, kernel, winner: None }
    }

    /// The best polynomial, if it beats the kernel on held-out rows.
    fn challenge(&mut self, data: &Data) -> Result<Option<Terms>> {
        (self.job.progress)("trying a polynomial", 0, 1);
        let data = data.sample(MOST_ROWS);
        let Some(fold) = data.folds(5).next() else { return Ok(None) };
        let (train, held_out) = (data.select_rows(&fold.train), data.select_rows(&fold.held_out));
        let all = (0..data.inputs.columns()).collect();
        let Some((solution, terms)) = polynomial::best(&train, [(all, usize::MAX)])? else {
            return Ok(None);
        };
        let error = |fit: &Fit| Errors::of(fit, &held_out).map(|errors| errors.score());
        Ok((error(&solution.fit)? < error(&self.kernel.refit(&train)?)?).then_some(terms))
    }
}

impl Recipe for OrPolynomial<'_> {
    fn fit(&mut self, data: &Data) -> Result<Fit> {
        let fit = self.kernel.fit(data)?;
        // Only a kernel model can flag a gap in the data.
        let has_gap = || {
            summaries(&data.inputs)
                .enumerate()
                .any(|(input, summary)| widest_gap(data.inputs.column(input), &summary).is_some())
        };
        let has_a_chance = fit.unexplained.is_some_and(|share| share < LITTLE_NOISE)
            && data.inputs.columns() >= FEWEST_INPUTS
            && data.rows() >= FEWEST_ROWS
            && !has_gap();
        self.winner = if has_a_chance { self.challenge(data)? } else { None };
        if self.winner.is_some() { self.refit(data) } else { Ok(fit) }
    }

    fn refit(&mut self, data: &Data) -> Result<Fit> {
        let Some(terms) = &self.winner else { return self.kernel.refit(data) };
        let mut fit = terms.solve(data)?.fit;
        fit.summary.push(
            "the data have next to no noise, and this beat a kernel model on held-out rows".into(),
        );
        Ok(fit)
    }
}
