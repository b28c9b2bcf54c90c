//! A piecewise polynomial in integers, with free knots: the piece that curves and stages share.
//!
//! Each piece is in Bernstein form, and de Casteljau's rule evaluates it by repeated straight
//! interpolation, rounded down. So the result never leaves the range of the control values, and if
//! those never fall along an axis, then neither does the result, to the last bit.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::loops::stay_rolled;
use super::{ModelError, Reader};

/// The most axes that a spline can have.
pub const MAX_AXES: usize = 3;
/// The highest degree of a piece.
pub const MAX_DEGREE: usize = 3;
/// The largest magnitude of a control value, so that any difference of two fits an `i32`.
pub const LIMIT: i32 = (1 << 30) - 1;
/// The fraction bits of a position within its piece.
pub const POSITION_BITS: u32 = 16;

/// The counts that start an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Shape {
    /// The input that the axis reads, or the output of an output's stage.
    pub column: u16,
    /// The number of pieces, at least 1.
    pub pieces: u8,
    /// Their degree, from 1 to [`MAX_DEGREE`].
    pub degree: u8,
}

/// The pieces along one input.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Axis<'a> {
    /// The counts.
    pub shape: &'a Shape,
    /// Where each piece starts, and where the last ends.
    pub knots: &'a [i32],
    /// For each piece, ⌊2³²/width⌋: it turns a distance into a position with no division.
    pub gains: &'a [u32],
}

impl<'a> Axis<'a> {
    /// Stands in for the axes that a spline lacks.
    const ABSENT: Self =
        Self { shape: &Shape { column: 0, pieces: 0, degree: 0 }, knots: &[], gains: &[] };

    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self, ModelError> {
        let shape: &Shape = reader.one()?;
        let pieces = usize::from(shape.pieces);
        Ok(Self { shape, knots: reader.many(pieces + 1)?, gains: reader.many(pieces)? })
    }

    /// The control values along this axis. Neighbouring pieces share one.
    #[inline(always)]
    pub fn controls(&self) -> usize {
        usize::from(self.shape.pieces) * usize::from(self.shape.degree) + 1
    }

    fn is_sound(&self) -> bool {
        let mut sound = (1..=MAX_DEGREE).contains(&self.shape.degree.into());
        for (&[start, end], &gain) in self.knots.array_windows().zip(self.gains) {
            stay_rolled::<1>();
            sound &= start < end && u64::from(end.abs_diff(start) - 1) * u64::from(gain) < 1 << 32;
        }
        sound && !self.gains.is_empty()
    }

    /// The piece that holds `x`, or the nearest one.
    #[inline(always)]
    fn locate(&self, x: i32) -> Place {
        let starts = self.knots.get(1..self.gains.len()).unwrap_or_default();
        let piece = starts.partition_point(|&start| start <= x);
        let degree = usize::from(self.shape.degree);
        let (Some(&[start, end]), Some(&gain)) =
            (self.knots.get(piece..).and_then(<[i32]>::first_chunk), self.gains.get(piece))
        else {
            return Place { first: 0, degree, position: Position::Within(0) };
        };
        let position = if x < start {
            Position::Beyond { distance: x.abs_diff(start), gain, is_above: false }
        } else if x >= end {
            Position::Beyond { distance: x.abs_diff(end), gain, is_above: true }
        } else {
            Position::Within(x.abs_diff(start).wrapping_mul(gain) >> (32 - POSITION_BITS))
        };
        Place { first: piece * degree, degree, position }
    }
}

/// Where an input falls on an axis.
#[derive(Clone, Copy)]
struct Place {
    /// The piece's first control value.
    first: usize,
    degree: usize,
    position: Position,
}

#[derive(Clone, Copy)]
enum Position {
    /// This far through the piece, with [`POSITION_BITS`] fraction bits.
    Within(u32),
    /// This far off an end of the axis.
    Beyond { distance: u32, gain: u32, is_above: bool },
}

