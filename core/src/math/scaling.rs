//! Standardising a column, so that no result depends on its units.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::math::Real;

/// The map x ↦ (x − offset) · factor.
#[derive(Clone, Copy, Debug, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Scaling<T> {
    /// The value that maps to 0.
    pub offset: T,
    /// One over the value's unit.
    pub factor: T,
}

impl<T: Real> Scaling<T> {
    /// The map that changes nothing.
    pub const IDENTITY: Self = Self { offset: T::ZERO, factor: T::ONE };

    /// Scales one value.
    #[inline(always)]
    pub fn apply(&self, value: T) -> T {
        (value - self.offset) * self.factor
    }
}

/// A column's range, mean and standard deviation.
///
/// ```
/// use smolfit_core::scaling::Summary;
///
/// let pascals = Summary::of([101_324.0_f32, 101_326.0].into_iter());
/// assert_eq!((pascals.mean, pascals.deviation), (101_325.0, 1.0));
/// assert_eq!(pascals.scaling().apply(101_327.0), 2.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary<T> {
    /// The smallest value.
    pub low: T,
    /// The largest value.
    pub high: T,
    /// The mean.
    pub mean: T,
    /// The root mean square about the mean. It is exactly 0 for a constant column.
    pub deviation: T,
}

impl<T: Real> Summary<T> {
    /// Summarises a column. An empty one is all zeros.
    pub fn of(column: impl Iterator<Item = T> + Clone) -> Self {
        let first = column.clone().next().unwrap_or_default();
        let (low, high, count) =
            column.clone().fold((first, first, 0_usize), |(low, high, count), x| {
                (low.smaller(x), high.larger(x), count.saturating_add(1))
            });
        let span = high - low;
        if span == T::ZERO {
            return Self { low, high, mean: low, deviation: T::ZERO };
        }
        // Sums of fractions of the range neither cancel nor underflow, whatever the units.
        let fractions = column.map(|x| (x - low) / span);
        let count = T::from_count(count);
        let mean = fractions.clone().sum::<T>() / count;
        let variance = fractions.map(|x| (x - mean) * (x - mean)).sum::<T>() / count;
        Self { low, high, mean: low + mean * span, deviation: variance.sqrt() * span }
    }

    /// The map to mean 0 and deviation 1. It sends a constant column to 0, which leaves it out.
    pub fn scaling(&self) -> Scaling<T> {
        let factor = if self.deviation > T::ZERO { T::ONE / self.deviation } else { T::ZERO };
        Scaling { offset: self.mean, factor }
    }
}
