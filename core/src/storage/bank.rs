//! One half of the journal, as a `sequential-storage` map that is never allowed to erase.
//!
//! That crate checksums items and recovers from torn writes. After a torn erase, though, it counts
//! on the page having been erased from its start, and NOR flash promises no order. So a bank only
//! fills up, and the [`Store`](super::Store) erases it while the other bank holds everything.

use core::ops::Range;
use core::pin::pin;
use core::task::{Context, Poll, Waker};

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashError, NorFlashErrorKind};
use embedded_storage_async::nor_flash as asynchronous;
use sequential_storage::cache::{Cache, Uncached};
use sequential_storage::map::{MapConfig, MapStorage};

use super::StoreError;

/// The most bytes in one item.
pub(super) const PIECE: usize = 224;
/// What the map takes for a page. Since it never erases, the real pages do not matter.
pub(super) const SECTION: u32 = 1024;

/// A piece and its key, aligned as some flash drivers demand.
#[repr(align(4))]
pub(super) struct Buffer(pub [u8; PIECE + 32]);

/// Items under keys, of which the last one put counts.
pub(super) struct Bank<'a, F: NorFlash>(
    MapStorage<u32, Window<'a, F>, Cache<Uncached, Uncached, Uncached, u32>>,
);

impl<'a, F: NorFlash> Bank<'a, F> {
    pub fn open(flash: &'a mut F, range: &Range<u32>) -> Result<Self, StoreError<F::Error>> {
        let window =
            Window { flash, start: range.start, length: range.len() as u32 / SECTION * SECTION };
        let config =
            MapConfig::try_new(0..window.length + SECTION).map_err(|_| StoreError::Layout)?;
        Ok(Self(MapStorage::new(window, config, Cache::new_uncached())))
    }

    pub fn put(&mut self, key: u32, value: &[u8]) -> Result<(), StoreError<F::Error>> {
        block_on(self.0.store_item(&mut Buffer([0; _]).0, &key, &value))
    }

    pub fn get<'b>(
        &mut self,
        key: u32,
        buffer: &'b mut Buffer,
    ) -> Result<Option<&'b [u8]>, StoreError<F::Error>> {
        block_on(self.0.fetch_item(&mut buffer.0, &key))
    }

    /// Shows `visit` the key of every item, in one pass.
    pub fn keys(&mut self, mut visit: impl FnMut(u32)) -> Result<(), StoreError<F::Error>> {
        let buffer = &mut Buffer([0; _]).0;
        let mut items = block_on(self.0.fetch_all_items(buffer))?;
        while let Some((key, _)) = block_on(items.next::<&[u8]>(buffer))? {
            visit(key);
        }
        Ok(())
    }

    pub fn get_word(&mut self, key: u32) -> Result<Option<u32>, StoreError<F::Error>> {
        let word = |bytes: &[u8]| {
            bytes.try_into().map(u32::from_le_bytes).map_err(|_| StoreError::Corrupt)
        };
        self.get(key, &mut Buffer([0; _]))?.map(word).transpose()
    }
}

/// Runs an operation of the map, whose flash never makes it wait.
fn block_on<T, E>(
    future: impl Future<Output = Result<T, sequential_storage::Error<StoreError<E>>>>,
) -> Result<T, StoreError<E>> {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result.map_err(|error| match error {
                sequential_storage::Error::Storage { value, .. } => value,
                _ => StoreError::Corrupt,
            });
        }
    }
}

/// A bank's flash, and after it the spare page that the map wants. That page is imaginary: it reads
/// as erased, and a write to it says that the bank is full.
struct Window<'a, F> {
    flash: &'a mut F,
    start: u32,
    length: u32,
}

impl<E: NorFlashError> NorFlashError for StoreError<E> {
    fn kind(&self) -> NorFlashErrorKind {
        if let Self::Flash(error) = self { error.kind() } else { NorFlashErrorKind::Other }
    }
}

impl<F: NorFlash> ErrorType for Window<'_, F> {
    type Error = StoreError<F::Error>;
}

impl<F: NorFlash> asynchronous::ReadNorFlash for Window<'_, F> {
    const READ_SIZE: usize = F::READ_SIZE;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        if offset >= self.length {
            bytes.fill(0xFF);
            return Ok(());
        }
        self.flash.read(self.start + offset, bytes).map_err(StoreError::Flash)
    }

    fn capacity(&self) -> usize {
        (self.length + SECTION) as usize
    }
}

impl<F: NorFlash> asynchronous::NorFlash for Window<'_, F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = SECTION as usize;

    async fn erase(&mut self, _: u32, _: u32) -> Result<(), Self::Error> {
        Err(StoreError::Corrupt)
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        if offset >= self.length {
            return Err(StoreError::Full);
        }
        self.flash.write(self.start + offset, bytes).map_err(StoreError::Flash)
    }
}
