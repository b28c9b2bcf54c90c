//! Measures the bandwidth rule and a ridge fit on the first rows of the host's file `rows`.

#![no_std]
#![no_main]

use board::{HostFile, meter::Meter, or_exit};
use smolfit_core::FitError;
use smolfit_core::kernel::{Kernel, Radial};
use smolfit_core::train::{Trainer, workspace_len};
use static_cell::ConstStaticCell;
use zerocopy::IntoBytes;

const ROWS: usize = if cfg!(machine = "microbit") { 64 } else { 128 };

type Fixed = Trainer<f32, ROWS, 4, { workspace_len(ROWS, 4) }>;
static TRAINER: ConstStaticCell<Fixed> = ConstStaticCell::new(Trainer::new());

#[inline(always)]
fn fit(trainer: &mut Fixed) -> Result<&[u8], FitError> {
    let problem = trainer.problem()?;
    let kernel = Kernel::radial(Radial::Gaussian, problem.jacobian_bandwidth(1e-3)?)?;
    problem.ridge(kernel, 1e-3)
}

#[board::entry]
fn main() -> ! {
    let trainer = TRAINER.take();
    let (mut rows, mut row) = (HostFile::open(c"rows"), [0.0_f32; 5]);
    while trainer.len() < ROWS && rows.fill(row.as_mut_bytes()) {
        let [inputs @ .., target] = row;
        or_exit(trainer.push(inputs, target));
    }

    let mut result = HostFile::create(c"result");
    let cost = Meter::new().measure(&mut || result.write(or_exit(fit(trainer))));
    defmt::info!(
        "ridge rows={} instructions={} ram={} stack={}",
        trainer.len(),
        cost.instructions,
        size_of::<Fixed>(),
        cost.stack_bytes
    );
    board::exit(board::Exit::Success)
}
