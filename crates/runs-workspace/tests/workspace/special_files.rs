//! Pipes, outward links, huge files and bad encodings in place of a package's files. Each gives one
//! diagnostic.

use std::fs;
use std::process::Command;

use crate::{Folder, MANIFEST};

const RELEASE: &str = "note1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqn2l0z3";

/// Puts something at a path in place of a file.
type Replacement = fn(&Folder, &str);

const LINK_OUT: Replacement = |folder, path| folder.link(path, "secret");
const PIPE: Replacement = |folder, path| {
    assert!(Command::new("mkfifo").arg(folder.path(path)).status().unwrap().success());
};
const HUGE: Replacement =
    |folder, path| fs::File::create(folder.path(path)).unwrap().set_len(1 << 36).unwrap();
const LATIN: Replacement = |folder, path| folder.write(path, b"# caf\xe9\n");

/// The diagnostics' messages for a package with this file replaced.
fn messages(path: &str, replace: Replacement) -> Vec<String> {
    let needs_lock = path.ends_with(".lock");
    let pinned = format!("{MANIFEST}[dependencies]\nlib = \"{RELEASE}\"\n");
    let folder = Folder::new(&[
        ("secret", "the password"),
        (".git/HEAD", ""),
        ("game/runs.toml", if needs_lock { &pinned } else { MANIFEST }),
        ("game/deep/a.runs", "const A: int\n  source: \"a.json\"\n"),
        ("game/a.json", "1"),
    ]);
    _ = fs::remove_file(folder.path(path));
    replace(&folder, path);
    folder.open("game").diagnostics().into_iter().map(|it| it.message).collect()
}

#[track_caller]
fn check(path: &str, replace: Replacement, cause: &str) {
    let (name, messages) = (path.rsplit('/').next().unwrap(), messages(path, replace));
    let [only] = &messages[..] else { panic!("{path}, {cause}: {messages:#?}") };
    assert!(only.contains(name) && only.contains(cause), "{path}, {cause}: {only}");
}

#[test]
fn no_special_file_is_read_in_place_of_a_packages_file() {
    for name in ["b.runs", "s.maps.yaml", "runs.toml", "runs.lock", "a.json"] {
        let path = format!("game/{name}");
        check(&path, LINK_OUT, "a link leads out of the package");
        check(&path, PIPE, "not a regular file");
        check(&path, HUGE, "larger than 16 MiB");
        check(&path, LATIN, "not saved as UTF-8");
    }
}

#[test]
fn nor_in_place_of_an_ignore_file_at_any_level() {
    for path in [".gitignore", "game/.ignore", "game/deep/.gitignore"] {
        check(path, PIPE, "not a regular file");
        check(path, HUGE, "larger than 128 KiB");
        assert_eq!(messages(path, LATIN), [""; 0]);
    }
}

#[test]
fn link_cycles_terminate() {
    check("game/b.runs", |folder, path| folder.link(path, path), "cannot be read");
    check("game/a.json", |folder, path| folder.link(path, path), "cannot be read");
    assert_eq!(messages("game/deep/up", |folder, path| folder.link(path, "game")), [""; 0]);
}

#[test]
fn a_test_file_may_not_lead_out() {
    let folder = Folder::new(&[("secret", ""), ("game/tests/a.json", "")]);
    folder.link("game/tests/b.json", "secret");
    let error = folder.open("game").packages().next().unwrap().test_files().unwrap_err();
    assert_eq!(error.to_string(), "`tests/b.json`: a link leads out of the package");
}
