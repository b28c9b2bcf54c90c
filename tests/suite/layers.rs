//! A module imports only from the layers before its own. docs/code-map.md describes the layers.

use std::fs;
use std::path::Path;

/// The rules of one crate.
struct Layers {
    /// Its sources, from the root of the repository.
    sources: &'static str,
    /// From the ground up. The modules of one row may not name each other.
    rows: &'static [&'static [&'static str]],
    /// The layers whose folders may not name each other.
    kept_apart: &'static [&'static str],
    /// Other crates, each with the only layer that may name it.
    confined: &'static [(&'static str, &'static str)],
}

const HOST: Layers = Layers {
    sources: "host/src",
    rows: &[
        &["text"],
        &["error"],
        &["output"],
        &["math"],
        &["data"],
        &["read"],
        &["model"],
        &["fit"],
        &["stage"],
        &["family"],
        &["train"],
        &["export"],
        &["report", "simulate"],
        &["cli"],
    ],
    kept_apart: &["family"],
    confined: &[("clap", "cli"), ("clap_complete", "cli"), ("anyhow", "cli"), ("indicatif", "cli")],
};

const CORE: Layers = Layers {
    sources: "core/src",
    rows: &[&["math"], &["model"], &["solve"], &["learn"], &["storage", "sources"]],
    kept_apart: &[],
    confined: &[("nalgebra", "learn"), ("sequential_storage", "storage")],
};

const CRATES: &[Layers] = &[CORE, HOST];

impl Layers {
    fn row(&self, layer: &str) -> Option<usize> {
        self.rows.iter().position(|row| row.contains(&layer))
    }

    /// Each rule that `source` breaks, if it is the `file` of that name under the sources.
    fn faults(&self, file: &str, source: &str) -> Vec<String> {
        let module: Vec<&str> =
            file.trim_end_matches(".rs").split('/').filter(|&name| name != "mod").collect();
        let (layer, tokens) = (module[0], tokens(source));
        let strays = self
            .confined
            .iter()
            .filter(|&&(name, home)| layer != home && tokens.iter().any(|token| token == name));
        let mut faults: Vec<String> =
            strays.map(|(name, home)| format!("only {home} may name {name}")).collect();
        if file == "lib.rs" {
            return faults;
        }
        let Some(own_row) = self.row(layer) else { return vec![format!("{layer} is in no layer")] };
        // A program's `crate` is its own folder.
        let root = if layer == "cli" { &module[..1] } else { &[] };
        for path in paths(&tokens, root, &module) {
            let named = path.join("::");
            match path.first().and_then(|&other| self.row(other)) {
                None => faults.push(format!("crate::{named} is not a layer's path")),
                Some(row) if path[0] != layer && row >= own_row => {
                    faults.push(format!("{layer} may not name {named}"));
                }
                Some(_) if path[0] == layer && self.kept_apart.contains(&layer) => {
                    if module.len() > 1 && path.get(1) != module.get(1) {
                        faults.push(format!("{} may not name {named}", module[..2].join("::")));
                    }
                }
                Some(_) => {}
            }
        }
        faults
    }
}

/// The words and punctuation of `source`, without its comments and literals.
fn tokens(source: &str) -> Vec<String> {
    fn flatten(stream: proc_macro2::TokenStream, into: &mut Vec<String>) {
        for tree in stream {
            match tree {
                proc_macro2::TokenTree::Group(group) => {
                    into.push("{".into());
                    flatten(group.stream(), into);
                    into.push("}".into());
                }
                proc_macro2::TokenTree::Literal(_) => {}
                other => into.push(other.to_string()),
            }
        }
    }
    let mut tokens = Vec::new();
    flatten(source.parse().unwrap(), &mut tokens);
    tokens
}

