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

/// Up to this many columns, unrolled code with their ranges folded in is smaller than a loop.
const FEW: usize = 2;

/// [`uncounted`] for a loop over a model's columns.
#[inline(always)]
pub fn uncounted_if_many<T>(items: &[T]) -> &[T] {
    if items.len() > FEW { uncounted(items) } else { items }
}

/// [`stay_rolled`] for a loop over a model's columns.
#[inline(always)]
pub fn stay_rolled_if_many<T>(items: &[T]) {
    if items.len() > FEW {
        stay_rolled::<1>();
    }
}
