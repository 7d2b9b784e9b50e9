//! Each kind of change on disk reaches the workspace through its watcher alone.

use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use runs_workspace::{Watcher, Workspace};

use crate::{BROKEN, Folder, manifest};

struct Watched {
    folder: Folder,
    workspace: Workspace,
    watcher: Watcher,
    changes: mpsc::Receiver<()>,
}

impl Watched {
    fn new(files: &[(&str, &str)], root: &str) -> Watched {
        let folder = Folder::new(files);
        let workspace = folder.open(root);
        let (changed, changes) = mpsc::channel();
        let mut watcher = Watcher::new(move || _ = changed.send(())).unwrap();
        watcher.follow(&workspace).unwrap();
        // The call that follows new folders must not pass for a change.
        changes.recv().unwrap();
        Watched { folder, workspace, watcher, changes }
    }

    /// Refreshes only when the watcher says to.
    #[track_caller]
    fn comes_to(&mut self, problems: &[&str]) {
        while self.folder.problems(&self.workspace) != problems {
            let change = self.changes.recv_timeout(Duration::from_secs(60));
            assert!(change.is_ok(), "stuck at {:?}", self.folder.problems(&self.workspace));
            self.workspace.refresh();
            self.watcher.follow(&self.workspace).unwrap();
        }
    }
}

#[test]
fn new_folders_are_seen_also_under_an_old_name() {
    let mut it = Watched::new(&[], "");
    for _ in 0..2 {
        it.folder.write("deep/er/a.runs", BROKEN);
        it.comes_to(&["deep/er/a.runs:1:10 unknown-type"]);
        fs::remove_dir_all(it.folder.path("deep")).unwrap();
        it.folder.write("deep/er/a.runs", "");
        it.comes_to(&[]);
    }
}

#[test]
fn a_dependency_is_awaited_and_then_watched() {
    let mut it =
        Watched::new(&[("game/runs.toml", &manifest("game", &[("l", "../x/lib")]))], "game");
    it.comes_to(&["game/runs.toml:4:14 bad-manifest"]);
    it.folder.write("x/lib/runs.toml", manifest("lib", &[]));
    it.comes_to(&[]);
    it.folder.write("x/lib/a.runs", BROKEN);
    it.comes_to(&["x/lib/a.runs:1:10 unknown-type"]);
    it.folder.write("x/lib/.gitignore", "a.runs");
    it.comes_to(&[]);
}

#[test]
fn data_is_watched_even_in_a_hidden_folder() {
    let mut it =
        Watched::new(&[("a.runs", "const A: int\n  source: \".data/a.json\"\n")], "a.runs");
    for _ in 0..2 {
        it.comes_to(&["a.runs:2:11 bad-data"]);
        it.folder.write(".data/a.json", "1");
        it.comes_to(&[]);
        it.folder.write(".data/a.json", "true");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_source_is_watched_at_its_target() {
    let mut it = Watched::new(&[("game/a.runs", ""), ("elsewhere/b.runs", BROKEN)], "game");
    it.folder.link("game/b.runs", "elsewhere/b.runs");
    it.comes_to(&["game/b.runs:1:10 unknown-type"]);
    it.folder.write("elsewhere/b.runs", "");
    it.comes_to(&[]);
}
