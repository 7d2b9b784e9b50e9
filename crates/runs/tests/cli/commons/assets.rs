//! Images, samples and other binary files, from publishing to vendoring.

use std::collections::BTreeMap;

use super::*;
use crate::assets::{GALLERY, gallery_state, sample};

fn gallery() -> Author {
    let author = Author::new("gallery", &[]);
    GALLERY.iter().for_each(|path| author.project.write(path, sample(path)));
    author
}

/// The sample's WAV file, with this much noise as its sound.
fn noise(bytes: u32) -> Vec<u8> {
    let mut sound = vec![0; bytes as usize];
    fastrand::Rng::with_seed(bytes.into()).fill(&mut sound);
    [&sample("sound/c#4.wav")[..40], &bytes.to_le_bytes(), &sound].concat()
}

fn contents(relay: &MockRelay) -> Vec<Json> {
    let state = relay.state();
    let releases = state.events.iter().filter(|event| event.kind == RELEASE_KIND);
    releases.map(|event| event.content.parse().unwrap()).collect()
}

#[test]
fn every_byte_survives_fetching_vendoring_and_forking() {
    let author = gallery();
    let mut files = BTreeMap::from(GALLERY.map(|path| (path, sample(path))));
    files.insert("sound/c#4.wav", noise(150_000));
    files.insert("README.txt", b"Caf\xe9\r\n".into());
    files.iter().for_each(|(path, bytes)| author.project.write(path, bytes));
    author.project.write("art/unused.png", sample("art/hero.png"));
    let test = json!({"ticks": 2, "expected_state": gallery_state()});
    author.project.write("tests/two.json", test.to_string());
    let relay = LocalRelay::start(&author.project);
    let nevent = author.publish(&relay.url);
    assert_eq!(author.publish(&relay.url), nevent);
    let is_whole = |folder: &Path| {
        files.iter().all(|(path, bytes)| fs::read(folder.join(path)).unwrap() == *bytes)
            && !folder.join("art/unused.png").exists()
    };

    let player = Author::new("game", &[]);
    player.append("[game]\ntick = \"gallery:tick\"");
    player.ok(&["add", &nevent]);
    player.ok(&["fork", &nevent, "../moon", "--prefix", "moon"]);
    assert!(is_whole(&player.project.root.join("../moon")));
    player.ok(&["test", "../moon"]);

    player.ok(&["vendor"]);
    player.clear_cache();
    drop(relay);
    let id = runs_release::read_nevent(&nevent).unwrap().event_id.to_hex();
    let vendored = player.project.root.join("vendor").join(id).join("gallery-1.0.0");
    assert!(is_whole(&vendored));
    assert_eq!(player.run(&["run", "--ticks", "2"]).json(0)["state"], gallery_state());

    fs::remove_file(vendored.join("art/hero.png")).unwrap();
    fs::write(vendored.join("art/hero.png"), sample("art/foe.png")).unwrap();
    assert_has(&player.problems()[0], &["`art/hero.png` is not what its author signed"]);
    assert_has(&player.ok(&["fetch"]).stderr, &["`hero.png` had been changed or added"]);
    assert!(is_whole(&vendored));
}

#[test]
fn whatever_a_source_reaches_is_watched_and_published() {
    let source = "\
record card
  name: string
  art: view:image

network tick
  state:
    ground: string[1][2]
      source: \"maps/cave.tmx#ground\"
    costs: int[1]
      source: \"costs.csv#Co\u{fb}t\"
    cards: card[1]
      source: \"data/cards.tsv\"
";
    let map = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1" source="../cave.tsx"/>
        <tileset firstgid="9" source="../../elsewhere.tsx"/>
        <layer name="ground" width="2" height="1"><data encoding="csv">0,1</data></layer>
    </map>"#;
    let tileset = r#"<tileset><image source="private.png"/><tile id="0" type="mud"/></tileset>"#;
    let cards = "\u{feff}Name\tArt\r\nZo\u{eb}\tfoe.png\r\n".encode_utf16();
    let files = [
        ("game.runs", source.into()),
        ("maps/cave.tmx", map.into()),
        ("cave.tsx", tileset.replace("mud", "rock").into()),
        ("costs.csv", b"Nom;Co\xfbt\r\n\xe9p\xe9e;3\r\n".into()),
        ("data/cards.tsv", Vec::from_iter(cards.flat_map(u16::to_le_bytes))),
        ("data/foe.png", sample("art/foe.png")),
    ];
    let author = Author::new("cave", &[]);
    files.iter().for_each(|(path, bytes)| author.project.write(path, bytes));
    author.project.write("cave.tsx", tileset);
    author.project.write("private.png", sample("art/hero.png"));
    author.project.write("elsewhere.tsx", tileset);
    let mut game = author.project.start(&["run", "--stdio", "--watch"]);
    game.receive();
    author.project.edit("cave.tsx", "mud", "rock");
    assert_eq!(game.receive()["event"], "reloaded");

    let relay = LocalRelay::start(&author.project);
    let nevent = author.publish(&relay.url);
    let player = Author::new("game", &[]);
    player.append("[game]\ntick = \"cave:tick\"");
    player.ok(&["add", &nevent]);
    let cards = json!([{"name": "Zo\u{eb}", "art": "cave:data/foe.png"}]);
    assert_eq!(
        player.run(&["run", "--ticks", "0"]).json(0)["state"],
        json!({"ground": [["", "rock"]], "costs": [3], "cards": cards})
    );
    player.ok(&["fork", &nevent, "../copy"]);
    let copy = player.project.root.join("../copy");
    assert!(files.iter().all(|(path, bytes)| fs::read(copy.join(path)).unwrap() == *bytes));
    assert!(!copy.join("private.png").exists() && !copy.join("elsewhere.tsx").exists());
}

