//! One layer of a network, dense or sparse.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Activation, Weight};
use crate::model::loops::{apart, stay_rolled, uncounted};
use crate::model::{ModelError, Reader};

/// A dense layer interleaves the weights of this many units, so that they share each input's load.
pub const BLOCK: usize = 4;

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct LayerHeader {
    pub units: u16,
    /// The [`Activation`], plus [`Self::SPARSE`].
    pub kind: u8,
    pub shift: u8,
}

impl LayerHeader {
    pub const SPARSE: u8 = 0x80;
}

/// A layer: each unit applies an [`Activation`] to a weighted sum of the inputs, plus a bias.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a, W> {
    inputs: usize,
    units: usize,
    activation: Activation,
    shift: u8,
    /// Of a sparse layer: for each unit, the number of its links and then the input of each.
    sources: Option<&'a [u16]>,
    /// For each unit, or block of a dense layer, the weights and then the bias.
    weights: &'a [W],
}

impl<'a, W: Weight> Layer<'a, W> {
    #[inline(always)]
    pub(super) fn read(reader: &mut Reader<'a>, inputs: usize) -> Result<Self, ModelError> {
        let &LayerHeader { units, kind, shift } = reader.one()?;
        let units = usize::from(units);
        let activation =
            Activation::from_code(kind & !LayerHeader::SPARSE).ok_or(ModelError::Malformed)?;
        let (sources, count) = if kind & LayerHeader::SPARSE == 0 {
            (None, units.saturating_mul(inputs.saturating_add(1)))
        } else {
            let count = *reader.one::<u32>()? as usize;
            (Some(reader.many(count)?), count)
        };
        reader.align()?;
        let weights = reader.many(count)?;
        reader.align()?;
        Ok(Self { inputs, units, activation, shift, sources, weights })
    }

    /// The number of units.
    #[inline(always)]
    pub fn units(&self) -> usize {
        self.units
    }

    /// What each unit does with its sum.
    #[inline(always)]
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// For each unit, its stored links as (input, weight), and its bias. A malformed layer ends early.
    pub fn links(
        &self,
    ) -> impl Iterator<Item = (impl Iterator<Item = (usize, W)> + Clone + use<'a, W>, W)> + use<'a, W>
    {
        let Self { inputs, units, mut sources, mut weights, .. } = *self;
        (0..units).map_while(move |unit| {
            let (listed, own, stride) = match &mut sources {
                Some(sources) => {
                    let (listed, own) = next_sparse_unit(sources, &mut weights)?;
                    (Some(listed), own, 1)
                }
                None => {
                    let stride = if unit < units - units % BLOCK { BLOCK } else { 1 };
                    let start = (unit - unit % stride) * (inputs + 1) + unit % stride;
                    (None, weights.get(start..=start + inputs * stride)?, stride)
                }
            };
            let (&bias, own) = own.split_last()?;
            let links = own.iter().step_by(stride).enumerate().map(move |(link, &weight)| {
                let source = listed.and_then(|listed| listed.get(link));
                (source.map_or(link, |&source| source.into()), weight)
            });
            Some((links.take_while(move |&(input, _)| input < inputs), bias))
        })
    }

    /// Sets `sums` to each unit's sum, for `LANES` rows at once.
    #[inline(always)]
    pub(super) fn sum<const LANES: usize>(
        &self,
        inputs: &[[W::Value; LANES]],
        sums: &mut [[W::Value; LANES]],
    ) {
        let Self { sources, weights, shift, .. } = *self;
        let inputs = inputs.get(..self.inputs).unwrap_or_default();
        if let Some(sources) = sources {
            return apart::<LANES, _>(
                #[inline(always)]
                move || sum_sparse(sources, weights, shift, inputs, sums),
            );
        }
        let (blocks, singles) = sums.as_chunks_mut::<BLOCK>();
        let (singles, in_blocks) = (singles.as_chunks_mut::<1>().0, blocks.len() * BLOCK);
        if !blocks.is_empty() {
            apart::<LANES, _>(
                #[inline(always)]
                move || sum_dense(weights, shift, inputs, blocks),
            );
        }
        if !singles.is_empty() {
            let weights = weights.get(in_blocks * (inputs.len() + 1)..).unwrap_or_default();
            apart::<LANES, _>(
                #[inline(always)]
                move || sum_dense(weights, shift, inputs, singles),
            );
        }
    }
}

#[inline(always)]
fn sum_dense<W: Weight, const LANES: usize, const UNITS: usize>(
    weights: &[W],
    shift: u8,
    inputs: &[[W::Value; LANES]],
    blocks: &mut [[[W::Value; LANES]; UNITS]],
) {
    let mut weights = weights.as_chunks::<UNITS>().0;
    for block in blocks {
        stay_rolled::<LANES>();
        let Some([own @ .., biases]) = weights.split_off(..inputs.len() + 1) else { return };
        // Hide the stride. If the compiler knew it, it would spend five more instructions on each
        // input.
        let totals = products(uncounted(own), inputs);
        for ((&bias, total), sum) in biases.iter().zip(&totals).zip(block) {
            complete(bias, shift, total, sum);
        }
    }
}

/// The inner loop: Σ weight · input for a block of units.
#[inline(always)]
fn products<W: Weight, const LANES: usize, const UNITS: usize>(
    weights: &[[W; UNITS]],
    inputs: &[[W::Value; LANES]],
) -> [[W::Value; LANES]; UNITS] {
    let mut totals = [[W::Value::default(); LANES]; UNITS];
    for (weights, input) in weights.iter().zip(inputs) {
        for (&weight, total) in weights.iter().zip(&mut totals) {
            accumulate(weight, input, total);
        }
        stay_rolled::<LANES>();
    }
    totals
}

#[inline(always)]
fn sum_sparse<W: Weight, const LANES: usize>(
    mut sources: &[u16],
    mut weights: &[W],
    shift: u8,
    inputs: &[[W::Value; LANES]],
    sums: &mut [[W::Value; LANES]],
) {
    for sum in sums {
        let Some((sources, [own @ .., bias])) = next_sparse_unit(&mut sources, &mut weights) else {
            return;
        };
        let mut total = [W::Value::default(); LANES];
        for (&source, &weight) in sources.iter().zip(own) {
            stay_rolled::<LANES>();
            let Some(input) = inputs.get(usize::from(source)) else { break };
            accumulate(weight, input, &mut total);
        }
        complete(*bias, shift, &total, sum);
    }
}

#[inline(always)]
fn complete<W: Weight, const LANES: usize>(
    bias: W,
    shift: u8,
    total: &[W::Value; LANES],
    sum: &mut [W::Value; LANES],
) {
    sum.iter_mut().zip(total).for_each(|(sum, &total)| *sum = bias.complete(total, shift));
}

#[inline(always)]
fn accumulate<W: Weight, const LANES: usize>(
    weight: W,
    input: &[W::Value; LANES],
    total: &mut [W::Value; LANES],
) {
    total
        .iter_mut()
        .zip(input)
        .for_each(|(total, &value)| *total = weight.accumulate(value, *total));
}

/// Takes one unit off a sparse layer: the inputs that it reads, and its weights with the bias last.
#[inline(always)]
fn next_sparse_unit<'a, 'w, W>(
    sources: &mut &'a [u16],
    weights: &mut &'w [W],
) -> Option<(&'a [u16], &'w [W])> {
    let count = usize::from(*sources.split_off_first()?);
    Some((sources.split_off(..count)?, weights.split_off(..count + 1)?))
}
