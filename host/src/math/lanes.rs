//! Numbers for a batch of rows, in a shape that the compiler turns into vector instructions.
//!
//! Sums that should stay in registers are kept as [`Vector`]s. Other loops go over the [`flat`]
//! numbers: given a short loop over vectors, the compiler may gather across them instead.

use zerocopy::{FromBytes, Immutable, IntoBytes};

/// The rows in one vector.
pub const WIDTH: usize = 16;
/// The vectors in a batch.
pub const CHUNKS: usize = 8;
/// The rows in a batch.
pub const BATCH: usize = WIDTH * CHUNKS;

/// One number for each row of a batch.
pub type Lanes = [Vector; CHUNKS];

/// As many numbers as the widest register holds.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C, align(64))]
pub struct Vector(pub [f32; WIDTH]);

impl Vector {
    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([value; WIDTH])
    }

    /// `self · factor + term`, rounded once.
    #[inline(always)]
    pub fn mul_add(mut self, factor: Self, term: Self) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] = self.0[lane].mul_add(factor.0[lane], term.0[lane]);
        }
        self
    }
}

macro_rules! lanewise {
    ($($name:ident $method:ident $operator:tt,)*) => {$(
        impl std::ops::$name for Vector {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..WIDTH {
                    self.0[lane] $operator other.0[lane];
                }
                self
            }
        }
    )*};
}

lanewise! {
    Add add +=,
    Sub sub -=,
    Mul mul *=,
}

/// `value` in every lane.
#[inline(always)]
pub const fn splat(value: f32) -> Lanes {
    [Vector::splat(value); CHUNKS]
}

/// `sum += factor · term`
#[inline(always)]
pub fn add_scaled(sum: &mut Lanes, factor: f32, term: &Lanes) {
    for (sum, term) in sum.iter_mut().zip(term) {
        *sum = term.mul_add(Vector::splat(factor), *sum);
    }
}

/// Σ a · b over the rows.
#[inline(always)]
pub fn dot(a: &[Vector], b: &[Vector]) -> f32 {
    let mut sum = Vector::default();
    for (a, &b) in a.iter().zip(b) {
        sum = a.mul_add(b, sum);
    }
    sum.0.iter().sum()
}

/// The numbers in `vectors`, row by row.
#[inline(always)]
pub fn flat(vectors: &[Vector]) -> &[f32] {
    zerocopy::transmute_ref!(vectors)
}

/// [`flat`], to change.
#[inline(always)]
pub fn flat_mut(vectors: &mut [Vector]) -> &mut [f32] {
    zerocopy::transmute_mut!(vectors)
}
