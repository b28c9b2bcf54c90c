//! The items in a bank. A key has a name in its upper half. Its lower half is 0 for that name's
//! record, and else tells a piece and its side.

use embedded_storage::nor_flash::NorFlash;

use super::StoreError;
use super::bank::{Bank, PIECE};

/// The name of the installed model, beyond those of the caller's state. Its side is its slot.
pub(super) const MODEL: u16 = 256;
/// The key of the item that is written last when a bank becomes the current one.
pub(super) const GENERATION: u32 = 257 << 16;

/// Which of the two versions of something is the current one, and its length.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub side: bool,
    pub length: usize,
}

impl Record {
    pub fn find<F: NorFlash>(
        bank: &mut Bank<'_, F>,
        name: u16,
    ) -> Result<Option<Self>, StoreError<F::Error>> {
        let word = bank.get_word(u32::from(name) << 16)?;
        Ok(word.map(|word| Self { side: word & 1 == 1, length: (word >> 1) as usize }))
    }

    /// Which names have anything in `bank`.
    pub fn names<F: NorFlash>(
        bank: &mut Bank<'_, F>,
    ) -> Result<impl Iterator<Item = u16> + use<F>, StoreError<F::Error>> {
        let mut used = [false; MODEL as usize + 1];
        bank.keys(|key| {
            used.get_mut(key as usize >> 16).into_iter().for_each(|used| *used = true)
        })?;
        Ok((0..=MODEL).zip(used).filter_map(|(name, used)| used.then_some(name)))
    }

    pub fn commit<F: NorFlash>(
        self,
        bank: &mut Bank<'_, F>,
        name: u16,
    ) -> Result<(), StoreError<F::Error>> {
        bank.put(
            u32::from(name) << 16,
            &((self.length as u32) << 1 | u32::from(self.side)).to_le_bytes(),
        )
    }

    /// The keys of this version's pieces, unless there are too many. A model has none.
    pub fn pieces(self, name: u16) -> Option<impl Iterator<Item = u32>> {
        let count = if name == MODEL { 0 } else { self.length.div_ceil(PIECE) };
        let key = move |piece: u32| u32::from(name) << 16 | piece << 1 | u32::from(self.side);
        (count < 1 << 15).then(|| (1..=count as u32).map(key))
    }
}
