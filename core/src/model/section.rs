//! The optional parts of a model, which lie between its labels and its body.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{ModelError, Reader, Span};
use crate::math::Real;

/// The number that names a section. A model has each kind at most once, in ascending order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SectionId(pub u8);

impl SectionId {
    /// A list of [`Gap`]s.
    pub const GAPS: Self = Self(1);
    /// A [`Relative`] for each output.
    pub const RELATIVE: Self = Self(2);
    /// The [`Stage`](super::Stage) before the body.
    pub const INPUT_CURVES: Self = Self(3);
    /// The [`Stage`](super::Stage) after the body.
    pub const OUTPUT_CURVES: Self = Self(4);
}

/// A stretch within an input's range that the training data leave empty.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Gap {
    /// The input, from 0.
    pub input: u32,
    /// The values that are out of range.
    pub span: Span,
}

impl Gap {
    /// The gaps that fill a section.
    #[inline(always)]
    pub(super) fn read_all<'a>(mut section: Reader<'a>) -> Result<&'a [Self], ModelError> {
        // A gap is three words, but a division would link 400 bytes of code on a Cortex-M0. This
        // wrapping product divides any multiple of 3 by 3. Any other length gives more gaps than
        // can exist, which is refused.
        const THIRD: usize = usize::MAX / 3 * 2 + 1;
        let words = { section }.words()?.len();
        section.many(words.wrapping_mul(THIRD))
    }
}

/// An output's errors as shares of the reading, for one whose errors grow with it.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Relative {
    /// The root mean square of those shares on held-out rows.
    pub rmse: f32,
    /// Nine shares in ten are within this.
    pub interval: f32,
    /// A smaller reading counts as this large.
    pub floor: f32,
}

impl Relative {
    /// What a model holds for an output whose errors are absolute.
    pub const NONE: Self = Self { rmse: -1.0, interval: -1.0, floor: 0.0 };

    /// What the errors at this `reading` are shares of.
    #[inline(always)]
    pub fn size(&self, reading: f32) -> f32 {
        reading.abs().larger(self.floor)
    }
}

/// A cursor over the sections that a header announces.
pub(super) struct Sections<'a> {
    pub reader: Reader<'a>,
    pub left: u8,
}

impl<'a> Sections<'a> {
    /// The contents of the next section if it is of this kind, and otherwise nothing. Each starts
    /// with a `u32`: its length in bytes times 256, plus its kind.
    #[inline(always)]
    pub fn take(&mut self, id: SectionId) -> Result<Reader<'a>, ModelError> {
        if self.left == 0 || self.next_kind()? != id.0 {
            return Ok(Reader::new(self.reader.many(0)?));
        }
        self.left = self.left.wrapping_sub(1);
        let length = *self.reader.one::<u32>()? >> 8;
        Ok(Reader::new(self.reader.many(length as usize)?))
    }

    /// The error for a section that is left. To skip one would be to predict wrongly.
    #[inline(always)]
    pub fn refusal(&self) -> ModelError {
        self.next_kind().map_or_else(|error| error, |found| ModelError::Section { found })
    }

    #[inline(always)]
    fn next_kind(&self) -> Result<u8, ModelError> {
        let mut ahead = self.reader;
        ahead.one().copied()
    }
}
