//! A stream with a workspace of a fixed size.

use super::layout::{FEWEST, MOST, published};
use super::{Stream, workspace_len};
use crate::learn::saved::RestoreError;
use crate::math::FitError;
use crate::model::{KernelSum, Model};

/// A [stream trainer](super) that keeps `CAPACITY` prototypes of `INPUTS` inputs.
///
/// `WORKSPACE` is [`workspace_len`]`(CAPACITY, INPUTS)`, which the compiler checks but cannot yet
/// infer. `size_of` this type is all the RAM that it needs, its model included, but for some stack.
#[derive(Clone, Debug)]
pub struct StreamTrainer<const CAPACITY: usize, const INPUTS: usize, const WORKSPACE: usize> {
    workspace: [f32; WORKSPACE],
}

impl<const CAPACITY: usize, const INPUTS: usize, const WORKSPACE: usize>
    StreamTrainer<CAPACITY, INPUTS, WORKSPACE>
{
    /// An empty trainer. It is all zeros, so a `static` one costs no flash.
    pub const fn new() -> Self {
        const {
            assert!(
                INPUTS > 0 && CAPACITY >= FEWEST && CAPACITY <= MOST,
                "a stream needs an input, and a capacity of 3 to 4,096"
            );
            assert!(
                WORKSPACE >= workspace_len(CAPACITY, INPUTS),
                "WORKSPACE must be workspace_len(CAPACITY, INPUTS)"
            );
        }
        Self { workspace: [0.0; WORKSPACE] }
    }

    /// See [`Stream::push`].
    pub fn push(&mut self, inputs: [f32; INPUTS], target: f32) -> Result<(), FitError> {
        self.stream()?.push(&inputs, target)
    }

    /// See [`Stream::step`].
    pub fn step(&mut self) -> bool {
        self.stream().is_ok_and(|mut stream| stream.step())
    }

    /// See [`Stream::model`].
    pub fn model(&self) -> Option<Model<'_, KernelSum<'_>>> {
        published(&self.workspace)
    }

    /// See [`Stream::saved`].
    pub fn saved(&mut self) -> &[u8] {
        self.stream().map_or(&[], Stream::saved)
    }

    /// See [`Stream::restore`].
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), RestoreError> {
        self.stream().map_err(|_| RestoreError::Foreign)?.restore(bytes)
    }

    fn stream(&mut self) -> Result<Stream<'_>, FitError> {
        Stream::open(&mut self.workspace, CAPACITY, INPUTS)
    }
}

impl<const CAPACITY: usize, const INPUTS: usize, const WORKSPACE: usize> Default
    for StreamTrainer<CAPACITY, INPUTS, WORKSPACE>
{
    fn default() -> Self {
        Self::new()
    }
}
