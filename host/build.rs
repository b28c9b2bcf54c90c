//! Embeds the sources of the firmware that `smolfit simulate` builds, so that it needs no checkout.

use std::path::{Path, PathBuf};
use std::{env, error::Error, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let here = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let core = PathBuf::from(env::var("DEP_SMOLFIT_CORE_ROOT")?);
    // `firmware` has symbolic links into the examples, which `cargo package` turns into copies.
    // A checkout is read directly, since Git on Windows may not make links.
    let mut examples = here.join("../firmware-example");
    if !examples.is_dir() {
        examples = here.join("firmware");
    }

    let mut table = String::new();
    for (name, path) in [
        ("Cargo.toml", here.join("firmware/manifest.toml")),
        ("Cargo.lock", examples.join("Cargo.lock")),
        ("board", examples.join("board")),
        ("src", here.join("firmware/src")),
        ("core/Cargo.toml", core.join("Cargo.toml")),
        ("core/build.rs", core.join("build.rs")),
        ("core/src", core.join("src")),
    ] {
        println!("cargo::rerun-if-changed={}", path.display());
        list(name, &path, &mut table)?;
    }
    let out = Path::new(&env::var("OUT_DIR")?).join("firmware_sources.rs");
    Ok(fs::write(out, format!("&[\n{table}]"))?)
}

/// Adds a `(name, bytes)` line to `table` for each file at or under `path`.
fn list(name: &str, path: &Path, table: &mut String) -> io::Result<()> {
    if !path.is_dir() {
        *table += &format!("({name:?}, include_bytes!({path:?})),\n");
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| {
        let name = format!("{name}/{}", entry.file_name().display());
        list(&name, &entry.path(), table)
    })
}
