//! `docs/architecture.md` says what `cargo metadata` does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

const PAGE: &str = include_str!("../../../../docs/architecture.md");

/// Each crate in `crates/`, with the crates that its own code depends on.
struct Crates(BTreeMap<String, BTreeSet<String>>);

impl Crates {
    fn read() -> Crates {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--no-deps", "--format-version=1"]);
        let output =
            cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).output().unwrap();
        let metadata: Json = serde_json::from_slice(&output.stdout).unwrap();
        let name = |package: &Json| package["name"].as_str().unwrap().to_owned();
        let packages = metadata["packages"].as_array().unwrap().iter();
        let members = metadata["workspace_default_members"].as_array().unwrap();
        let crates = packages.filter(|it| members.contains(&it["id"])).map(|package| {
            let dependencies = package["dependencies"].as_array().unwrap().iter();
            (name(package), dependencies.filter(|it| it["kind"].is_null()).map(name).collect())
        });
        Crates(crates.collect())
    }

    /// Directly, or through our other crates.
    fn depends_on(&self, user: &str, used: &str) -> bool {
        self.0.get(user).into_iter().flatten().any(|it| it == used || self.depends_on(it, used))
    }
}

#[test]
fn the_diagram_is_the_transitive_reduction_of_the_dependencies() {
    let crates = Crates::read();
    // `graph` is a keyword of Mermaid.
    let short = |name: &str| name.replace("runs-", "").replace("graph", "graphs");
    let mut diagram = String::from("```mermaid\nflowchart BT\n");
    for (user, direct) in &crates.0 {
        let is_needed = |used: &&String| {
            crates.0.contains_key(*used) && !direct.iter().any(|it| crates.depends_on(it, used))
        };
        let used: Vec<_> = direct.iter().filter(is_needed).map(|it| short(it)).collect();
        if !used.is_empty() {
            diagram += &format!("  {} --> {}\n", short(user), used.join(" & "));
        }
    }
    diagram += "```";
    assert!(PAGE.replace("\r\n", "\n").contains(&diagram), "the diagram should be:\n{diagram}");
}

#[test]
fn each_crate_is_described() {
    let rows = PAGE.lines().filter_map(|line| line.strip_prefix("| [`runs")?.split_once('`'));
    let described: BTreeSet<_> = rows.map(|(rest, _)| format!("runs{rest}")).collect();
    assert_eq!(described, Crates::read().0.into_keys().collect());
}

#[test]
fn the_boundaries_hold() {
    let crates = Crates::read();
    for (user, never) in [
        ("runs-dap", "runs-player"),
        ("runs-dap", "axum"),
        ("runs-workspace", "dagre"),
        ("runs-workspace", "runs-commons"),
        ("runs-runtime", "runs-syntax"),
        ("runs-codegen", "salsa"),
        ("runs-native", "cranelift-codegen"),
        ("runs-ide", "tower-lsp-server"),
        ("runs-debug", "dap"),
    ] {
        assert!(crates.0.contains_key(user) && !crates.depends_on(user, never), "{user}: {never}");
    }
}

/// A crate with no tests in `src/` has its harness switched off, where a new test would never run.
#[test]
fn no_test_is_in_a_crate_whose_harness_is_off() {
    for name in Crates::read().0.keys() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name);
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let is_off = manifest.lines().any(|line| line == "test = false");
        assert_eq!(is_off, !has_tests(&folder.join("src")), "`test = false` in {name}");
    }
}

fn has_tests(path: &Path) -> bool {
    match path.read_dir() {
        Ok(mut entries) => entries.any(|entry| has_tests(&entry.unwrap().path())),
        Err(_) => fs::read_to_string(path).is_ok_and(|text| text.contains("#[test]")),
    }
}
