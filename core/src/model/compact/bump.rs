//! The bump 1/(1 + d²)² in integers, with no division: a Cortex-M0 takes 150 instructions for one.

/// The fraction bits of a bump's value.
pub const BITS: u32 = 15;
/// The table has 2^this intervals.
const INDEX_BITS: u32 = 7;
const INTERVALS: usize = 1 << INDEX_BITS;

/// 1/m² at even steps from m = 1 to 2, to the nearest unit.
static TABLE: [u16; INTERVALS + 1] = {
    let mut table = [0; _];
    let (mut rest, mut steps) = (table.as_mut_slice(), INTERVALS as u32);
    while let [entry, later @ ..] = rest {
        *entry =
            (1_u32 << (BITS + 2 * INDEX_BITS + 1)).wrapping_div(steps * steps).div_ceil(2) as u16;
        (rest, steps) = (later, steps + 1);
    }
    table
};

/// The bump, to within 3 units, given the `denominator` 1 + d² with `bits` fraction bits.
#[inline(always)]
pub fn bump(denominator: u32, bits: u32) -> i32 {
    // 1 + d² = m · 2^halvings, with m in [1, 2)
    let zeros = denominator.leading_zeros();
    let halvings = 31_u32.wrapping_sub(zeros).wrapping_sub(bits);
    let fraction = denominator.wrapping_shl(zeros) << 1;

    let index = (fraction >> (u32::BITS - INDEX_BITS)) as usize;
    let (Some(&left), Some(&right)) = (TABLE.get(index), TABLE.get(index + 1)) else { return 0 };
    let (left, right) = (u32::from(left), u32::from(right));
    let drop = left.wrapping_sub(right).wrapping_mul(fraction << INDEX_BITS >> 16) >> 16;
    left.wrapping_sub(drop).wrapping_shr(halvings).wrapping_shr(halvings).cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_within_three_units_at_every_scale() {
        for bits in (4..=24).step_by(2) {
            for squared in (0..=22).flat_map(|shift| (0..768).map(move |step: u32| step << shift)) {
                let denominator = 1.0 + f64::from(squared) / f64::from(1_u32 << bits);
                let exact = f64::from(1 << BITS) / (denominator * denominator);
                assert!(
                    (f64::from(bump(squared + (1 << bits), bits)) - exact).abs() <= 3.0,
                    "{squared}, {bits}"
                );
            }
        }
    }
}
