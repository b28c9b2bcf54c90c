//! Writing the body of a kernel model.

use super::term::{TermHeader, encode_shape};
use super::{BLOCK, InputMap};
use crate::math::Real;
use crate::math::kernel::{Kernel, Shape};
use crate::math::rows::Rows;
use crate::model::header::Header;
use crate::model::{Output, Span, Writer};

/// What goes into one [`Term`](super::Term).
#[derive(Clone, Copy, Debug)]
pub struct TermParts<'a, T> {
    /// One kernel for each bandwidth, all of the same shape.
    pub kernels: &'a [Kernel<T>],
    /// From raw inputs to the space of the centres.
    pub map: InputMap<'a, T>,
    /// The centres, already mapped. One whose weights are all zero is left out.
    pub centres: Rows<'a, T>,
    /// For each bandwidth and then each output, a row with the weight of every centre.
    pub weights: Rows<'a, T>,
    /// For each output, what its weights are multiplied by to give its own units.
    pub units: &'a [T],
    /// A point farther than the root of this from every centre is out of range. See
    /// [`squared_reach`]; infinity turns the check off.
    pub squared_reach: T,
}

/// How far from every centre a point may be and still count as in range, squared.
///
/// That is twice the widest gap from a training row to the nearest centre apart from itself, and
/// at least 0.4 deviations of the widest input, which bridges the set points of a calibration.
pub fn squared_reach<T: Real>(widest_squared_gap: T, largest_variance: T) -> T {
    (T::from_f32(4.0) * widest_squared_gap).larger(T::from_f32(0.16) * largest_variance)
}

/// The bytes of a whole unlabelled model with one output and one term whose map only scales.
pub const fn encoded_len(centres: usize, inputs: usize, bandwidths: usize) -> usize {
    let fixed =
        size_of::<Header>() + size_of::<Output>() + 2 * size_of::<f32>() + size_of::<TermHeader>();
    let padded = centres.div_ceil(BLOCK).saturating_mul(BLOCK);
    let floats =
        padded.saturating_mul(inputs.saturating_add(bandwidths)).saturating_add(bandwidths);
    let per_input = size_of::<Span>() + 2 * size_of::<f32>();
    floats
        .saturating_mul(size_of::<f32>())
        .saturating_add(inputs.saturating_mul(per_input))
        .saturating_add(fixed)
}

/// Appends a kernel model's body, given what to add to each output and the terms of the sum.
pub fn write<T: Real>(writer: &mut Writer<'_>, offsets: &[T], terms: &[TermParts<'_, T>]) {
    let count: u32 = writer.count(terms.len(), "terms");
    writer.put(&count);
    writer.floats(offsets.iter().copied());
    for term in terms {
        writer.require(term.units.len() == offsets.len());
        write_term(writer, term);
    }
}

fn write_term<T: Real>(writer: &mut Writer<'_>, term: &TermParts<'_, T>) {
    let TermParts { kernels, map, centres, weights, units, squared_reach } = *term;
    let Some(shape) = kernels.first().map(Kernel::shape) else { return writer.require(false) };
    let inputs = centres.width();
    writer.require(
        kernels.iter().all(|kernel| kernel.shape == shape)
            && map.scalings.len() == inputs
            && map.knots.len() == map.knots_per_input() * inputs
            && (map.projection.is_empty() || map.projection.len() == inputs.saturating_mul(inputs))
            && weights.width() == centres.len()
            && weights.len() == kernels.len().saturating_mul(units.len()),
    );
    let mut kept = centres
        .iter()
        .enumerate()
        .filter(|(index, _)| weights.column(*index).any(|w| w != T::ZERO));
    let header = TermHeader {
        shape: encode_shape(shape),
        knots_per_input: writer.count(map.knots_per_input(), "knots for an input"),
        projected: u8::from(!map.projection.is_empty()),
        centres: writer.count(kept.clone().count(), "centres"),
        bandwidths: writer.count(kernels.len(), "bandwidths"),
        squared_reach: if matches!(shape, Shape::Radial(_)) {
            squared_reach.to_f32()
        } else {
            f32::INFINITY
        },
    };
    writer.put(&header);
    writer.floats(map.scalings.iter().flat_map(|scaling| [scaling.offset, scaling.factor]));
    writer.floats(map.knots.iter().flat_map(|knot| [knot.position, knot.bend]));
    writer.floats(map.projection.iter().copied());
    writer.floats(kernels.iter().map(|kernel| kernel.parameter));

    let entry = |row: &[T], index: usize| row.get(index).copied().unwrap_or_default();
    while let Some((index, first)) = kept.next() {
        // Padding repeats a real centre, so the nearest stays the same. Its weight reads as zero.
        let mut block = [(usize::MAX, first); BLOCK];
        let members = [(index, first)].into_iter().chain(&mut kept);
        block.iter_mut().zip(members).for_each(|(slot, member)| *slot = member);
        for input in 0..inputs {
            writer.floats(block.iter().map(|&(_, centre)| entry(centre, input)));
        }
        for (row, &unit) in weights.iter().zip(units.iter().cycle()) {
            writer.floats(block.iter().map(|&(index, _)| entry(row, index) * unit));
        }
    }
}
