//! Where a stream's state lies in its workspace, and the part of it that is saved.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::block::BLOCK;
use super::tuning::Tuning;
use crate::learn::noise::Noise;
use crate::learn::saved::{RestoreError, Seal};
use crate::math::FitError;
use crate::math::cholesky::packed_len;
use crate::math::scaling::Scaling;
use crate::math::vector::carve;
use crate::model::kernel_sum::encoded_len;
use crate::model::{KernelSum, Model, Span};

const MAGIC: [u8; 4] = *b"SMST";
/// The fewest prototypes that a model is made of.
pub(super) const FEWEST: usize = 3;
/// The most prototypes that a stream keeps.
pub(super) const MOST: usize = 4096;

/// The start of the saved state. docs/field-learning.md lays the whole out.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Counters {
    /// The capacity and the inputs, once it has been saved.
    shape: [u32; 2],
    pub prototypes: u32,
    /// The prototype that was last considered for a merge.
    pub cursor: u32,
    /// The refits that are owed to samples.
    pub owed: u32,
    /// The change of tuning to try next.
    pub turn: u32,
    pub noise: Noise,
}

/// How far the running refit has come.
#[derive(Clone, Copy, Debug, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Progress {
    /// 0 between refits.
    pub stage: u32,
    /// The slices of this stage that are done.
    pub place: u32,
    pub rows: u32,
    /// By how much the change on trial has lowered the misfit of the blocks so far.
    pub gain: f32,
    /// The largest squared distance from a prototype to its nearest.
    pub widest_gap: f32,
}

const fn words<T>() -> usize {
    size_of::<T>() / size_of::<f32>()
}

const fn model_words(capacity: usize, inputs: usize) -> usize {
    encoded_len(capacity, inputs, 1) / size_of::<f32>()
}

/// The bytes that [`Stream::saved`] gives for `capacity` prototypes of `inputs` inputs.
pub const fn saved_len(capacity: usize, inputs: usize) -> usize {
    // Beside the pool: the levels, the metric and the spans.
    let table = capacity.saturating_add(4).saturating_mul(inputs.saturating_add(2)) - 4;
    let fixed = words::<Seal>() + words::<Counters>();
    table.saturating_add(fixed).saturating_add(model_words(capacity, inputs)).saturating_mul(4)
}

/// The numbers of workspace for `capacity` prototypes of `inputs` inputs.
pub const fn workspace_len(capacity: usize, inputs: usize) -> usize {
    let block = if capacity < BLOCK { capacity } else { BLOCK };
    // The next model is written in the place of a block's matrix.
    let (model, triangle) = (model_words(capacity, inputs), packed_len(block));
    // The refit's copy of the pool and its weights, beside its scalings and two points.
    let table = capacity.saturating_add(4).saturating_mul(inputs.saturating_add(3));
    (saved_len(capacity, inputs) / 4 + words::<Progress>() + block)
        .saturating_add(table)
        .saturating_add(if triangle > model { triangle } else { model })
}

/// A [stream trainer](super) in a workspace that the caller owns.
///
/// All its state is in the workspace, so a `Stream` can be dropped and opened again at no cost.
#[derive(Debug)]
pub struct Stream<'a> {
    pub(super) capacity: usize,
    pub(super) inputs: usize,
    workspace: &'a mut [f32],
}

/// A stream's workspace, taken apart.
pub(super) struct Parts<'a> {
    pub model: &'a mut [f32],
    pub counters: &'a mut Counters,
    pub tuning: Tuning<'a>,
    /// What a difference in each input is multiplied by in the pool. Zero until the first model.
    pub metric: &'a mut [f32],
    /// Of every sample so far: each input's, and then the target's.
    pub spans: &'a mut [Span],
    /// A row for each prototype: its inputs, its target and its number of samples.
    pub pool: &'a mut [f32],

    pub progress: &'a mut Progress,
    pub point: &'a mut [f32],
    pub scratch: &'a mut [f32],
    /// Each input's, and then the target's.
    pub scalings: &'a mut [Scaling<f32>],
    pub centres: &'a mut [f32],
    pub targets: &'a mut [f32],
    pub counts: &'a mut [f32],
    pub solution: &'a mut [f32],
    pub weights: &'a mut [f32],
    pub matrix: &'a mut [f32],
}

