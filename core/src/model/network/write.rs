//! Writing the layers of a network.

use super::layer::{BLOCK, LayerHeader};
use super::stack::StackHeader;
use super::{Activation, MAX_LAYERS, Weight};
use crate::model::Writer;

/// What goes into one [`Layer`](super::Layer).
#[derive(Clone, Copy, Debug)]
pub struct LayerParts<'a, W> {
    /// The number of inputs.
    pub inputs: usize,
    /// For each unit, a weight for every input and then the bias.
    pub weights: &'a [W],
    /// What each unit does with its sum.
    pub activation: Activation,
    /// The fraction bits to drop from each integer sum.
    pub shift: u8,
}

/// The most bytes in a [`Stack`](super::Stack) that is not additive. `widths` counts the inputs, and
/// then each layer's units.
pub fn dense_len<W: Weight>(widths: &[usize]) -> usize {
    let layers = widths.iter().zip(widths.iter().skip(1)).map(|(inputs, &units)| {
        let words = inputs.saturating_add(1).saturating_mul(units).div_ceil(4 / size_of::<W>());
        words.saturating_mul(4).saturating_add(size_of::<LayerHeader>())
    });
    layers.fold(size_of::<StackHeader>(), usize::saturating_add)
}

/// Appends a [`Stack`](super::Stack). `linear_inputs` is empty unless the model is additive.
///
/// Each layer is dense or sparse, whichever is smaller. A unit whose sum could overflow is a fault.
pub fn write_stack<W: Weight>(
    writer: &mut Writer<'_>,
    layers: &[LayerParts<'_, W>],
    linear_inputs: &[bool],
) {
    let header = StackHeader {
        layers: writer.count(layers.len(), "layers"),
        marks: writer.count(linear_inputs.len(), "inputs"),
    };
    writer.require((1..=MAX_LAYERS).contains(&layers.len()));
    writer.put(&header);
    writer.put(linear_inputs);
    writer.align();
    let mut below = Activation::Linear;
    for layer in layers {
        write_layer(writer, layer, core::mem::replace(&mut below, layer.activation));
    }
}

fn write_layer<W: Weight>(writer: &mut Writer<'_>, layer: &LayerParts<'_, W>, below: Activation) {
    let LayerParts { inputs, weights, activation, shift } = *layer;
    let stride = inputs.saturating_add(1);
    let units = weights.chunks_exact(stride);
    let is_safe = |(&bias, own): (&W, &[W])| W::cannot_overflow(own.iter().copied(), bias, below);
    writer.require(units.remainder().is_empty() && u32::from(shift) < i32::BITS);
    writer.require(units.clone().filter_map(<[W]>::split_last).all(is_safe));
    let entries: usize = units.clone().map(|unit| live(unit).count() + 1).sum();
    let is_sparse =
        size_of::<u32>() + entries * (size_of::<u16>() + size_of::<W>()) < size_of_val(weights);
    let header = LayerHeader {
        units: writer.count(units.len(), "units in a layer"),
        kind: activation as u8 | if is_sparse { LayerHeader::SPARSE } else { 0 },
        shift,
    };
    writer.put(&header);

    if is_sparse {
        let entries: u32 = writer.count(entries, "links in a layer");
        writer.put(&entries);
        for unit in units.clone() {
            for index in [live(unit).count()].into_iter().chain(live(unit).map(|link| link.0)) {
                let index: u16 = writer.count(index, "inputs to a layer");
                writer.put(&index);
            }
        }
        writer.align();
        for unit in units {
            live(unit).map(|link| link.1).chain(unit.last()).for_each(|weight| writer.put(weight));
        }
    } else {
        let blocks = weights.chunks_exact(stride.saturating_mul(BLOCK));
        for block in blocks.clone() {
            let interleaved = (0..stride).flat_map(|link| block.iter().skip(link).step_by(stride));
            interleaved.for_each(|weight| writer.put(weight));
        }
        writer.put(blocks.remainder());
    }
    writer.align();
}

/// The links of a unit that are not pruned, with the input of each.
fn live<W: Weight>(unit: &[W]) -> impl Iterator<Item = (usize, &W)> {
    let weights = unit.split_last().map_or(unit, |(_bias, weights)| weights);
    weights.iter().enumerate().filter(|(_, weight)| **weight != W::default())
}
