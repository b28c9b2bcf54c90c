//! Keeps the detail of columns such as Unix times, which f32 would round away.

use super::markers::range;

/// Rounding may move a value by this share of its column's range.
const TOLERATED_ERROR: f64 = 1e-3;
/// An origin must gain at least this factor in resolution to be worth the firmware's trouble.
const LEAST_GAIN: f64 = 16.0;

/// A round number to subtract from `values` before they become f32, or zero if none is needed.
/// If no origin helps, the error is the value farthest from zero.
pub fn choose(values: &[f64]) -> Result<f64, f64> {
    let (low, high) = range(values);
    let (span, farthest) = (high - low, if -low > high { low } else { high });
    if farthest.abs() > f64::from(f32::MAX) || span > 0.0 && span < f64::from(f32::MIN_POSITIVE) {
        return Err(farthest);
    }
    if span == 0.0 || farthest.abs() < LEAST_GAIN * span {
        return Ok(0.0);
    }
    let rounded = |value: f64| f64::from(value as f32);
    let is_coarse = values.iter().any(|&v| (rounded(v) - v).abs() > TOLERATED_ERROR * span);
    let merges = |pair: &&[f64]| pair[0] != pair[1] && rounded(pair[0]) == rounded(pair[1]);
    if !is_coarse && values.windows(2).filter(merges).count() * 20 < values.len() {
        return Ok(0.0);
    }
    // Through text, so that the origin prints as the round number that it is meant to be.
    let exponent = span.log10().floor();
    Ok(format!("{}e{exponent}", (low / 10f64.powf(exponent)).floor()).parse().unwrap_or(low))
}
