//! The layers of a network, run one after another.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Activation, Layer, Weight};
use crate::model::{ModelError, Reader};

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct StackHeader {
    pub layers: u16,
    pub marks: u16,
}

/// The most layers in a network, the last one included.
pub const MAX_LAYERS: usize = 4;

/// Hidden layers, and then a linear one that gives the outputs.
#[derive(Clone, Copy, Debug)]
pub struct Stack<'a, W> {
    marks: &'a [u8],
    /// An array, so that the compiler can keep each layer of a `static` model as constants.
    layers: [Layer<'a, W>; MAX_LAYERS],
    count: usize,
    /// Layers take turns to read one part of the scratch and write the other.
    widths: [usize; 2],
}

impl<'a, W: Weight> Stack<'a, W> {
    #[inline(always)]
    pub(super) fn read(
        reader: &mut Reader<'a>,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, ModelError> {
        let header: &StackHeader = reader.one()?;
        let (marks, count) = (reader.many(header.marks.into())?, header.layers.into());
        reader.align()?;
        let mut layers = [Layer::EMPTY; MAX_LAYERS];
        let (mut width, mut widths, mut last) = (inputs, [0; 2], None);
        for (index, layer) in layers.get_mut(..count).unwrap_or_default().iter_mut().enumerate() {
            let [even, odd] = widths;
            widths = if index % 2 == 0 { [even.max(width), odd] } else { [even, odd.max(width)] };
            *layer = Layer::read(reader, width)?;
            (width, last) = (layer.units(), Some(layer.activation()));
        }
        let fits = width == outputs && (marks.is_empty() || marks.len() == inputs);
        if !fits || last != Some(Activation::Linear) {
            return Err(ModelError::Malformed);
        }
        Ok(Self { marks, layers, count, widths })
    }

    /// The layers, from the inputs on.
    #[inline(always)]
    pub fn layers(&self) -> &[Layer<'a, W>] {
        self.layers.get(..self.count).unwrap_or_default()
    }

    /// For an additive model, whether each input acts as a linear term.
    pub fn linear_inputs(&self) -> Option<impl Iterator<Item = bool> + use<'a, W>> {
        (!self.marks.is_empty()).then(|| self.marks.iter().map(|&mark| mark != 0))
    }

    #[inline(always)]
    pub(super) fn scratch_len(&self) -> usize {
        self.widths[0] + self.widths[1]
    }

    /// Runs `LANES` rows at once, and says of each that nothing saturated.
    #[inline(always)]
    pub(super) fn run<const LANES: usize>(
        &self,
        inputs: impl Iterator<Item = [W::Value; LANES]>,
        outputs: &mut [[W::Value; LANES]],
        scratch: &mut [[W::Value; LANES]],
    ) -> [bool; LANES] {
        let Some((mut below, mut above)) = scratch.split_at_mut_checked(self.widths[0]) else {
            return [false; LANES];
        };
        below.iter_mut().zip(inputs).for_each(|(slot, input)| *slot = input);
        let mut fits = [true; LANES];
        let Some((last, hidden)) = self.layers().split_last() else { return [false; LANES] };
        for layer in hidden {
            let sums = above.get_mut(..layer.units()).unwrap_or_default();
            layer.sum(below, sums);
            W::activate(layer.activation(), sums, &mut fits);
            core::mem::swap(&mut below, &mut above);
        }
        last.sum(below, outputs);
        fits
    }
}
