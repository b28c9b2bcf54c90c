//! The layers of a network, run one after another.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{Activation, Layer, Weight};
use crate::model::loops::stay_rolled;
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
    /// On a device no loop goes over these. That lets the compiler turn each layer of a
    /// `static` model into constants, and drop the code that none of them needs.
    hidden: [Option<Layer<'a, W>>; MAX_LAYERS - 1],
    last: Layer<'a, W>,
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
        let (marks, count) = (reader.many(header.marks.into())?, usize::from(header.layers));
        reader.align()?;
        let mut width = inputs;
        let hidden = [
            read_if(count > 1, reader, &mut width)?,
            read_if(count > 2, reader, &mut width)?,
            read_if(count > 3, reader, &mut width)?,
        ];
        let last = Layer::read(reader, width)?;
        let fits = last.units() == outputs && (marks.is_empty() || marks.len() == inputs);
        if !fits || last.activation() != Activation::Linear || !(1..=MAX_LAYERS).contains(&count) {
            return Err(ModelError::Malformed);
        }
        let units = |layer: Option<Layer<'_, W>>| layer.map_or(0, |layer| layer.units());
        let [first, second, third] = hidden;
        let widths = [inputs.max(units(second)), units(first).max(units(third))];
        Ok(Self { marks, hidden, last, widths })
    }

    /// The layers, from the inputs on.
    pub fn layers(&self) -> impl Iterator<Item = &Layer<'a, W>> + Clone {
        self.hidden.iter().flatten().chain([&self.last])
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
        let Some((even, odd)) = scratch.split_at_mut_checked(self.widths[0]) else {
            return [false; LANES];
        };
        for (slot, input) in even.iter_mut().zip(inputs) {
            stay_rolled::<LANES>();
            *slot = input;
        }
        let (mut parts, mut fits) = ([even, odd], [true; LANES]);
        if let (1, [first, second, third]) = (LANES, &self.hidden) {
            advance(first, &mut parts, &mut fits);
            advance(second, &mut parts, &mut fits);
            advance(third, &mut parts, &mut fits);
        } else {
            // Copies of the vector code would only be slow to compile.
            for layer in &self.hidden {
                advance(layer, &mut parts, &mut fits);
            }
        }
        self.last.sum(parts[0], outputs);
        fits
    }
}

/// Reads a hidden layer if there is one, and updates the `width` that the next one reads.
#[inline(always)]
fn read_if<'a, W: Weight>(
    is_there: bool,
    reader: &mut Reader<'a>,
    width: &mut usize,
) -> Result<Option<Layer<'a, W>>, ModelError> {
    if !is_there {
        return Ok(None);
    }
    let layer = Layer::read(reader, *width)?;
    *width = layer.units();
    Ok(Some(layer))
}

/// Runs a hidden layer, if there is one, from the first part of the scratch into the second. Then
/// the two change places.
#[inline(always)]
fn advance<W: Weight, const LANES: usize>(
    layer: &Option<Layer<'_, W>>,
    [below, above]: &mut [&mut [[W::Value; LANES]]; 2],
    fits: &mut [bool; LANES],
) {
    let Some(layer) = layer else { return };
    let sums = above.get_mut(..layer.units()).unwrap_or_default();
    layer.sum(below, sums);
    W::activate(layer.activation(), sums, fits);
    core::mem::swap(below, above);
}
