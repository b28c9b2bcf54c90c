//! This crate's own files, so that `smolfit simulate` builds the very code that the host predicts
//! with, and needs no checkout.

use include_dir::{Dir, include_dir};

/// `Cargo.toml`
pub const MANIFEST: &[u8] = include_bytes!("../Cargo.toml");

/// The folder `src`.
pub static CODE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src");
