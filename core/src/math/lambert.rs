//! The Lambert W function, on the part of its domain that the bandwidth rule needs.

use crate::math::Real;

/// W₀(x), the solution w ≥ −1 of w eʷ = x, for −1/e ≤ x ≤ 0. Below that it is −1, above it 0.
///
/// ```
/// let w = smolfit_core::lambert::w0(-0.25_f64);
/// assert!((w * w.exp() + 0.25).abs() < 1e-15);
/// ```
pub fn w0<T: Real>(x: T) -> T {
    let two = T::from_f32(2.0);
    let above_branch = T::ONE + T::ONE.exp() * x;
    if x >= T::ZERO {
        return T::ZERO;
    }
    if above_branch <= T::ZERO {
        return -T::ONE;
    }
    // The series about the branch point, w = −1 + q − q²/3 + 11q³/72.
    let q = (two * above_branch).sqrt();
    let series =
        -T::ONE + q * (T::ONE - q * (T::ONE - q * T::from_f32(11.0 / 24.0)) / T::from_f32(3.0));
    // This close to the branch point the series is exact, and Halley's method would divide one
    // rounding error by another.
    if q * q * q * q < T::EPSILON {
        return series;
    }
    // Each step of Halley's method triples the correct digits, and both starting values have at
    // least one.
    let mut w = if q < T::ONE { series } else { x };
    for _ in 0..4 {
        let exp = w.exp();
        let excess = w * exp - x;
        w -= excess / (exp * (w + T::ONE) - (w + two) * excess / (two * (w + T::ONE)));
    }
    w
}
