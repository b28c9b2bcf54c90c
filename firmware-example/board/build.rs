//! Gives the linker the board's memory map and the sections of the log.

#[path = "../../host/firmware/build.rs"]
mod board;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    board::main()?;
    if std::env::var_os("CARGO_FEATURE_LOG").is_some() {
        println!("cargo::rustc-link-arg=-Tdefmt.x");
    }
    Ok(())
}
