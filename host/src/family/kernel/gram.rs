//! The kernel matrix as an operator, on every core and vector lane.

use memmap2::MmapMut;
use rayon::prelude::*;
use smolfit_core::FitError;
use smolfit_core::gram::Gram;
use smolfit_core::kernel::{Kernel, Shape};
use smolfit_core::shrinking::Narrow;
use smolfit_core::vector::add_scaled;
use zerocopy::FromBytes;

use super::points::{LANES, Points};
use crate::math::linalg::Float;
use crate::math::simd::{total, vectorised};

/// A product goes through the lower triangle in square tiles of this many blocks of lanes, so that
/// the rows and sums that a tile needs stay in cache.
const TILE_BLOCKS: usize = 16;
const TILE: usize = TILE_BLOCKS * LANES;
/// Tiles are dealt to a fixed number of partial sums, so the bits do not depend on the threads.
const SHARES: usize = 8;
/// A matrix larger than this is computed afresh in each product.
const MOST_CACHED_BYTES: usize = 1 << 30;

/// One column of a tile.
type Strip<T> = [[T; LANES]; TILE_BLOCKS];

/// K for some points. Each entry of its lower triangle is visited once in a product.
#[derive(Debug)]
pub(crate) struct KernelMatrix<T> {
    points: Points<T>,
    /// The row and column of each tile.
    tiles: Vec<(usize, usize)>,
    /// The strips, tile after tile.
    cache: Option<MmapMut>,
}

impl<T: Float> KernelMatrix<T> {
    /// A matrix that is never stored.
    pub fn on_the_fly(points: Points<T>) -> Self {
        let side = points.len().div_ceil(TILE);
        let tiles = (0..side).flat_map(|row| (0..=row).map(move |column| (row, column))).collect();
        Self { points, tiles, cache: None }
    }

    /// A matrix that is stored if it is small enough, for many products.
    pub fn cached(points: Points<T>) -> Self {
        let mut matrix = Self::on_the_fly(points);
        let tile_bytes = TILE * size_of::<Strip<T>>();
        let bytes = matrix.tiles.len() * tile_bytes;
        if bytes <= MOST_CACHED_BYTES
            && let Ok(mut cache) = MmapMut::map_anon(bytes)
        {
            // A product is bound by memory, which is slower to read across small pages.
            #[cfg(target_os = "linux")]
            let _ = cache.advise(memmap2::Advice::HugePage);
            cache.par_chunks_mut(tile_bytes).zip(&matrix.tiles).for_each(
                |(tile, &(row, column))| {
                    let strips = <[Strip<T>]>::mut_from_bytes(tile).expect("a tile is whole pages");
                    for (strip, centre) in strips.iter_mut().zip(matrix.centres(column)) {
                        matrix.points.column(row * TILE_BLOCKS, &matrix.points, centre, strip);
                    }
                },
            );
            matrix.cache = Some(cache);
        }
        matrix
    }

    /// `sum += K · weights` for each pair, in one pass over K.
    pub fn accumulate_many(&self, products: &mut [(&[T], &mut [T])]) {
        let size = self.size();
        let mut dense = Vec::new();
        for (weights, sum) in products {
            // Computing a column takes about as long as reading eight from the triangle.
            let budget = size / if self.cache.is_none() { 4 } else { 16 };
            match weights.iter().filter(|&&weight| weight != T::ZERO).count() <= budget {
                true => self.add_columns(weights, sum),
                false => dense.push((*weights, &mut **sum)),
            }
        }
        if dense.is_empty() {
            return;
        }
        let padded = size.next_multiple_of(TILE);
        let mut weights = vec![T::ZERO; padded * dense.len()];
        weights
            .chunks_mut(padded)
            .zip(&dense)
            .for_each(|(to, (from, _))| to[..size].copy_from_slice(from));
        let share = |share: usize| {
            let mut sums = vec![T::ZERO; weights.len()];
            (share..self.tiles.len())
                .step_by(SHARES)
                .for_each(|tile| self.add_tile(tile, &weights, &mut sums));
            sums
        };
        let shares: Vec<Vec<T>> =
            (0..SHARES.min(self.tiles.len())).into_par_iter().map(share).collect();
        for share in shares {
            dense
                .iter_mut()
                .zip(share.chunks(padded))
                .for_each(|((_, sum), part)| add_scaled(sum, T::ONE, part));
        }
    }

    fn centres(&self, tile_column: usize) -> std::ops::Range<usize> {
        tile_column * TILE..self.size().min((tile_column + 1) * TILE)
    }

    fn add_columns(&self, weights: &[T], sum: &mut [T]) {
        let mut column = vec![[T::ZERO; LANES]; self.size().div_ceil(LANES)];
        for (centre, &weight) in
            weights.iter().enumerate().filter(|(_, weight)| **weight != T::ZERO)
        {
            self.points.column(0, &self.points, centre, &mut column);
            vectorised(
                #[inline(always)]
                || add_scaled(sum, weight, column.as_flattened()),
            );
        }
    }

    /// Adds a tile's part of the product, and that of its mirror image above the diagonal.
    fn add_tile(&self, tile: usize, weights: &[T], sums: &mut [T]) {
        let (row, column) = self.tiles[tile];
        let (padded, blocks) =
            (self.size().next_multiple_of(TILE), self.centres(row).len().div_ceil(LANES));
        let cached = self.cache.as_ref().and_then(|cache| <[Strip<T>]>::ref_from_bytes(cache).ok());
        let mut computed = [[T::ZERO; LANES]; TILE_BLOCKS];
        vectorised(
            #[inline(always)]
            || {
                for (index, centre) in self.centres(column).enumerate() {
                    let strip = match cached {
                        Some(strips) => &strips[tile * TILE + index],
                        None => {
                            self.points.column(
                                row * TILE_BLOCKS,
                                &self.points,
                                centre,
                                &mut computed,
                            );
                            &computed
                        }
                    };
                    for (weights, sums) in weights.chunks(padded).zip(sums.chunks_mut(padded)) {
                        let (weight, mut mirrored) = (weights[centre], [T::ZERO; LANES]);
                        let rows = weights[row * TILE..].as_chunks::<LANES>().0.iter();
                        let row_sums = sums[row * TILE..].as_chunks_mut::<LANES>().0.iter_mut();
                        for ((values, weights), sums) in
                            strip[..blocks].iter().zip(rows).zip(row_sums)
                        {
                            let mut updated = *sums;
                            for lane in 0..LANES {
                                updated[lane] += values[lane] * weight;
                                mirrored[lane] += values[lane] * weights[lane];
                            }
                            *sums = updated;
                        }
                        if row != column {
                            sums[centre] += total(mirrored);
                        }
                    }
                }
            },
        );
    }
}

impl<T: Float> Gram<T> for KernelMatrix<T> {
    fn size(&self) -> usize {
        self.points.len()
    }

    fn accumulate(&self, weights: &[T], sum: &mut [T]) {
        self.accumulate_many(&mut [(weights, sum)]);
    }

    fn largest_diagonal(&self) -> T {
        (0..self.size()).map(|row| self.points.diagonal(row)).fold(T::ZERO, T::larger)
    }
}

impl<T: Float> Narrow<T> for KernelMatrix<T> {
    fn set_bandwidth(&mut self, bandwidth: T) -> Result<(), FitError> {
        for term in &mut self.points.terms {
            if let Shape::Radial(radial) = term.kernel.shape() {
                term.kernel = Kernel::radial(radial, bandwidth)?;
            }
        }
        self.cache = None;
        Ok(())
    }
}
