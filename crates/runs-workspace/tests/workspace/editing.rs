//! Overlays from an editor, and changes on disk that a refresh finds.

use std::fs;
use std::path::Path;

use runs_workspace::Workspace;

use crate::{BROKEN, Folder, MANIFEST};

fn two_files() -> Folder {
    Folder::new(&[
        ("runs.toml", MANIFEST),
        ("a.runs", "const A = 1\n"),
        ("b.runs", "const B = game:A\n"),
    ])
}

#[test]
fn an_overlay_replaces_the_file_until_it_is_closed() {
    let folder = two_files();
    let mut workspace = folder.open("");
    for (path, text) in [("a.runs", ""), ("runs.toml", "[package]\nprefix = \"other\"\n")] {
        workspace.set_overlay(&folder.path(path), text);
        workspace.refresh();
        assert_eq!(folder.problems(&workspace), ["b.runs:1:11 unknown-name"]);
        workspace.close(&folder.path(path));
        assert_eq!(folder.problems(&workspace), [""; 0]);
    }
}

#[test]
fn a_keystroke_reads_no_other_source() {
    let folder = two_files();
    let mut workspace = folder.open("");
    folder.write("b.runs", BROKEN);
    workspace.set_overlay(&folder.path("a.runs"), "const A = 2 # source\n");
    workspace.set_overlay(&folder.path("runs.toml"), &format!("{MANIFEST}version = \"1.0.0\"\n"));
    assert_eq!(folder.problems(&workspace), [""; 0]);
}

#[test]
fn a_keystroke_makes_and_breaks_a_cycle_through_other_files() {
    let folder = Folder::new(&[
        ("a.runs", "const A = 1\n"),
        ("b.runs", "const B = C\nconst C = A\n"),
        ("c.runs", "const D = E\nconst E = D\nconst F = F\n"),
    ]);
    let mut workspace = folder.open("");
    let others = ["c.runs:1:11 recursion", "c.runs:3:11 recursion"];
    workspace.set_overlay(&folder.path("a.runs"), "const A = B\n");
    assert_eq!(folder.problems(&workspace), ["a.runs:1:11 recursion", others[0], others[1]]);
    workspace.set_overlay(&folder.path("a.runs"), "const A = 2\n");
    assert_eq!(folder.problems(&workspace), others);
}

#[test]
fn a_refresh_that_finds_nothing_new_sets_no_input() {
    let folder = two_files();
    let mut workspace = folder.open("");
    let revision = salsa::plumbing::current_revision(workspace.db());
    folder.write("a.runs", "const A = 1\n");
    folder.write("empty/notes.txt", "");
    assert!(!workspace.refresh());
    assert_eq!(salsa::plumbing::current_revision(workspace.db()), revision);
}

#[test]
fn a_file_that_goes_takes_its_names_and_comes_back_as_itself() {
    let folder = two_files();
    let mut workspace = folder.open("");
    let (path, away) = (folder.path("a.runs"), folder.path("a.txt"));
    let file = workspace.file(&path).unwrap();
    fs::rename(&path, &away).unwrap();
    assert!(workspace.refresh());
    assert_eq!(workspace.file(&path), None);
    assert_eq!(folder.problems(&workspace), ["b.runs:1:11 unknown-name"]);
    fs::rename(&away, &path).unwrap();
    assert!(workspace.refresh());
    assert_eq!(workspace.file(&path), Some(file));
    assert_eq!(folder.problems(&workspace), [""; 0]);
}

#[test]
fn a_buffer_needs_no_root() {
    let folder = two_files();
    let mut workspace = Workspace::new(&folder.path(".home"));
    let paths = [folder.path("a.runs"), folder.path("unsaved.runs"), "untitled:1".into()];
    paths.iter().for_each(|path| workspace.set_overlay(path, "const A = 3\n"));
    assert_eq!(folder.sources(&workspace), "a.runs b.runs | unsaved.runs | untitled:1");
    workspace.set_overlay(Path::new("untitled:1"), BROKEN);
    assert_eq!(folder.problems(&workspace), ["untitled:1:1:10 unknown-type"]);

    folder.write("unsaved.runs", "");
    workspace.refresh();
    assert_eq!(folder.sources(&workspace), "a.runs b.runs unsaved.runs | untitled:1");
    paths.iter().for_each(|path| workspace.close(path));
    assert_eq!(workspace.packages().count(), 0);
}

#[test]
fn roots_come_and_go() {
    let folder = Folder::new(&[("one/a.runs", BROKEN), ("two/a.runs", BROKEN)]);
    let mut workspace = folder.open("one");
    let two = workspace.open(&folder.path("two")).unwrap();
    assert_eq!(workspace.package_at(&folder.path("two/data/level.json")), Some(two));
    workspace.remove_root(&folder.path("one"));
    assert_eq!(folder.problems(&workspace), ["two/a.runs:1:10 unknown-type"]);
}

#[test]
fn an_edit_cancels_a_snapshot_on_another_thread() {
    let folder = two_files();
    let mut workspace = folder.open("");
    let snapshot = workspace.snapshot();
    let reader = std::thread::spawn(move || {
        let read = || snapshot.diagnostics();
        while salsa::Cancelled::catch(std::panic::AssertUnwindSafe(read)).is_ok() {}
    });
    workspace.set_overlay(&folder.path("a.runs"), "");
    reader.join().unwrap();
    assert_eq!(folder.problems(&workspace), ["b.runs:1:11 unknown-name"]);
}
