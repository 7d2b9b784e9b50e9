//! Which releases `add`, `fetch` and `update` choose, and how many round trips that takes.

use super::*;

fn player_of(relay: &MockRelay, dependencies: &[String]) -> Author {
    let player = Author::player();
    player.use_relays(&[&relay.url], LONG_TIMEOUT);
    player.append(&format!("[dependencies]\n{}", dependencies.join("\n")));
    player
}

fn exact(key: &str, release: &TestRelease) -> String {
    format!("{key} = \"{}\"", release.nevent())
}

fn locked(player: &Author) -> Vec<String> {
    let lock = runs_release::Lock::read(&player.project.root).unwrap();
    lock.releases.values().map(ToString::to_string).collect()
}

#[test]
fn a_lock_holds_until_it_is_updated() {
    let keys = Keys::generate();
    let [old, first, newer, breaking, beta] = ["1.1.0", "1.2.0", "1.10.0", "2.0.0", "1.11.0-beta"]
        .map(|it| TestRelease::physics(&keys, it));
    let impostor = TestRelease::physics(&Keys::generate(), "1.99.0");
    let relay = relay_with(&[&old, &first, &impostor], Behavior::default());
    let player = player_of(&relay, &[range("physics", &keys, "1.1")]);
    player.run(&["fetch", "--locked"]).refused(1, "`--locked` was given");
    player.ok(&["fetch"]);
    assert_eq!(player.physics_version(), "1.2.0");

    [&newer, &breaking, &beta].into_iter().for_each(|release| relay.add_release(release));
    player.clear_cache();
    player.ok(&["fetch", "--locked"]);
    assert_eq!(player.physics_version(), "1.2.0");
    player.run(&["update", "fisics"]).refused(1, "is called `fisics`");
    assert_has(&player.ok(&["update", "physics"]).stderr, &["physics 1.2.0 -> 1.10.0"]);
    assert_eq!(player.physics_version(), "1.10.0");

    let forgetful = relay_with(&[&old], Behavior::default());
    player.use_relays(&[&forgetful.url], LONG_TIMEOUT);
    player.ok(&["update"]);
    assert_eq!(player.physics_version(), "1.10.0");

    player.project.edit("runs.toml", "\"1.1\"", "\"=1.1.0\"");
    assert_eq!(player.problems(), ["runs.toml missing-dependency: `physics` has not been fetched"]);
    player.ok(&["fetch"]);
    assert_eq!(player.physics_version(), "1.1.0");
}

#[test]
fn a_build_has_one_release_of_each_package() {
    let keys = Keys::generate();
    let [low, high, newest] = ["1.0.0", "1.3.0", "1.5.0"].map(|it| TestRelease::physics(&keys, it));
    let (combat, racing) = (
        TestRelease::using("combat", &low, Some("^1")),
        TestRelease::using("racing", &high, Some("^1.2")),
    );
    let relay = relay_with(&[&low, &high, &newest, &combat, &racing], Behavior::default());
    let player = player_of(&relay, &[exact("combat", &combat), exact("racing", &racing)]);
    player.ok(&["fetch"]);
    assert_eq!(locked(&player), ["combat 1.0.0", "physics 1.3.0", "racing 1.0.0"]);
    assert_eq!(player.problems().len(), 1, "a dependency's dependency is not ours to name");
    player.ok(&["update"]);
    assert_eq!(locked(&player)[1], "physics 1.5.0");

    player.ok(&["add", &high.nevent()]);
    assert_eq!(player.physics_version(), "1.3.0");
    assert_has(&player.ok(&["check"]).stderr, &["Checked 4 files"]);
    player.project.edit("runs.toml", &exact("racing", &racing), "");
    assert_has(&player.ok(&["fetch"]).stderr, &["Removed racing 1.0.0"]);
}

#[test]
fn a_conflict_says_who_asked_for_what_and_changes_nothing() {
    let keys = Keys::generate();
    let [one, two] = ["1.0.0", "2.0.0"].map(|it| TestRelease::physics(&keys, it));
    let (combat, pinned) =
        (TestRelease::using("combat", &one, Some("^1")), TestRelease::using("pinned", &one, None));
    let arena = TestRelease::using("arena", &combat, None);
    let relay = relay_with(&[&one, &two, &combat, &arena, &pinned], Behavior::default());
    let player = player_of(&relay, &[range("physics", &keys, "2")]);
    player.ok(&["fetch"]);
    let files = || ["runs.toml", "runs.lock"].map(|path| player.project.read(path));
    let before = files();

    let outcome = player.run(&["add", &arena.nevent()]);
    outcome.refused(1, "no one release of npub1");
    let asked = [
        "game asks for ^2",
        "game -> arena 1.0.0 -> combat 1.0.0 asks for ^1",
        "have 1.0.0, 2.0.0",
    ];
    assert_has(&outcome.stderr, &asked);
    player
        .run(&["add", &pinned.nevent()])
        .refused(1, "game -> pinned 1.0.0 asks for exactly 1.0.0");
    assert_eq!(files(), before);
}

