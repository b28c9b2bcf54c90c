//! The compact family: a few learned centres on a few learned axes.

mod format;

pub(crate) use format::Format;

use crate::error::Result;
use crate::fit::pilot::{Lesson, teacher};
use crate::fit::{Contender, Design, Errors, Fit, Job, Proposal, Room};
use crate::math::surface::fitter::Fitter;
use crate::math::surface::{Size, Surface};

/// Beyond this, training slows down for next to no gain.
const MOST_CENTRES: usize = 512;
/// The time of Levenberg-Marquardt grows with the cube of the parameters.
const MOST_POLISHED_PARAMETERS: usize = 480;

/// The steps of each fit while sizes are compared, and once one is chosen.
const SEARCH_STEPS: usize = 1200;
const FINISH_STEPS: usize = 1500;

/// The compact family in one number format, as a contender for a budget.
pub(crate) struct Entrant {
    format: Format,
    /// If not, it enters only where 16 bits may be too few.
    always_enters: bool,
    /// The last design and its room, from which to start on a smaller one.
    last: Option<(usize, Surface)>,
}

impl Entrant {
    pub fn new(format: Format, always_enters: bool) -> Self {
        Self { format, always_enters, last: None }
    }
}

impl Contender for Entrant {
    fn propose(&mut self, lesson: &Lesson, room: Room<'_>) -> Result<Option<Proposal>> {
        let format = self.format;
        if !(self.always_enters || lesson.scout.quiet || outgrows_integers(lesson)?) {
            return Ok(None);
        }
        let polished = lesson.scout.quiet
            && (format == Format::Float
                || (room.bytes / format.width()).min(lesson.data.rows())
                    <= 2 * MOST_POLISHED_PARAMETERS);
        let capacity = |size: &Size| {
            let inputs: Vec<usize> =
                size.inputs.iter().map(|&input| lesson.inputs[input]).collect();
            let [bare, with_one] =
                [0, 1].map(|centres| format.body_bytes(&Size { centres, ..size.clone() }, lesson));
            (room.body_bytes(&inputs) - bare as isize) as f64 / (with_one - bare) as f64
        };
        let capacity =
            |size: &Size| capacity(size).min(most_centres(size, lesson, polished) as f64);

        let larger = self.last.take().filter(|&(bytes, _)| bytes >= room.bytes);
        let mut surface =
            larger.map_or_else(|| lesson.best_surface().clone(), |(_, surface)| surface);
        let mut fitter = fitter(lesson, format, polished);
        let Some(centres) = fitter.reshape(&mut surface, &capacity, SEARCH_STEPS) else {
            return Ok(None);
        };
        fitter.improve(&mut surface, centres, SEARCH_STEPS);
        self.last = Some((room.bytes, surface.clone()));
        let fit = format.ship(&surface, lesson)?;
        Ok(Some(Proposal { fit, design: Box::new(Draft { surface, format, polished }) }))
    }
}

/// A trained surface that waits to be chosen.
struct Draft {
    surface: Surface,
    format: Format,
    /// Whether it is fitted by Levenberg-Marquardt.
    polished: bool,
}

impl Design for Draft {
    fn finish(&mut self, lesson: &Lesson, _: Job<'_>) -> Result<Fit> {
        let mut fitter = fitter(lesson, self.format, self.polished);
        let races = if lesson.data.rows() < teacher::FEW_ROWS { 3 } else { 2 };
        for _ in 0..races {
            fitter.race(&mut self.surface, FINISH_STEPS);
        }
        self.format.ship(&self.surface, lesson)
    }
}

fn fitter(lesson: &Lesson, format: Format, polished: bool) -> Fitter<'_> {
    let rounding = polished.then(|| format.rounding());
    Fitter { rounding, ..Fitter::new(&lesson.sample, lesson.practice.rng(44)) }
}

/// The most centres that are of use, whatever the room.
fn most_centres(size: &Size, lesson: &Lesson, polished: bool) -> usize {
    let rows = lesson.data.rows();
    let most = match polished {
        true => MOST_POLISHED_PARAMETERS.min(rows * size.outputs / 2) / size.per_centre(),
        false => MOST_CENTRES.min(rows / 4),
    };
    most.max(2)
}

/// Whether 16 bits spoil the first fit, as they do if an input spans many decades.
fn outgrows_integers(lesson: &Lesson) -> Result<bool> {
    let rows = lesson.data.sample(1024);
    let error = |format: Format| -> Result<f64> {
        Ok(Errors::of(&format.ship(&lesson.scout.surface, lesson)?, &rows)?.score())
    };
    Ok(error(Format::Integer)? > 1.02 * error(Format::Float)?)
}
