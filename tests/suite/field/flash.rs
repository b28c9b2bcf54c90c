//! NOR flash whose power can be cut.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

/// How much of the write or erase that the power cut meets gets done.
#[derive(Clone, Copy, Debug)]
pub enum Torn {
    Nothing,
    FirstHalf,
    LastHalf,
    /// Some bits of every byte.
    Bits,
    /// All of it, though the caller never hears so.
    Everything,
}

impl Torn {
    pub const ALL: [Self; 5] =
        [Self::Nothing, Self::FirstHalf, Self::LastHalf, Self::Bits, Self::Everything];

    /// The bits that change in byte `index` of `length`.
    fn mask(self, index: usize, length: usize) -> u8 {
        match self {
            Self::Nothing => 0,
            Self::FirstHalf if index >= length / 2 => 0,
            Self::LastHalf if index < length / 2 => 0,
            Self::Bits => (index as u8).wrapping_mul(157) ^ 0x5A,
            _ => 0xFF,
        }
    }
}

/// Flash with words of `WORD` bytes and pages of `PAGE`.
#[derive(Clone)]
pub struct Flash<const WORD: usize, const PAGE: usize> {
    pub bytes: Vec<u8>,
    pub erases: usize,
    /// The writes and erases that succeed before the cut.
    pub cut: Option<(usize, Torn)>,
    /// A byte that no write changes.
    pub worn: Option<usize>,
}

impl<const WORD: usize, const PAGE: usize> Flash<WORD, PAGE> {
    pub fn erased(pages: usize) -> Self {
        Self { bytes: vec![0xFF; pages * PAGE], erases: 0, cut: None, worn: None }
    }

    fn change(
        &mut self,
        offset: u32,
        length: usize,
        new: impl Fn(usize, u8) -> u8,
    ) -> Result<(), NorFlashErrorKind> {
        let torn = match &mut self.cut {
            Some((0, torn)) => Some(std::mem::replace(torn, Torn::Nothing)),
            Some((left, _)) => {
                *left -= 1;
                None
            }
            None => None,
        };
        for (index, byte) in self.bytes[offset as usize..][..length].iter_mut().enumerate() {
            if self.worn != Some(offset as usize + index) {
                *byte ^= (*byte ^ new(index, *byte))
                    & torn.map_or(0xFF, |torn| torn.mask(index, length));
            }
        }
        torn.map_or(Ok(()), |_| Err(NorFlashErrorKind::Other))
    }
}

impl<const WORD: usize, const PAGE: usize> ErrorType for Flash<WORD, PAGE> {
    type Error = NorFlashErrorKind;
}

impl<const WORD: usize, const PAGE: usize> ReadNorFlash for Flash<WORD, PAGE> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const WORD: usize, const PAGE: usize> NorFlash for Flash<WORD, PAGE> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).unwrap();
        self.erases += (to - from) as usize / PAGE;
        self.change(from, (to - from) as usize, |_, _| 0xFF)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).unwrap();
        self.change(offset, bytes.len(), |index, old| old & bytes[index])
    }
}
