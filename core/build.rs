//! Tells the `smolfit` tool where these sources are, so that `smolfit simulate` can build the very
//! code that it predicts with.

fn main() {
    println!("cargo::metadata=root={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=build.rs");
}
