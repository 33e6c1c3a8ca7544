//! Imports flow one way, as `docs/dev/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

/// The crate's modules. Each may use only those before it.
const ORDER: &str = "since suggest gpu_names options target_set source findings toolchain assembly headers preprocess \
                     syntax sema reach rules analysis explain project port output lsp verify cli";

fn position(module: &str) -> Option<usize> {
    ORDER.split_whitespace().position(|known| known == module)
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each file of the library outside its tests, with the module that it belongs to.
fn library_files() -> Vec<(String, PathBuf)> {
    let sources = root().join("src");
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(&sources).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        let inside = path.strip_prefix(&sources).unwrap().with_extension("");
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        let parts: Vec<_> = inside.iter().map(|part| part.to_str().unwrap()).collect();
        if is_rust && !parts.contains(&"tests") && !matches!(parts[..], ["lib" | "main"]) {
            files.push((parts[0].to_owned(), path));
        }
    }
    files
}

/// The first name of each path from the crate's root, outside comments and the tests at the end of the file.
fn names_from_root(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let first_name = |path: &str| {
        assert!(!path.starts_with('{'), "import from one module in each `use crate::`");
        path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned()
    };
    lines.flat_map(|line| line.split("crate::").skip(1)).map(first_name).collect()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let (mut checked, mut backwards) = (0, Vec::new());
    for (module, path) in library_files() {
        let own = position(&module).unwrap_or_else(|| panic!("give '{module}' its place in ORDER"));
        for used in names_from_root(&fs::read_to_string(&path).unwrap()) {
            checked += 1;
            if position(&used).is_some_and(|used| used > own) {
                backwards.push(format!("{} uses {used}", path.display()));
            }
        }
    }
    assert!(checked > 0);
    assert_eq!(backwards, [""; 0]);
}

#[test]
fn the_code_map_has_the_same_order() {
    let page = fs::read_to_string(root().join("docs/dev/architecture.md")).unwrap();
    let arrows: Vec<_> = page.lines().filter(|line| line.contains(" -> ")).collect();
    assert!(!arrows.is_empty());
    for line in arrows {
        let stages = line.split("->").map(|stage| stage.split([' ', ',']).filter_map(position).max());
        assert!(stages.flatten().is_sorted(), "{line}");
    }
}
