//! Each kind of change on disk reaches the workspace through its watcher alone.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use runs_workspace::Workspace;

use crate::{BROKEN, Folder, MANIFEST, manifest};

const DATA: &str = "const A: int\n  source: \"a.json\"\n";

struct Watched {
    folder: Folder,
    workspace: Workspace,
    changes: mpsc::Receiver<()>,
}

impl Watched {
    fn new(files: &[(&str, &str)], root: &str) -> Watched {
        let folder = Folder::new(files);
        let mut workspace = folder.open(root);
        let (changed, changes) = mpsc::channel();
        workspace.watch(move || _ = changed.send(())).unwrap();
        // The watcher's first call is not a change.
        changes.recv().unwrap();
        workspace.catch_up();
        Watched { folder, workspace, changes }
    }

    /// Catches up only when the watcher says to.
    #[track_caller]
    fn wait_for(&mut self, problems: &[&str]) {
        while self.folder.problems(&self.workspace) != problems {
            let change = self.changes.recv_timeout(Duration::from_secs(60));
            assert!(change.is_ok(), "stuck at {:?}", self.folder.problems(&self.workspace));
            self.workspace.catch_up();
        }
    }
}

#[test]
fn new_folders_are_seen_also_under_an_old_name() {
    let mut it = Watched::new(&[], "");
    for _ in 0..2 {
        it.folder.write("deep/er/a.runs", BROKEN);
        it.wait_for(&["deep/er/a.runs:1:10 unknown-type"]);
        fs::remove_dir_all(it.folder.path("deep")).unwrap();
        it.folder.write("deep/er/a.runs", "");
        it.wait_for(&[]);
    }
}

#[test]
fn a_dependency_is_awaited_and_then_watched() {
    let mut it =
        Watched::new(&[("game/runs.toml", &manifest("game", &[("l", "../x/lib")]))], "game");
    it.wait_for(&["game/runs.toml:4:14 bad-manifest"]);
    it.folder.write("x/lib/runs.toml", manifest("lib", &[]));
    it.wait_for(&[]);
    it.folder.write("x/lib/a.runs", BROKEN);
    it.wait_for(&["x/lib/a.runs:1:10 unknown-type"]);
    it.folder.write("x/lib/.gitignore", "a.runs");
    it.wait_for(&[]);
}

#[test]
fn data_is_watched_even_in_a_hidden_folder() {
    let mut it =
        Watched::new(&[("a.runs", "const A: int\n  source: \".data/a.json\"\n")], "a.runs");
    for problem in ["a.runs:2:11 bad-data", ".data/a.json:1:1 bad-data"] {
        it.wait_for(&[problem]);
        it.folder.write(".data/a.json", "1");
        it.wait_for(&[]);
        it.folder.write(".data/a.json", "true");
    }
}

#[test]
fn what_an_unsaved_text_brings_in_is_watched() {
    let files = [("game/runs.toml", MANIFEST), ("game/a.runs", ""), ("game/a.json", "1")];
    let mut it = Watched::new(&files, "game");
    it.workspace.set_overlay(&it.folder.path("game/a.runs"), DATA);
    it.folder.write("game/a.json", "true");
    it.wait_for(&["game/a.json:1:1 bad-data"]);
    it.workspace.close(&it.folder.path("game/a.runs"));

    it.folder.write("lib/runs.toml", manifest("lib", &[]));
    let depending = manifest("game", &[("l", "../lib")]);
    it.workspace.set_overlay(&it.folder.path("game/runs.toml"), &depending);
    it.folder.write("lib/a.runs", BROKEN);
    it.wait_for(&["lib/a.runs:1:10 unknown-type"]);
}

#[test]
fn all_that_decides_what_is_ignored_is_watched() {
    let mut it = Watched::new(&[("game/runs.toml", MANIFEST), ("game/a.runs", BROKEN)], "game");
    let git = |it: &Watched, folder: &str, args: &[&str]| {
        let mut git = Command::new("git");
        assert!(git.args(args).current_dir(it.folder.path(folder)).status().unwrap().success());
    };
    let seen = ["game/a.runs:1:10 unknown-type"];
    git(&it, "", &["init", "-q"]);
    it.workspace.refresh();
    it.folder.write(".git/info/exclude", "a.runs");
    it.wait_for(&[]);
    it.folder.write(".gitignore", "!a.runs");
    it.wait_for(&seen);
    it.folder.write(".gitignore", "");
    it.wait_for(&[]);
    git(&it, "game", &["add", "--force", "a.runs"]);
    it.wait_for(&seen);
    git(&it, "game", &["rm", "-q", "--cached", "a.runs"]);
    it.wait_for(&[]);
    git(&it, "game", &["init", "-q"]);
    it.wait_for(&seen);
}

