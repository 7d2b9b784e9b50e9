//! `runs fmt`

use std::fs;

use crate::support::Project;

const UNTIDY: &str = "record ship\n    fuel:int\n";
const TIDY: &str = "record ship\n  fuel: int\n";

#[track_caller]
fn check(project: &Project, args: &[&str], status: i32, listed: &str) -> String {
    let outcome = project.run(&[&["fmt"], args].concat());
    assert_eq!((outcome.status, &*outcome.stdout), (status, listed), "{outcome:#?}");
    outcome.stderr
}

#[test]
fn check_lists_what_formatting_then_changes() {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let project = Project::new(&[("a.runs", UNTIDY), ("b.runs", &saved(TIDY))]);
    project.write("c.runs-prim", saved(UNTIDY.trim_end()));
    let modified = || fs::metadata(project.root.join("b.runs")).unwrap().modified().unwrap();
    let before = modified();

    check(&project, &["--check"], 1, "a.runs\nc.runs-prim\n");
    assert_eq!(project.read("a.runs"), UNTIDY);
    assert_eq!(check(&project, &[], 0, "a.runs\nc.runs-prim\n"), "Changed 2 of 3 files\n");
    assert_eq!([project.read("a.runs"), project.read("c.runs-prim")], [TIDY.into(), saved(TIDY)]);
    check(&project, &["--check"], 0, "");
    assert_eq!(modified(), before);
    assert_eq!(fs::read_dir(&project.root).unwrap().count(), 3);
}

#[test]
fn a_file_that_cannot_be_parsed_is_reported_and_left_alone() {
    for (broken, reason) in [
        (&b"const A  =  (1\n"[..], "never closed"),
        (b"#! runs-prim 2.0\nconst A  =  1\n", "version 2.0"),
        (b"const A  =  1 # \xff\n", "UTF-8"),
    ] {
        let project = Project::new(&[("b.runs", UNTIDY)]);
        project.write("a.runs", broken);
        let stderr = check(&project, &[], 1, "b.runs\n");
        assert!(stderr.contains("a.runs") && stderr.contains(reason), "{stderr}");
        assert_eq!(fs::read(project.root.join("a.runs")).unwrap(), broken);
        check(&project, &["--check"], 1, "");
    }
}

#[test]
fn dependencies_are_not_touched_and_other_errors_do_not_matter() {
    let manifest = "[package]\nprefix = \"game\"\n[dependencies]\nlib = { path = \"../lib\" }\n";
    let project = Project::new(&[
        ("game/runs.toml", manifest),
        ("game/a.runs", "const A=unknown\n"),
        ("lib/runs.toml", "[package]\nprefix = \"lib\"\n"),
        ("lib/a.runs", UNTIDY),
    ]);
    assert_eq!(project.run(&["fmt", "game"]).status, 0);
    assert_eq!(project.read("game/a.runs"), "const A = unknown\n");
    assert_eq!(project.read("lib/a.runs"), UNTIDY);
    assert_eq!(project.run(&["fmt"]).status, 0);
    assert_eq!(project.read("lib/a.runs"), TIDY);
    project.run(&["fmt", "absent"]).refused(2, "absent");
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[("store/ship.txt", UNTIDY)]);
    let (target, link) = (project.root.join("store/ship.txt"), project.root.join("ship.runs"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o751)).unwrap();
    symlink(&target, &link).unwrap();
    check(&project, &[], 0, "ship.runs\n");
    assert_eq!(project.read("store/ship.txt"), TIDY);
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(target).unwrap().permissions().mode() & 0o777, 0o751);
}
