//! What every model says about its inputs and outputs.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::header::Header;
use super::loops::{stay_rolled_unless, uncounted_unless};
use super::section::Sections;
use super::{Gap, Labels, ModelError, PredictError, Reader, Relative, SectionId, Stage, Stages};
use crate::math::Real;
use crate::math::scaling::Summary;

/// The values that a column took in training, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Span {
    /// The smallest.
    pub low: f32,
    /// The largest.
    pub high: f32,
}

impl Span {
    /// Whether a finite `value` is within the span. It needs no floating-point routine.
    #[inline(always)]
    pub fn contains(&self, value: f32) -> bool {
        // Finite floats are ordered as their sign and magnitude are.
        let rank = |value: f32| {
            let bits = value.to_bits().cast_signed();
            if bits < 0 { i32::MIN.wrapping_sub(bits) } else { bits }
        };
        (rank(self.low) <= rank(value)) & (rank(value) <= rank(self.high))
    }
}

impl<T: Real> From<Summary<T>> for Span {
    fn from(summary: Summary<T>) -> Self {
        Self { low: summary.low.to_f32(), high: summary.high.to_f32() }
    }
}

/// What is known of one output, in its own units.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Output {
    /// The range of the training targets.
    pub span: Span,
    rmse: f32,
    interval: f32,
}

impl Output {
    const UNKNOWN: f32 = -1.0;

    /// An output whose error was not measured.
    pub const fn unvalidated(span: Span) -> Self {
        Self { span, rmse: Self::UNKNOWN, interval: Self::UNKNOWN }
    }

    /// An output with the [`rmse`](Self::rmse) and [`interval`](Self::interval) of held-out rows.
    pub const fn validated(span: Span, rmse: f32, interval: f32) -> Self {
        Self { span, rmse, interval }
    }

    /// The root mean squared error on held-out rows, if any were held out.
    #[inline(always)]
    pub fn rmse(&self) -> Option<f32> {
        self.rmse.is_sign_positive().then_some(self.rmse)
    }

    /// Half the width of the 90% prediction interval, if rows were held out: nine true values in
    /// ten are within this of the prediction.
    #[inline(always)]
    pub fn interval(&self) -> Option<f32> {
        self.interval.is_sign_positive().then_some(self.interval)
    }
}

/// The part of a model that does not depend on its family.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Envelope<'a> {
    /// The training range of each input. There is at least one.
    pub inputs: &'a [Span],
    /// The range and accuracy of each output. There is at least one.
    pub outputs: &'a [Output],
    /// The host's record of the columns.
    pub labels: Labels<'a>,
    /// Stretches within the inputs' ranges that count as out of range.
    pub gaps: &'a [Gap],
    /// The curves that some inputs go through before the body.
    pub input_curves: Option<Stage<'a>>,
    /// The curves that some outputs go through after it.
    pub output_curves: Option<Stage<'a>>,
    relative: &'a [Relative],
}

impl<'a> Envelope<'a> {
    /// The bytes of a model that come before its sections and its body, given the length of all its
    /// labels.
    pub const fn encoded_len(inputs: usize, outputs: usize, labels: usize) -> usize {
        let spans = inputs.saturating_mul(size_of::<Span>());
        let columns = outputs.saturating_mul(size_of::<Output>()).saturating_add(spans);
        columns.saturating_add(labels).saturating_add(size_of::<Header>() + 3) & !3
    }

    /// Reads up to the body. Unless it takes `SECTIONS`, it refuses any.
    #[inline(always)]
    pub(super) fn read<const SECTIONS: bool>(
        header: &Header,
        reader: &mut Reader<'a>,
    ) -> Result<Self, ModelError> {
        if header.inputs == 0 || header.outputs == 0 {
            return Err(ModelError::Malformed);
        }
        let inputs = reader.many(header.inputs.into())?;
        let outputs = reader.many(header.outputs.into())?;
        let (input_label_bytes, left) = header.labels_and_sections();
        let labels = Labels {
            inputs: reader.many(input_label_bytes)?,
            outputs: reader.many(header.output_label_bytes.into())?,
        };
        reader.align()?;

        let mut envelope = Self::plain(inputs, outputs, labels);
        if left > 0 {
            let mut sections = Sections { reader: *reader, left };
            if !SECTIONS {
                return Err(sections.refusal());
            }
            envelope.read_sections(&mut sections)?;
            if sections.left > 0 {
                return Err(sections.refusal());
            }
            *reader = sections.reader;
        }
        Ok(envelope)
    }

