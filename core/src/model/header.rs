//! The first 24 bytes of every model.

use crc::{CRC_32_ISO_HDLC, Crc};
use zerocopy::{CastError, FromBytes, Immutable, IntoBytes, KnownLayout};

use super::ModelError;
use super::loops::{stay_rolled, uncounted};

/// The newest format version. A model with no sections is written as version 1, so that firmware
/// of any release can take it.
pub const FORMAT_VERSION: u8 = 2;
/// The most inputs that a model can have.
pub const MAX_INPUTS: usize = u16::MAX as usize;
/// The most outputs that a model can have.
pub const MAX_OUTPUTS: usize = u16::MAX as usize;

pub(super) const MAGIC: [u8; 4] = *b"SMOL";

/// The number by which a model names its [`Family`](super::Family).
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct FamilyId(pub u8);

impl FamilyId {
    /// [`KernelSum`](super::KernelSum)
    pub const KERNEL_SUM: Self = Self(1);
    /// [`Linear`](super::Linear)
    pub const LINEAR: Self = Self(2);
    /// [`Network`](super::Network)
    pub const NETWORK: Self = Self(4);
    /// [`Autoencoder`](super::Autoencoder)
    pub const AUTOENCODER: Self = Self(5);
    /// [`NetworkF32`](super::NetworkF32)
    pub const NETWORK_F32: Self = Self(7);
    /// [`AutoencoderF32`](super::AutoencoderF32)
    pub const AUTOENCODER_F32: Self = Self(8);
    /// [`Compact`](super::Compact)
    pub const COMPACT: Self = Self(3);
    /// [`CompactF32`](super::CompactF32)
    pub const COMPACT_F32: Self = Self(6);
    /// [`Polynomial`](super::Polynomial)
    pub const POLYNOMIAL: Self = Self(9);
    /// [`Curve`](super::Curve)
    pub const CURVE: Self = Self(10);

    /// Fails unless this is `wanted`.
    #[inline(always)]
    pub fn require(self, wanted: Self) -> Result<(), ModelError> {
        if self == wanted { Ok(()) } else { Err(ModelError::Family { found: self }) }
    }
}

#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Header {
    pub magic: [u8; 4],
    /// Of every byte after this field.
    pub checksum: u32,
    pub version: u8,
    pub family: FamilyId,
    pub inputs: u16,
    /// Of the whole model, in bytes.
    pub length: u32,
    pub outputs: u16,
    pub output_label_bytes: u16,
    /// From version 2, the top byte counts the sections.
    pub input_label_bytes: u32,
}

impl Header {
    /// The bytes of input labels, and the number of sections.
    #[inline(always)]
    pub fn labels_and_sections(&self) -> (usize, u8) {
        let sections = if self.version == 1 { 0 } else { self.input_label_bytes >> 24 };
        ((self.input_label_bytes ^ sections << 24) as usize, sections as u8)
    }

    /// The header, and the bytes of the model that it starts.
    #[inline(always)]
    pub fn read(bytes: &[u8]) -> Result<(&Self, &[u8]), ModelError> {
        if bytes.first_chunk() != Some(&MAGIC) {
            return Err(ModelError::NotAModel);
        }
        let (header, _) = Self::ref_from_prefix(bytes).map_err(|error| match error {
            CastError::Alignment(_) => ModelError::Misaligned,
            _ => ModelError::Truncated { needed: size_of::<Self>() as u32 },
        })?;
        if !(1..=FORMAT_VERSION).contains(&header.version) {
            return Err(ModelError::Version { found: header.version });
        }
        let truncated = ModelError::Truncated { needed: header.length };
        Ok((header, bytes.get(..header.length as usize).ok_or(truncated)?))
    }
}

/// What a model's header should hold as its checksum.
pub(super) fn checksum(model: &[u8]) -> u32 {
    crc32(model.get(core::mem::offset_of!(Header, version)..).unwrap_or_default())
}

/// The CRC-32 of zlib and Ethernet. It goes by pairs of bits, which takes the least flash: a table
/// for whole bytes would cost 1 KiB.
pub(crate) fn crc32(bytes: &[u8]) -> u32 {
    const STEPS: [u32; 4] = {
        let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC);
        let [table] = crc.table();
        [table[0], table[64], table[128], table[192]]
    };
    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..uncounted(4) {
            stay_rolled::<1>();
            crc = crc >> 2 ^ STEPS.get(crc as usize % 4).copied().unwrap_or(0);
        }
    }
    !crc
}
