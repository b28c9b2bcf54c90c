//! Random numbers that depend only on the seed and on what they are for.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Data;

/// A use of random numbers. Each has its own stream, so a change to one leaves the others alone.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stream {
    /// Which rows are in a sample.
    Sample,
    Folds,
    /// The blocks of rows on which a kernel is learned.
    KernelBlocks,
    PilotBatches,
    PilotFit,
    /// The rows that a teacher labels.
    InventedRows,
    TrainingBatches,
    CompactFit,
    NetworkBatches,
    /// The first weights of a plain network.
    PlainWeights,
    /// The first weights of one of the two starts of a pruned network.
    PrunedWeights(u64),
    /// The first weights of a network under a size limit.
    WidestWeights,
    /// The search for a sensor's law.
    Law,
    /// The noise on a calibration's simulated readings.
    CalibrationNoise,
    /// One member of a teacher.
    TeacherMember(usize),
}

impl Stream {
    /// To change one of these numbers is to change the models that a seed gives.
    fn stream(self) -> u64 {
        match self {
            Self::Sample => 1,
            Self::Folds => 2,
            Self::KernelBlocks => 3,
            Self::PilotBatches => 40,
            Self::PilotFit => 41,
            Self::InventedRows => 42,
            Self::TrainingBatches => 43,
            Self::CompactFit => 44,
            Self::NetworkBatches => 70,
            Self::PlainWeights => 71,
            Self::PrunedWeights(start) => 72 + start,
            Self::WidestWeights => 74,
            Self::Law => 80,
            Self::CalibrationNoise => 81,
            Self::TeacherMember(member) => 100 + member as u64,
        }
    }
}

impl Data {
    pub fn rng(&self, purpose: Stream) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed ^ purpose.stream().rotate_left(32))
    }
}
