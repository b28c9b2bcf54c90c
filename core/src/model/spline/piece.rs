//! The arithmetic of one piece. No product in it is wider than 32 bits, as on a Cortex-M0.

use super::{LIMIT, POSITION_BITS};

/// Where an input falls, as seen from the nearest piece.
#[derive(Clone, Copy)]
pub(super) enum Position {
    /// This far through the piece, with [`POSITION_BITS`] fraction bits.
    Within(u32),
    /// This far before the first piece, in the same units.
    Below(u32),
    /// This far past the last piece.
    Above(u32),
}

impl Position {
    /// The value here of the piece with these `controls`.
    #[inline(always)]
    pub fn blend(self, controls: &[i32]) -> i32 {
        match (self, controls) {
            (Self::Within(t), _) => de_casteljau(
                controls,
                #[inline(always)]
                |a, b| lerp(a, b, t),
            )
            .unwrap_or(0),
            (Self::Below(t), &[end, inner, ..]) | (Self::Above(t), &[.., inner, end]) => {
                tangent(end, inner, t.wrapping_mul(controls.len() as u32 - 1))
            }
            _ => 0,
        }
    }
}

/// The position at a `distance` from the start of a piece, within it.
#[inline(always)]
pub(super) fn within(distance: u32, gain: u32) -> u32 {
    distance.wrapping_mul(gain) >> (32 - POSITION_BITS)
}

/// The position at any `distance` from the end of a piece. It stops at 4,096 widths.
#[inline(always)]
pub(super) fn beyond(distance: u32, gain: u32) -> u32 {
    const FARTHEST: u32 = 1 << 28;
    let halves = |number: u32| (number >> 16, number & 0xFFFF);
    // Below the limit the smaller high half is under 64, so its product with `large` fits.
    let (small, large) = (distance.min(gain), distance.max(gain));
    let ((small_high, small_low), (large_high, large_low)) = (halves(small), halves(large));
    let position = small_low * large_high + ((small_low * large_low) >> 16);
    match small_high * large_high {
        _ if position >= FARTHEST => FARTHEST,
        0..0x1000 => (position + small_high * large).min(FARTHEST),
        _ => FARTHEST,
    }
}

/// De Casteljau's rule, where `step` interpolates between two values. Each degree is one round of
/// steps, so all degrees share their code.
#[inline(always)]
pub(super) fn de_casteljau<T: Copy>(controls: &[T], step: impl Fn(T, T) -> T) -> Option<T> {
    let [a, b] = 'linear: {
        let [a, b, c] = match *controls {
            [a, b, c, d] => [step(a, b), step(b, c), step(c, d)],
            [a, b, c] => [a, b, c],
            [a, b] => break 'linear [a, b],
            _ => return None,
        };
        [step(a, b), step(b, c)]
    };
    Some(step(a, b))
}

/// a + ⌊(b − a) · t / 2¹⁶⌋, exactly, for t < 2¹⁶.
#[inline(always)]
pub(super) fn lerp(a: i32, b: i32, t: u32) -> i32 {
    let rise = b.wrapping_sub(a);
    let high = (rise >> POSITION_BITS).wrapping_mul(t.cast_signed());
    let low = u32::from(rise as u16).wrapping_mul(t) >> POSITION_BITS;
    a.wrapping_add(high).wrapping_add_unsigned(low)
}

/// end + ⌊(end − inner) · t / 2¹⁶⌋, exactly, up to ±[`LIMIT`].
#[inline(always)]
fn tangent(end: i32, inner: i32, t: u32) -> i32 {
    let (rise, whole) = (end.wrapping_sub(inner), (t >> POSITION_BITS).cast_signed());
    let (high, low) = (rise >> 16, i32::from(rise as u16));
    // The sum is 2¹⁶ · coarse + fine + part, and none of the three can wrap.
    let (coarse, fine) = (high.wrapping_mul(whole), low.wrapping_mul(whole).wrapping_add(end));
    let part = lerp(0, rise, t & 0xFFFF);
    let sum = match coarse.wrapping_add(fine >> 16).wrapping_add(part >> 16) {
        -0x7000..0x7000 => (coarse << 16).wrapping_add(fine).wrapping_add(part),
        beyond => beyond >> 31 ^ i32::MAX,
    };
    sum.clamp(-LIMIT, LIMIT)
}
