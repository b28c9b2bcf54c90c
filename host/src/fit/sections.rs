//! What a model file holds besides its columns and its body.

use smolfit_core::model::fixed::{Grid, Grids};
use smolfit_core::model::{Gap, Relative, SectionId, Span};
use zerocopy::IntoBytes;

use super::spline::encode;
use crate::math::spline::Spline;

/// The curve on one column, before the body or after it.
#[derive(Clone, Debug)]
pub(crate) struct StageCurve {
    /// The column's grid, on the caller's side.
    pub grid: Grid,
    pub spline: Spline,
}

/// The optional parts of a model, for every column of the table. An empty list stands for none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sections {
    /// For each input, a stretch that the rows leave empty.
    pub gaps: Vec<Option<Span>>,
    /// Whether any target's errors are relative.
    pub has_relative: bool,
    pub input_curves: Vec<Option<StageCurve>>,
    pub output_curves: Vec<Option<StageCurve>>,
}

impl Sections {
    pub fn has_stages(&self) -> bool {
        self.input_curves.iter().chain(&self.output_curves).any(Option::is_some)
    }

    /// The sections of a model that takes these `inputs`, and whose body has these `grids`.
    pub(super) fn encode(
        &self,
        inputs: &[usize],
        relative: &[Relative],
        grids: Option<Grids<'_>>,
    ) -> Vec<(SectionId, Vec<u8>)> {
        let gap = |(place, &input): (u32, &usize)| {
            Some(Gap { input: place, span: (*self.gaps.get(input)?)? })
        };
        let gaps: Vec<Gap> = (0..).zip(inputs).filter_map(gap).collect();
        let before =
            inputs.iter().map(|&input| self.input_curves.get(input).and_then(Option::as_ref));
        let after = self.output_curves.iter().map(Option::as_ref);
        let sections = [
            (SectionId::GAPS, gaps.as_bytes().to_vec()),
            (
                SectionId::RELATIVE,
                if self.has_relative { relative.as_bytes().to_vec() } else { Vec::new() },
            ),
            (SectionId::INPUT_CURVES, stage(before.collect(), grids.map(|grids| grids.inputs))),
            (SectionId::OUTPUT_CURVES, stage(after.collect(), grids.map(|grids| grids.outputs))),
        ];
        sections.into_iter().filter(|(_, contents)| !contents.is_empty()).collect()
    }
}

fn stage(curves: Vec<Option<&StageCurve>>, body_grids: Option<&[Grid]>) -> Vec<u8> {
    let (mut grids, mut splines) = (Vec::new(), Vec::new());
    for (column, curve) in curves.into_iter().enumerate() {
        grids.push(
            curve
                .map(|curve| curve.grid)
                .or(body_grids.map(|grids| grids[column]))
                .unwrap_or(Grid::new(0)),
        );
        splines.extend(curve.into_iter().flat_map(|curve| encode(&curve.spline, column)));
    }
    if splines.is_empty() { splines } else { [grids.as_bytes(), &splines].concat() }
}
