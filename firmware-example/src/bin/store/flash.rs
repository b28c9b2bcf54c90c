//! RAM that behaves as NOR flash, since QEMU's boards differ in theirs. On a real board, the HAL's
//! flash driver takes its place.

use core::ops::Range;
use core::slice;

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashError, NorFlashErrorKind, ReadNorFlash, check_erase, check_read,
    check_write,
};

pub const PAGE: u32 = 1024;
const CAPACITY: usize = 4 * PAGE as usize;

static mut CELLS: [u32; CAPACITY / 4] = [u32::MAX; _];

/// The bytes at `offsets`, in place, as on a chip whose flash is in its address space.
pub fn mapped(offsets: Range<u32>) -> &'static [u8] {
    assert!(offsets.end as usize <= CAPACITY);
    // SAFETY: it is within `CELLS`, and a store does not write to the slot that is installed.
    unsafe { slice::from_raw_parts(cell(offsets.start), offsets.len()) }
}

fn cell(offset: u32) -> *mut u8 {
    (&raw mut CELLS).cast::<u8>().wrapping_add(offset as usize)
}

pub struct Flash;

/// An access that is out of bounds or not aligned.
#[derive(Debug, defmt::Format)]
pub struct BadAccess;

impl NorFlashError for BadAccess {
    fn kind(&self) -> NorFlashErrorKind {
        NorFlashErrorKind::Other
    }
}

impl ErrorType for Flash {
    type Error = BadAccess;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), BadAccess> {
        check_read(self, offset, bytes.len()).map_err(|_| BadAccess)?;
        bytes.copy_from_slice(mapped(offset..offset + bytes.len() as u32));
        Ok(())
    }

    fn capacity(&self) -> usize {
        CAPACITY
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = PAGE as usize;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), BadAccess> {
        check_erase(self, from, to).map_err(|_| BadAccess)?;
        // SAFETY: the range has been checked.
        unsafe { cell(from).write_bytes(0xFF, (to - from) as usize) };
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), BadAccess> {
        check_write(self, offset, bytes.len()).map_err(|_| BadAccess)?;
        for (offset, byte) in (offset..).zip(bytes) {
            // SAFETY: the range has been checked. Writing can only clear bits.
            unsafe { *cell(offset) &= byte };
        }
        Ok(())
    }
}
