//! Why a model cannot be opened or used.

use super::{FORMAT_VERSION, FamilyId};

/// Why bytes are not a usable model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ModelError {
    /// The bytes do not start as a model does. Erased flash gives this.
    #[error("this is not a smolfit model")]
    NotAModel,
    /// The bytes do not start at a multiple of 4.
    #[error("the model must start at an address that is a multiple of 4")]
    Misaligned,
    /// The model comes from a later release.
    #[error(
        "the model has format version {found}, and this release reads up to {FORMAT_VERSION}; update smolfit"
    )]
    Version {
        /// The model's format version.
        found: u8,
    },
    /// The bytes end before the model does.
    #[error("the model is cut short: it should have {needed} bytes")]
    Truncated {
        /// The model's length.
        needed: u32,
    },
    /// The bytes have changed since they were written.
    #[error("the model is damaged: its checksum does not match")]
    Checksum,
    /// The model is not of the family that was asked for, or of any that this release knows.
    #[error("the model is of family {}, which this program does not run", found.0)]
    Family {
        /// The model's family.
        found: FamilyId,
    },
    /// The model has a section that this release does not know, or it has any and was opened as a
    /// [`PlainModel`](super::PlainModel).
    #[error("the model has a section of kind {found}, which this program does not read")]
    Section {
        /// The section's kind.
        found: u8,
    },
    /// The model's parts do not fit together.
    #[error("the model is damaged: its parts do not fit together")]
    Malformed,
}

/// Why there is no prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PredictError {
    /// An input is NaN or infinite.
    #[error("input {input} is NaN or infinite")]
    NotFinite {
        /// The first such input, from 0.
        input: usize,
    },
    /// The inputs are so far out of range that the result is not a finite number.
    #[error("the inputs are so far out of range that the prediction overflows")]
    Overflow,
    /// The number of inputs is wrong.
    #[error("the model takes {needed} inputs")]
    Inputs {
        /// The model's number of inputs.
        needed: usize,
    },
    /// The number of outputs is wrong.
    #[error("the model gives {needed} outputs")]
    Outputs {
        /// The model's number of outputs.
        needed: usize,
    },
    /// The scratch is too short.
    #[error("the scratch must hold {needed} numbers")]
    Scratch {
        /// The length that works.
        needed: usize,
    },
    /// Scaled integers were given to a model that computes in `f32`.
    #[error("the model computes in f32, so it takes no scaled integers")]
    NeedsFloats,
    /// The bytes of an exported model are no longer those that were loaded.
    #[error("the model has changed since it was loaded")]
    Changed,
}
