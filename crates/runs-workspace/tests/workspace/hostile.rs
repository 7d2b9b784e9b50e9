//! Packages whose files are not what their names say. Each is one diagnostic, and none is opened.

use std::fs;
use std::process::Command;

use crate::{Folder, MANIFEST};

const RELEASE: &str = "note1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqn2l0z3";

/// Puts something at a path in place of a file.
type Trap = fn(&Folder, &str);

const OUTWARD: Trap = |folder, path| folder.link(path, "secret");
const PIPE: Trap = |folder, path| {
    assert!(Command::new("mkfifo").arg(folder.path(path)).status().unwrap().success());
};
const HUGE: Trap =
    |folder, path| fs::File::create(folder.path(path)).unwrap().set_len(1 << 36).unwrap();
const LATIN: Trap = |folder, path| folder.write(path, b"# caf\xe9\n");

/// The messages for a package with a trap at this path.
fn messages(path: &str, trap: Trap) -> Vec<String> {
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
    trap(&folder, path);
    folder.open("game").diagnostics().into_iter().map(|it| it.message).collect()
}

#[track_caller]
fn check(path: &str, trap: Trap, cause: &str) {
    let (name, messages) = (path.rsplit('/').next().unwrap(), messages(path, trap));
    let [only] = &messages[..] else { panic!("{path}, {cause}: {messages:#?}") };
    assert!(only.contains(name) && only.contains(cause), "{path}, {cause}: {only}");
}

#[test]
fn each_kind_of_file_is_read_with_care() {
    for name in ["b.runs", "s.maps.yaml", "runs.toml", "runs.lock", "a.json"] {
        let path = format!("game/{name}");
        check(&path, OUTWARD, "a link leads out of the package");
        check(&path, PIPE, "not a regular file");
        check(&path, HUGE, "larger than 16 MiB");
        check(&path, LATIN, "not saved as UTF-8");
    }
}

#[test]
fn so_is_an_ignore_file_at_any_height() {
    for path in [".gitignore", "game/.ignore", "game/deep/.gitignore"] {
        check(path, PIPE, "not a regular file");
        check(path, HUGE, "larger than 128 KiB");
        assert_eq!(messages(path, LATIN), [""; 0]);
    }
}

#[test]
fn links_that_go_round_in_circles_end() {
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