#[test]
fn parts_fit_the_relay_and_only_a_changed_asset_is_sent_again() {
    let limitation = json!({ "max_content_length": 8195, "max_event_tags": 10 });
    let relay = MockRelay::start(Behavior { limitation, ..Behavior::default() });
    let author = gallery();
    author.project.write("sound/c#4.wav", noise(100_000));
    author.publish(&relay.url);
    assert!(
        relay.state().received.iter().all(|it| it.content.len() <= 8195 && it.tags.len() <= 10)
    );
    let mut binary = GALLERY[2..].to_vec();
    binary.sort();
    assert_eq!(
        [&contents(&relay)[0]["format"], &contents(&relay)[0]["binary"]],
        [&json!(2), &json!(binary)]
    );

    author.project.write("art/hero.png", [sample("art/hero.png"), vec![0]].concat());
    author.run(&["publish", "--relay", &relay.url]).refused(1, "`art/hero.png` differs");
    author.project.edit("runs.toml", "1.0.0", "1.0.1");
    relay.take_kinds();
    let nevent = author.publish(&relay.url);
    assert_eq!(relay.take_kinds(), [2871, 2872, 38717]);
    author.ok(&["fork", &nevent, "../copy"]);
    assert!(fs::read(author.project.root.join("../copy/sound/c#4.wav")).unwrap() == noise(100_000));
}

#[test]
fn a_release_of_text_alone_stays_in_format_1() {
    let relay = MockRelay::start(Behavior::default());
    Author::new("physics", &[("motion.runs", MOTION)]).publish(&relay.url);
    let [release] = &contents(&relay)[..] else { panic!("one was published") };
    assert_eq!((&release["format"], release.get("binary")), (&json!(1), None));
}

#[test]
fn too_much_or_an_ignored_asset_is_refused_before_anything_is_sent() {
    let (author, relay) = (gallery(), MockRelay::start(Behavior::default()));
    author.project.write(".gitignore", "foe.png\n");
    author.run(&["publish", "--relay", &relay.url]).refused(1, "a file that git ignores");
    author.project.write(".gitignore", "");
    let mut long = noise(0);
    long[40..].copy_from_slice(&u32::MAX.to_le_bytes());
    // In stereo, so that it lasts less than ten minutes.
    long[22] = 2;
    long.resize(16 << 20, 0);
    author.project.write("sound/c#4.wav", long);
    let reason = "the limit is 16 MiB\n  the largest is `sound/c#4.wav`";
    author.run(&["publish", "--relay", &relay.url]).refused(1, reason);
    assert_eq!(relay.state().connections, 0);
}

#[test]
fn a_fetched_release_is_checked_as_a_folder_is() {
    let (keys, relay) = (Keys::generate(), MockRelay::start(Behavior::default()));
    let source = "const A: view:image\n  source: \"a.png\"\n";
    let add = |source: &str, image: &str, binary: &[&str]| {
        let (files, more) =
            ([("a.runs", source), ("a.png", image)], json!({ "format": 2, "binary": binary }));
        let release = TestRelease::with_files(&keys, "art", "1.0.0", &files, more);
        relay.add_release(&release);
        let player = Author::new("game", &[]);
        (player.run(&["add", &release.nevent(), "--relay", &relay.url]), player)
    };
    add(source, "iVBORw0KGg", &["a.png"]).0.refused(1, "`a.png` is not in base64");
    add(source, "", &["b.png"]).0.refused(1, "`b.png` is listed as binary, but is no file");
    let (_, player) = add(source, "iVBORw0KGgo=", &["a.png"]);
    assert_has(&player.problems()[0], &["`a.png` cannot be read: it is cut off after 8 bytes"]);
    let (_, player) = add("/w==", "", &["a.runs"]);
    assert_has(&player.problems()[0], &["`a.runs` cannot be read: it is not saved as UTF-8"]);
}

#[test]
fn a_relay_is_asked_for_few_binary_parts_at_a_time() {
    let keys = Keys::generate();
    let texts = Vec::from_iter((0..450).map(|n| (format!("{n}.bin"), format!("{n:04}"))));
    let files = Vec::from_iter(texts.iter().map(|(path, text)| (&**path, &**text)));
    let more = json!({ "format": 2, "binary": Vec::from_iter(files.iter().map(|it| it.0)) });
    let release = TestRelease::with_files(&keys, "art", "1.0.0", &files, more);
    let has_few_open: fn(&mock::State) -> bool = |state| {
        let open = state.requests[state.closed..].iter().flat_map(|it| &it.ids).flatten().count();
        assert!(open <= 400, "{open} events were asked for at once");
        false
    };
    let relay =
        relay_with(&[&release], Behavior { buffers: Some(has_few_open), ..Behavior::default() });
    let player = Author::new("game", &[]);
    player.use_relays(&[&relay.url], LONG_TIMEOUT);
    player.ok(&["add", &release.nevent()]);
}
