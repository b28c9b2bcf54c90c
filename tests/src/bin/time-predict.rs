//! Prints the least time, in seconds, that the library takes to predict a file's rows from memory.
//!
//! Usage: `time-predict MODEL DATA`

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use smolfit::Model;
use smolfit::table::{Rows, Source, Wanted};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, model, data] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: time-predict MODEL DATA".into());
    };
    let model = Model::open(model)?;
    let batch =
        Rows::open(&Source::new(data), model.schema(), Wanted::Inputs, &[])?.next_batch(1 << 20)?;
    let inputs = batch.ok_or("the file has no rows")?.inputs.map(|input| input as f32);
    let times = (0..10).map(|_| {
        let start = Instant::now();
        black_box(model.predict_rows(black_box(&inputs)));
        start.elapsed()
    });
    println!("{}", times.min().unwrap_or_default().as_secs_f64());
    Ok(())
}
