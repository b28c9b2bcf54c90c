//! Curves before and after a body, such as a logarithm for an input over many decades.
//!
//! readings → a curve for some inputs → the body → a curve for some outputs
//!
//! On the body's side, a curve's numbers run from −1 to 1 on the grid [`Stage::INNER`]. Beyond
//! its knots it stays level, so no reading can drive the body wild, nor the body an output.

use super::fixed::Grid;
use super::spline::Spline;
use super::{ModelError, Reader};
use crate::math::Real;

/// The curves on one side of a body: a [`Grid`] for every column on that side, and then a
/// [`Spline`] of one axis for some of them, in ascending order.
#[derive(Clone, Copy, Debug)]
pub struct Stage<'a> {
    pub(super) grids: &'a [Grid],
    splines: Reader<'a>,
}

impl<'a> Stage<'a> {
    /// The grid between a curve and the body. Up to ±1 its every integer is an `f32`.
    pub const INNER: Grid = Grid::new(24);

    #[inline(always)]
    pub(super) fn read(
        columns: usize,
        section: Option<Reader<'a>>,
    ) -> Result<Option<Self>, ModelError> {
        let Some(mut splines) = section else { return Ok(None) };
        Ok(Some(Self { grids: splines.many(columns)?, splines }))
    }

    #[inline(never)]
    pub(super) fn verify(mut self) -> Result<(), ModelError> {
        let mut splines = (0..self.grids.len()).filter_map(|column| self.take(column));
        let sound = splines.all(|spline| spline.is_sound());
        (sound && self.splines.is_empty()).then_some(()).ok_or(ModelError::Malformed)
    }

    /// Each column's curve, if it has one.
    pub fn splines(mut self) -> impl Iterator<Item = Option<Spline<'a>>> {
        (0..self.grids.len()).map(move |column| self.take(column))
    }

    /// Moves on past the next curve, if it is that of `column`.
    #[inline(always)]
    fn take(&mut self, column: usize) -> Option<Spline<'a>> {
        let mut rest = self.splines;
        let spline = Spline::read(1, &mut rest).ok()?;
        if usize::from(spline.axes().first()?.shape.column) != column {
            return None;
        }
        self.splines = rest;
        Some(spline)
    }

    /// The curve of `column` at `x`, if it has one. Columns must come in ascending order.
    #[inline(never)]
    pub(super) fn apply(&mut self, column: usize, x: i32) -> Option<i32> {
        Some(self.take(column)?.evaluate::<false>([0, 0, x]))
    }

    /// Turns readings into what the body takes.
    #[inline(always)]
    pub fn before(mut self, inputs: &mut [f32]) {
        for (column, (input, grid)) in inputs.iter_mut().zip(self.grids).enumerate() {
            if let Some(inner) = self.apply(column, grid.scale(*input)) {
                *input = Self::INNER.unscale(inner);
            }
        }
    }

    /// Turns what a body that computes in `f32` gives into predictions. An overflow stays one.
    #[inline(always)]
    pub fn after(mut self, outputs: &mut [f32]) {
        for (column, (output, grid)) in outputs.iter_mut().zip(self.grids).enumerate() {
            if let Some(scaled) = self.apply(column, Self::INNER.scale(*output))
                && Real::is_finite(*output)
            {
                *output = grid.unscale(scaled);
            }
        }
    }
}
