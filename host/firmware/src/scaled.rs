//! Runs the exported model on scaled integers.

#![no_std]
#![no_main]

mod harness;
mod model;

#[board::entry]
fn main() -> ! {
    harness::run(
        || model::Model::load().ok(),
        |model, &row| model.predict_scaled(&row.into()).map(|(outputs, coverage)| (outputs.into(), coverage)),
    )
}
