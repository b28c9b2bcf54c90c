//! Prints the header. In core/c-api: `cargo run -p header > include/smolfit.h`.

use std::{error::Error, io, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml"))?;
    // The library's own introduction is the header's.
    let source = std::fs::read_to_string(root.join("src/lib.rs"))?;
    let introduction = source.lines().map_while(|line| line.strip_prefix("//!"));
    config.header = Some(introduction.map(|line| format!("//{line}\n")).collect());

    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    builder.generate()?.write(io::stdout());
    Ok(())
}
