//! Laying a model out in bytes.

use core::mem::offset_of;

use zerocopy::{Immutable, IntoBytes};

use super::header::{Header, MAGIC, checksum};
use super::{FORMAT_VERSION, FamilyId, Output, SectionId, Span, WriteError};
use crate::math::Real;

/// The host's record of the columns' names and meanings. A device leaves it empty, and never
/// looks inside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Labels<'a> {
    /// Of the inputs.
    pub inputs: &'a [u8],
    /// Of the outputs.
    pub outputs: &'a [u8],
}

/// Appends a model's parts to a buffer.
///
/// Appending never fails: the writer keeps counting, and reports the first fault at the end. So a
/// pass over an empty buffer tells the size needed.
#[derive(Debug)]
pub struct Writer<'a> {
    buffer: &'a mut [u8],
    position: usize,
    fault: Option<WriteError>,
}

impl<'a> Writer<'a> {
    /// Writes a whole model at the start of `buffer`, with `body` appending its family's part.
    pub fn model(
        buffer: &'a mut [u8],
        family: FamilyId,
        inputs: impl ExactSizeIterator<Item = Span>,
        outputs: &[Output],
        labels: Labels<'_>,
        body: impl FnOnce(&mut Writer<'_>),
    ) -> Result<&'a [u8], WriteError> {
        Self::model_with_sections(buffer, family, inputs, outputs, labels, &[], body)
    }

    /// As [`model`](Self::model), with the contents of some `sections`, in ascending order.
    #[inline(always)]
    pub fn model_with_sections(
        buffer: &'a mut [u8],
        family: FamilyId,
        inputs: impl ExactSizeIterator<Item = Span>,
        outputs: &[Output],
        labels: Labels<'_>,
        sections: &[(SectionId, &[u8])],
        body: impl FnOnce(&mut Writer<'_>),
    ) -> Result<&'a [u8], WriteError> {
        let mut writer = Self { buffer, position: 0, fault: None };
        let section_count: u8 = writer.count(sections.len(), "sections");
        writer.require(inputs.len() > 0 && !outputs.is_empty());
        let header = Header {
            magic: MAGIC,
            checksum: 0,
            version: if sections.is_empty() { 1 } else { FORMAT_VERSION },
            family,
            inputs: writer.count(inputs.len(), "inputs"),
            length: 0,
            outputs: writer.count(outputs.len(), "outputs"),
            output_label_bytes: writer.count(labels.outputs.len(), "bytes of output names"),
            input_label_bytes: writer.count_24(labels.inputs.len(), "bytes of input names")
                | u32::from(section_count) << 24,
        };
        writer.put(&header);
        inputs.for_each(|span| writer.floats([span.low, span.high]));
        writer.put(outputs);
        writer.put(labels.inputs);
        writer.put(labels.outputs);
        writer.align();
        for &(SectionId(id), contents) in sections {
            let length = writer.count_24(contents.len(), "bytes in a section");
            writer.require(length.is_multiple_of(4));
            writer.put(&(length << 8 | u32::from(id)));
            writer.put(contents);
        }
        body(&mut writer);

        let length: u32 = writer.count(writer.position, "bytes");
        let model = writer.finish()?;
        overwrite(model, offset_of!(Header, length), length.as_bytes());
        overwrite(model, offset_of!(Header, checksum), checksum(model).as_bytes());
        Ok(model)
    }

    /// Writes a family's part alone, for a later [`model`](Self::model) to [`put`](Self::put).
    pub fn body(
        buffer: &'a mut [u8],
        body: impl FnOnce(&mut Writer<'_>),
    ) -> Result<&'a [u8], WriteError> {
        let mut writer = Self { buffer, position: 0, fault: None };
        body(&mut writer);
        Ok(writer.finish()?)
    }

    /// Appends a value, or a slice of them, as it lies in memory.
    pub fn put<T: IntoBytes + Immutable + ?Sized>(&mut self, value: &T) {
        overwrite(self.buffer, self.position, value.as_bytes());
        self.position = self.position.saturating_add(size_of_val(value));
    }

    /// Appends numbers as `f32`. One that is not finite is a fault.
    pub fn floats<T: Real>(&mut self, values: impl IntoIterator<Item = T>) {
        for value in values {
            if !Real::is_finite(value.to_f32()) {
                self.fault.get_or_insert(WriteError::NotFinite);
            }
            self.put(&value.to_f32());
        }
    }

    /// Appends zeros up to the next multiple of 4 bytes.
    pub fn align(&mut self) {
        (0..self.position.wrapping_neg() % 4).for_each(|_| self.put(&0_u8));
    }

    /// Narrows a `count` of `what` to an unsigned field of the format. Too many is a fault.
    pub fn count<N: TryFrom<usize> + Default>(&mut self, count: usize, what: &'static str) -> N {
        N::try_from(count).unwrap_or_else(|_| {
            let limit = u32::MAX >> (8 * 4_usize.saturating_sub(size_of::<N>()).min(3));
            self.fault.get_or_insert(WriteError::Limit { what, limit });
            N::default()
        })
    }

    /// [`count`](Self::count) for a field of 24 bits.
    fn count_24(&mut self, count: usize, what: &'static str) -> u32 {
        const LIMIT: u32 = (1 << 24) - 1;
        u32::try_from(count).ok().filter(|&count| count <= LIMIT).unwrap_or_else(|| {
            self.fault.get_or_insert(WriteError::Limit { what, limit: LIMIT });
            0
        })
    }

    /// Makes it a fault if the parts given do not `fit` together.
    pub fn require(&mut self, fit: bool) {
        if !fit {
            self.fault.get_or_insert(WriteError::Mismatched);
        }
    }

    fn finish(self) -> Result<&'a mut [u8], WriteError> {
        self.fault.map_or(Ok(()), Err)?;
        self.buffer.get_mut(..self.position).ok_or(WriteError::Buffer { needed: self.position })
    }
}

/// Copies as much of `bytes` as fits at `position`.
fn overwrite(buffer: &mut [u8], position: usize, bytes: &[u8]) {
    let slots = buffer.get_mut(position..).unwrap_or_default();
    slots.iter_mut().zip(bytes).for_each(|(slot, &byte)| *slot = byte);
}
