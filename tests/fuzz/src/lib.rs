//! What the fuzz targets share.

use crc::{CRC_32_ISO_HDLC, Crc};

/// Stores at `at` the CRC-32 of all that follows it, so that damage reaches the code behind the check.
pub fn reseal(bytes: &mut [u8], at: usize) {
    const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);
    if let Some((checksum, rest)) = bytes.get_mut(at..).and_then(<[u8]>::split_first_chunk_mut) {
        *checksum = CRC.checksum(rest).to_le_bytes();
    }
}
