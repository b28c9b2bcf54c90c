//! Closed-form choices of a kernel's bandwidth.

use crate::math::rows::Rows;
use crate::math::scaling::Summary;
use crate::math::vector::squared_distance;
use crate::math::{FitError, Real, Setting, lambert};

/// The λ to give [`jacobian`] for a method that has none, such as a descent.
pub const NOMINAL_LAMBDA: f32 = 1e-3;

/// The bandwidth that keeps a Gaussian ridge fit's Jacobian small (Allerbo, Paper IV):
///
/// σ = (√2/π) · diameter / ((n − 1)^(1/p) − 1) · √(1 − 2 W₀(−λ√e / 2n))
///
/// ```
/// let bandwidth = smolfit_core::bandwidth::jacobian(10, 1, 10.0_f64, 0.001)?;
/// assert!((bandwidth - 0.562744).abs() < 1e-6);
/// # Ok::<(), smolfit_core::FitError>(())
/// ```
pub fn jacobian<T: Real>(
    rows: usize,
    inputs: usize,
    diameter: T,
    lambda: T,
) -> Result<T, FitError> {
    let lambda = Setting::Lambda.check(lambda)?;
    if rows < 3 {
        return Err(FitError::TooFewRows { needed: 3 });
    }
    if inputs == 0 || diameter == T::ZERO {
        return Err(FitError::NoSpread);
    }
    let two = T::from_f32(2.0);
    let spacing =
        diameter / ((T::from_count(rows - 1).ln() / T::from_count(inputs)).exp() - T::ONE);
    let w = lambert::w0(-lambda * T::from_f32(0.5).exp() / (two * T::from_count(rows)));
    Setting::Bandwidth.check(spacing * (two * (T::ONE - two * w)).sqrt() / T::PI)
}

/// Silverman's rule: (4 / (n(p + 2)))^(1/(p + 4)) times the inputs' mean standard deviation.
pub fn silverman<T: Real>(rows: Rows<'_, T>) -> Result<T, FitError> {
    let (n, p, four) = (T::from_count(rows.len()), T::from_count(rows.width()), T::from_f32(4.0));
    let total: T = (0..rows.width()).map(|input| Summary::of(rows.column(input)).deviation).sum();
    if total == T::ZERO {
        return Err(FitError::NoSpread);
    }
    let shrinkage = ((four / (n * (p + T::from_f32(2.0)))).ln() / (p + four)).exp();
    Setting::Bandwidth.check(shrinkage * total / p)
}

/// The largest distance between two rows, exactly, in O(n²p).
#[inline(always)]
pub fn diameter<T: Real>(rows: Rows<'_, T>) -> T {
    let mut largest = T::ZERO;
    for (index, row) in rows.iter().enumerate() {
        for other in rows.iter().take(index) {
            largest = largest.larger(squared_distance(row, other));
        }
    }
    largest.sqrt()
}

/// A distance between two rows that is at least half the [`diameter`], and usually within a few
/// percent of it, in O(np): it hops to the farthest row four times.
pub fn diameter_estimate<T: Real>(rows: Rows<'_, T>) -> T {
    let mut farthest = (T::ZERO, rows.iter().next().unwrap_or_default());
    for _ in 0..4 {
        let from = farthest.1;
        for row in rows.iter() {
            let squared = squared_distance(from, row);
            if squared > farthest.0 {
                farthest = (squared, row);
            }
        }
    }
    farthest.0.sqrt()
}
