//! The compact family: a few learned centres on a few learned axes.

mod format;

pub(crate) use format::Format;

use crate::data::Stream;
use crate::error::Result;
use crate::fit::pilot::{TrainingSet, teacher};
use crate::fit::{Candidate, Errors, Family, SizeLimit, Training};
use crate::math::surface::fitter::Fitter;
use crate::math::surface::{Size, Surface};

/// Beyond this, training slows down for next to no gain.
const MOST_CENTRES: usize = 512;
/// The time of Levenberg-Marquardt grows with the cube of the parameters.
const MOST_POLISHED_PARAMETERS: usize = 480;

/// The steps of each fit while sizes are compared, and once one is chosen.
const SEARCH_STEPS: usize = 1200;
const FINISH_STEPS: usize = 1500;

/// The compact family in one number format.
pub(crate) struct Compact {
    format: Format,
    /// If not, it enters only where 16 bits may be too few.
    always_enters: bool,
    /// The last design and its size limit, from which to start on a smaller one.
    last: Option<(usize, Surface)>,
}

impl Compact {
    pub fn new(format: Format, always_enters: bool) -> Self {
        Self { format, always_enters, last: None }
    }
}

impl Family<'_> for Compact {
    fn needs_pilot(&self) -> bool {
        true
    }

    fn fit(
        &mut self,
        training: &Training,
        limit: SizeLimit<'_>,
    ) -> Result<Option<Candidate<'static>>> {
        let (format, training) = (self.format, training.piloted());
        if !(self.always_enters || training.pilot.quiet || outgrows_integers(training)?) {
            return Ok(None);
        }
        let polished = training.pilot.quiet
            && (format == Format::Float
                || (limit.bytes / format.width()).min(training.data.rows())
                    <= 2 * MOST_POLISHED_PARAMETERS);
        let capacity = |size: &Size| {
            let inputs: Vec<usize> =
                size.inputs.iter().map(|&input| training.inputs[input]).collect();
            let [bare, with_one] =
                [0, 1].map(|centres| format.body_bytes(&Size { centres, ..size.clone() }));
            (limit.body_bytes(&inputs) - bare as isize) as f64 / (with_one - bare) as f64
        };
        let capacity =
            |size: &Size| capacity(size).min(most_centres(size, training, polished) as f64);

        let larger = self.last.take().filter(|&(bytes, _)| bytes >= limit.bytes);
        let mut surface =
            larger.map_or_else(|| training.best_surface().clone(), |(_, surface)| surface);
        let mut fitter = fitter(training, format, polished);
        let Some(centres) = fitter.reshape(&mut surface, &capacity, SEARCH_STEPS) else {
            return Ok(None);
        };
        fitter.improve(&mut surface, centres, SEARCH_STEPS);
        self.last = Some((limit.bytes, surface.clone()));
        let fit = format.ship(&surface, training)?;
        Ok(Some(Candidate::new(fit, move |training| {
            let training = training.piloted();
            let mut fitter = self::fitter(training, format, polished);
            let races = if training.data.rows() < teacher::FEW_ROWS { 3 } else { 2 };
            for _ in 0..races {
                fitter.race(&mut surface, FINISH_STEPS);
            }
            format.ship(&surface, training)
        })))
    }
}

fn fitter(training: &TrainingSet, format: Format, polished: bool) -> Fitter<'_> {
    let rounding = polished.then(|| format.rounding());
    Fitter { rounding, ..Fitter::new(&training.sample, training.augmented.rng(Stream::CompactFit)) }
}

/// The most centres that are of use, whatever the size limit.
fn most_centres(size: &Size, training: &TrainingSet, polished: bool) -> usize {
    let rows = training.data.rows();
    let most = match polished {
        true => MOST_POLISHED_PARAMETERS.min(rows * size.outputs / 2) / size.per_centre(),
        false => MOST_CENTRES.min(rows / 4),
    };
    most.max(2)
}

/// Whether 16 bits spoil the first fit, as they do if an input spans many decades.
fn outgrows_integers(training: &TrainingSet) -> Result<bool> {
    /// Both formats see the same rows, so this many tell them apart.
    const ROWS: usize = 1024;
    /// Integers are half the size, which is worth this factor in the error.
    const TOLERANCE: f64 = 1.02;
    let rows = training.data.sample(ROWS);
    let error = |format: Format| -> Result<f64> {
        Ok(Errors::of(&format.ship(&training.pilot.surface, training)?, &rows)?.score(&[]))
    };
    Ok(error(Format::Integer)? > TOLERANCE * error(Format::Float)?)
}
