//! The costs of many calls.

use board::meter::Cost;

#[derive(Default)]
pub struct Tally {
    calls: u64,
    total: u64,
    worst: u32,
    stack: u32,
}

impl Tally {
    pub fn add(&mut self, cost: Cost) {
        self.calls += 1;
        self.total += u64::from(cost.instructions);
        self.worst = self.worst.max(cost.instructions);
        self.stack = self.stack.max(cost.stack_bytes);
    }

    pub fn log(&self, name: &str) {
        let mean = self.total / self.calls.max(1);
        defmt::info!("{=str} mean={} worst={} stack={}", name, mean, self.worst, self.stack);
    }
}
