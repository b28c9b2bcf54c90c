//! Why flash cannot be used.

/// Why a [`Store`](super::Store) fails. What was stored before is still there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum StoreError<E> {
    /// The flash driver failed.
    #[error("the flash driver failed")]
    Flash(E),
    /// The layout does not suit the flash.
    #[error(
        "banks and slots must be whole pages of the flash that do not overlap, and a bank needs 1 KiB"
    )]
    Layout,
    /// A bank or a slot is too small.
    #[error("there is no room; give the banks or the slots more pages")]
    Full,
    /// The buffer is too short.
    #[error("the buffer must hold {needed} bytes")]
    Buffer {
        /// The length that works.
        needed: usize,
    },
    /// The flash does not hold what was written to it.
    #[error("the flash does not hold what was written; it may be worn out")]
    Corrupt,
    /// The replacement has other inputs or outputs than the model that it would replace.
    #[error("the replacement model has other inputs or outputs")]
    OtherColumns,
}