#[cfg(unix)]
#[test]
fn a_linked_source_is_watched_at_its_target() {
    for target in [".hidden/a.txt", "inner/a.runs"] {
        let mut it = Watched::new(&[("inner/runs.toml", MANIFEST), (target, "")], "");
        it.folder.link("b.runs", target);
        it.folder.write("c.runs", "const C = B\n");
        it.wait_for(&["c.runs:1:11 unknown-name"]);
        it.folder.write(target, "const B = 1\n");
        it.wait_for(&[]);
    }
}

/// Linux tells of a write in the folder that it came through, so one through a hard link is unseen.
#[cfg(target_os = "linux")]
#[test]
fn a_save_has_no_other_source_read() {
    let files = [
        ("runs.toml", MANIFEST),
        ("a.runs", DATA),
        ("a.json", "1"),
        ("a.maps.yaml", ""),
        ("quiet.runs", ""),
        (".behind/other", ""),
    ];
    let mut it = Watched::new(&files, "");
    let clean = it.folder.problems(&it.workspace);
    let clean = Vec::from_iter(clean.iter().map(String::as_str));
    fs::hard_link(it.folder.path("quiet.runs"), it.folder.path(".behind/quiet")).unwrap();
    it.folder.write(".behind/quiet", BROKEN);
    for (path, text) in &files[..4] {
        it.folder.write(path, "?: [");
        while it.folder.problems(&it.workspace) == clean {
            it.changes.recv().unwrap();
            it.workspace.catch_up();
        }
        it.folder.write(".new", text);
        fs::rename(it.folder.path(".new"), it.folder.path(path)).unwrap();
        it.wait_for(&clean);
    }
    assert!(it.workspace.refresh());
}

#[test]
fn after_any_changes_it_agrees_with_a_fresh_workspace() {
    let depending = manifest("game", &[("lib", "../lib")]);
    let library = manifest("lib", &[]);
    let extension = "extend lib:thing\n  size: int = 1\n";
    let texts: [(&str, &[&str]); 8] = [
        ("game/runs.toml", &[&depending, &depending, MANIFEST, "[package"]),
        ("game/a.runs", &[DATA, BROKEN, "const A = lib:X\n", extension]),
        ("game/deep/b.runs", &["const B = A\n", "const B: lib:thing = { size = 2 }\n"]),
        ("game/a.json", &["1", "true"]),
        ("game/.gitignore", &["", "deep"]),
        ("game/s.maps.yaml", &["[", "score: 1"]),
        ("lib/runs.toml", &[&library, &library, ""]),
        ("lib/x.runs", &["const X = 1\n", "record thing\n  on: bool = true\n", BROKEN]),
    ];
    let mut it = Watched::new(&texts.map(|(path, texts)| (path, texts[0])), "game");
    let (mut random, mut overlays) = (fastrand::Rng::with_seed(7), BTreeMap::new());
    for _ in 0..30 {
        let (name, texts) = texts[random.usize(..texts.len())];
        let (path, text) = (it.folder.path(name), texts[random.usize(..texts.len())]);
        match random.u8(..8) {
            0 => _ = fs::remove_file(&path),
            1 | 2 if overlays.remove(&path).is_some() => it.workspace.close(&path),
            1 | 2 => {
                it.workspace.set_overlay(&path, text);
                overlays.insert(path, text);
            }
            _ => it.folder.write(name, text),
        }
        let mut fresh = it.folder.open("game");
        overlays.iter().for_each(|(path, text)| fresh.set_overlay(path, text));
        fresh.refresh();
        let expected = it.folder.problems(&fresh);
        it.wait_for(&Vec::from_iter(expected.iter().map(String::as_str)));
    }
}
