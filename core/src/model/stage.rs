//! The curves on one side of a body, such as a logarithm for an input over many decades.
//!
//! On the body's side, a curve's numbers run from −1 to 1 on the grid [`Stage::INNER`]. Beyond
//! its knots it stays level, so no reading can drive the body wild, nor the body an output.

use zerocopy::transmute_ref;

use super::fixed::Grid;
use super::loops::{apart, each};
use super::spline::{Shape, Spline};
use super::{ModelError, Reader};
use crate::math::Real;

/// The curves on one side of a body: a [`Grid`] for every column on that side, and then a
/// [`Spline`] of one axis for some of them, in ascending order.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    pub(super) grids: &'a [Grid],
    splines: &'a [i32],
}

impl<'a> Stage<'a> {
    /// The grid between a curve and the body. Up to ±1 its every integer is an `f32`.
    pub const INNER: Grid = Grid::new(24);

    #[inline(always)]
    pub(super) fn read(
        columns: usize,
        mut section: Reader<'a>,
    ) -> Result<Option<Self>, ModelError> {
        if section.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { grids: section.many(columns)?, splines: section.words()? }))
    }

    /// Whether the curves are sound and in order. A column with none passes its scaled integers
    /// straight on, so it must have the binary point of the `body`'s grid, if there is one.
    #[inline(never)]
    pub(super) fn is_sound(&self, mut body: &[Grid]) -> bool {
        let (mut columns, mut sound) = (self.columns(), true);
        for (grid, curve) in &mut columns {
            let inner = body.split_off_first().unwrap_or(&grid);
            sound &= match curve {
                Some(curve) => curve.spline().is_some_and(|spline| spline.is_sound()),
                None => inner.fraction_bits() == grid.fraction_bits(),
            };
        }
        sound && columns.rest.splines.is_empty()
    }

    /// Each column's curve, if it has one.
    pub fn splines(self) -> impl Iterator<Item = Option<Spline<'a>>> {
        self.columns().map(|(_, curve)| curve?.spline())
    }

    #[inline(always)]
    pub(super) fn columns(self) -> Columns<'a> {
        Columns { rest: self, column: 0 }
    }

    /// Turns a row of readings into what the body takes.
    #[inline(always)]
    pub fn before(self, inputs: &mut [f32]) {
        self.before_lanes::<1>(inputs.as_chunks_mut().0);
    }

    /// Turns what a body that computes in `f32` gives into predictions. An overflow stays one.
    #[inline(always)]
    pub fn after(self, outputs: &mut [f32]) {
        self.after_lanes::<1>(outputs.as_chunks_mut().0);
    }

    #[inline(always)]
    pub(super) fn before_lanes<const LANES: usize>(self, inputs: &mut [[f32; LANES]]) {
        for (lanes, (grid, curve)) in inputs.iter_mut().zip(self.columns()) {
            if let Some(curve) = curve {
                curve.apply_to_floats(grid, Self::INNER, lanes);
            }
        }
    }

    #[inline(always)]
    pub(super) fn after_lanes<const LANES: usize>(self, outputs: &mut [[f32; LANES]]) {
        for (lanes, (grid, curve)) in outputs.iter_mut().zip(self.columns()) {
            if let Some(curve) = curve {
                curve.apply_to_floats(Self::INNER, grid, lanes);
            }
        }
    }
}

/// Each column's grid, and its curve if it has one.
pub(super) struct Columns<'a> {
    rest: Stage<'a>,
    column: u16,
}

impl<'a> Iterator for Columns<'a> {
    type Item = (Grid, Option<Warp<'a>>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (&grid, mut curve) = (self.rest.grids.split_off_first()?, None);
        if let Some(first) = self.rest.splines.first() {
            let shape: &Shape = transmute_ref!(first);
            if shape.column == self.column {
                curve = self.rest.splines.split_off(..shape.curve_words()).map(Warp);
            }
        }
        self.column = self.column.wrapping_add(1);
        Some((grid, curve))
    }
}

/// The words of one column's curve. They pass to a function in two registers.
#[derive(Clone, Copy)]
pub(super) struct Warp<'a>(&'a [i32]);

impl<'a> Warp<'a> {
    #[inline(always)]
    fn spline(mut self) -> Option<Spline<'a>> {
        Spline::read(1, &mut self.0)
    }

    /// The curve's values. On a device, all curves share this code.
    #[inline(always)]
    pub fn apply<const LANES: usize>(self, inputs: [i32; LANES]) -> [i32; LANES] {
        #[inline(never)]
        fn one_row(warp: Warp<'_>, x: i32) -> i32 {
            let [value] = warp.apply_inline([x]);
            value
        }
        if LANES == 1 { each(inputs, |x| one_row(self, x)) } else { self.apply_inline(inputs) }
    }

    #[inline(always)]
    fn apply_inline<const LANES: usize>(self, inputs: [i32; LANES]) -> [i32; LANES] {
        let Some(spline) = self.spline() else { return [0; LANES] };
        spline.curve::<false, LANES>(inputs)
    }

    /// Replaces each finite value by the curve's, going in on one grid and out on another.
    #[inline(always)]
    fn apply_to_floats<const LANES: usize>(self, from: Grid, to: Grid, values: &mut [f32; LANES]) {
        apart::<LANES, _>(
            #[inline(always)]
            move || {
                let results = self.apply(each(*values, |value| from.scale(value)));
                for (value, result) in values.iter_mut().zip(results) {
                    *value = if Real::is_finite(*value) { to.unscale(result) } else { *value };
                }
            },
        );
    }
}
