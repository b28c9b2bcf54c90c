//! The seal on learned state that leaves RAM: what it is, and a checksum.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::model::crc32;

const VERSION: u32 = 1;

/// Why bytes are not state that can be restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RestoreError {
    /// The bytes are not saved state of this kind. Erased flash gives this.
    #[error("this is not saved state of this kind")]
    NotState,
    /// The state comes from a later release.
    #[error("the state was saved by a later release; update smolfit")]
    Version,
    /// The bytes were cut short, or have changed since they were saved.
    #[error("the saved state is damaged")]
    Damaged,
    /// The state belongs to another model, or to a trainer of another size.
    #[error("the state was saved for another model, or by a trainer of another size; start afresh")]
    Foreign,
}

/// The first 12 bytes of saved state.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(crate) struct Seal {
    magic: [u8; 4],
    version: u32,
    /// Of all that follows.
    checksum: u32,
}

impl Seal {
    pub fn new(magic: [u8; 4], contents: &[u8]) -> Self {
        Self { magic, version: VERSION, checksum: crc32(contents) }
    }

    /// What follows the seal in `bytes`, which need no alignment.
    pub fn open(magic: [u8; 4], bytes: &[u8]) -> Result<&[u8], RestoreError> {
        if !bytes.starts_with(&magic) {
            return Err(RestoreError::NotState);
        }
        let (seal, contents) = Self::read_from_prefix(bytes).map_err(|_| RestoreError::Damaged)?;
        if seal.version != VERSION {
            return Err(RestoreError::Version);
        }
        if seal.checksum == crc32(contents) { Ok(contents) } else { Err(RestoreError::Damaged) }
    }
}
