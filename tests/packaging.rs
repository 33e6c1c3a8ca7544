//! What the ways to install in `docs/installing.md` rely on.

use std::fs;
use std::path::Path;

use toml::Table;

fn has_programs(package: &Path) -> bool {
    let manifest: Table = fs::read_to_string(package.join("Cargo.toml")).unwrap().parse().unwrap();
    manifest.contains_key("bin") || ["src/main.rs", "src/bin"].iter().any(|path| package.join(path).exists())
}

/// `cargo install --git URL` searches the whole repository, and refuses to choose between packages with programs.
#[test]
fn only_the_main_package_has_programs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let search = ignore::WalkBuilder::new(root).require_git(false).parents(false).build();
    let manifests =
        search.map(|entry| entry.unwrap().into_path()).filter(|path| path.ends_with("Cargo.toml"));
    let mut packages: Vec<_> = manifests.map(|manifest| manifest.parent().unwrap().to_owned()).collect();
    packages.retain(|package| has_programs(package));
    assert_eq!(packages, [root]);
}
