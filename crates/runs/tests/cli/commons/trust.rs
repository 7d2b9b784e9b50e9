//! Relays that forge events, stall or truncate results, and releases that must be refused.

use std::sync::Arc;

use super::mock::Ending;
use super::*;

fn tampering(tamper: fn(&mut Json)) -> Behavior {
    Behavior { tamper: Some(tamper), ..Behavior::default() }
}

fn ending(ending: Ending) -> Behavior {
    Behavior { ending, ..Behavior::default() }
}

/// Each faulty relay, with what the error must say of it.
fn bad_relays(release: &TestRelease) -> Vec<(String, &'static str)> {
    let lie = "forged or not asked for, and does not have it";
    let other = TestRelease::physics(&Keys::generate(), "6.6.6");
    let mocks = [
        (
            relay_with(
                &[release],
                tampering(|it| {
                    it["content"] = it["content"].as_str().unwrap().replace("1.0", "6.6").into()
                }),
            ),
            lie,
        ),
        (relay_with(&[release], tampering(|it| it["sig"] = "ab".repeat(64).into())), lie),
        (relay_with(&[release], tampering(|it| it["kind"] = 1.into())), lie),
        (relay_with(&[release], tampering(|it| *it = json!([]))), lie),
        (relay_with(&[&other], Behavior { ignores_filters: true, ..Behavior::default() }), lie),
        (MockRelay::start(Behavior::default()), "does not have it"),
        (
            MockRelay::start(ending(Ending::Closed("auth-required: who is it"))),
            "refused the request: auth-required: who is it",
        ),
        (MockRelay::start(ending(Ending::HangUp)), "closed the connection"),
    ];
    let unencrypted = MockRelay::start(Behavior::default()).url.replace("ws:", "wss:");
    let unreachable = [MockRelay::dead_url(), unencrypted].map(|url| (url, "could not be reached"));
    mocks.map(|(mock, said)| (mock.url, said)).into_iter().chain(unreachable).collect()
}

#[test]
fn bad_relays_change_nothing_beside_a_good_one_even_if_it_is_the_last_to_answer() {
    let keys = Keys::generate();
    let physics = TestRelease::physics(&keys, "1.0.0");
    for line in [format!("physics = \"{}\"", physics.nevent()), range("physics", &keys, "*")] {
        let (bad, quick) = (bad_relays(&physics), MockRelay::start(Behavior::default()));
        let watched = quick.clone();
        let stalls: mock::Condition = Arc::new(move || watched.state().closed == 0);
        let good =
            relay_with(&[&physics], Behavior { stalls: Some(stalls), ..Behavior::default() });
        let player = Author::player();
        let urls = bad.iter().map(|(url, _)| &**url).chain([&*quick.url, &*good.url]);
        player.use_relays(&Vec::from_iter(urls), LONG_TIMEOUT);
        player.append(&format!("[dependencies]\n{line}"));
        player.ok(&["fetch"]);
        assert_eq!(player.physics_version(), "1.0.0");
    }
}

#[test]
fn a_relay_that_never_answers_is_not_waited_for_once_all_is_here() {
    let physics = TestRelease::physics(&Keys::generate(), "1.0.0");
    let stalled = [Ending::Silence, Ending::Noise].map(|it| MockRelay::start(ending(it)));
    let (good, player) = (relay_with(&[&physics], Behavior::default()), Author::player());
    player.use_relays(&[&stalled[0].url, &stalled[1].url, &good.url], 3600.0);
    player.ok(&["add", &physics.nevent()]);
    assert_eq!(player.physics_version(), "1.0.0");
}

#[test]
fn when_all_relays_fail_each_failure_is_reported() {
    let physics = TestRelease::physics(&Keys::generate(), "1.0.0");
    let (bad, player) = (bad_relays(&physics), Author::player());
    player.use_relays(&Vec::from_iter(bad.iter().map(|(url, _)| &**url)), LONG_TIMEOUT);
    let outcome = player.run(&["add", &physics.nevent()]);
    outcome.refused(2, "cannot be fetched");
    for (url, said) in &bad {
        let line = outcome.stderr.lines().find(|line| line.contains(&format!("{url} ")));
        assert_has(line.unwrap(), &[said]);
    }
    assert!(!player.project.root.join("runs.lock").exists());
}

#[test]
fn silence_is_not_taken_for_an_empty_answer() {
    let stalled = [Ending::Silence, Ending::Noise].map(|it| MockRelay::start(ending(it)));
    let player = Author::player();
    player.use_relays(&[&stalled[0].url, &stalled[1].url], 0.3);
    let outcome = player.run(&["search", "physics"]);
    outcome.refused(2, "nothing can be looked up");
    assert_eq!(outcome.stderr.matches("did not answer within 0.3 s").count(), 2, "{outcome:#?}");
    assert!(!outcome.stderr.contains('\x1b'));
}

