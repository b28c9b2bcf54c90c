//! The firmware's project, which this crate holds so that a simulation needs no checkout.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, include_dir};
use smolfit_core::sources::{CODE, MANIFEST};

static FIRMWARE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/firmware");

/// Writes every file but the model into `project`, unless it holds these very ones.
pub(super) fn unpack(project: &Path) -> io::Result<()> {
    let mut files = listed(&FIRMWARE, Path::new(""));
    files.push(("core/Cargo.toml".into(), MANIFEST));
    files.extend(listed(&CODE, Path::new("core/src")));

    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    let stamp = project.join(format!("sources-{:016x}", hasher.finish()));
    if stamp.exists() {
        return Ok(());
    }
    if project.exists() {
        fs::remove_dir_all(project)?;
    }
    for (name, contents) in files {
        let path = project.join(name);
        fs::create_dir_all(path.parent().unwrap_or(project))?;
        fs::write(path, contents)?;
    }
    fs::rename(project.join("manifest.toml"), project.join("Cargo.toml"))?;
    fs::write(stamp, "")
}

/// Each file in `folder` and below it, with its path under `root`.
fn listed(folder: &'static Dir<'_>, root: &Path) -> Vec<(PathBuf, &'static [u8])> {
    let own = folder.files().map(|file| (root.join(file.path()), file.contents()));
    own.chain(folder.dirs().flat_map(|folder| listed(folder, root))).collect()
}
