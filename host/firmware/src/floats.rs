//! Runs the exported model on `f32` readings.

#![no_std]
#![no_main]

mod harness;
mod model;

#[board::entry]
fn main() -> ! {
    harness::run(
        || model::Model::load().ok(),
        |model, &row| model.predict(&row.into()).map(|(outputs, coverage)| (outputs.into(), coverage)),
    )
}
