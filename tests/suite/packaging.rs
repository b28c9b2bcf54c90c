//! What a user of the two crates gets: their dependencies and their files.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use smolfit_tests::Finished;

use crate::device::program::checkout;

/// The standard output of a cargo command in the checkout.
fn cargo(arguments: &str) -> String {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(checkout("")).args(arguments.split_whitespace()).arg("--locked");
    Finished::from(cargo.output().unwrap()).succeeded().stdout
}

#[test]
fn heavy_dependencies_come_only_with_the_default_features() {
    for (package, heavy) in [
        ("smolfit", &["clap", "indicatif", "anyhow", "plotters", "defmt-decoder"][..]),
        ("smolfit-core", &["nalgebra", "heapless", "micromath"]),
    ] {
        let needed = |flags: &str| {
            let tree = cargo(&format!("tree --prefix none --edges no-dev -p {package} {flags}"));
            let is_needed = |name: &&str| tree.contains(&format!("\n{name} v"));
            heavy.iter().copied().filter(is_needed).collect::<Vec<_>>()
        };
        assert_eq!(needed(""), heavy, "{package}");
        assert_eq!(needed("--no-default-features"), [""; 0], "{package}");
    }
}

/// Git on Windows turns a symbolic link into a text file that holds its path.
#[test]
fn each_crate_has_real_files_and_both_licences() {
    for (package, folder) in [("smolfit", "host"), ("smolfit-core", "core")] {
        let folder = checkout(folder);
        for file in cargo(&format!("package --list --allow-dirty -p {package}")).lines() {
            let path = folder.join(file);
            let link = path.ancestors().take_while(|&part| part != folder).find(|p| p.is_symlink());
            assert_eq!(link, None);
        }
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            let [copy, original] = [folder.join(licence), checkout(licence)].map(fs::read);
            assert!(copy.unwrap() == original.unwrap(), "{package} has another {licence}");
        }
    }
}

/// The examples test the board support and the core, and `simulate` measures them.
#[test]
fn simulations_and_examples_lock_the_same_versions() {
    let [simulations, examples] = ["host/firmware", "firmware-example"].map(|folder| {
        let lock = fs::read_to_string(checkout(folder).join("Cargo.lock")).unwrap();
        let lines: Vec<&str> = lock.lines().collect();
        let packages = lines.windows(2).filter(|pair| pair[0].starts_with("name = "));
        packages.map(|pair| (pair[0].to_owned(), pair[1].to_owned())).collect::<BTreeSet<_>>()
    });
    let is_shared = |name: &String| examples.iter().any(|(other, _)| other == name);
    let differing: Vec<_> =
        simulations.difference(&examples).filter(|(name, _)| is_shared(name)).collect();
    assert!(differing.is_empty(), "host/firmware/Cargo.lock has {differing:?}");
}
