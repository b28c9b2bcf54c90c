//! Samples and workspace of a fixed size.

use heapless::Vec;

use super::{Problem, workspace_len};
use crate::math::rows::Rows;
use crate::math::{FitError, Real};

/// Room for `ROWS` samples of `INPUTS` inputs, and for training on them.
///
/// `WORKSPACE` is [`workspace_len`]`(ROWS, INPUTS)`, which the compiler checks but cannot yet infer.
/// `size_of` this type is all the RAM that training needs, apart from a little stack.
#[derive(Debug)]
pub struct Trainer<T, const ROWS: usize, const INPUTS: usize, const WORKSPACE: usize> {
    inputs: Vec<[T; INPUTS], ROWS>,
    targets: Vec<T, ROWS>,
    workspace: [T; WORKSPACE],
}

impl<T: Real, const ROWS: usize, const INPUTS: usize, const WORKSPACE: usize>
    Trainer<T, ROWS, INPUTS, WORKSPACE>
{
    /// An empty trainer. It is all zeros, so a `static` one costs no flash.
    pub const fn new() -> Self {
        const { assert!(INPUTS > 0, "a trainer needs an input") };
        const {
            assert!(
                WORKSPACE >= workspace_len(ROWS, INPUTS),
                "WORKSPACE must be workspace_len(ROWS, INPUTS)"
            )
        };
        Self { inputs: Vec::new(), targets: Vec::new(), workspace: [T::ZERO; WORKSPACE] }
    }

    /// Adds a sample, in raw units. After an error, nothing has changed.
    pub fn push(&mut self, inputs: [T; INPUTS], target: T) -> Result<(), FitError> {
        if !(target.is_finite() && inputs.iter().all(|input| input.is_finite())) {
            return Err(FitError::NotFinite);
        }
        self.inputs.push(inputs).map_err(|_| FitError::Full)?;
        self.targets.push(target).map_err(|_| FitError::Full)
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// Forgets all samples.
    pub fn clear(&mut self) {
        self.inputs.clear();
        self.targets.clear();
    }

    /// Readies the samples for one fit, which overwrites the last model. The samples stay.
    #[inline(always)]
    pub fn problem(&mut self) -> Result<Problem<'_, T>, FitError> {
        Problem::new(
            Rows::new(self.inputs.as_flattened(), INPUTS)?,
            &self.targets,
            &mut self.workspace,
        )
    }
}

impl<T: Real, const ROWS: usize, const INPUTS: usize, const WORKSPACE: usize> Default
    for Trainer<T, ROWS, INPUTS, WORKSPACE>
{
    fn default() -> Self {
        Self::new()
    }
}
