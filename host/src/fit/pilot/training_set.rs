//! Everything that is known of some rows before a size is chosen.

use std::sync::Arc;

use smolfit_core::model::Span;
use smolfit_core::scaling::Summary;

use super::teacher::{FEW_ROWS, Teacher};
use super::{Pilot, SCORED_ROWS, association};
use crate::data::{Data, HoldOut, Scales, Stream};
use crate::error::Result;
use crate::math::Matrix;
use crate::math::minibatches::Minibatches;
use crate::math::surface::Surface;

/// A small model learns nothing more from further rows.
const MOST_ROWS: usize = 1 << 18;
/// Of more inputs than this, only those that are most correlated with a target are looked at.
const MOST_INPUTS: usize = 256;
/// With this many rows, a model learns more from the rows themselves than from a teacher.
const SELF_TAUGHT_ROWS: usize = 16_384;

/// Rows to learn from, prepared once for every family and size.
pub struct TrainingSet {
    /// The measured rows, in the file's units.
    pub data: Arc<Data>,
    /// The inputs that matter, in ascending order.
    pub inputs: Vec<usize>,
    /// The standardised rows to fit, with those inputs alone. Where rows are few, most of these are
    /// invented, and labelled by a large model.
    pub augmented: Data,
    /// From the file's units to those of `augmented`. They stay the same as rows are added.
    pub scales: Scales,
    /// For each of the inputs, its range.
    pub ranges: Vec<Span>,
    pub sample: Minibatches,
    pub pilot: Pilot,
    teacher: Option<Teacher>,
}

impl TrainingSet {
    /// Studies `data`. The `held_out` rows only help to choose the inputs and the optimiser.
    pub fn new(data: Arc<Data>, held_out: &Data) -> Result<Self> {
        let offered = most_promising(&data);
        let (rows, mut scales) = data.sample(MOST_ROWS).select_inputs(&offered).standardised(false);
        let mut pilot = Pilot::new(&rows, &scales.apply(&held_out.select_inputs(&offered)))?;

        let kept = std::mem::take(&mut pilot.surface.size.inputs);
        pilot.surface.size.inputs.extend(0..kept.len());
        scales.keep_inputs(&kept);
        let rows = rows.select_inputs(&kept);
        let taught = !pilot.quiet && rows.rows() < SELF_TAUGHT_ROWS;
        let teacher = taught.then(|| Teacher::new(&rows)).transpose()?;
        let inputs = kept.iter().map(|&input| offered[input]).collect();
        Ok(Self::assemble(data, inputs, rows, scales, pilot, teacher))
    }

    /// The training set for `data`, which holds these rows and more. It keeps every choice.
    pub fn extend(self, data: Arc<Data>) -> Self {
        let rows = self.scales.apply(&data.sample(MOST_ROWS).select_inputs(&self.inputs));
        let mut teacher = self.teacher;
        teacher.iter_mut().for_each(|teacher| teacher.learn(&rows));
        Self::assemble(data, self.inputs, rows, self.scales, self.pilot, teacher)
    }

    fn assemble(
        data: Arc<Data>,
        inputs: Vec<usize>,
        rows: Data,
        scales: Scales,
        pilot: Pilot,
        teacher: Option<Teacher>,
    ) -> Self {
        let augmented = teacher.as_ref().map(|teacher| teacher.augmented(&rows)).unwrap_or(rows);
        let sample = augmented.in_shuffled_batches(&mut data.rng(Stream::TrainingBatches));
        let ranges = inputs.iter().map(|&input| Summary::of(data.inputs.column(input)).into());
        Self { ranges: ranges.collect(), data, inputs, augmented, scales, sample, pilot, teacher }
    }

    /// The surface to start from. One fit alone can lose an axis, so this is the teacher's best
    /// member, unless the rows are so few that each has fitted their noise.
    pub fn best_surface(&self) -> &Surface {
        let members = self
            .teacher
            .iter()
            .filter(|_| self.data.rows() >= FEW_ROWS)
            .flat_map(Teacher::plain_members);
        // Numbers that are not negative are ordered as their bits are.
        let best = members.min_by_key(|member| member.error(&self.sample, SCORED_ROWS).to_bits());
        best.unwrap_or(&self.pilot.surface)
    }

    /// The share of the targets' variance that a first, quick fit leaves on these rows.
    pub fn unexplained(&self) -> f64 {
        self.pilot.unexplained
    }
}

/// What a pilot makes of some rows of `data` that it has not seen: their numbers, and its
/// predictions. With too few rows there are none.
pub fn trial(data: &Data) -> Result<Option<(Vec<usize>, Matrix)>> {
    let Some(fold) = data.hold_out(HoldOut::CHECK).next() else { return Ok(None) };
    let train = data.select_rows(&fold.train);
    let offered = most_promising(&train);
    let (rows, scales) = train.select_inputs(&offered).standardised(false);
    let held_out = scales.apply(&data.select_rows(&fold.held_out).select_inputs(&offered));
    let predicted = Pilot::new(&rows, &held_out)?.surface.predict(&held_out.in_batches());
    let predicted = Matrix::from_fn(held_out.rows(), predicted.columns(), |row, target| {
        scales.target_value(target, predicted[(row, target)])
    });
    Ok(Some((fold.held_out, predicted)))
}

/// The inputs most correlated with a target, in ascending order. Fewer rows allow fewer inputs.
fn most_promising(data: &Data) -> Vec<usize> {
    let most = (data.rows() / 4).clamp(32, MOST_INPUTS);
    if data.inputs.columns() <= most {
        return (0..data.inputs.columns()).collect();
    }
    let ranked = association::ranked(data).into_iter().take(most);
    let mut inputs: Vec<usize> = ranked.map(|(input, _)| input).collect();
    inputs.sort_unstable();
    inputs
}
