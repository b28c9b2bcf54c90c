//! Measures the corrector on the host's files `model` and `rows`, whose every 25th is a reference.

#![no_std]
#![no_main]

mod tally;

use board::{HostFile, meter::Meter, or_exit};
use smolfit_core::Model;
use smolfit_core::recalibration::Corrector;
use tally::Tally;
use zerocopy::IntoBytes;

#[board::entry]
fn main() -> ! {
    let mut words = [0_u32; 1024];
    HostFile::open(c"model").fill(words.as_mut_bytes());
    let model: Model = or_exit(Model::load(words.as_bytes()));
    let mut corrector = or_exit(Corrector::new(&model, 0));

    let (mut rows, mut row, mut meter) = (HostFile::open(c"rows"), [0.0_f32; 33], Meter::new());
    let row = &mut row[..=model.envelope().inputs.len()];
    let (mut corrections, mut updates) = (Tally::default(), Tally::default());
    let (mut result, mut count) = (HostFile::create(c"result"), 0);
    while rows.fill(row.as_mut_bytes()) {
        let [inputs @ .., reference] = &*row else { break };
        let (mut predicted, mut estimate) = ([0.0], [0.0; 2]);
        let _ = or_exit(model.predict(inputs, &mut predicted, &mut [0.0; 256]));
        corrections.add(meter.measure(&mut || {
            let corrected = or_exit(corrector.correct(&model, inputs, predicted[0]));
            estimate = [corrected.value, corrected.interval];
        }));
        result.write(estimate.as_bytes());
        if count % 25 == 0 {
            updates.add(meter.measure(&mut || {
                or_exit(corrector.update(&model, inputs, predicted[0], *reference))
            }));
        }
        count += 1;
    }

    result.write(&corrector.to_bytes());
    defmt::info!("corrector ram={}", size_of::<Corrector>());
    corrections.log("correct");
    updates.log("update");
    board::exit(board::Exit::Success)
}
