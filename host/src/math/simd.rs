//! Choosing the processor's vector instructions at run time.

use std::sync::LazyLock;

use multiversion::multiversion;
use smolfit_core::Real;

/// Rows that the inner loops take at once: four AVX-512 registers of `f32`.
pub const LANES: usize = 64;
/// The same for kernel values. With more, the compiler keeps their running sums in memory, at half
/// the speed.
pub const KERNEL_LANES: usize = 32;

/// Runs `work` compiled for the widest vectors that this processor has.
///
/// Only code that is inlined gains, so mark the closure and what it calls `#[inline(always)]`.
/// Setting `SMOLFIT_NO_AVX512` stops at AVX2, to compare the two. The bits are the same.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    static NO_AVX512: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("SMOLFIT_NO_AVX512").is_some());
    if *NO_AVX512 { up_to_avx2(work) } else { up_to_avx512(work) }
}

#[multiversion(targets("x86_64+avx512f+avx512vl+avx512dq+avx512bw+avx2+fma"))]
fn up_to_avx512<R>(work: impl FnOnce() -> R) -> R {
    if multiversion::target::target_cfg_f!(target_feature = "avx512f") {
        work()
    } else {
        up_to_avx2(work)
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn up_to_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Transposes up to `LANES` rows into `lanes[column][row]`. Lanes past the last row keep their values.
#[inline(always)]
pub fn interleave<'a, T: Copy + 'a, const LANES: usize>(
    rows: impl Iterator<Item = &'a [T]>,
    lanes: &mut [[T; LANES]],
) {
    for (lane, row) in rows.take(LANES).enumerate() {
        lanes.iter_mut().zip(row).for_each(|(lanes, &value)| lanes[lane] = value);
    }
}

/// The sum of the lanes, by halves, so that it stays in vector registers.
#[inline(always)]
pub fn total<T: Real, const LANES: usize>(mut lanes: [T; LANES]) -> T {
    const { assert!(LANES.is_power_of_two() && LANES <= 64) };
    for half in [32, 16, 8, 4, 2, 1] {
        for lane in 0..if half < LANES { half } else { 0 } {
            lanes[lane] += lanes[lane + half];
        }
    }
    lanes[0]
}

/// aᵀb, summed in several lanes so that no addition waits for the last.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut lanes = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    total(lanes) + smolfit_core::vector::dot(a_rest, b_rest)
}
