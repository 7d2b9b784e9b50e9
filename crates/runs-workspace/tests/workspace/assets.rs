//! Images and samples: which files are sound, and what a host is given.

use std::fs;
use std::path::Path;

use runs_workspace::{Assets, Workspace};

use crate::{Folder, MANIFEST, manifest};

fn sample(path: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/formats/gallery");
    fs::read(folder.join(path)).unwrap()
}

fn naming(path: &str) -> String {
    let ty = if path.to_lowercase().ends_with(".png") { "image" } else { "sample" };
    format!("const IT: view:{ty}\n  source: \"{path}\"\n")
}

fn assets(workspace: &Workspace) -> Assets {
    workspace.assets(workspace.packages().next().unwrap().package).unwrap()
}

/// A workspace with one asset, whose file can be replaced.
struct OneAsset {
    folder: Folder,
    workspace: Workspace,
    name: &'static str,
}

impl OneAsset {
    fn new(name: &'static str) -> OneAsset {
        let folder = Folder::new(&[("a.runs", &naming(name))]);
        OneAsset { workspace: folder.open(""), folder, name }
    }

    /// The media type of these bytes, or the error that they get.
    fn check(&mut self, bytes: &[u8]) -> Result<&'static str, String> {
        self.folder.write(self.name, bytes);
        self.workspace.refresh();
        match (&self.workspace.diagnostics()[..], assets(&self.workspace).first_key_value()) {
            ([], Some((_, asset))) if *asset.bytes == *bytes => Ok(asset.media_type),
            ([only], None) if only.message.contains(self.name) => Err(only.message.clone()),
            other => panic!("{other:#?}"),
        }
    }

    #[track_caller]
    fn refuses(&mut self, bytes: &[u8], reason: &str) {
        let outcome = self.check(bytes);
        assert!(outcome.as_ref().is_err_and(|it| it.contains(reason)), "{reason}: {outcome:?}");
    }
}

fn with(bytes: &[u8], at: usize, new: &[u8]) -> Vec<u8> {
    [&bytes[..at], new, &bytes[at + new.len()..]].concat()
}

fn png_header(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    png::Encoder::new(&mut bytes, width, height).write_header().unwrap();
    bytes
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    for (name, path, media_type) in [
        ("a.PNG", "art/hero.png", "image/png"),
        ("a.wav", "sound/c#4.wav", "audio/wav"),
        ("a.ogg", "sound/tune.ogg", "audio/ogg"),
        ("a.opus", "sound/cry.opus", "audio/ogg"),
    ] {
        let (mut it, bytes) = (OneAsset::new(name), sample(path));
        assert_eq!(it.check(&bytes), Ok(media_type));
        let pages = (12..bytes.len()).filter(|&at| bytes[at..].starts_with(b"OggS"));
        let lengths = (12..bytes.len()).step_by(bytes.len() / 30).chain([bytes.len() - 1]);
        for length in lengths.chain(pages) {
            it.refuses(&bytes[..length], &format!("it is cut off after {length} bytes"));
        }
        it.refuses(b"", "it is empty");
    }
}

