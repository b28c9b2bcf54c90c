//! Learned state and replacement models in NOR flash, safe against a power cut at any moment.
//!
//! Nothing that is current is ever overwritten or erased. A new version goes beside the old one,
//! and then one small record makes it the current one. State and records are appended to one of two
//! banks; when that is full, what is current moves to the other. A model goes into one of two slots,
//! whole, so that it can be read in place.
//!
//! ```
//! use embedded_storage::nor_flash::NorFlash;
//! use smolfit_core::recalibration::Corrector;
//! use smolfit_core::storage::{Store, StoreError};
//! use smolfit_core::Model;
//!
//! const DRIFT: u8 = 0;
//!
//! fn resume<F: NorFlash>(store: &mut Store<F>, model: &Model) -> Option<Corrector> {
//!     let mut buffer = [0; Corrector::SAVED_LEN];
//!     Corrector::from_bytes(model, store.restore(DRIFT, &mut buffer).ok()??).ok()
//! }
//!
//! fn keep<F: NorFlash>(store: &mut Store<F>, corrector: &Corrector) -> Result<(), StoreError<F::Error>> {
//!     store.save(DRIFT, &corrector.to_bytes())
//! }
//! ```

mod bank;
mod error;
mod record;

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use crate::model::Model;
use bank::{Bank, Buffer, PIECE, SECTION};
pub use error::StoreError;
use record::{GENERATION, MODEL, Record};

/// The parts of the flash that a store may use, as offsets. Each is a whole number of pages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Two places for state, each of 1 KiB or more. Each must hold all of it, and a quarter more.
    /// The larger they are, the rarer an erase.
    pub banks: [Range<u32>; 2],
    /// Two places for a model. Leave them empty if the model is never replaced.
    pub slots: [Range<u32>; 2],
}

/// State and a model in the flash `F`.
#[derive(Debug)]
pub struct Store<F> {
    flash: F,
    layout: Layout,
}

impl<F: NorFlash> Store<F> {
    /// Uses `flash` as `layout` says. It need not have been erased.
    pub fn new(flash: F, layout: Layout) -> Result<Self, StoreError<F::Error>> {
        let is_edge = |at: u32| {
            (at as usize).is_multiple_of(F::ERASE_SIZE) && at as usize <= flash.capacity()
        };
        let mut ranges = layout.banks.iter().chain(&layout.slots);
        while let Some(range) = ranges.next() {
            let overlaps =
                |other: &Range<u32>| range.start.max(other.start) < range.end.min(other.end);
            if !(is_edge(range.start) && is_edge(range.end)) || ranges.clone().any(overlaps) {
                return Err(StoreError::Layout);
            }
        }
        let are_roomy = layout.banks.iter().all(|bank| bank.len() >= SECTION as usize);
        if are_roomy { Ok(Self { flash, layout }) } else { Err(StoreError::Layout) }
    }

    /// Replaces the state that is kept under `name`. A power cut leaves the old state or the new.
    pub fn save(&mut self, name: u8, state: &[u8]) -> Result<(), StoreError<F::Error>> {
        let name = name.into();
        self.replace(name, |bank| {
            let side = Record::find(bank, name)?.is_some_and(|record| !record.side);
            let record = Record { side, length: state.len() };
            for (key, piece) in
                record.pieces(name).ok_or(StoreError::Full)?.zip(state.chunks(PIECE))
            {
                bank.put(key, piece)?;
            }
            record.commit(bank, name)
        })
    }

