//! A polynomial ridge, of as many terms as there is room for.

use super::{LITTLE_NOISE, Terms};
use crate::error::Result;
use crate::fit::pilot::TrainingSet;
use crate::fit::{Contender, Design, Fit, Job, Proposal, SizeLimit};

/// It enters with fewer rows than this, or where the training set's first fit leaves little noise.
const FEW_ROWS: usize = 300;

/// The polynomial family, as a contender.
pub struct Ridge;

impl Contender for Ridge {
    fn propose(
        &mut self,
        training: &TrainingSet,
        limit: SizeLimit<'_>,
    ) -> Result<Option<Proposal>> {
        let data = &training.data;
        if data.rows() >= FEW_ROWS && training.unexplained() > LITTLE_NOISE {
            return Ok(None);
        }
        // Collinear inputs that the first fit could not tell apart may still be of use here.
        let mut choices = vec![training.inputs.clone(), (0..data.inputs.columns()).collect()];
        choices.dedup();
        let choices = choices.into_iter().map(|inputs| {
            let numbers =
                limit.body_bytes(&inputs) / size_of::<f32>() as isize - inputs.len() as isize - 1;
            (inputs, numbers.max(0) as usize / data.targets.columns())
        });
        let best = super::best(data, choices)?;
        Ok(best.map(|(solution, terms)| Proposal { fit: solution.fit, design: Box::new(terms) }))
    }
}

impl Design for Terms {
    fn finish(&mut self, training: &TrainingSet, _: Job<'_>) -> Result<Fit> {
        Ok(self.solve(&training.data)?.fit)
    }
}
