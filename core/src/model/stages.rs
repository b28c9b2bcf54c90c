//! The way through a model: readings → a curve for some inputs → the body → a curve for some
//! outputs. It is written once, for any number of rows at a time.

use zerocopy::{transmute_mut, transmute_ref};

use super::fixed::{Grid, Grids};
use super::loops::{apart, each, stay_rolled, uncounted_unless};
use super::stage::{Columns, Warp};
use super::{Envelope, Family, Stage};
use crate::math::vector::carve;

/// The stages on both sides of a body. [`Envelope::stages`](super::Envelope::stages) gives them.
///
/// Unless they are `POSSIBLE`, there are none, and their code is never compiled.
#[derive(Clone, Copy, Debug)]
pub struct Stages<'a, const POSSIBLE: bool = true> {
    before: Option<Stage<'a>>,
    after: Option<Stage<'a>>,
}

/// A body that computes in integers, and can run `LANES` rows at once.
pub trait IntegerBody<const LANES: usize> {
    /// As [`Family::FEW_INPUTS`].
    const FEW_INPUTS: bool = false;

    /// [`Family::evaluate_codes`] for each lane, with the same bits.
    fn evaluate_code_lanes(
        &self,
        inputs: impl Iterator<Item = [i32; LANES]>,
        outputs: &mut [[i32; LANES]],
        scratch: &mut [[i32; LANES]],
    ) -> [bool; LANES];
}

/// Any family, on one row.
struct OneRow<'f, F>(&'f F);

impl<'a, F: Family<'a>> IntegerBody<1> for OneRow<'_, F> {
    const FEW_INPUTS: bool = F::FEW_INPUTS;

    #[inline(always)]
    fn evaluate_code_lanes(
        &self,
        inputs: impl Iterator<Item = [i32; 1]>,
        outputs: &mut [[i32; 1]],
        scratch: &mut [[i32; 1]],
    ) -> [bool; 1] {
        let codes = inputs.map(|[code]| code);
        [self.0.evaluate_codes(codes, transmute_mut!(outputs), transmute_mut!(scratch))]
    }
}

/// A number that a body in integers takes and gives: a value, or a scaled integer.
pub trait Reading: Copy {
    /// The scaled integer of this number.
    fn to_scaled(self, grid: Grid) -> i32;

    /// The bits of the number that a `scaled` integer stands for.
    fn bits_of(scaled: i32, grid: Grid) -> i32;

    /// The same memory, as integers.
    fn as_words<const LANES: usize>(numbers: &mut [[Self; LANES]]) -> &mut [[i32; LANES]];
}

impl Reading for f32 {
    #[inline(always)]
    fn to_scaled(self, grid: Grid) -> i32 {
        grid.scale(self)
    }

    #[inline(always)]
    fn bits_of(scaled: i32, grid: Grid) -> i32 {
        grid.unscale(scaled).to_bits().cast_signed()
    }

    #[inline(always)]
    fn as_words<const LANES: usize>(numbers: &mut [[Self; LANES]]) -> &mut [[i32; LANES]] {
        transmute_mut!(numbers)
    }
}

impl Reading for i32 {
    #[inline(always)]
    fn to_scaled(self, _: Grid) -> i32 {
        self
    }

    #[inline(always)]
    fn bits_of(scaled: i32, _: Grid) -> i32 {
        scaled
    }

    #[inline(always)]
    fn as_words<const LANES: usize>(numbers: &mut [[Self; LANES]]) -> &mut [[i32; LANES]] {
        numbers
    }
}

impl Stages<'_, false> {
    /// The body alone.
    pub(super) const NONE: Self = Self { before: None, after: None };
}

impl<'a, const POSSIBLE: bool> Stages<'a, POSSIBLE> {
    #[inline(always)]
    pub(super) fn of(envelope: &Envelope<'a>) -> Self {
        let (before, after) =
            if POSSIBLE { (envelope.input_curves, envelope.output_curves) } else { (None, None) };
        Self { before, after }
    }

    /// The next column's grid as a caller sees it, and its curve. The body has it on this `grid`.
    #[inline(always)]
    fn next(columns: &mut Option<Columns<'a>>, grid: Grid) -> (Grid, Option<Warp<'a>>) {
        match columns {
            Some(columns) if POSSIBLE => columns.next().unwrap_or((grid, None)),
            _ => (grid, None),
        }
    }

