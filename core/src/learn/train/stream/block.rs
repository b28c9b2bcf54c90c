//! The linear algebra of a refit, which works on one block of prototypes at a time.
//!
//! The weights a solve (K + Λ) a = y, where Λ holds λ over each prototype's samples. A block's own
//! part of that matrix is small enough to factorise. Blocks are drawn anew for each sweep, and
//! Gauss-Seidel then converges in a few, since any block spans the kernel's leading eigenvectors.

use heapless::Vec;

use super::layout::Parts;
use crate::math::cholesky::{self, packed_len, packed_rows, packed_rows_mut};
use crate::math::kernel::{Kernel, Radial, Shape};
use crate::math::{FitError, Real};
use crate::solve::ridge;

/// The most prototypes in a block.
pub(super) const BLOCK: usize = 40;
/// The cheapest kernel to evaluate. The centres carry the length scales.
pub(super) const KERNEL: Kernel<f32> =
    Kernel { shape: Shape::Radial(Radial::Cauchy), parameter: 1.0 };
/// Primes above any capacity, so that stepping by one visits every prototype once.
const STRIDES: [usize; 8] = [4099, 5281, 6007, 7297, 8191, 9533, 10_663, 12_101];

/// The places of some prototypes.
pub(super) struct Block(Vec<u16, BLOCK>);

impl Block {
    /// The blocks that `rows` prototypes make.
    pub fn count(rows: usize) -> usize {
        rows.div_ceil(BLOCK).max(1)
    }

    /// One of the blocks, of nearly equal size, into which a `sweep` divides `rows` prototypes.
    pub fn new(rows: usize, sweep: usize, index: usize) -> Self {
        let (blocks, stride) =
            (Self::count(rows), STRIDES.get(sweep % STRIDES.len()).unwrap_or(&1));
        let mut members = Vec::new();
        for position in index * rows / blocks..(index + 1) * rows / blocks {
            // There is room, by the count of blocks.
            let _ = members.push(((position + 1) * stride % rows.max(1)) as u16);
        }
        Self(members)
    }

    fn members(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().map(|&member| member.into())
    }
}

