//! Keeping the loops small on a device, which runs one row, and wide on a host, which runs many.

/// Runs `work`. For one row that is a function of its own: every layer shares its code, it has the
/// registers to itself, and it is not linked unless the model needs it.
#[inline(always)]
pub fn apart<const LANES: usize, R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn call<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    if LANES == 1 { call(work) } else { work() }
}

/// Keeps the enclosing loop over one row from being unrolled, and takes no instruction. On a
/// Cortex-M, unrolling these loops triples their size and spills registers, so it gains nothing.
#[inline(always)]
pub fn stay_rolled<const LANES: usize>() {
    if LANES == 1 {
        core::hint::black_box(());
    }
}

/// Hides the length of `items` from the compiler, which unrolls in full any loop of a small, known
/// length. With [`stay_rolled`], a loop takes the same flash for any model if this hides the
/// length of every slice that it goes over.
#[inline(always)]
pub fn uncounted<Slice>(items: Slice) -> Slice {
    core::hint::black_box(items)
}

/// [`uncounted`], unless the loop is so short that it is smaller `unrolled`.
#[inline(always)]
pub fn uncounted_unless<Slice>(unrolled: bool, items: Slice) -> Slice {
    if unrolled { items } else { uncounted(items) }
}

/// [`stay_rolled`] for the same loop.
#[inline(always)]
pub fn stay_rolled_unless(unrolled: bool) {
    if !unrolled {
        stay_rolled::<1>();
    }
}

/// Maps each lane. Unlike an array's `map` it is always inlined, so it gets its caller's vectors.
#[inline(always)]
pub fn each<T: Copy, U: Copy + Default, const LANES: usize>(
    lanes: [T; LANES],
    map: impl Fn(T) -> U,
) -> [U; LANES] {
    let mut results = [U::default(); LANES];
    for (result, &lane) in results.iter_mut().zip(&lanes) {
        *result = map(lane);
    }
    results
}
