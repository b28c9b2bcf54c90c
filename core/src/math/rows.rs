//! A borrowed table of numbers.

use core::num::NonZeroUsize;
use core::slice::ChunksExact;

use crate::math::FitError;

/// Rows of equal width, one after another.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a, T> {
    values: &'a [T],
    width: NonZeroUsize,
}

impl<'a, T: Copy> Rows<'a, T> {
    /// Views `values` as rows of `width` numbers. It fails unless they make whole rows.
    #[inline(always)]
    pub fn new(values: &'a [T], width: usize) -> Result<Self, FitError> {
        match NonZeroUsize::new(width) {
            Some(width) if values.len() % width == 0 => Ok(Self { values, width }),
            _ => Err(FitError::Mismatched),
        }
    }

    /// The number of rows, n.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The numbers in a row, p.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width.get()
    }

    /// The rows, in order.
    #[inline(always)]
    pub fn iter(&self) -> ChunksExact<'a, T> {
        self.values.chunks_exact(self.width.get())
    }

    /// One number from each row.
    pub fn column(&self, index: usize) -> impl Iterator<Item = T> + Clone + use<'a, T> {
        self.iter().filter_map(move |row| row.get(index).copied())
    }
}
