//! Gives the linker the memory map of the board that belongs to the target.

use std::{env, error::Error, fs, path::Path};

pub fn main() -> Result<(), Box<dyn Error>> {
    let (machine, memory) = match env::var("TARGET")?.as_str() {
        "thumbv6m-none-eabi" => ("microbit", include_str!("memory/microbit.x")),
        "thumbv7m-none-eabi" | "thumbv7em-none-eabihf" => ("mps2", include_str!("memory/mps2.x")),
        "riscv32imac-unknown-none-elf" => ("virt", include_str!("memory/virt.x")),
        _ => return Err("choose a board, as in `--target thumbv7em-none-eabihf`".into()),
    };
    let out = env::var("OUT_DIR")?;
    fs::write(Path::new(&out).join("memory.x"), memory)?;

    println!("cargo::rustc-link-search={out}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!(r#"cargo::rustc-check-cfg=cfg(machine, values("microbit", "mps2", "virt"))"#);
    println!(r#"cargo::rustc-cfg=machine="{machine}""#);
    println!("cargo::rerun-if-changed={}", file!());
    Ok(())
}
