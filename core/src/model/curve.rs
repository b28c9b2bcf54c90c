//! The family of calibration curves: for each output, a [`Spline`] in one to three inputs.
//!
//! It computes in integers, and takes all 32 bits of its inputs. Beyond its knots a curve follows
//! its tangent, so a two-point calibration is a whole line.

use super::fixed::{self, Grids};
use super::spline::{MAX_AXES, Spline};
use super::{Envelope, Family, FamilyId, IntegerBody, ModelError, Reader};

/// The body of a curve: its [`Grids`], and then a [`Spline`] for each output.
///
/// ```
/// use smolfit_core::model::spline::Shape;
/// use smolfit_core::model::{Curve, FamilyId, Labels, Output, Span, Writer, fixed::Grid};
/// use smolfit_core::{Coverage, Model};
/// use zerocopy::IntoBytes;
///
/// // x² from 0 to 4, as one quadratic piece, with 16 fraction bits on both sides.
/// let inputs = [Span { low: 0.0, high: 4.0 }].into_iter();
/// let outputs = [Output::unvalidated(Span { low: 0.0, high: 16.0 })];
/// let mut buffer = [0_u32; 32];
/// let bytes = Writer::model(
///     buffer.as_mut_bytes(), FamilyId::CURVE, inputs, &outputs, Labels::default(),
///     |writer| {
///         writer.put(&[Grid::new(16); 2]);
///         writer.put(&Shape { column: 0, pieces: 1, degree: 2 });
///         writer.put(&[0_i32, 4 << 16]); // The knots.
///         writer.put(&(1_u32 << 14)); // The gain: 2³² over the piece's width.
///         writer.put(&[0_i32, 0, 16 << 16]); // The control values.
///     },
/// )?;
///
/// let (model, mut value, mut scaled) = (Model::<Curve>::load(bytes)?, [0.0], [0]);
/// assert_eq!(model.predict(&[1.5], &mut value, &mut [])?, Coverage::InRange);
/// assert_eq!(value, [2.25]);
///
/// // In integers, and beyond the last knot, where it follows its tangent.
/// assert_eq!(model.predict_scaled(&[5 << 16], &mut scaled, &mut [])?, Coverage::OutOfRange);
/// assert_eq!(scaled, [24 << 16]);
/// # Ok::<(), Box<dyn core::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Curve<'a> {
    grids: Grids<'a>,
    splines: &'a [i32],
}

impl<'a> Curve<'a> {
    /// Each output's spline, from the codes of the inputs to that of the output.
    #[inline(always)]
    pub fn splines(&self) -> impl Iterator<Item = Spline<'a>> + use<'a> {
        let (mut rest, axes) = (self.splines, self.grids.inputs.len());
        self.grids.outputs.iter().map_while(
            #[inline(always)]
            move |_| Spline::read(axes, &mut rest),
        )
    }
}

impl<'a> Family<'a> for Curve<'a> {
    const IN_INTEGERS: bool = true;
    const FEW_INPUTS: bool = true;

    #[inline(always)]
    fn parse(
        id: FamilyId,
        envelope: &Envelope<'a>,
        body: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        id.require(FamilyId::CURVE)?;
        if envelope.inputs.len() > MAX_AXES {
            return Err(ModelError::Malformed);
        }
        Ok(Self { grids: Grids::read(envelope, body)?, splines: body.words()? })
    }

    #[inline(always)]
    fn verify(&self) -> Result<(), ModelError> {
        let (mut rest, mut sound) = (self.splines, true);
        for _ in self.grids.outputs {
            sound &= Spline::read(self.grids.inputs.len(), &mut rest)
                .is_some_and(|spline| spline.is_sound());
        }
        (sound && rest.is_empty()).then_some(()).ok_or(ModelError::Malformed)
    }

    #[inline(always)]
    fn scratch_len(&self) -> usize {
        0
    }

    #[inline(always)]
    fn evaluate(&self, inputs: &[f32], outputs: &mut [f32], scratch: &mut [f32]) -> bool {
        fixed::evaluate(self, inputs, outputs, scratch)
    }

    #[inline(always)]
    fn grids(&self) -> Option<Grids<'a>> {
        Some(self.grids)
    }

    #[inline(always)]
    fn evaluate_codes(
        &self,
        inputs: impl Iterator<Item = i32>,
        outputs: &mut [i32],
        _: &mut [i32],
    ) -> bool {
        let outputs = outputs.as_chunks_mut().0;
        self.evaluate_code_lanes(inputs.map(|code| [code]), outputs, &mut []) == [true]
    }
}

impl<const LANES: usize> IntegerBody<LANES> for Curve<'_> {
    const FEW_INPUTS: bool = true;

    #[inline(always)]
    fn evaluate_code_lanes(
        &self,
        inputs: impl Iterator<Item = [i32; LANES]>,
        outputs: &mut [[i32; LANES]],
        _: &mut [[i32; LANES]],
    ) -> [bool; LANES] {
        let [mut x, mut y, mut z] = [[0; LANES]; MAX_AXES];
        for codes in inputs {
            [x, y, z] = [y, z, codes];
        }
        let (mut rest, axes) = (self.splines, self.grids.inputs.len());
        for lanes in outputs {
            if axes == 1 {
                let Some(spline) = Spline::read(1, &mut rest) else { break };
                *lanes = spline.curve::<true, LANES>(z);
            } else {
                let Some(spline) = Spline::read(axes, &mut rest) else { break };
                for (output, ((&x, &y), &z)) in lanes.iter_mut().zip(x.iter().zip(&y).zip(&z)) {
                    *output = spline.surface([x, y, z]).unwrap_or(0);
                }
            }
        }
        [true; LANES]
    }
}
