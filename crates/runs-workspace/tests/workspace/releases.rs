//! Fetched dependencies: a plain `Workspace::new` verifies them, and repairs them with no relay.

use std::fs;
use std::path::{Path, PathBuf};

use nostr::{EventBuilder, Keys};
use runs_release::{FILE_KIND, Lock, RELEASE_KIND, Release, Store, VerifiedPackage, npub};
use serde_json::{Value as Json, json};

use crate::{Folder, MANIFEST};

const SOURCE: &str = "const A = 1\n";

/// Signs a release whose only file is `a.runs`, puts it in the cache, and pins it in the lock.
/// Returns the release and the folder of its files.
fn install(folder: &Folder, prefix: &str, dependencies: Json) -> (Release, PathBuf) {
    let keys = Keys::generate();
    let file = EventBuilder::new(FILE_KIND, SOURCE).sign_with_keys(&keys).unwrap();
    let contents = json!({
        "format": 1,
        "umbrella": prefix,
        "version": "1.0.0",
        "files": { "a.runs": [file.id] },
        "dependencies": dependencies,
    });
    let event = EventBuilder::new(RELEASE_KIND, contents.to_string()).sign_with_keys(&keys);
    let release = Release::read(event.unwrap()).unwrap();
    let package =
        VerifiedPackage::assemble(release.clone().into(), &[(file.id, file)].into()).unwrap();
    let installed = Store::new(&folder.path(".home"), None).install(&package).unwrap();
    let mut lock = Lock::read(&folder.root).unwrap();
    lock.releases.insert(release.pin().package.clone(), release.pin().clone());
    lock.write(&folder.root).unwrap();
    (release, installed.folder)
}

fn depend_on(folder: &Folder, release: &Release) {
    let package = &release.pin().package;
    let (prefix, author) = (&package.prefix, npub(&package.author));
    let line = format!("{prefix} = {{ author = \"{author}\", version = \"1\" }}");
    folder.write("runs.toml", format!("{MANIFEST}[dependencies]\n{line}\n"));
    folder.write("game.runs", format!("const B = {prefix}:A\n"));
}

/// Replaces a read-only file.
fn overwrite(path: &Path, text: &str) {
    fs::remove_file(path).unwrap();
    fs::write(path, text).unwrap();
}

/// Anyone can compute the id of an event that names another author, and put that id in a lock.
#[test]
fn a_release_with_the_right_id_and_a_wrong_signature_is_refused() {
    let folder = Folder::new(&[]);
    let (release, files) = install(&folder, "lib", json!({}));
    depend_on(&folder, &release);
    assert_eq!(folder.problems(&folder.open("")), [""; 0]);

    let other = EventBuilder::text_note("").sign_with_keys(&Keys::generate()).unwrap();
    let events = files.with_file_name("events.json");
    let text = fs::read_to_string(&events).unwrap();
    overwrite(&events, &text.replace(&release.event().sig.to_string(), &other.sig.to_string()));
    let workspace = folder.open("");
    assert_eq!(folder.problems(&workspace), ["runs.toml:4:7 missing-dependency"]);
    assert!(workspace.diagnostics()[0].message.ends_with("its id or its signature is wrong"));
}

#[test]
fn one_repair_restores_a_damaged_release_behind_another() {
    let folder = Folder::new(&[]);
    let (inner, inner_files) = install(&folder, "inner", json!({}));
    let (outer, outer_files) = install(&folder, "outer", json!({ "inner": inner.pin().id }));
    depend_on(&folder, &outer);
    overwrite(&inner_files.join("a.runs"), "");
    overwrite(&outer_files.join("a.runs"), "");
    let mut workspace = folder.open("");
    assert_eq!(workspace.repair().unwrap().restored, [outer_files, inner_files]);
    assert_eq!(folder.problems(&workspace), [""; 0]);
}

#[test]
fn a_repair_keeps_hidden_files_that_were_added() {
    let folder = Folder::new(&[]);
    let (release, files) = install(&folder, "lib", json!({}));
    depend_on(&folder, &release);
    overwrite(&files.join("a.runs"), "");
    fs::create_dir(files.join(".patches")).unwrap();
    fs::write(files.join(".patches/fix.diff"), "mine").unwrap();
    fs::write(files.join(".DS_Store"), "Finder's").unwrap();
    let rescued = folder.open("").repair().unwrap().rescued;
    let kept = rescued.iter().map(|file| fs::read_to_string(&file.copy).unwrap());
    assert_eq!(Vec::from_iter(kept), ["mine"]);
    assert_eq!(fs::read_to_string(files.join("a.runs")).unwrap(), SOURCE);
}