impl Parts<'_> {
    /// The prototypes nearest to the first of `seed`. A scattered block would hide the fine
    /// structure that the whole pool resolves, and be best fitted by length scales that are too long.
    pub(super) fn neighbourhood(&mut self, seed: &Block) -> Block {
        let _ = self.adopt_tuning(None);
        let centres = self.centres.chunks_exact(self.inputs()).take(self.rows());
        let middle = centres.clone().nth(seed.members().next().unwrap_or(0)).unwrap_or_default();
        let mut nearest = [(f32::INFINITY, 0); BLOCK];
        for (place, centre) in centres.enumerate() {
            insert_sorted(
                &mut nearest,
                (squared_gap(middle, centre, self.point), place as u16),
                |it| it.0,
            );
        }
        let mut members = Vec::from_array(nearest.map(|(_, place)| place));
        members.truncate(self.rows());
        Block(members)
    }

    /// n ln(yᵀa) + ln det(K + Λ) for a block alone, after the change of `turn` if there is one. Up
    /// to a constant, that is −2 ln(marginal likelihood) at the kernel's best amplitude.
    pub(super) fn misfit(&mut self, block: &Block, turn: Option<u32>) -> Result<f32, FitError> {
        for (slot, member) in self.solution.iter_mut().zip(block.members()) {
            *slot = at(self.targets, member);
        }
        self.solve_block(block, turn)?;
        let targets = block.members().map(|member| at(self.targets, member));
        let energy: f32 =
            targets.zip(&*self.solution).map(|(target, weight)| target * weight).sum();
        let inverse_diagonal =
            packed_rows(self.matrix, 0).take(block.0.len()).filter_map(|row| row.last());
        let volume: f32 = inverse_diagonal.map(|&entry| Real::ln(entry)).sum();
        Ok(block.0.len() as f32 * Real::ln(1e-30.larger(energy)) - 2.0 * volume)
    }

    /// Puts y − (K + Λ) a into `solution`, for one of several `shares` of the block.
    pub(super) fn find_residuals(&mut self, block: &Block, share: usize, shares: usize) {
        let (noise, rows) = (self.adopt_tuning(None), self.rows());
        let members =
            self.solution.iter_mut().zip(block.members()).skip(share).step_by(shares.max(1));
        for (residual, member) in members {
            let centres = self.centres.chunks_exact(self.point.len().max(1));
            let centre = centres.clone().nth(member).unwrap_or_default();
            let mut nearest = f32::INFINITY;
            *residual = at(self.targets, member)
                - noise(at(self.counts, member)) * at(self.weights, member);
            for (index, (other, weight)) in centres.zip(&*self.weights).take(rows).enumerate() {
                let mut value = [squared_gap(centre, other, self.point)];
                if index != member {
                    nearest = nearest.at_most(value[0]);
                }
                KERNEL.profile(&mut value);
                *residual -= weight * value[0];
            }
            self.progress.widest_gap = self.progress.widest_gap.larger(nearest);
        }
    }

    /// Changes the block's weights so that its residuals, which are in `solution`, vanish.
    pub(super) fn relax(&mut self, block: &Block) -> Result<(), FitError> {
        self.solve_block(block, None)?;
        for (member, change) in block.members().zip(&*self.solution) {
            *self.weights.get_mut(member).ok_or(FitError::Mismatched)? += change;
        }
        Ok(())
    }

    /// Multiplies `solution` by the inverse of the block's part of K + Λ, whose factor stays in `matrix`.
    fn solve_block(&mut self, block: &Block, turn: Option<u32>) -> Result<(), FitError> {
        let (noise, size, inputs) = (self.adopt_tuning(turn), block.0.len(), self.inputs());
        let centre = |member: usize| {
            self.centres.get(member * inputs..(member + 1) * inputs).unwrap_or_default()
        };
        let matrix = self.matrix.get_mut(..packed_len(size)).ok_or(FitError::Mismatched)?;
        for (entries, member) in packed_rows_mut(matrix, 0).zip(block.members()) {
            for (entry, other) in entries.iter_mut().zip(block.members()) {
                *entry = squared_gap(centre(member), centre(other), self.point);
            }
            KERNEL.profile(entries);
            if let Some(diagonal) = entries.last_mut() {
                *diagonal += noise(at(self.counts, member));
            }
        }
        cholesky::factor(matrix, 0..size)?;
        cholesky::solve(matrix, self.solution.get_mut(..size).unwrap_or_default());
        Ok(())
    }

    /// Puts the inputs' relevance into `point`, and returns the entry of Λ for a number of samples.
    fn adopt_tuning(&mut self, turn: Option<u32>) -> impl Fn(f32) -> f32 + use<> {
        let levels = self.tuning.after(turn);
        self.point.iter_mut().enumerate().for_each(|(input, slot)| *slot = levels.relevance(input));
        let lambda = levels.lambda();
        move |count| lambda / count + ridge::smallest_lambda(BLOCK, 1.0)
    }
}

/// Σ (scale · (a − b))²
#[inline(always)]
pub(super) fn squared_gap(a: &[f32], b: &[f32], scales: &[f32]) -> f32 {
    let gaps = a.iter().zip(b).zip(scales).map(|((a, b), scale)| (a - b) * scale);
    gaps.map(|gap| gap * gap).sum()
}

/// Puts `new` in its place in `sorted`, whose last entry drops out. The library's sorts can panic.
pub(super) fn insert_sorted<T: Copy>(sorted: &mut [T], new: T, key: impl Fn(T) -> f32) {
    let mut later = None;
    for slot in sorted.iter_mut().rev().take_while(|slot| key(new) < key(**slot)) {
        let moved = core::mem::replace(slot, new);
        if let Some(later) = later.replace(slot) {
            *later = moved;
        }
    }
}

fn at(values: &[f32], index: usize) -> f32 {
    values.get(index).copied().unwrap_or_default()
}
