//! Each module uses only those that come before it in the table in `lib.rs`.

use std::fs;
use std::path::{Path, PathBuf};

const LIB: &str = include_str!("../../src/lib.rs");

#[test]
fn the_table_lists_every_module() {
    let declared = LIB.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    let mut listed = layers();
    listed.sort_unstable();
    assert_eq!(listed, Vec::from_iter(declared));
}

#[test]
fn modules_use_only_earlier_ones() {
    let (layers, source) = (layers(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let mut uses = 0;
    for (position, module) in layers.iter().enumerate() {
        for file in files_of(&source.join(module)) {
            for used in used_modules(&fs::read_to_string(&file).unwrap()) {
                let is_allowed = layers[..=position].contains(&used);
                assert!(is_allowed, "{} uses `{used}`, which is not before it", file.display());
                uses += 1;
            }
        }
    }
    assert!(uses > layers.len(), "only {uses} uses were found");
}

fn layers() -> Vec<&'static str> {
    LIB.lines().filter_map(|line| line.strip_prefix("//! | `")?.split('`').next()).collect()
}

/// The file of a module, and those of its submodules.
fn files_of(module: &Path) -> Vec<PathBuf> {
    let inside = fs::read_dir(module).into_iter().flatten().map(|entry| entry.unwrap().path());
    let inside = inside.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let nested = inside.flat_map(|path| files_of(&path.with_extension("")));
    nested.chain([module.with_extension("rs")]).collect()
}

/// The first name of each path that starts with `crate::`, outside comments.
fn used_modules(text: &str) -> Vec<&str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    let paths = paths.flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(", ").collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}
