//! The three matrix products of a pass through a layer.

use zerocopy::{FromBytes, Immutable, IntoBytes, transmute_mut, transmute_ref};

use crate::math::linalg::{Accum, MatMut, MatRef, Par, multiply_into};

/// The rows in a batch.
pub const BATCH: usize = 128;

/// One number for each row of a batch, aligned for the widest vectors.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; BATCH]);

impl Lanes {
    pub const ZERO: Self = Self([0.0; BATCH]);
}

/// sums[u] = Σᵢ weights[u · stride + i] · inputs[i]
pub fn multiply(sums: &mut [Lanes], weights: &[f32], stride: usize, inputs: &[Lanes]) {
    let weights = MatRef::from_column_major_slice(weights, stride, sums.len());
    let weights = weights.subrows(0, inputs.len());
    multiply_into(view_mut(sums), Accum::Replace, view(inputs), weights, 1.0, Par::Seq);
}

/// sums[i] = Σᵤ weights[u · stride + i] · units[u]
pub fn multiply_transposed(sums: &mut [Lanes], weights: &[f32], stride: usize, units: &[Lanes]) {
    let weights = MatRef::from_column_major_slice(weights, stride, units.len());
    let weights = weights.subrows(0, sums.len()).transpose();
    multiply_into(view_mut(sums), Accum::Replace, view(units), weights, 1.0, Par::Seq);
}

/// gradient[u · stride + i] += Σ over rows of units[u] · inputs[i]
pub fn accumulate_outer(gradient: &mut [f32], stride: usize, units: &[Lanes], inputs: &[Lanes]) {
    let gradient = MatMut::from_column_major_slice_mut(gradient, stride, units.len());
    let gradient = gradient.subrows_mut(0, inputs.len());
    multiply_into(gradient, Accum::Add, view(inputs).transpose(), view(units), 1.0, Par::Seq);
}

fn view(lanes: &[Lanes]) -> MatRef<'_, f32> {
    MatRef::from_column_major_slice(transmute_ref!(lanes), BATCH, lanes.len())
}

fn view_mut(lanes: &mut [Lanes]) -> MatMut<'_, f32> {
    let columns = lanes.len();
    MatMut::from_column_major_slice_mut(transmute_mut!(lanes), BATCH, columns)
}