/// Every path that starts with `crate` or `super` in the file of `module`, from the crate's `root`.
fn paths<'a>(tokens: &'a [String], root: &[&'a str], module: &[&'a str]) -> Vec<Vec<&'a str>> {
    let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
    let (mut rest, mut found) = (&tokens[..], Vec::new());
    // For each open bracket, the module inside it: `mod tests { … }` is one deeper than its file.
    let mut scopes = vec![module.to_vec()];
    while !rest.is_empty() {
        let here = scopes.last().unwrap().clone();
        rest = match rest {
            ["crate", ":", ":", rest @ ..] => tree(rest, root.to_vec(), &mut found),
            ["super", ":", ":", ..] => tree(rest, here, &mut found),
            ["mod", name, "{", rest @ ..] => {
                scopes.push([here, vec![name]].concat());
                rest
            }
            ["{", rest @ ..] => {
                scopes.push(here);
                rest
            }
            ["}", rest @ ..] => {
                scopes.pop();
                rest
            }
            _ => &rest[1..],
        };
    }
    found
}

/// Reads one path, or a group such as `a::{b, c::d}`, after `prefix`. Returns the tokens left.
fn tree<'t, 'a>(
    tokens: &'t [&'a str],
    mut prefix: Vec<&'a str>,
    found: &mut Vec<Vec<&'a str>>,
) -> &'t [&'a str] {
    let (&first, mut rest) = tokens.split_first().unwrap();
    match first {
        "{" => loop {
            rest = match rest {
                ["}", rest @ ..] => return rest,
                [",", rest @ ..] | ["as", _, rest @ ..] => rest,
                _ => tree(rest, prefix.clone(), found),
            };
        },
        "super" => _ = prefix.pop(),
        "self" => {}
        name => prefix.push(name),
    }
    if let [":", ":", rest @ ..] = rest {
        return tree(rest, prefix, found);
    }
    found.push(prefix);
    rest
}

/// The Rust files under `folder`, each by its path from there.
fn rust_files(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let files = entries.flat_map(|entry| {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir() {
            true => rust_files(&entry.path()).iter().map(|file| format!("{name}/{file}")).collect(),
            false => vec![name],
        }
    });
    files.filter(|file| file.ends_with(".rs")).collect()
}

#[test]
fn every_module_keeps_to_its_layer() {
    let mut faults = Vec::new();
    for layers in CRATES {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(layers.sources);
        let files = rust_files(&sources);
        assert!(files.len() > layers.rows.len(), "{} has too few files", layers.sources);
        for file in files {
            let found = layers.faults(&file, &fs::read_to_string(sources.join(&file)).unwrap());
            faults.extend(found.iter().map(|fault| format!("{}/{file}: {fault}", layers.sources)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn planted_faults_are_found() {
    for (file, source, fault) in [
        ("math/a.rs", "use crate::data::Data;", "math may not name data::Data"),
        ("data/a.rs", "use crate::{math::{a as b}, fit::{self}};", "data may not name fit"),
        ("data/a.rs", "fn f() { crate::train::train() }", "data may not name train::train"),
        ("data/a/mod.rs", "use super::super::read::Rows;", "data may not name read::Rows"),
        ("report/a.rs", "use crate::simulate::*;", "report may not name simulate::*"),
        ("train/a.rs", "use crate::Matrix;", "crate::Matrix is not a layer's path"),
        ("family/a/mod.rs", "use super::b::B;", "family::a may not name family::b::B"),
        ("family/a/c.rs", "use crate::family::{a, b};", "family::a may not name family::b"),
        ("fit/a.rs", "#[derive(clap::Args)] struct A;", "only cli may name clap"),
        ("misc/a.rs", "", "misc is in no layer"),
    ] {
        assert_eq!(HOST.faults(file, source), [fault], "{source}");
    }
    let sound = "/// [`crate::train`]\nuse crate::math::Matrix; mod tests { use super::*; }";
    assert_eq!(HOST.faults("family/a/mod.rs", sound), [""; 0]);
}