#[test]
fn short_pages_and_odd_endings_lose_nothing() {
    let keys = Keys::generate();
    let files =
        Vec::from_iter((0..7).map(|n| (format!("{n}.runs"), format!("const N{n} = {n}\n"))));
    let files = files.iter().map(|(path, text)| (&**path, &**text));
    let files = Vec::from_iter(files.chain([("v.runs", "const VERSION: string = \"found\"\n")]));
    // The one that is wanted is the oldest, and pages end in the middle of a second.
    let wanted =
        TestRelease::with_files(&keys, "physics", "1.0.0", &files, json!({})).at(&keys, 10);
    let later = |n: u64| TestRelease::physics(&keys, &format!("2.{n}.0")).at(&keys, 11 + n / 2);
    // More packages in one second than a page holds.
    let crowd = ["a", "b", "c", "d"]
        .map(|it| TestRelease::new(&keys, it, "1.0.0", json!({})).at(&keys, 10));
    for end in [Ending::Eose, Ending::EoseWithMore, Ending::Closed("")] {
        let relay = relay_with(&[&wanted], Behavior { page: Some(3), ..ending(end) });
        (0..7).map(later).chain(crowd.clone()).for_each(|release| relay.add_release(&release));
        let player = Author::player();
        let lines = ["physics", "a", "b", "c", "d"].map(|key| range(key, &keys, "1"));
        player.append(&format!("[dependencies]\n{}", lines.join("\n")));
        player.ok(&["fetch", "--relay", &relay.url]);
        assert_eq!(player.physics_version(), "found");
    }
}

#[test]
fn an_invalid_release_is_refused_and_leaves_nothing() {
    let keys = Keys::generate();
    let with_paths = |paths: &[&str]| {
        let files = Vec::from_iter(paths.iter().map(|&path| (path, "")));
        TestRelease::with_files(&keys, "physics", "1.0.0", &files, json!({}))
    };
    let with = |more| TestRelease::new(&keys, "physics", "1.0.0", more);
    let made_of = |part: Event, times| TestRelease {
        parts: vec![part.clone()],
        ..with(json!({ "files": { "a.runs": vec![part.id; times] } }))
    };
    let note = EventBuilder::text_note("const A = 1").sign_with_keys(&keys).unwrap();
    let foreign = TestRelease::physics(&Keys::generate(), "1.0.0").parts.remove(0);
    let large = EventBuilder::new(FILE_KIND, "#".repeat(20_000)).sign_with_keys(&keys).unwrap();
    let many_files = Json::from_iter((0..4097).map(|n| (format!("{n}"), json!([]))));
    let cases = [
        (with_paths(&["../../../out.runs"]), "leaves the package"),
        (with_paths(&["/out.runs"]), "leaves the package"),
        (with_paths(&["..\\out.runs"]), "is hidden"),
        (with_paths(&["a\\..\\..\\out.runs"]), "on every system"),
        (with_paths(&["C:out.runs"]), "on every system"),
        (with_paths(&[".git/config"]), "is hidden"),
        (with_paths(&["inner/Runs.toml"]), "the toolchain's own file"),
        (with_paths(&["a.runs", "A.runs"]), "ignoring case"),
        (with_paths(&["a", "a/b.runs"]), "two paths share"),
        (with(json!({ "umbrella": "../out" })), "cannot be a prefix"),
        (with(json!({ "umbrella": "math" })), "is reserved"),
        (with(json!({ "version": "../1" })), "malformed"),
        (with(json!({ "format": 3 })), "update `runs`"),
        (with(json!({ "files": many_files })), "4097 files, and the limit is 4096"),
        (with(json!({ "aems": { "a": note } })), "its Manifestation `a` is unsound"),
        (made_of(note.clone(), 1), "another kind"),
        (made_of(foreign, 1), "by another author"),
        (made_of(large, 1000), "larger than the limit of 16 MiB"),
        (TestRelease { release: note, parts: Vec::new() }, "it is of kind 1"),
    ];
    let (relay, player) = (MockRelay::start(Behavior::default()), Author::player());
    let manifest = player.project.read("runs.toml");
    for (release, reason) in &cases {
        relay.add_release(release);
        player.run(&["add", &release.nevent(), "--relay", &relay.url]).refused(1, reason);
    }
    let sound = with(json!({}));
    relay.add_release(&sound);
    let misattributed = runs_release::nevent(sound.release.id, Some(player.keys.public_key()), &[]);
    player
        .run(&["add", &misattributed, "--relay", &relay.url])
        .refused(1, "not the author that its `nevent` names");
    assert!(!player.project.home().exists());
    assert_eq!(player.project.read("runs.toml"), manifest);
}

#[test]
fn a_graph_past_the_limits_is_refused() {
    let (relay, player) = (MockRelay::start(Behavior::default()), Author::player());
    let mut top = TestRelease::physics(&Keys::generate(), "1.0.0");
    for level in 0..64 {
        relay.add_release(&top);
        top = TestRelease::using(&format!("p{level}"), &top, None);
    }
    relay.add_release(&top);
    player.run(&["add", &top.nevent(), "--relay", &relay.url]).refused(1, "limit of 64 levels");

    let ids = Json::from_iter((0..1024).map(|n| (format!("p{n}"), json!(format!("{n:064x}")))));
    let wide = TestRelease::new(&player.keys, "wide", "1.0.0", json!({ "dependencies": ids }));
    relay.add_release(&wide);
    relay.state().requests.clear();
    player
        .run(&["add", &wide.nevent(), "--relay", &relay.url])
        .refused(1, "limit of 1024 packages");
    assert_eq!(relay.state().requests.len(), 1);
}