#[test]
fn a_bad_image_is_told_apart() {
    let (mut it, hero) = (OneAsset::new("a.png"), sample("art/hero.png"));
    it.refuses(&with(&hero, 50, &[!hero[50]]), "it is damaged before byte");
    it.refuses(&png_header(4097, 1), "it is 4097 by 1 pixels, and the limit is 4096 by 4096");
    it.refuses(&png_header(1 << 30, 1 << 30), "1073741824 by 1073741824 pixels");
    it.refuses(&png_header(4096, 4096), "it is damaged before byte");
    it.refuses(b"\xff\xd8\xff\xe0", "it is JPEG, not PNG");
    it.refuses(&sample("sound/tune.ogg"), "it is Ogg, not PNG");
    it.refuses(b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer");
    it.refuses(b"<html>", "it is not PNG");
    it.refuses(&vec![0; 17 << 20], "larger than 16 MiB");
}

#[test]
fn a_bad_sample_is_told_apart() {
    let (mut it, wav) = (OneAsset::new("a.wav"), sample("sound/c#4.wav"));
    let with_odd_chunk = [&wav[..12], b"JUNK\x01\0\0\0x\0", &wav[12..]].concat();
    assert_eq!(it.check(&with_odd_chunk), Ok("audio/wav"));
    let piped = with(&wav, 40, &[0xff; 4]);
    assert_eq!(it.check(&piped), Ok("audio/wav"));
    it.refuses(&with(&wav, 20, &[2]), "export it as 16-bit PCM");
    it.refuses(&with(&wav, 22, &[0]), "no channels");
    it.refuses(&with(&wav, 24, &[0; 4]), "its sample rate is 0 Hz");
    it.refuses(&with(&wav, 40, &[0; 4]), "it holds no sound");
    it.refuses(&with(&wav, 12, b"junk"), "it has no format before byte 36");
    it.refuses(&[piped, vec![0; 601 * 8000 * 2]].concat(), "the limit is 10 minutes");
    it.refuses(&with(&wav, 0, b"RF64"), "it is RF64, not WAV or Ogg");
    it.refuses(b"ID3\x04", "it is MP3, not WAV or Ogg");
    let ogg = sample("sound/tune.ogg");
    it.refuses(&with(&ogg, 200, &[!ogg[200]]), "it is damaged in the page at byte 58");
}

#[test]
fn repainting_reaches_the_host_and_not_the_analyzer() {
    let folder = Folder::new(&[("runs.toml", MANIFEST), ("a.runs", &naming("./art/../a.png"))]);
    fs::create_dir(folder.path("art")).unwrap();
    folder.write("a.png", sample("art/hero.png"));
    let mut workspace = folder.open("");
    let revision = |workspace: &Workspace| salsa::plumbing::current_revision(workspace.db());
    let (before, old) = (revision(&workspace), assets(&workspace));
    assert!(!workspace.refresh());
    workspace.set_overlay(&folder.path("a.png"), "an editor took it for text");
    folder.write("a.png", sample("art/foe.png"));
    assert!(workspace.refresh());
    let new = &assets(&workspace)["game:a.png"];
    assert!(*new.bytes == sample("art/foe.png") && new.digest != old["game:a.png"].digest);
    assert_eq!(revision(&workspace), before);
}

#[test]
fn a_string_in_data_is_a_path_only_while_its_type_says_so() {
    let card = |ty| format!("record card\n  art: {ty}\n");
    let folder = Folder::new(&[
        ("game/runs.toml", &manifest("game", &[("lib", "../lib")])),
        ("game/a.runs", "const CARDS: lib:card[]\n  source: \"data/cards.json\"\n"),
        ("game/data/cards.json", r#"[{"art": "a.png"}, {"art": "..\\b.png"}, {"art": ""}]"#),
        ("lib/runs.toml", &manifest("lib", &[])),
        ("lib/card.runs", &card("string")),
    ]);
    for path in ["game/data/a.png", "game/b.png", "secret.png"] {
        folder.write(path, sample("art/hero.png"));
    }
    let mut workspace = folder.open("game");
    assert_eq!(assets(&workspace).len(), 0);
    workspace.set_overlay(&folder.path("lib/card.runs"), &card("view:image"));
    assert_eq!(folder.problems(&workspace), [""; 0]);
    assert_eq!(Vec::from_iter(assets(&workspace).keys()), ["game:b.png", "game:data/a.png"]);

    for (path, reason) in [
        ("../../secret.png", "stays inside the package"),
        ("/b.png", "stays inside the package"),
        ("game:b.png", "stays inside the package"),
        ("gone.png", "`data/gone.png` cannot be read"),
        ("a.jpg", "needs a `.png` file"),
    ] {
        let cards = format!(r#"[{{}}, {{"art": "{path}"}}]"#);
        workspace.set_overlay(&folder.path("game/data/cards.json"), &cards);
        let [only] = &workspace.diagnostics()[..] else { panic!("{path} has one error") };
        assert!(only.message.contains("`[1].art`") && only.message.contains(reason), "{only:#?}");
        assert_eq!(assets(&workspace).len(), 0);
    }
}

#[test]
fn dependencies_have_their_own_handles_unless_they_share_a_prefix() {
    let folder = Folder::new(&[
        ("game/runs.toml", &manifest("game", &[("one", "../one"), ("two", "../two")])),
        ("one/runs.toml", &manifest("art", &[])),
        ("two/runs.toml", &manifest("art", &[])),
    ]);
    for package in ["game", "one", "two"] {
        folder.write(&format!("{package}/a.runs"), naming("a.png"));
        folder.write(&format!("{package}/a.png"), sample("art/hero.png"));
    }
    let mut workspace = folder.open("game");
    assert_eq!(Vec::from_iter(assets(&workspace).keys()), ["art:a.png", "game:a.png"]);
    folder.write("two/a.png", sample("art/foe.png"));
    workspace.refresh();
    assert_eq!(folder.problems(&workspace), ["game/runs.toml:1:1 bad-manifest"]);
    assert!(workspace.diagnostics()[0].message.contains("the handle `art:a.png`"));
}