    /// Reads the state that is kept under `name` into `buffer`, if there is any.
    pub fn restore<'b>(
        &mut self,
        name: u8,
        buffer: &'b mut [u8],
    ) -> Result<Option<&'b [u8]>, StoreError<F::Error>> {
        let Some((side, record)) = self.current_record(name.into())? else { return Ok(None) };
        let state =
            buffer.get_mut(..record.length).ok_or(StoreError::Buffer { needed: record.length })?;
        for (key, piece) in
            record.pieces(name.into()).ok_or(StoreError::Corrupt)?.zip(state.chunks_mut(PIECE))
        {
            match self.bank(side)?.get(key, &mut Buffer([0; _]))? {
                Some(found) if found.len() == piece.len() => piece.copy_from_slice(found),
                _ => return Err(StoreError::Corrupt),
            }
        }
        Ok(Some(state))
    }

    /// Makes `replacement` the [installed](Self::installed) model, if it has the inputs and outputs
    /// of the `current` one. A power cut leaves the old model installed or the new.
    ///
    /// This erases the slot that is not installed, so no model that is still in use may lie there.
    pub fn install<A, B>(
        &mut self,
        current: &Model<'_, A>,
        replacement: &Model<'_, B>,
    ) -> Result<(), StoreError<F::Error>> {
        if !replacement.envelope().has_columns_of(current.envelope()) {
            return Err(StoreError::OtherColumns);
        }
        let side = self.current_record(MODEL)?.is_some_and(|(_, record)| !record.side);
        let record = Record { side, length: replacement.bytes().len() };
        let place = self.place(record).ok_or(StoreError::Full)?;
        let flash = &mut self.flash;
        let end = (place.end as usize).next_multiple_of(F::ERASE_SIZE) as u32;
        flash.erase(place.start, end).map_err(StoreError::Flash)?;

        for (offset, piece) in place.step_by(PIECE).zip(replacement.bytes().chunks(PIECE)) {
            let mut buffer = Buffer([0xFF; _]);
            let padded = piece.len().next_multiple_of(F::WRITE_SIZE.max(F::READ_SIZE));
            let words = buffer.0.get_mut(..padded).ok_or(StoreError::Layout)?;
            words.iter_mut().zip(piece).for_each(|(slot, &byte)| *slot = byte);
            flash
                .write(offset, words)
                .and_then(|()| flash.read(offset, words))
                .map_err(StoreError::Flash)?;
            if !words.starts_with(piece) {
                return Err(StoreError::Corrupt);
            }
        }
        self.replace(MODEL, |bank| record.commit(bank, MODEL))
    }

    /// Where in the flash the installed model is, if there is one. Give those bytes to
    /// [`Model::load`].
    pub fn installed(&mut self) -> Result<Option<Range<u32>>, StoreError<F::Error>> {
        self.current_record(MODEL)?
            .map(|(_, record)| self.place(record).ok_or(StoreError::Layout))
            .transpose()
    }

    /// Forgets all state and the installed model.
    pub fn clear(&mut self) -> Result<(), StoreError<F::Error>> {
        let current = self.current_bank()?;
        self.switch_banks(current, |_, _| Ok(()))
    }

    /// The flash itself, such as to read a model from.
    pub fn flash(&mut self) -> &mut F {
        &mut self.flash
    }

    /// Has `write` put a new version of `name` into the current bank, or else into the other.
    fn replace(
        &mut self,
        name: u16,
        write: impl Fn(&mut Bank<'_, F>) -> Result<(), StoreError<F::Error>>,
    ) -> Result<(), StoreError<F::Error>> {
        let current = self.current_bank()?;
        if let Some((side, _)) = current {
            match write(&mut self.bank(side)?) {
                Err(StoreError::Full | StoreError::Corrupt) => {}
                done => return done,
            }
        }
        self.switch_banks(current, |store, to| {
            if current.is_some() {
                for other in Record::names(&mut store.bank(!to)?)?.filter(|&other| other != name) {
                    store.carry(other, to)?;
                }
            }
            write(&mut store.bank(to)?)
        })
    }

    /// Erases the bank that is not `current`, has `fill` write to it, and only then makes it current.
    fn switch_banks(
        &mut self,
        current: Option<(bool, u32)>,
        fill: impl FnOnce(&mut Self, bool) -> Result<(), StoreError<F::Error>>,
    ) -> Result<(), StoreError<F::Error>> {
        let (to, generation) =
            current.map_or((false, 0), |(side, generation)| (!side, generation.saturating_add(1)));
        let Range { start, end } = *pick(&self.layout.banks, to);
        self.flash.erase(start, end).map_err(StoreError::Flash)?;
        fill(self, to)?;
        self.bank(to)?.put(GENERATION, &generation.to_le_bytes())
    }

    /// Copies the current version of `name` into the bank `to`, from the other.
    fn carry(&mut self, name: u16, to: bool) -> Result<(), StoreError<F::Error>> {
        let Some(record) = Record::find(&mut self.bank(!to)?, name)? else { return Ok(()) };
        for key in record.pieces(name).into_iter().flatten() {
            if let Some(piece) = self.bank(!to)?.get(key, &mut Buffer([0; _]))? {
                self.bank(to)?.put(key, piece)?;
            }
        }
        record.commit(&mut self.bank(to)?, name)
    }

    /// The side of the bank with the later generation, and that generation.
    fn current_bank(&mut self) -> Result<Option<(bool, u32)>, StoreError<F::Error>> {
        let mut generation = |side| match self.bank(side)?.get_word(GENERATION) {
            Err(StoreError::Corrupt) => Ok(None), // as a torn erase may leave it
            found => found,
        };
        let (first, second) = (generation(false)?, generation(true)?);
        Ok(first.max(second).map(|latest| (second > first, latest)))
    }

    /// The side of the current bank, and its record of `name`.
    fn current_record(
        &mut self,
        name: u16,
    ) -> Result<Option<(bool, Record)>, StoreError<F::Error>> {
        let Some((side, _)) = self.current_bank()? else { return Ok(None) };
        Ok(Record::find(&mut self.bank(side)?, name)?.map(|record| (side, record)))
    }

    fn bank(&mut self, side: bool) -> Result<Bank<'_, F>, StoreError<F::Error>> {
        Bank::open(&mut self.flash, pick(&self.layout.banks, side))
    }

    fn place(&self, Record { side, length }: Record) -> Option<Range<u32>> {
        let slot = pick(&self.layout.slots, side);
        (length <= slot.len()).then(|| slot.start..slot.start + length as u32)
    }
}

fn pick([first, second]: &[Range<u32>; 2], side: bool) -> &Range<u32> {
    if side { second } else { first }
}
