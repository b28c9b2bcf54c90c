//! Why training stops, or its model cannot be written.

use crate::math::Real;

/// Why a fit cannot start or finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum FitError {
    /// A setting is outside its range.
    #[error("{}", .0.requirement())]
    Invalid(Setting),
    /// There are not enough rows.
    #[error("this needs at least {needed} rows")]
    TooFewRows {
        /// The fewest rows that work.
        needed: usize,
    },
    /// Every row has the same inputs.
    #[error("every row has the same inputs; collect rows that differ")]
    NoSpread,
    /// A sample holds NaN or infinity.
    #[error("a sample holds NaN or infinity")]
    NotFinite,
    /// The trainer holds as many samples as it can.
    #[error("the trainer is full")]
    Full,
    /// Slices that must agree in length do not.
    #[error("the inputs, targets and weights differ in their number of rows")]
    Mismatched,
    /// The workspace is too short.
    #[error("the workspace must hold {needed} numbers")]
    Workspace {
        /// The length that works.
        needed: usize,
    },
    /// The matrix is not positive definite in this precision.
    #[error("the kernel matrix is singular; raise lambda")]
    Singular,
    /// The descent's gradient grew without bound.
    #[error("the descent diverged; lower the step size, or leave it out for a safe one")]
    Diverged,
    /// A penalised fit ran out of steps before it was optimal.
    #[error("the fit did not converge; raise lambda, or leave out nearly identical inputs")]
    Unconverged,
    /// The fit does not go into the model format.
    #[error(transparent)]
    Model(#[from] WriteError),
}

/// Why a model cannot be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum WriteError {
    /// The buffer is too short.
    #[error("the model needs a buffer of {needed} bytes")]
    Buffer {
        /// The length that works.
        needed: usize,
    },
    /// The model has more of something than the format can count.
    #[error("a model holds at most {limit} {what}")]
    Limit {
        /// What there is too much of.
        what: &'static str,
        /// The most that the format holds.
        limit: u32,
    },
    /// A number is NaN, or too large for `f32`.
    #[error("the model holds a number that f32 cannot; rescale the data to more ordinary units")]
    NotFinite,
    /// The parts given do not fit together.
    #[error("the model's parts do not fit together")]
    Mismatched,
}

/// A setting that has a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Setting {
    /// A kernel's bandwidth σ.
    Bandwidth,
    /// The polynomial kernel's degree.
    Degree,
    /// The polynomial kernel's offset.
    Offset,
    /// The strength λ of a penalty.
    Lambda,
    /// The mix α of elastic descent or of the elastic net.
    Alpha,
    /// A descent's step size.
    StepSize,
    /// A descent's momentum.
    Momentum,
    /// The slowest growth of R² that shrinking bandwidth accepts.
    Speed,
}

impl Setting {
    const fn requirement(self) -> &'static str {
        match self {
            Self::Bandwidth => "the bandwidth must be above 0, and its square a finite number",
            Self::Degree => "the degree must be at least 1",
            Self::Offset => "the offset must be finite and not negative",
            Self::Lambda => "lambda must be finite and not negative",
            Self::Alpha => "alpha must be from 0 to 1",
            Self::StepSize => "the step size must be finite and above 0",
            Self::Momentum => "the momentum must be at least 0 and below 1",
            Self::Speed => "the speed must be finite and above 0",
        }
    }

    /// Passes `value` through if it is in this setting's range.
    pub fn check<T: Real>(self, value: T) -> Result<T, FitError> {
        let in_range = match self {
            Self::Bandwidth | Self::StepSize | Self::Speed => value > T::ZERO,
            Self::Degree => value >= T::ONE,
            Self::Offset | Self::Lambda => value >= T::ZERO,
            Self::Alpha => value >= T::ZERO && value <= T::ONE,
            Self::Momentum => value >= T::ZERO && value < T::ONE,
        };
        if in_range && value.is_finite() { Ok(value) } else { Err(FitError::Invalid(self)) }
    }
}
