//! The pieces along one input, and finding the one that holds a reading.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, transmute_ref};

use super::MAX_DEGREE;
use super::piece::{Position, beyond, de_casteljau, lerp, within};
use crate::model::loops::{stay_rolled, stay_rolled_unless};

/// Up to this many pieces, it is quicker to try each in turn than to bisect.
pub const MOST_PIECES_IN_TURN: usize = 10;
/// Up to this many pieces, it is quicker to try each on all lanes than to search for each lane.
const MOST_PIECES_IN_LANES: usize = 48;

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

impl Shape {
    /// The words of a spline that has this axis alone: the counts, knots, gains and controls.
    #[inline(always)]
    pub(in crate::model) fn curve_words(&self) -> usize {
        usize::from(self.pieces) * (usize::from(self.degree) + 2) + 3
    }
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

/// Where an input falls on an axis.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The piece's first control value.
    pub first: usize,
    pub position: Position,
}

impl<'a> Axis<'a> {
    /// Stands in for the axes that a spline lacks.
    pub(super) const ABSENT: Self =
        Self { shape: &Shape { column: 0, pieces: 0, degree: 0 }, knots: &[], gains: &[] };

    /// Takes an axis off the start of `words`.
    #[inline(always)]
    pub(super) fn read(words: &mut &'a [i32]) -> Option<Self> {
        let shape: &Shape = transmute_ref!(words.split_off_first()?);
        let pieces = usize::from(shape.pieces);
        let (knots, gains) = (words.split_off(..pieces + 1)?, words.split_off(..pieces)?);
        Some(Self { shape, knots, gains: transmute_ref!(gains) })
    }

    /// The control values along this axis. Neighbouring pieces share one.
    #[inline(always)]
    pub fn controls(&self) -> usize {
        usize::from(self.shape.pieces) * self.degree() + 1
    }

    #[inline(always)]
    pub(super) fn degree(&self) -> usize {
        self.shape.degree.into()
    }

    /// Whether the knots ascend, and no position within a piece can wrap.
    pub(super) fn is_sound(&self) -> bool {
        let mut sound = (1..=MAX_DEGREE).contains(&self.degree()) && !self.gains.is_empty();
        for (&[start, end], &gain) in self.knots.array_windows().zip(self.gains) {
            stay_rolled::<1>();
            sound &=
                start < end && beyond(end.abs_diff(start) - 1, gain) < 1 << super::POSITION_BITS;
        }
        sound
    }

    /// The piece that holds `x`, or the nearest one. The search may be `unrolled`.
    #[inline(always)]
    pub(super) fn locate(&self, x: i32, unrolled: bool) -> Option<Place> {
        let (&low, &high, last) = (self.knots.first()?, self.knots.last()?, self.gains.len());
        let last = last.checked_sub(1)?;
        let (piece, position) = if (low..high).contains(&x) {
            let piece = reached(self.knots.get(1..last + 1)?, x, unrolled);
            let distance = x.wrapping_sub(*self.knots.get(piece)?).cast_unsigned();
            (piece, Position::Within(within(distance, *self.gains.get(piece)?)))
        } else {
            let (piece, distance) =
                if x < low { (0, low.wrapping_sub(x)) } else { (last, x.wrapping_sub(high)) };
            let t = beyond(distance.cast_unsigned(), *self.gains.get(piece)?);
            (piece, if x < low { Position::Below(t) } else { Position::Above(t) })
        };
        Some(Place { first: piece * self.degree(), position })
    }

    /// The value at `x` of the curve with these `controls`. Beyond the knots it follows its tangent
    /// if it `EXTENDS`, and otherwise stays level.
    #[inline(always)]
    fn evaluate_one<const EXTENDS: bool>(&self, controls: &[i32], x: i32) -> Option<i32> {
        // Stages share one copy of this code, which cannot know their knots.
        let Place { first, position } = self.locate(x, EXTENDS)?;
        match position {
            Position::Below(_) if !EXTENDS => controls.first().copied(),
            Position::Above(_) if !EXTENDS => controls.last().copied(),
            _ => Some(position.blend(controls.get(first..)?.get(..self.degree() + 1)?)),
        }
    }

    /// [`evaluate_one`](Self::evaluate_one) for `LANES` rows at once.
    #[inline(always)]
    pub(super) fn evaluate<const EXTENDS: bool, const LANES: usize>(
        &self,
        controls: &[i32],
        inputs: [i32; LANES],
    ) -> [i32; LANES] {
        let (mut values, knots) = match (self.degree(), self.knots) {
            _ if LANES == 1 || self.gains.len() > MOST_PIECES_IN_LANES => ([0; LANES], 0..0),
            (1, &[low, .., high]) => (self.between_knots::<2, LANES>(controls, inputs), low..high),
            (2, &[low, .., high]) => (self.between_knots::<3, LANES>(controls, inputs), low..high),
            (3, &[low, .., high]) => (self.between_knots::<4, LANES>(controls, inputs), low..high),
            _ => ([0; LANES], 0..0),
        };
        if LANES == 1 || inputs.iter().fold(false, |any, x| any | !knots.contains(x)) {
            for (value, x) in values.iter_mut().zip(inputs) {
                if !knots.contains(&x) {
                    *value = self.evaluate_one::<EXTENDS>(controls, x).unwrap_or(0);
                }
            }
        }
        values
    }

    /// The values of the lanes that are between the knots, with no branch. A piece has `ORDER`
    /// control values.
    #[inline(always)]
    fn between_knots<const ORDER: usize, const LANES: usize>(
        &self,
        mut controls: &[i32],
        inputs: [i32; LANES],
    ) -> [i32; LANES] {
        let (mut starts, mut gains, mut own) = ([0; LANES], [0; LANES], [[0; LANES]; ORDER]);
        for (&start, &gain) in self.knots.iter().zip(self.gains) {
            select(&mut starts, start, &inputs, start);
            select(&mut gains, gain.cast_signed(), &inputs, start);
            for (lanes, &control) in own.iter_mut().zip(controls) {
                select(lanes, control, &inputs, start);
            }
            controls = controls.get(ORDER - 1..).unwrap_or_default();
        }
        let mut positions = [0; LANES];
        for (t, ((x, start), gain)) in
            positions.iter_mut().zip(inputs.iter().zip(&starts).zip(&gains))
        {
            *t = within(x.wrapping_sub(*start).cast_unsigned(), gain.cast_unsigned());
        }
        let values = de_casteljau(
            &own,
            #[inline(always)]
            |mut from, to| {
                for (a, (&b, &t)) in from.iter_mut().zip(to.iter().zip(&positions)) {
                    *a = lerp(*a, b, t);
                }
                from
            },
        );
        values.unwrap_or([0; LANES])
    }
}

/// How many of the ascending `starts` are at most `x`.
#[inline(always)]
fn reached(starts: &[i32], x: i32, unrolled: bool) -> usize {
    if unrolled && starts.len() >= MOST_PIECES_IN_TURN {
        return starts.partition_point(|&start| start <= x);
    }
    let mut count = 0;
    while starts.get(count).is_some_and(|&start| start <= x) {
        stay_rolled_unless(unrolled);
        count += 1;
    }
    count
}

/// Puts `value` in each of the `lanes` whose input has reached `start`.
#[inline(always)]
fn select<const LANES: usize>(
    lanes: &mut [i32; LANES],
    value: i32,
    inputs: &[i32; LANES],
    start: i32,
) {
    for (lane, &x) in lanes.iter_mut().zip(inputs) {
        *lane = if start <= x { value } else { *lane };
    }
}
