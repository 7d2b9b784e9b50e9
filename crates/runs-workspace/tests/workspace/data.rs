//! The files that `source:` lines name.

use crate::{Folder, MANIFEST};

fn naming(path: &str) -> String {
    format!("const LEVEL: int[2]\n  source: \"{path}\"\n")
}

#[test]
fn only_a_file_inside_the_package_is_read() {
    let folder = Folder::new(&[
        ("secret.json", "[1, 2]"),
        ("game/runs.toml", MANIFEST),
        ("game/data/level.json", "\u{feff}[1,\r\n\r\n2]"),
    ]);
    std::fs::File::create(folder.path("game/huge.json")).unwrap().set_len(17 << 20).unwrap();
    let absolute = folder.path("secret.json").display().to_string().replace('\\', "/");
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut cases = vec![
        ("data/level.json", None),
        ("./data/../data/level.json", None),
        ("../secret.json", Some("stay inside it")),
        ("../game/data/level.json", Some("stay inside it")),
        (&absolute, Some("stay inside it")),
        ("data", Some("not a regular file")),
        ("huge.json", Some("larger than 16 MiB")),
        ("gone.json", Some("cannot be read")),
    ];
    #[cfg(unix)]
    {
        folder.link("game/out.json", "secret.json");
        folder.link("game/up", "");
        folder.link("game/in.json", "game/data/level.json");
        let out = Some("leads out of the package");
        cases.extend([("out.json", out), ("up/secret.json", out), ("in.json", None)]);
    }
    for (path, refusal) in cases {
        folder.write("game/src/a.runs", naming(path));
        match (&folder.open("game").diagnostics()[..], refusal) {
            ([], None) => {}
            ([only], Some(why)) if only.message.contains(why) => {}
            (found, _) => panic!("{path}: {found:#?}"),
        }
    }
}

#[test]
fn data_follows_edits_to_the_source_the_file_and_its_overlay() {
    let folder = Folder::new(&[("a.runs", ""), ("level.json", "[1]")]);
    let mut workspace = folder.open("a.runs");
    let misfit = ["level.json:1:1 bad-data"];
    workspace.set_overlay(&folder.path("a.runs"), &naming("level.json"));
    assert_eq!(folder.problems(&workspace), misfit);
    folder.write("level.json", "[1, 2]");
    assert!(workspace.refresh());
    assert_eq!(folder.problems(&workspace), [""; 0]);
    workspace.set_overlay(&folder.path("level.json"), "[");
    assert_eq!(folder.problems(&workspace), misfit);
    workspace.close(&folder.path("level.json"));
    assert_eq!(folder.problems(&workspace), [""; 0]);
}

#[test]
fn a_package_that_read_too_much_recovers_when_its_data_shrinks() {
    let padded = |bytes| " ".repeat(bytes) + "[1, 2]";
    let constant = |i| naming("level.json").replace("LEVEL", &format!("LEVEL_{i}"));
    let source: String = (0..300).map(constant).collect();
    let folder = Folder::new(&[("a.runs", &source), ("level.json", &padded(1 << 20))]);
    let mut workspace = folder.open("a.runs");
    assert!(folder.problems(&workspace)[0].ends_with("limit-exceeded"));
    // Still large enough to count against the package.
    workspace.set_overlay(&folder.path("level.json"), &padded(1000));
    assert_eq!(folder.problems(&workspace), [""; 0]);
}

#[test]
fn a_table_may_be_in_any_encoding_that_spreadsheets_save() {
    let text = "name\r\nZo\u{eb} \u{20ac}\r\n";
    let utf16 = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let little_endian = Vec::from_iter(utf16().flat_map(u16::to_le_bytes));
    let cases = [
        (format!("\u{feff}{text}").into_bytes(), Some(text)),
        (b"name\r\nZo\xeb \x80\r\n".into(), Some(text)),
        (utf16().flat_map(u16::to_be_bytes).collect(), Some(text)),
        (little_endian[2..].into(), None),
        (little_endian[..9].into(), None),
        (little_endian, Some(text)),
    ];
    let folder = Folder::new(&[("a.runs", &naming("a.CSV"))]);
    for (bytes, expected) in cases {
        folder.write("a.CSV", &bytes);
        let workspace = folder.open("");
        let data = workspace.packages().next().unwrap().package.data(workspace.db());
        assert_eq!(data["a.CSV"].as_deref().ok(), expected, "{bytes:?}");
    }
}
