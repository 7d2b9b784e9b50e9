//! Which package a path opens, and which files and dependencies come with it.

use std::fs;

use runs_workspace::Workspace;

use crate::{BROKEN, Folder, MANIFEST, manifest};

#[test]
fn a_path_means_its_package() {
    let folder = Folder::new(&[
        ("loose.runs", ""),
        ("other/b.runs", ""),
        ("game/runs.toml", MANIFEST),
        ("game/.gitignore", "build/\nold.runs\n"),
        ("game/z.runs-bundle", ""),
        ("game/src/a.runs-prim", ""),
        ("game/old.runs", ""),
        ("game/notes.txt", ""),
        ("game/later.net", ""),
        ("game/build/out.runs", ""),
        ("game/.hidden/h.runs", ""),
        ("game/inner/runs.toml", MANIFEST),
        ("game/inner/i.runs", ""),
    ]);
    let game = "game/src/a.runs-prim game/z.runs-bundle";
    let cases = [
        ("game", game),
        ("game/src", game),
        ("game/src/a.runs-prim", game),
        ("game/runs.toml", game),
        ("game/notes.txt", game),
        ("other/../game", game),
        ("game/../other", "other/b.runs"),
        ("game/inner/i.runs", "game/inner/i.runs"),
        ("game/old.runs", "game/old.runs"),
        ("game/.hidden", "game/.hidden/h.runs"),
        ("loose.runs", "loose.runs"),
        ("", &format!("loose.runs other/b.runs | {game} | game/inner/i.runs")),
    ];
    for (path, sources) in cases {
        assert_eq!(folder.sources(&folder.open(path)), sources, "opening `{path}`");
    }
    assert_eq!(folder.problems(&folder.open("game/later.net")), ["game/later.net:1:1 unsupported"]);
}

#[test]
fn a_folder_named_like_an_ignore_file_is_only_a_hidden_folder() {
    let folder = Folder::new(&[
        (".git/HEAD", ""),
        (".ignore/notes.txt", ""),
        ("game/runs.toml", MANIFEST),
        ("game/.ignore/old.runs", ""),
        ("game/a.runs", BROKEN),
    ]);
    assert_eq!(folder.problems(&folder.open("game")), ["game/a.runs:1:10 unknown-type"]);
}