    /// The grids that a caller sees, around a `body` with these.
    #[inline(always)]
    pub(super) fn outside(self, body: Grids<'a>) -> Grids<'a> {
        Grids {
            inputs: self.before.map_or(body.inputs, |stage| stage.grids),
            outputs: self.after.map_or(body.outputs, |stage| stage.grids),
        }
    }

    /// Whether no curve can wrap, and the grids suit those of the `body`.
    #[inline(always)]
    pub(super) fn are_sound(self, body: Option<Grids<'_>>) -> bool {
        let Grids { inputs, outputs } = body.unwrap_or(Grids { inputs: &[], outputs: &[] });
        self.before.is_none_or(|stage| stage.is_sound(inputs))
            && self.after.is_none_or(|stage| stage.is_sound(outputs))
    }

    /// [`Family::evaluate`] between these stages.
    #[inline(always)]
    pub(super) fn evaluate<'f, F: Family<'f>>(
        self,
        body: &F,
        inputs: &[f32],
        outputs: &mut [f32],
        scratch: &mut [f32],
    ) -> bool {
        match body.grids() {
            Some(grids) => return self.around_integer_row(body, grids, inputs, outputs, scratch),
            None if F::IN_INTEGERS => return false,
            None => {}
        }
        let [supported] = self.around_floats(
            inputs.as_chunks().0,
            outputs.as_chunks_mut().0,
            scratch.as_chunks_mut().0,
            #[inline(always)]
            |inputs, outputs, scratch| {
                [body.evaluate(
                    transmute_ref!(inputs),
                    transmute_mut!(outputs),
                    transmute_mut!(scratch),
                )]
            },
        );
        supported
    }

    /// [`around_integers`](Self::around_integers) for one row.
    #[inline(always)]
    pub(super) fn around_integer_row<'f, T: Reading>(
        self,
        body: &impl Family<'f>,
        grids: Grids<'_>,
        inputs: &[T],
        outputs: &mut [T],
        scratch: &mut [T],
    ) -> bool {
        let (outputs, scratch) = (outputs.as_chunks_mut().0, scratch.as_chunks_mut().0);
        let [supported] =
            self.around_integers(&OneRow(body), grids, inputs.as_chunks().0, outputs, scratch);
        supported
    }

    /// Runs a `body` that computes in `f32` on `LANES` rows of finite `inputs`, and says of each
    /// whether the body counts it as in range. `scratch` is as long as the model asks.
    #[inline(always)]
    pub fn around_floats<const LANES: usize>(
        self,
        inputs: &[[f32; LANES]],
        outputs: &mut [[f32; LANES]],
        mut scratch: &mut [[f32; LANES]],
        body: impl FnOnce(&[[f32; LANES]], &mut [[f32; LANES]], &mut [[f32; LANES]]) -> [bool; LANES],
    ) -> [bool; LANES] {
        let mut inputs = inputs;
        if let Some(stage) = self.before {
            let warped = carve(&mut scratch, inputs.len());
            for (warped, input) in warped.iter_mut().zip(inputs) {
                // As a call of `memcpy` this would take 700 bytes of flash.
                stay_rolled::<LANES>();
                *warped = *input;
            }
            stage.before_lanes(warped);
            inputs = warped;
        }
        let supported = body(inputs, outputs, scratch);
        if let Some(stage) = self.after {
            stage.after_lanes(outputs);
        }
        supported
    }

    /// The same for a `body` that computes in integers on these `grids`. Values and scaled integers
    /// both come this way, so they agree.
    #[inline(always)]
    pub fn around_integers<T: Reading, B: IntegerBody<LANES>, const LANES: usize>(
        self,
        body: &B,
        grids: Grids<'_>,
        inputs: &[[T; LANES]],
        outputs: &mut [[T; LANES]],
        scratch: &mut [[T; LANES]],
    ) -> [bool; LANES] {
        let (mut before, mut after) =
            (self.before.map(Stage::columns), self.after.map(Stage::columns));
        let unrolled = B::FEW_INPUTS;
        let codes = uncounted_unless(unrolled, inputs)
            .iter()
            .zip(uncounted_unless(unrolled, grids.inputs))
            .map(
                #[inline(always)]
                |(&lanes, &grid)| {
                    let (outer, curve) = Self::next(&mut before, grid);
                    let mut scaled = each(
                        lanes,
                        #[inline(always)]
                        |reading| reading.to_scaled(outer),
                    );
                    if let Some(curve) = curve {
                        scaled = apart::<LANES, _>(
                            #[inline(always)]
                            move || {
                                each(
                                    curve.apply(scaled),
                                    #[inline(always)]
                                    |inner| Stage::INNER.convert(inner, grid),
                                )
                            },
                        );
                    }
                    each(scaled, |scaled| scaled.saturating_sub(grid.origin()))
                },
            );
        let outputs = T::as_words(outputs);
        let mut supported = body.evaluate_code_lanes(codes, outputs, T::as_words(scratch));
        for (lanes, &grid) in outputs.iter_mut().zip(grids.outputs) {
            for (output, supported) in lanes.iter_mut().zip(&mut supported) {
                *supported &= grid.restore(output);
            }
            let (outer, curve) = Self::next(&mut after, grid);
            if let Some(curve) = curve {
                *lanes = curve.apply(each(
                    *lanes,
                    #[inline(always)]
                    |scaled| grid.convert(scaled, Stage::INNER),
                ));
            }
            *lanes = each(
                *lanes,
                #[inline(always)]
                |scaled| T::bits_of(scaled, outer),
            );
        }
        supported
    }
}
