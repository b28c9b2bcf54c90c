//! The three matrix products of a pass through a layer.

use zerocopy::{transmute_mut, transmute_ref};

use crate::math::lanes::{BATCH, Lanes};
use crate::math::linalg::{Accum, MatMut, MatRef, Par, multiply_into};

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
