//! The kernels, and the inner loop that training and prediction share.
//!
//! With r = ‖x − x′‖/σ:
//!
//! | Kernel | k(x, x′) |
//! |---|---|
//! | Gaussian | exp(−r²/2) |
//! | Laplace | exp(−r) |
//! | Cauchy | 1/(1 + r²) |
//! | Matérn 3/2 | (1 + √3 r) exp(−√3 r) |
//! | Matérn 5/2 | (1 + √5 r + 5r²/3) exp(−√5 r) |
//! | linear | xᵀx′ |
//! | polynomial | (xᵀx′ + offset)^degree |
//!
//! ```
//! use smolfit_core::kernel::{Kernel, Radial};
//!
//! let cauchy = Kernel::radial(Radial::Cauchy, 5.0_f32)?;
//! assert_eq!(cauchy.between(&[0.0, 0.0], &[3.0, 4.0]), 0.5);
//! # Ok::<(), smolfit_core::FitError>(())
//! ```

use crate::math::{FitError, Real, Setting};

/// A kernel that depends only on the distance between two rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Radial {
    /// For very smooth functions.
    Gaussian,
    /// For rough functions.
    Laplace,
    /// Smooth, with long tails, and the cheapest to evaluate.
    Cauchy,
    /// For functions with one derivative.
    Matern32,
    /// For functions with two derivatives.
    Matern52,
}

/// A kernel apart from its one continuous parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Shape {
    /// A function of the distance.
    Radial(Radial),
    /// A power of the inner product. The linear kernel has degree 1.
    Polynomial {
        /// The power.
        degree: u8,
    },
}

/// A kernel whose settings are valid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kernel<T> {
    pub(crate) shape: Shape,
    /// The offset of a polynomial, or the factor on ‖x − x′‖² that holds σ and all constants.
    pub(crate) parameter: T,
}

impl<T: Real> Kernel<T> {
    /// A radial kernel with bandwidth σ.
    pub fn radial(radial: Radial, bandwidth: T) -> Result<Self, FitError> {
        let log2_e_squared = T::LOG2_E * T::LOG2_E;
        let constant = match radial {
            Radial::Gaussian => T::from_f32(0.5) * T::LOG2_E,
            Radial::Laplace => log2_e_squared,
            Radial::Cauchy => T::ONE,
            Radial::Matern32 => T::from_f32(3.0) * log2_e_squared,
            Radial::Matern52 => T::from_f32(5.0) * log2_e_squared,
        };
        let parameter = constant / (Setting::Bandwidth.check(bandwidth)? * bandwidth);
        Ok(Self { shape: Shape::Radial(radial), parameter: Setting::Bandwidth.check(parameter)? })
    }

    /// xᵀx′
    pub const fn linear() -> Self {
        Self { shape: Shape::Polynomial { degree: 1 }, parameter: T::ZERO }
    }

    /// (xᵀx′ + offset)^degree
    pub fn polynomial(degree: u8, offset: T) -> Result<Self, FitError> {
        Setting::Degree.check(T::from_count(degree.into()))?;
        Ok(Self { shape: Shape::Polynomial { degree }, parameter: Setting::Offset.check(offset)? })
    }

    /// Which kernel this is.
    pub const fn shape(&self) -> Shape {
        self.shape
    }

    /// The same kernel in another precision.
    pub fn convert<U>(&self, convert: impl FnOnce(T) -> U) -> Kernel<U> {
        Kernel { shape: self.shape, parameter: convert(self.parameter) }
    }

    /// k(a, b)
    #[inline(always)]
    pub fn between(&self, a: &[T], b: &[T]) -> T {
        let [mut value] =
            self.shape.compare::<T, 1, 1>(a.as_chunks().0, b.iter().map(|&input| [input]));
        self.profile(&mut value);
        let [value] = value;
        value
    }

    /// Turns the results of [`Shape::compare`] into kernel values, in place.
    #[inline(always)]
    pub fn profile(&self, values: &mut [T]) {
        let (rate, limit) = (self.parameter, T::EXPONENT_LIMIT);
        // Distances are in units of one halving, so that the exponential is a power of two.
        let halvings = |squared: T| (squared * rate).at_most(limit * limit).sqrt();
        macro_rules! each {
            (|$value:ident| $formula:expr) => {
                for slot in values {
                    let $value = *slot;
                    *slot = $formula;
                }
            };
        }
        match self.shape {
            Shape::Radial(Radial::Gaussian) => {
                each!(|squared| (squared * rate).at_most(limit).exp2_neg())
            }
            Shape::Radial(Radial::Laplace) => each!(|squared| halvings(squared).exp2_neg()),
            Shape::Radial(Radial::Cauchy) => {
                each!(|squared| T::ONE / (T::ONE + (squared * rate).at_most(T::INFINITY)))
            }
            Shape::Radial(Radial::Matern32) => each!(|squared| {
                let halvings = halvings(squared);
                (T::ONE + halvings * T::LN_2) * halvings.exp2_neg()
            }),
            Shape::Radial(Radial::Matern52) => each!(|squared| {
                let halvings = halvings(squared);
                let curvature = T::LN_2 * T::LN_2 / T::from_f32(3.0);
                (T::ONE + halvings * (T::LN_2 + halvings * curvature)) * halvings.exp2_neg()
            }),
            Shape::Polynomial { degree } => each!(|product| {
                let base = product + self.parameter;
                (1..degree).fold(base, |power, _| power * base)
            }),
        }
    }
}

impl Shape {
    /// Compares `LANES` points with `GROUP` centres: squared distances for a radial kernel, inner
    /// products for a polynomial. `centres` yields input k of every centre, for each k in turn.
    /// `points[k][lane]` is input k of one point. Lanes never mix, so their number changes no bit.
    ///
    /// A host fills its vectors with many lanes. A microcontroller has one lane, and shares each
    /// load and each turn of the loop among a group of centres.
    #[inline(always)]
    pub fn compare<T: Real, const LANES: usize, const GROUP: usize>(
        self,
        points: &[[T; LANES]],
        centres: impl Iterator<Item = [T; GROUP]>,
    ) -> [[T; LANES]; GROUP] {
        match self {
            // Not a² + b² − 2ab, which cancels.
            Self::Radial(_) => sum_over_inputs(points, centres, |a, b| (a - b) * (a - b)),
            Self::Polynomial { .. } => sum_over_inputs(points, centres, |a, b| a * b),
        }
    }
}

#[inline(always)]
fn sum_over_inputs<T: Real, const LANES: usize, const GROUP: usize>(
    points: &[[T; LANES]],
    centres: impl Iterator<Item = [T; GROUP]>,
    term: impl Fn(T, T) -> T,
) -> [[T; LANES]; GROUP] {
    // −0 + x is x for every x, so the compiler drops the first addition.
    let mut sums = [[-T::ZERO; LANES]; GROUP];
    for (lanes, group) in points.iter().zip(centres) {
        for (sums, &centre) in sums.iter_mut().zip(&group) {
            for (sum, &point) in sums.iter_mut().zip(lanes) {
                *sum += term(point, centre);
            }
        }
    }
    sums
}
