//! Prints the least time, in seconds, that reading a data file for training takes.

use std::time::Instant;

use smolfit::table::{self, Selection, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = Source::new(std::env::args_os().nth(1).ok_or("usage: time-read DATA")?);
    let mut least = f64::INFINITY;
    for _ in 0..10 {
        let start = Instant::now();
        table::read(&source, &Selection::default())?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}