    #[inline(always)]
    pub(super) fn plain(inputs: &'a [Span], outputs: &'a [Output], labels: Labels<'a>) -> Self {
        let (input_curves, output_curves) = (None, None);
        Self { inputs, outputs, labels, gaps: &[], input_curves, output_curves, relative: &[] }
    }

    #[inline(always)]
    fn read_sections(&mut self, sections: &mut Sections<'a>) -> Result<(), ModelError> {
        let (inputs, outputs) = (self.inputs.len(), self.outputs.len());
        self.gaps = Gap::read_all(sections.take(SectionId::GAPS)?)?;
        let mut relative = sections.take(SectionId::RELATIVE)?;
        self.relative = relative.many(if relative.is_empty() { 0 } else { outputs })?;
        if !relative.is_empty() {
            return Err(ModelError::Malformed);
        }
        self.input_curves = Stage::read(inputs, sections.take(SectionId::INPUT_CURVES)?)?;
        self.output_curves = Stage::read(outputs, sections.take(SectionId::OUTPUT_CURVES)?)?;
        Ok(())
    }

    /// The curves on both sides of the body.
    #[inline(always)]
    pub fn stages(&self) -> Stages<'a> {
        Stages::of(self)
    }

    /// The errors of an `output` as shares of the reading, if they grow with it.
    #[inline(always)]
    pub fn relative(&self, output: usize) -> Option<&'a Relative> {
        self.relative.get(output).filter(|relative| relative.interval.is_sign_positive())
    }

    /// Half the width of the 90% interval about this `prediction` of an `output`, if rows were held
    /// out. It is [`Output::interval`], unless the errors are [`relative`](Self::relative).
    #[inline(always)]
    pub fn interval_at(&self, output: usize, prediction: f32) -> Option<f32> {
        match self.relative(output) {
            Some(relative) => Some(relative.interval * relative.size(prediction)),
            None => self.outputs.get(output)?.interval(),
        }
    }

    /// Whether firmware that is written for `other` can feed this model and read its outputs: the
    /// counts agree, and so do the labels where both have them.
    pub fn has_columns_of(&self, other: &Envelope<'_>) -> bool {
        let agree = |a: &[u8], b: &[u8]| a.is_empty() || b.is_empty() || a == b;
        (self.inputs.len(), self.outputs.len()) == (other.inputs.len(), other.outputs.len())
            && agree(self.labels.inputs, other.labels.inputs)
            && agree(self.labels.outputs, other.labels.outputs)
    }

    /// Whether every input is within its training range, and in no gap. It fails on NaN and
    /// infinity.
    #[inline(always)]
    pub fn covers(&self, inputs: &[f32]) -> Result<bool, PredictError> {
        covers(self.inputs, self.gaps, inputs, false)
    }
}

/// [`Envelope::covers`] for any spans and gaps, in a loop that may be `unrolled`.
#[inline(always)]
pub(super) fn covers(
    spans: &[Span],
    gaps: &[Gap],
    inputs: &[f32],
    unrolled: bool,
) -> Result<bool, PredictError> {
    if inputs.len() != spans.len() {
        return Err(PredictError::Inputs { needed: spans.len() });
    }
    let mut inside = true;
    let columns = uncounted_unless(unrolled, inputs).iter().zip(uncounted_unless(unrolled, spans));
    for (input, (&value, span)) in columns.enumerate() {
        stay_rolled_unless(unrolled);
        if !Real::is_finite(value) {
            return Err(PredictError::NotFinite { input });
        }
        if !span.contains(value) {
            core::hint::cold_path();
            inside = false;
        }
    }
    for gap in gaps {
        inside &= !inputs.get(gap.input as usize).is_some_and(|&value| gap.span.contains(value));
    }
    Ok(inside)
}
