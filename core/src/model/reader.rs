//! Borrowing a model's parts from its bytes.

use zerocopy::{FromBytes, Immutable, KnownLayout};

use super::ModelError;

/// A cursor over a model. Reading past its end, or off a type's alignment, is an error.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, position: 0 }
    }

    /// The next value.
    #[inline(always)]
    pub fn one<T: FromBytes + Immutable + KnownLayout>(&mut self) -> Result<&'a T, ModelError> {
        self.many(1)?.first().ok_or(ModelError::Malformed)
    }

    /// The next `count` values.
    #[inline(always)]
    pub fn many<T: FromBytes + Immutable>(&mut self, count: usize) -> Result<&'a [T], ModelError> {
        let (values, rest) = <[T]>::ref_from_prefix_with_elems(self.rest, count)
            .map_err(|_| ModelError::Malformed)?;
        self.position = self.position.wrapping_add(size_of_val(values));
        self.rest = rest;
        Ok(values)
    }

    /// All that is left, which must be a whole number of words.
    #[inline(always)]
    pub(super) fn words(&mut self) -> Result<&'a [i32], ModelError> {
        self.many(self.rest.len().div_ceil(4))
    }

    /// Skips the padding up to the next multiple of 4 bytes.
    #[inline(always)]
    pub fn align(&mut self) -> Result<(), ModelError> {
        self.many::<u8>(self.position.wrapping_neg() % 4).map(drop)
    }

    /// Whether the model has been read to its end.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }
}
