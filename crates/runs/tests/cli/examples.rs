//! The packages in `examples/`, and `runs new`, which makes one of them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Project;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");

/// The packages at or below `path` are clean, formatted, and pass their tests on both engines.
#[track_caller]
fn check_is_exemplary(project: &Project, path: &str) {
    let commands: [&[&str]; 4] = [
        &["check", "--deny-warnings"],
        &["fmt", "--check"],
        &["test", "--engine", "jit"],
        &["test", "--engine", "interp"],
    ];
    for command in commands {
        let outcome = project.run(&[command, &[path]].concat());
        assert_eq!(outcome.status, 0, "{command:?}: {outcome:#?}");
        assert!(command[0] != "test" || outcome.stdout.starts_with("ok"), "{outcome:#?}");
    }
}

/// Each file's text, by its path below `root`.
fn files_of(root: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            files
                .insert(path.strip_prefix(root).unwrap().into(), fs::read_to_string(path).unwrap());
        }
    }
    files
}

#[test]
fn every_example_is_exemplary() {
    check_is_exemplary(&Project::new(&[]), EXAMPLES);
}

#[test]
fn new_makes_pong_under_a_prefix_from_its_name() {
    let project = Project::new(&[]);
    fs::create_dir(project.root.join("Empty 2.0")).unwrap();
    for (name, prefix) in
        [("pong", "pong"), ("games/My-Game/", "my_game"), ("Empty 2.0/.", "empty_2_0")]
    {
        let outcome = project.run(&["new", name]);
        assert_eq!((outcome.status, &*outcome.stdout), (0, ""), "{outcome:#?}");

        let mut expected = files_of(&Path::new(EXAMPLES).join("pong"));
        let manifest = expected.get_mut(Path::new("runs.toml")).unwrap();
        *manifest = manifest.replace("prefix = \"pong\"", &format!("prefix = \"{prefix}\""));
        assert_eq!(files_of(&project.root.join(name)), expected);
    }
    check_is_exemplary(&project, "games/My-Game");
}

#[test]
fn new_refuses_and_writes_nothing() {
    let project = Project::new(&[("taken/.notes", "mine"), ("file", "mine")]);
    let before = files_of(&project.root);
    for (name, reason) in [
        ("taken", "`taken` is not empty"),
        ("file", "cannot use `file`"),
        ("file/game", "file/game"),
        ("2048", "`2048` gives no prefix: start with a letter"),
        ("été", "`été` gives no prefix"),
        ("a+b", "`a+b` gives no prefix"),
        ("Math", "`math` is reserved"),
        ("for", "`for` is reserved"),
        ("taken/..", "must end in the game's name"),
    ] {
        project.run(&["new", name]).refused(2, reason);
    }
    assert_eq!(files_of(&project.root), before);
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 2);
}
