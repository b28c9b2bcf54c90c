//! A piecewise polynomial in integers, with free knots: the piece that curves and stages share.
//!
//! Each piece is in Bernstein form, and de Casteljau's rule evaluates it by repeated straight
//! interpolation, rounded down. So between the knots the result never leaves the range of the
//! control values, and if those never fall along an axis, then neither does the result, to the
//! last bit.

mod axis;
mod piece;

pub use axis::{Axis, MOST_PIECES_IN_TURN, Shape};

use self::piece::Position;
use super::loops::{stay_rolled, uncounted};

/// The most axes that a spline can have.
pub const MAX_AXES: usize = 3;
/// The highest degree of a piece.
pub const MAX_DEGREE: usize = 3;
/// The largest magnitude of a control value, so that any difference of two fits an `i32`.
pub const LIMIT: i32 = (1 << 30) - 1;
/// The fraction bits of a position within its piece.
pub const POSITION_BITS: u32 = 16;

/// A function of one to three scaled integers: a tensor product of [`Axis`]es.
#[derive(Clone, Copy, Debug)]
pub struct Spline<'a> {
    /// The absent ones come first.
    axes: [Axis<'a>; MAX_AXES],
    count: usize,
    controls: &'a [i32],
}

impl<'a> Spline<'a> {
    /// Takes `count` axes, and then their control values, off the start of `words`.
    #[inline(always)]
    pub(super) fn read(count: usize, words: &mut &'a [i32]) -> Option<Self> {
        let outer = if count > 2 { Axis::read(words)? } else { Axis::ABSENT };
        let middle = if count > 1 { Axis::read(words)? } else { Axis::ABSENT };
        let inner = Axis::read(words)?;
        // Only a degree that is unsound can make this wrap.
        let controls = outer.controls().wrapping_mul(middle.controls());
        let controls = words.split_off(..controls.wrapping_mul(inner.controls()))?;
        Some(Self { axes: [outer, middle, inner], count, controls })
    }

    /// The axes, in the order of the inputs.
    #[inline(always)]
    pub fn axes(&self) -> &[Axis<'a>] {
        self.axes.get(MAX_AXES.saturating_sub(self.count)..).unwrap_or_default()
    }

    /// The control values. The last axis varies fastest.
    pub fn controls(&self) -> &'a [i32] {
        self.controls
    }

    /// Whether no position or difference can wrap.
    #[inline(always)]
    pub(super) fn is_sound(&self) -> bool {
        let is_within = |control: &i32| {
            stay_rolled::<1>();
            (-LIMIT..=LIMIT).contains(control)
        };
        self.axes().iter().all(Axis::is_sound) && self.controls.iter().all(is_within)
    }

    /// The values of a spline of one axis. Beyond the knots it follows its tangent if it `EXTENDS`,
    /// and otherwise stays level.
    #[inline(always)]
    pub(super) fn curve<const EXTENDS: bool, const LANES: usize>(
        &self,
        inputs: [i32; LANES],
    ) -> [i32; LANES] {
        let [.., axis] = &self.axes;
        axis.evaluate::<EXTENDS, LANES>(self.controls, inputs)
    }

    /// The value of a spline of two or three axes at a `point`, which ends with a coordinate for
    /// each. Beyond the knots it follows its tangents.
    #[inline(always)]
    pub(super) fn surface(&self, [x, y, z]: [i32; MAX_AXES]) -> Option<i32> {
        let [outer, middle, inner] = &self.axes;
        let plane = if self.count > 2 { Some(outer.locate(x, false)?) } else { None };
        let (row, place) = (middle.locate(y, false)?, inner.locate(z, false)?);
        let (mut planes, mut rows) = ([0; MAX_DEGREE + 1], [0; MAX_DEGREE + 1]);
        let planes = planes.get_mut(..outer.degree() + 1)?;
        let rows = rows.get_mut(..middle.degree() + 1)?;
        for (index, value) in (plane.map_or(0, |plane| plane.first)..).zip(&mut *planes) {
            stay_rolled::<1>();
            let line = index.wrapping_mul(middle.controls()).wrapping_add(row.first);
            let mut first = line.wrapping_mul(inner.controls()).wrapping_add(place.first);
            for value in uncounted(&mut *rows) {
                let controls = self.controls.get(first..)?.get(..inner.degree() + 1)?;
                *value = blend(place.position, controls);
                first += inner.controls();
            }
            *value = blend(row.position, rows);
        }
        plane.map_or(planes.first().copied(), |plane| Some(blend(plane.position, planes)))
    }
}

/// [`Position::blend`] as a function of its own, which every axis of a surface shares.
#[inline(never)]
fn blend(position: Position, controls: &[i32]) -> i32 {
    position.blend(controls)
}