#[test]
fn a_missing_path_is_an_error() {
    let folder = Folder::new(&[]);
    let error = Workspace::new(&folder.root).open(&folder.path("gone")).unwrap_err();
    assert_eq!(error.cause.kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn a_file_that_cannot_be_read_is_one_diagnostic() {
    let folder = Folder::new(&[("c.runs", BROKEN)]);
    folder.write("a.runs", b"# caf\xe9\n");
    fs::File::create(folder.path("b.runs")).unwrap().set_len((16 << 20) + 1).unwrap();
    let workspace = folder.open("");
    let expected =
        ["a.runs:1:1 unreadable-file", "b.runs:1:1 limit-exceeded", "c.runs:1:10 unknown-type"];
    assert_eq!(folder.problems(&workspace), expected);
    assert_eq!(
        workspace.diagnostics()[0].message,
        "`a.runs` cannot be read: it is not saved as UTF-8"
    );
}

#[test]
fn a_shared_dependency_is_loaded_once_and_seen_under_each_key() {
    let folder = Folder::new(&[
        ("game/runs.toml", &manifest("game", &[("left", "../mid"), ("core", "../base")])),
        ("game/g.runs", "const SAME = left:MODE == core:mode.on\n"),
        ("mid/runs.toml", &manifest("mid", &[("b", "../mid/../base")])),
        ("mid/m.runs", "const MODE: b:mode = on\n"),
        ("base/runs.toml", &manifest("base", &[])),
        ("base/b.runs", "enum mode\n  on\n"),
    ]);
    let workspace = folder.open("game");
    assert_eq!(folder.sources(&workspace), "game/g.runs | mid/m.runs | base/b.runs");
    assert_eq!(folder.problems(&workspace), [""; 0]);
}

#[test]
fn a_dependency_shows_its_errors_and_not_its_warnings() {
    let folder = Folder::new(&[
        ("game/runs.toml", &manifest("game", &[("lib", "../lib")])),
        ("lib/runs.toml", "[package]\nprefix = \"lib\"\ncolour = 1\n"),
        ("lib/a.runs", &format!("{BROKEN}processor p\n  let idle = 1\n")),
    ]);
    assert_eq!(folder.problems(&folder.open("game")), ["lib/a.runs:1:10 unknown-type"]);
    let all =
        ["lib/a.runs:1:10 unknown-type", "lib/a.runs:3:7 unused", "lib/runs.toml:3:1 unknown-key"];
    assert_eq!(folder.problems(&folder.open("")), all);
}

#[test]
fn a_dependency_that_cannot_be_loaded_is_one_diagnostic() {
    let cases = [
        ("../gone", "game/runs.toml:4:16 bad-manifest", "there is no folder `../gone`"),
        ("../plain", "game/runs.toml:4:16 bad-manifest", "it has no runs.toml"),
        (".", "game/runs.toml:4:16 bad-manifest", "circle: game -> game"),
        ("../back", "back/runs.toml:4:14 bad-manifest", "circle: game -> back -> game"),
        ("../torn", "torn/runs.toml:1:9 bad-manifest", "not valid TOML"),
    ];
    for (path, problem, message) in cases {
        let folder = Folder::new(&[
            ("game/runs.toml", &manifest("game", &[("lib", path)])),
            ("game/g.runs", "const B = lib:A\n"),
            ("plain/a.runs", ""),
            ("back/runs.toml", &manifest("back", &[("g", "../game")])),
            ("back/a.runs", "const A = g:B\n"),
            ("torn/runs.toml", "[package"),
            ("torn/a.runs", "const torn:A = 1\nconst C = A\n"),
        ]);
        let workspace = folder.open("game");
        assert_eq!(folder.problems(&workspace), [problem]);
        let output = &workspace.diagnostics()[0].message;
        assert!(output.contains(message), "{output}");
    }
}

#[cfg(unix)]
#[test]
fn two_spellings_are_one_package_and_the_first_is_kept() {
    let folder = Folder::new(&[
        ("real/game/runs.toml", &manifest("game", &[("lib", "../lib")])),
        ("real/game/g.runs", ""),
        ("real/lib/runs.toml", &manifest("lib", &[])),
        ("real/lib/l.runs", ""),
    ]);
    folder.link("link", "real");
    let mut workspace = folder.open("link/game");
    workspace.open(&folder.path("real/game")).unwrap();
    assert_eq!(folder.sources(&workspace), "link/game/g.runs | link/lib/l.runs");
    workspace.set_overlay(&folder.path("real/game/g.runs"), BROKEN);
    assert_eq!(folder.problems(&workspace), ["link/game/g.runs:1:10 unknown-type"]);
}

#[test]
fn bundled_files_are_written_on_request_and_open_as_themselves() {
    let folder = Folder::new(&[]);
    let mut workspace = folder.open("");
    assert!(!folder.path(".home").exists());
    workspace.write_bundled().unwrap();
    workspace.write_bundled().unwrap();
    let db = workspace.db();
    let package = runs_analysis::bundled_packages(db).next().unwrap();
    let file = package.files(db)[0];
    let source = file.source(db).clone();
    assert_eq!(fs::read_to_string(&source.path).unwrap(), *source.text);
    assert!(source.path.metadata().unwrap().permissions().readonly());

    workspace.set_overlay(&source.path, BROKEN);
    assert_eq!(workspace.open(&source.path).unwrap(), package);
    assert_eq!(workspace.file(&source.path), Some(file));
    assert_eq!(*file.source(workspace.db()), source);
    assert_eq!(folder.problems(&workspace), [""; 0]);
}
