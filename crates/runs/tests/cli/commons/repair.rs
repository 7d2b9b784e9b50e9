//! Detecting and repairing damage to the copies of releases and bundled packages, while they are in
//! use.

use super::*;
use crate::support::lsp::{Lsp, path, uri};

const GAME: &str = "\
network tick
  state:
    one: physics:body
  phases:
    - processor: physics:drift(one)
const UP = math:normalize_vec2({ x = 0.0, y = 2.0 })
";

/// A player who has fetched `physics`, and the folder of its files.
fn setup(is_vendored: bool) -> (Author, MockRelay, PathBuf) {
    let files = [("src/motion.runs", MOTION)];
    let physics = TestRelease::with_files(&Keys::generate(), "physics", "1.0.0", &files, json!({}));
    let relay = relay_with(&[&physics], Behavior::default());
    let player = Author::new("game", &[("game.runs", GAME)]);
    player.use_relays(&[&relay.url], LONG_TIMEOUT);
    player.ok(&["add", &physics.nevent()]);
    let mut entry = player.cached(&physics);
    if is_vendored {
        player.ok(&["vendor"]);
        entry = player.project.root.join("vendor").join(physics.release.id.to_hex());
    }
    (player, relay, entry.join("physics-1.0.0"))
}

fn fetch(lsp: &mut Lsp, should_restore: bool) {
    lsp.send_request("workspace/executeCommand", json!({ "command": "runs.fetchDependencies" }));
    if should_restore {
        assert_has(lsp.expect("window/showMessage")["message"].as_str().unwrap(), &["Restored"]);
    }
}

#[test]
fn an_open_editor_notices_damage_to_a_release_and_its_command_repairs_it() {
    for is_vendored in [false, true] {
        let (player, _relay, folder) = setup(is_vendored);
        let (source, mut lsp) = (folder.join("src/motion.runs"), Lsp::start(&player.project));
        let manifest = uri(&player.project.root.join("runs.toml"));
        lsp.open(&uri(&source), MOTION);
        lsp.at("hover", &uri(&source), 0, 8);
        // Repairing the last needs a relay.
        let damages: [(&dyn Fn(), bool); 4] = [
            (&|| overwrite(&source, ""), true),
            (&|| fs::write(folder.join("src/more.runs"), "").unwrap(), true),
            (&|| fs::remove_file(folder.join("runs.toml")).unwrap(), true),
            (&|| fs::remove_file(folder.with_file_name("events.json")).unwrap(), false),
        ];
        for (damage, has_sound_events) in damages {
            damage();
            lsp.diagnostics(&manifest, &["missing-dependency"]);
            lsp.diagnostics(&uri(&source), &["missing-dependency"]);
            fetch(&mut lsp, has_sound_events);
            lsp.diagnostics(&manifest, &[]);
            lsp.diagnostics(&uri(&source), &[]);
            assert_eq!(fs::read_to_string(&source).unwrap(), MOTION);
            assert_eq!(player.problems(), [""; 0]);
        }
    }
}

#[test]
fn an_open_editor_notices_and_repairs_a_damaged_bundled_source() {
    let (player, _relay, _) = setup(false);
    let (game, mut lsp) =
        (uri(&player.project.root.join("game.runs")), Lsp::start(&player.project));
    lsp.open(&game, GAME);
    let source = path(&lsp.at("definition", &game, 5, 20)[0]["uri"]);
    let text = fs::read_to_string(&source).unwrap();
    overwrite(&source, "wwww");
    lsp.diagnostics(&uri(&source), &["missing-dependency"]);
    fetch(&mut lsp, true);
    lsp.diagnostics(&uri(&source), &[]);
    assert_eq!(fs::read_to_string(&source).unwrap(), text);
    assert_eq!(fs::read_to_string(source.with_added_extension("~1~")).unwrap(), "wwww");

    fs::remove_file(&source).unwrap();
    lsp.diagnostics(&uri(&source), &["missing-dependency"]);
    assert_has(&player.ok(&["fetch"]).stderr, &["Restored"]);
    lsp.diagnostics(&uri(&source), &[]);
    assert_eq!(fs::read_to_string(&source).unwrap(), text);
}

#[test]
fn an_edited_bundled_source_is_kept_when_it_is_restored() {
    let player = Author::new("game", &[("game.runs", GAME)]);
    let (game, mut lsp) =
        (uri(&player.project.root.join("game.runs")), Lsp::start(&player.project));
    lsp.open(&game, GAME);
    let source = path(&lsp.at("definition", &game, 5, 20)[0]["uri"]);
    drop(lsp);
    let (text, backups) = (fs::read(&source).unwrap(), ["~1~", "~2~"]);
    let [first, second] = backups.map(|number| source.with_added_extension(number));

    overwrite(&source, "# One patch\n");
    let warning = Lsp::start(&player.project).expect("window/showMessage");
    assert_has(warning["message"].as_str().unwrap(), &["is kept as", first.to_str().unwrap()]);
    overwrite(&source, "# Another\n");
    assert_has(&player.ok(&["fetch"]).stderr, &["is kept as", second.to_str().unwrap()]);

    let kept = [first, second].map(|backup| fs::read_to_string(backup).unwrap());
    assert_eq!(kept, ["# One patch\n", "# Another\n"]);
    assert_eq!(fs::read(&source).unwrap(), text);
}

#[test]
fn a_watching_run_reports_damage_and_reloads_once_it_is_repaired() {
    let (player, _relay, folder) = setup(false);
    let mut game = player.project.start(&["run", "--stdio", "--watch"]);
    assert_eq!(game.receive()["event"], "ready");
    overwrite(&folder.join("src/motion.runs"), "wwww");
    assert_has(&game.receive_line(), &["missing-dependency", "is not what its author signed"]);
    player.ok(&["fetch"]);
    while game.receive()["event"] != "reloaded" {}
}

#[test]
fn what_was_changed_or_added_in_a_copy_is_kept_when_the_copy_goes() {
    let (player, _relay, folder) = setup(true);
    let kept = |outcome: Outcome| {
        let paths = outcome.stderr.lines().filter_map(|line| line.split_once("is kept as `"));
        let read =
            |(_, path): (&str, &str)| fs::read_to_string(path.trim_end_matches('`')).unwrap();
        Vec::from_iter(paths.map(read))
    };
    overwrite(&folder.join("src/motion.runs"), "# A patch\n");
    assert_eq!(kept(player.ok(&["fetch"])), ["# A patch\n"]);
    assert!(folder.with_file_name(".gitattributes").exists());

    fs::write(folder.join("notes.txt"), "mine").unwrap();
    player.project.edit("runs.toml", "physics =", "# physics =");
    assert_eq!(kept(player.ok(&["vendor"])), ["mine"]);
    assert!(!folder.exists());
}

#[test]
fn formatting_leaves_a_release_alone() {
    let files = [("a.runs", "const   A=1\n")];
    let physics = TestRelease::with_files(&Keys::generate(), "physics", "1.0.0", &files, json!({}));
    let (relay, player) = (relay_with(&[&physics], Behavior::default()), Author::new("game", &[]));
    player.ok(&["add", &physics.nevent(), "--relay", &relay.url]);
    player.ok(&["vendor"]);
    player.ok(&["fmt", ".."]);
    assert_eq!(player.problems(), [""; 0]);
}