impl Place {
    /// The value here of the piece whose control values start `controls`. Beyond the axis it
    /// follows the tangent at the end if it `EXTENDS`, and otherwise stays level.
    #[inline(always)]
    fn blend<const EXTENDS: bool>(self, controls: &[i32]) -> i32 {
        match (controls.get(..=self.degree).unwrap_or_default(), self.position) {
            (&[only], _) => only,
            (controls, Position::Within(t)) => de_casteljau(controls, t),
            (&[end, inner, ..], Position::Beyond { distance, gain, is_above: false })
            | (&[.., inner, end], Position::Beyond { distance, gain, is_above: true }) => {
                if EXTENDS { extend(end, inner, self.degree, distance, gain) } else { end }
            }
            _ => 0,
        }
    }
}

#[inline]
fn de_casteljau(controls: &[i32], t: u32) -> i32 {
    let quadratic = |a, b, c| lerp(lerp(a, b, t), lerp(b, c, t), t);
    match *controls {
        [a, b, c, d] => quadratic(lerp(a, b, t), lerp(b, c, t), lerp(c, d, t)),
        [a, b, c] => quadratic(a, b, c),
        [a, b] => lerp(a, b, t),
        _ => 0,
    }
}

/// a + ⌊(b − a) · t / 2¹⁶⌋, exactly, by products that a Cortex-M0 has an instruction for.
#[inline(always)]
fn lerp(a: i32, b: i32, t: u32) -> i32 {
    let rise = b.wrapping_sub(a);
    let high = (rise >> POSITION_BITS).wrapping_mul(t.cast_signed());
    let low = u32::from(rise as u16).wrapping_mul(t) >> POSITION_BITS;
    a.wrapping_add(high).wrapping_add_unsigned(low)
}

/// The tangent at the `end` of a piece whose next control value is `inner`.
#[cold]
#[inline(never)]
fn extend(end: i32, inner: i32, degree: usize, distance: u32, gain: u32) -> i32 {
    const FARTHEST: u64 = 1 << 28;
    let t = ((u64::from(distance) * u64::from(gain)) >> (32 - POSITION_BITS)).min(FARTHEST) as u32;
    let t = t.wrapping_mul(degree as u32).cast_signed();
    let rise = (i64::from(end.wrapping_sub(inner)) * i64::from(t)) >> POSITION_BITS;
    (i64::from(end) + rise).clamp((-LIMIT).into(), LIMIT.into()) as i32
}

/// A function of one to three scaled integers: a tensor product of [`Axis`]es.
#[derive(Clone, Copy, Debug)]
pub struct Spline<'a> {
    /// The absent ones come first.
    axes: [Axis<'a>; MAX_AXES],
    count: usize,
    controls: &'a [i32],
}

impl<'a> Spline<'a> {
    /// Reads `count` axes, and then their control values.
    #[inline(always)]
    pub(super) fn read(count: usize, reader: &mut Reader<'a>) -> Result<Self, ModelError> {
        let mut axis = |needed| if count < needed { Ok(Axis::ABSENT) } else { Axis::read(reader) };
        let axes = [axis(3)?, axis(2)?, axis(1)?];
        let controls = axes.iter().fold(1_usize, |all, axis| all.saturating_mul(axis.controls()));
        Ok(Self { axes, count, controls: reader.many(controls)? })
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

    /// The value at `point`, which ends with a coordinate for each axis.
    #[inline(always)]
    pub(super) fn evaluate<const EXTENDS: bool>(&self, point: [i32; MAX_AXES]) -> i32 {
        let ([outer, middle, inner], [x, y, z]) = (&self.axes, point);
        let (plane, row, place) = (outer.locate(x), middle.locate(y), inner.locate(z));
        let mut planes = [0; MAX_DEGREE + 1];
        for (i, value) in (plane.first..=plane.first + plane.degree).zip(&mut planes) {
            let mut rows = [0; MAX_DEGREE + 1];
            for (j, value) in (row.first..=row.first + row.degree).zip(&mut rows) {
                let line = i.wrapping_mul(middle.controls()).wrapping_add(j);
                let first = line.wrapping_mul(inner.controls()).wrapping_add(place.first);
                *value = place.blend::<EXTENDS>(self.controls.get(first..).unwrap_or_default());
            }
            *value = row.blend::<EXTENDS>(&rows);
        }
        plane.blend::<EXTENDS>(&planes)
    }
}
