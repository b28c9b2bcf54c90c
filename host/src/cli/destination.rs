//! Whether a file may be written.

use std::path::Path;

/// Fails if writing `output` would destroy one of `inputs`, or cannot work. Call it before the
/// work, so that none is wasted.
pub fn check_destination(output: &Path, inputs: &[&Path]) -> anyhow::Result<()> {
    let refuse = |reason: &str| Err(anyhow::anyhow!("{}: {reason}", output.display()));
    if output.is_dir() {
        return refuse("this is a folder; give -o the name of a file");
    }
    if output.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return refuse("its folder does not exist; create it, or give -o another path");
    }
    let Ok(destination) = output.canonicalize() else { return Ok(()) };
    let mut sources =
        inputs.iter().map(|&input| if input == "-" { Path::new("/dev/stdin") } else { input });
    if destination.is_file()
        && sources.any(|input| input.canonicalize().is_ok_and(|input| input == destination))
    {
        return refuse(
            "this command reads that file, and would overwrite it; give -o another name",
        );
    }
    Ok(())
}