#[test]
fn two_authors_may_share_a_prefix() {
    let [ours, theirs] = ["1.0.0", "7.0.0"].map(|it| TestRelease::physics(&Keys::generate(), it));
    let game = TestRelease::new(&Keys::generate(), "game", "1.0.0", json!({}));
    let relay = relay_with(&[&ours, &theirs, &game], Behavior::default());
    let player = player_of(&relay, &[exact("physics", &ours)]);
    let other = format!("{}/physics", npub(&theirs.release.pubkey));
    let holder = format!("already means {}/physics in game", npub(&ours.release.pubkey));
    player.run(&["add", &other]).refused(1, &holder);
    player.run(&["add", &game.nevent()]).refused(1, "this package's own prefix");
    player.run(&["add", "noise"]).refused(1, "anyone may publish under that prefix");
    player.run(&["add", &other, "--as", "math"]).refused(1, "reserved");
    player.ok(&["add", &other, "--as", "rival"]);
    assert_eq!(player.physics_version(), "1.0.0");
    player.project.edit("game.runs", "physics:", "rival:");
    assert_eq!(player.physics_version(), "7.0.0");
}

#[test]
fn a_version_that_was_signed_twice_is_not_picked_for_us() {
    let keys = Keys::generate();
    let (first, second) = (
        TestRelease::physics(&keys, "1.0.0"),
        TestRelease::new(&keys, "physics", "1.0.0", json!({ "license": "MIT" })),
    );
    let relay = relay_with(&[&first, &second], Behavior::default());
    let outcome = player_of(&relay, &[range("physics", &keys, "1")]).run(&["fetch"]);
    outcome.refused(1, "physics 1.0.0 was published more than once");
    assert_has(&outcome.stderr, &[&first.nevent(), &second.nevent()]);
}

#[test]
fn a_cycle_of_ranges_is_refused() {
    let keys = Keys::generate();
    let first = TestRelease::physics(&keys, "1.0.0");
    let combat = TestRelease::using("combat", &first, Some("^1"));
    let second = TestRelease::new(
        &keys,
        "physics",
        "1.1.0",
        json!({ "dependencies": { "combat": combat.release.id } }),
    );
    let relay = relay_with(&[&first, &combat, &second], Behavior::default());
    let player = player_of(&relay, &[range("physics", &keys, "1")]);
    player.run(&["fetch"]).refused(1, "in a circle: combat -> physics -> combat");
}

#[test]
fn a_path_dependency_takes_its_releases_from_our_lock() {
    let physics = TestRelease::physics(&Keys::generate(), "1.0.0");
    let relay = relay_with(&[&physics], Behavior::default());
    let player = player_of(&relay, &["physics = { path = \"near\" }".into()]);
    let manifest =
        format!("[package]\nprefix = \"near\"\n[dependencies]\n{}", exact("far", &physics));
    player.project.write("near/runs.toml", manifest);
    player.project.write("near/near.runs", "const VERSION: string = far:VERSION\n");
    player.ok(&["fetch"]);
    assert_eq!(player.physics_version(), "1.0.0");
    assert!(!player.project.root.join("near/runs.lock").exists());
}

#[test]
fn adding_keeps_the_manifest_as_it_was_saved() {
    let physics = TestRelease::physics(&Keys::generate(), "1.0.0");
    let (relay, player) = (relay_with(&[&physics], Behavior::default()), Author::player());
    player.use_relays(&[&relay.url], LONG_TIMEOUT);
    let saved = "\u{feff}# Mine\r\n[dependencies]\r\n\r\n[package]\r\nprefix = 'game'  # short\r\n";
    player.project.write("runs.toml", saved);
    player.ok(&["add", &format!("nostr:{}\n", physics.nevent())]);
    let line = format!("s]\r\n{}\r\n", exact("physics", &physics));
    assert_eq!(player.project.read("runs.toml"), saved.replace("s]\r\n", &line));

    let lock = format!("\u{feff}{}", player.project.read("runs.lock").replace('\n', "\r\n"));
    player.project.write("runs.lock", &lock);
    player.ok(&["fetch"]);
    assert_eq!(
        (player.physics_version(), player.project.read("runs.lock")),
        ("1.0.0".into(), lock)
    );
}

#[test]
fn fifty_packages_of_twenty_files_take_a_round_trip_for_each_level() {
    const DEPTH: usize = 5;
    // It answers no request for files until all thousand have been asked for.
    let buffers = |state: &mock::State| {
        let counts = state.requests.iter().map(|it| it.ids.as_ref().unwrap().len());
        (1..1000).contains(&counts.filter(|&count| count > 50).sum::<usize>())
    };
    let relay = MockRelay::start(Behavior { buffers: Some(buffers), ..Behavior::default() });
    let (keys, mut below) = (Keys::generate(), Vec::<(String, TestRelease)>::new());
    for level in 0..DEPTH {
        let dependencies =
            Json::from_iter(below.iter().map(|(key, it)| (key.clone(), json!(it.release.id))));
        let package = |column| {
            let prefix = format!("p{level}_{column}");
            let files = Vec::from_iter(
                (0..20).map(|n| (format!("{n}.runs"), format!("const {prefix}_{n} = 1\n"))),
            );
            let files = Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text)));
            let release = TestRelease::with_files(
                &keys,
                &prefix,
                "1.0.0",
                &files,
                json!({ "dependencies": dependencies }),
            );
            relay.add_release(&release);
            (prefix, release)
        };
        below = (0..10).map(package).collect();
    }
    let player = player_of(&relay, &Vec::from_iter(below.iter().map(|(key, it)| exact(key, it))));
    player.project.write("game.runs", "");
    let asked = || Vec::from_iter(relay.state().requests.drain(..).map(|it| it.ids.unwrap().len()));
    player.ok(&["fetch"]);
    assert_eq!(asked(), [[10; DEPTH], [200; 5]].concat());
    player.clear_cache();
    player.ok(&["fetch"]);
    assert_eq!(asked(), [50, 200, 200, 200, 200, 200], "with a lock, depth costs nothing");
    assert_has(&player.ok(&["check"]).stderr, &["Checked 1001 files"]);
}