impl<'a> Stream<'a> {
    /// Opens `workspace`, which needs [`workspace_len`] numbers. All zeros is an empty stream.
    /// The capacity is from 3 to 4,096.
    #[inline(always)]
    pub fn open(
        workspace: &'a mut [f32],
        capacity: usize,
        inputs: usize,
    ) -> Result<Self, FitError> {
        if inputs == 0 || capacity > MOST {
            return Err(FitError::Mismatched);
        }
        if capacity < FEWEST {
            return Err(FitError::TooFewRows { needed: FEWEST });
        }
        let needed = workspace_len(capacity, inputs);
        let workspace = workspace.get_mut(..needed).ok_or(FitError::Workspace { needed })?;
        Ok(Self { capacity, inputs, workspace })
    }

    /// The last good model, once a refit has finished. Its bytes are an ordinary model file.
    #[inline]
    pub fn model(&self) -> Option<Model<'_, KernelSum<'_>>> {
        published(self.workspace)
    }

    /// All that has been learned, with a checksum, for flash. It is [`saved_len`] bytes long.
    pub fn saved(mut self) -> &'a [u8] {
        let shape = self.shape();
        if let Some(parts) = self.parts() {
            parts.counters.shape = shape;
        }
        let saved =
            carve(&mut self.workspace, saved_len(self.capacity, self.inputs) / 4).as_mut_bytes();
        if let Ok((seal, contents)) = Seal::mut_from_prefix(saved) {
            *seal = Seal::new(MAGIC, contents);
        }
        saved
    }

    /// Carries on from [`saved`](Self::saved) bytes. A refit that was under way then starts over.
    /// After an error, nothing has changed.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), RestoreError> {
        let contents = Seal::open(MAGIC, bytes)?;
        let counters =
            contents.get(model_words(self.capacity, self.inputs) * 4..).unwrap_or_default();
        if bytes.len() != saved_len(self.capacity, self.inputs)
            || !counters.starts_with(self.shape().as_bytes())
        {
            return Err(RestoreError::Foreign);
        }
        self.workspace.fill(0.0);
        bytes.write_to_prefix(self.workspace.as_mut_bytes()).map_err(|_| RestoreError::Foreign)
    }

    fn shape(&self) -> [u32; 2] {
        [self.capacity as u32, self.inputs as u32]
    }

    #[inline(always)]
    pub(super) fn parts(&mut self) -> Option<Parts<'_>> {
        fn cast<T: FromBytes + IntoBytes + KnownLayout + ?Sized>(
            words: &mut [f32],
        ) -> Option<&mut T> {
            T::mut_from_bytes(words.as_mut_bytes()).ok()
        }
        let (capacity, inputs) = (self.capacity, self.inputs);
        let mut rest = self.workspace.get_mut(words::<Seal>()..)?;
        let mut take = |len: usize| rest.split_off_mut(..len);
        Some(Parts {
            model: take(model_words(capacity, inputs))?,
            counters: cast(take(words::<Counters>())?)?,
            tuning: Tuning(take(inputs + 2)?),
            metric: take(inputs)?,
            spans: cast(take(2 * (inputs + 1))?)?,
            pool: take(capacity * (inputs + 2))?,
            progress: cast(take(words::<Progress>())?)?,
            point: take(inputs)?,
            scratch: take(inputs)?,
            scalings: cast(take(2 * (inputs + 1))?)?,
            centres: take(capacity * inputs)?,
            targets: take(capacity)?,
            counts: take(capacity)?,
            solution: take(capacity.min(BLOCK))?,
            weights: take(capacity)?,
            matrix: rest,
        })
    }
}

/// The model at the start of a workspace.
#[inline(always)]
pub(super) fn published(workspace: &[f32]) -> Option<Model<'_, KernelSum<'_>>> {
    Model::view(workspace.get(words::<Seal>()..)?.as_bytes()).ok()
}
