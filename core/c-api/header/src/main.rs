//! Prints the header. In core/c-api: `cargo run -p header > include/smolfit.h`.

use std::{error::Error, path::Path};

/// Declares the functions of the table in `loaders.rs`, since cbindgen expands no macro.
macro_rules! loaders {
    ($($(#[doc = $doc:literal])* $name:ident, $plain:ident: $entries:ident($family:ident);)*) => {
        const LOADERS: &str = concat!($(
            $("//", $doc, "\n",)*
            loaders!($name),
            loaders!($plain),
            "\n",
        )*);
    };
    ($name:ident) => {
        concat!(
            "smolfit_status ",
            stringify!($name),
            "(smolfit_model *model, const void *bytes, size_t size);\n"
        )
    };
}

include!("../../src/loaders.rs");

/// The line after which cbindgen declares functions.
const FUNCTIONS: &str = "extern \"C\" {\n#endif // __cplusplus\n\n";

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml"))?;
    // The library's own introduction is the header's.
    let source = std::fs::read_to_string(root.join("src/lib.rs"))?;
    let introduction = source.lines().map_while(|line| line.strip_prefix("//!"));
    config.header = Some(introduction.map(|line| format!("//{line}\n")).collect());

    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate()?.write(&mut header);
    let header = String::from_utf8(header)?;
    let (types, functions) = header.split_once(FUNCTIONS).ok_or("cbindgen's layout has changed")?;
    print!("{types}{FUNCTIONS}{LOADERS}{functions}");
    Ok(())
}
