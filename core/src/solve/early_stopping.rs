//! Choosing a number of steps by the error on held-out rows.

use crate::math::Real;

/// How long a search goes on without progress.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// A loss is progress if it is under this share of the last loss that was.
    pub progress: f32,
    /// Gives the step at which to give up, from the step of the last progress.
    pub deadline: fn(u32) -> u32,
}

impl Patience {
    /// Waits for 0.1% while the steps double. 64 more carry it over a slow or bumpy start.
    const DESCENT: Self =
        Self { progress: 0.999, deadline: |step| step.saturating_mul(2).saturating_add(64) };
}

/// Watches a held-out loss, step by step, for its minimum.
///
/// Progress is even in the logarithm of the step count, so patience grows with it: the search
/// ends when doubling the steps has gained under 0.1%.
///
/// ```
/// use smolfit_core::early_stopping::EarlyStopping;
///
/// let loss = |step: u32| (step as f32 - 100.0).abs() + 5.0;
/// let mut stopping = EarlyStopping::new(loss(0), 10_000);
/// while stopping.observe(loss(stopping.steps() + 1)) {}
/// assert_eq!(stopping.best_steps(), 100);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct EarlyStopping<T> {
    steps: u32,
    limit: u32,
    best: (u32, T),
    /// The last step that gained enough to be worth waiting for, and its loss.
    milestone: (u32, T),
}

impl<T: Real> EarlyStopping<T> {
    /// Starts from the loss before any step, and allows at most `limit` steps.
    pub const fn new(initial_loss: T, limit: u32) -> Self {
        Self { steps: 0, limit, best: (0, initial_loss), milestone: (0, initial_loss) }
    }

    /// Records the loss after one more step, and says whether to take another.
    pub fn observe(&mut self, loss: T) -> bool {
        self.observe_after(1, loss, Patience::DESCENT)
    }

    /// Records the loss after some more `steps`, and says whether `patience` allows any further.
    #[inline(always)]
    pub fn observe_after(&mut self, steps: u32, loss: T, patience: Patience) -> bool {
        self.steps = self.steps.saturating_add(steps);
        if loss < self.best.1 {
            self.best = (self.steps, loss);
        }
        if loss < self.milestone.1 * T::from_f32(patience.progress) {
            self.milestone = (self.steps, loss);
        }
        self.steps < self.limit.min((patience.deadline)(self.milestone.0))
    }

    /// The steps observed so far.
    pub const fn steps(&self) -> u32 {
        self.steps
    }

    /// The number of steps that gave the lowest loss.
    pub const fn best_steps(&self) -> u32 {
        self.best.0
    }

    /// The lowest loss.
    pub const fn best_loss(&self) -> T {
        self.best.1
    }
}
