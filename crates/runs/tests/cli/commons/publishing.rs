//! `runs publish`, and `runs relay`.

use runs_commons::nostr::JsonUtil;

use super::mock::Rejection;
use super::*;

const FILE: u16 = 2871;
const RELEASE: u16 = 2872;
const LATEST: u16 = 38717;

fn physics() -> Author {
    Author::new(
        "physics",
        &[("motion.runs", MOTION), ("version.runs", "const VERSION: string = \"one\"\n")],
    )
}

/// About 20 KB, with characters that JSON must escape, and one line that is longer than any part.
fn long_source() -> String {
    let line = |n| format!("const NAME_{n}: string = \"é\\\\ 🚀\"\r\n");
    format!("\u{feff}# {}\n{}", "\"🚀\t".repeat(1500), (0..300).map(line).collect::<String>())
}

fn unpacked(user: &Author, path: &str) -> PathBuf {
    let entries = fs::read_dir(user.project.home().join("cache")).unwrap().flatten();
    entries.map(|it| it.path().join("physics-1.0.0").join(path)).find(|it| it.exists()).unwrap()
}

#[test]
fn a_package_goes_through_the_local_relay_which_keeps_it() {
    let author = physics();
    let carried = [
        ("level.runs", "const LEVEL: int[2]\n  source: \"./data/../data/level.json\"\n"),
        ("data/level.json", "\u{feff}[4, 5]"),
        ("empty.runs", ""),
        ("tests/drift.json", r#"{"processor": "drift", "cases": []}"#),
        ("README.md", "# Physics\n"),
    ];
    let private = ["notes.txt", "data/draft.json", ".env", "README.secret", "tests/ignored.json"];
    carried.iter().for_each(|(path, text)| author.project.write(path, text));
    private.iter().for_each(|path| author.project.write(path, "private"));
    author.project.write(".gitignore", "ignored.json\n");
    let relay = LocalRelay::start(&author.project);
    let name = author.publish(&relay.url);
    author.run(&["relay", "--port", "0"]).refused(2, "another relay is using it");
    let user = Author::player();
    user.ok(&["add", &name]);
    assert_eq!(user.physics_version(), "one");
    assert_eq!(user.problems(), [""; 0]);
    for (path, text) in carried {
        assert_eq!(fs::read_to_string(unpacked(&user, path)).unwrap(), text);
        assert!(unpacked(&user, path).metadata().unwrap().permissions().readonly());
    }

    drop(relay);
    let log = author.project.home().join("relay/events.jsonl");
    let kept = fs::read_to_string(&log).unwrap();
    assert!(!kept.contains("private"));
    fs::write(&log, kept.clone() + "{\"id\":\"cut sh").unwrap();
    let relay = LocalRelay::start(&author.project);
    let stranger = Author::player();
    stranger.ok(&[
        "add",
        &format!("{}/physics", npub(&author.keys.public_key())),
        "--relay",
        &relay.url,
    ]);
    stranger.clear_cache();
    stranger.ok(&["fetch", "--locked"]);
    assert_eq!(stranger.physics_version(), "one");
    assert_eq!(fs::read_to_string(&log).unwrap(), kept);
}

#[test]
fn an_unusable_release_is_refused_before_any_relay_is_contacted() {
    let relay = MockRelay::start(Behavior::default());
    let refused = |change: &dyn Fn(&Author), status, reason| {
        let author = physics();
        change(&author);
        author.run(&["publish", "--relay", &relay.url]).refused(status, reason);
    };
    refused(
        &|it| it.project.write("bad.runs", "const A: nothing = 1\n"),
        1,
        "with errors cannot be",
    );
    refused(&|it| it.project.edit("runs.toml", "version = \"1.0.0\"", ""), 1, "needs a version");
    refused(&|it| it.project.write("aux.runs", ""), 1, "cannot be a file's name on every system");
    let depend_on_a_folder = |it: &Author| {
        it.project.write("near/runs.toml", "[package]\nprefix = \"near\"\n");
        it.append("[dependencies]\nnear = { path = \"near\" }");
    };
    refused(&depend_on_a_folder, 1, "with path dependencies cannot be");
    #[cfg(unix)]
    {
        let link_out = |it: &Author| {
            it.project.write("../diary.txt", "private");
            std::os::unix::fs::symlink("../diary.txt", it.project.root.join("README.md")).unwrap();
        };
        refused(&link_out, 2, "a link out of the package");
    }
    physics().run(&["publish"]).refused(2, "no relay is named");

    let shown = physics().ok(&["publish", "--dry-run", "--relay", &relay.url]).stdout;
    assert_has(&shown, &["physics 1.0.0", "motion.runs (", "version.runs (30 bytes)", &relay.url]);
    assert_eq!(relay.state().connections, 0);
}

#[test]
fn a_new_version_sends_only_what_changed_and_the_release_after_it() {
    let (author, relay) = (physics(), MockRelay::start(Behavior::default()));
    let first = author.publish(&relay.url);
    assert_eq!(relay.take_kinds(), [FILE, FILE, RELEASE, LATEST]);
    assert_eq!(author.publish(&relay.url), first);
    assert_eq!(relay.take_kinds(), [LATEST]);

    // From another machine, which has only the relay to go by.
    fs::remove_dir_all(author.project.home()).unwrap();
    author.project.edit("runs.toml", "1.0.0", "1.1.0");
    author.project.edit("version.runs", "one", "two");
    author.publish(&relay.url);
    let [file, release, latest] = &relay.state().received.clone()[..] else { panic!() };
    let first = runs_release::read_nevent(&first).unwrap().event_id;
    let content: Json = release.content.parse().unwrap();
    assert_eq!(json!(file.tags), json!([["t", "runs"], ["t", "physics:VERSION"]]));
    assert_eq!(content["previous_note_id"], json!(first));
    assert_eq!(content["components"], json!(["physics:VERSION", "physics:body", "physics:drift"]));
    assert_eq!(release.tags.event_ids().filter(|id| [first, file.id].contains(id)).count(), 2);
    assert_eq!(json!(latest.tags), json!([["d", "physics"], ["e", release.id]]));

    relay.take_kinds();
    author.project.edit("runs.toml", "1.1.0", "1.0.1");
    author.publish(&relay.url);
    assert_eq!(relay.take_kinds(), [RELEASE], "a fix to an old version is not the latest");
}

#[test]
fn a_file_too_old_for_a_relay_that_lacks_it_is_signed_again() {
    let (author, text) = (Author::new("physics", &[]), "const A = 1\n");
    author.project.write("a.runs", text);
    let old = EventBuilder::new(FILE_KIND, text).custom_created_at(Timestamp::from_secs(1_000_000));
    let old = old.sign_with_keys(&author.keys).unwrap();
    let first = TestRelease::new(
        &author.keys,
        "physics",
        "0.1.0",
        json!({ "files": { "a.runs": [old.id] } }),
    );
    let holder = relay_with(&[&TestRelease { parts: vec![old], ..first }], Behavior::default());
    author.publish(&holder.url);
    assert_eq!(holder.take_kinds(), [RELEASE, LATEST]);

    author.project.edit("runs.toml", "1.0.0", "1.1.0");
    let newcomer = MockRelay::start(Behavior::default());
    author.ok(&["publish", "--relay", &holder.url, "--relay", &newcomer.url]);
    assert!(newcomer.state().events.iter().all(|it| it.created_at.as_secs() > 1_000_000));
    assert_eq!(newcomer.take_kinds(), [FILE, RELEASE, LATEST]);
}

#[test]
fn a_version_is_never_given_other_content() {
    let (author, relay, empty) =
        (physics(), MockRelay::start(Behavior::default()), MockRelay::start(Behavior::default()));
    author.publish(&relay.url);
    relay.take_kinds();
    author.append("[game]\ntick_rate = 30");
    author.run(&["publish", "--relay", &relay.url]).refused(1, "its manifest or its lock differs");
    author.project.edit("version.runs", "one", "two");
    let reason = "physics 1.0.0 is already published with other content: `version.runs` differs";
    author.run(&["publish", "--relay", &empty.url]).refused(1, reason);
    fs::remove_dir_all(author.project.home()).unwrap();
    author.run(&["publish", "--relay", &relay.url]).refused(1, reason);
    assert_eq!([relay.take_kinds(), empty.take_kinds()].concat(), [0; 0]);
}

#[test]
fn an_interrupted_publish_carries_on_where_it_stopped() {
    let author = physics();
    let after_one =
        |state: &mock::State, _: &Event| (state.events.len() == 1).then_some(Rejection::HangUp);
    let relay = MockRelay::start(Behavior { rejection: Some(after_one), ..Behavior::default() });
    author.run(&["publish", "--relay", &relay.url]).refused(2, "closed the connection");
    let unanswered = relay.state().received[1].clone();
    assert_eq!(relay.take_kinds(), [FILE, FILE]);

    relay.state().behavior.rejection =
        Some(|_, event| (event.kind == RELEASE_KIND).then_some(Rejection::HangUp));
    author.run(&["publish", "--relay", &relay.url]).refused(2, "closed the connection");
    let [file, release] = &relay.state().received.clone()[..] else { panic!() };
    assert_eq!(*file, unanswered);

    relay.take_kinds();
    relay.state().behavior.rejection = None;
    let name = author.publish(&relay.url);
    assert_eq!(runs_release::read_nevent(&name).unwrap().event_id, release.id);
    assert_eq!(relay.take_kinds(), [RELEASE, LATEST]);
}

#[test]
fn each_relays_outcome_is_reported_and_one_is_enough() {
    let objecting = |rejection| {
        MockRelay::start(Behavior { rejection: Some(rejection), ..Behavior::default() })
    };
    let paid = objecting(|_, _| Some(Rejection::RefuseWithoutId("blocked: members only")));
    let picky =
        objecting(|_, it| (it.kind == RELEASE_KIND).then_some(Rejection::Refuse("invalid: no")));
    let busy = objecting(|state, _| {
        (state.received.len() % 2 == 1).then_some(Rejection::Refuse("rate-limited: slow down"))
    });
    let (author, dead) = (physics(), MockRelay::dead_url());
    let publish = |urls: &[&str]| {
        author.use_relays(urls, LONG_TIMEOUT);
        author.run(&["publish"])
    };
    let said = [
        &format!("{} refused `", paid.url),
        "`: blocked: members only",
        &format!("{} refused the release: invalid: no", picky.url),
        &format!("{dead} could not be reached"),
    ];
    let outcome = publish(&[&paid.url, &picky.url, &dead]);
    outcome.refused(2, "no relay took the release");
    assert_has(&outcome.stderr, &said);
    assert!(!paid.take_kinds().contains(&RELEASE));

    // It reached no relay, so the version is still free.
    author.project.edit("version.runs", "one", "two");
    let outcome = publish(&[&paid.url, &picky.url, &dead, &busy.url]);
    assert_eq!(outcome.status, 0, "{outcome:#?}");
    assert_has(&outcome.stderr, &[&said[..], &[&format!("{} took 3 events", busy.url)]].concat());
    let hints = runs_release::read_nevent(&outcome.stdout).unwrap().relays;
    assert_eq!(hints, [busy.url.parse().unwrap()]);
}

#[test]
fn files_are_cut_to_fit_and_come_back_byte_for_byte() {
    type Fits = fn(&Event) -> bool;
    let unsaid = |_: &mock::State, it: &Event| {
        (it.content.chars().count() > 4096)
            .then_some(Rejection::RefuseWithoutId("invalid: too long"))
    };
    let advertising = |limitation| Behavior { limitation, ..Behavior::default() };
    let cases: [(Behavior, Fits); 4] = [
        (advertising(json!({ "max_message_length": 9000 })), |it| it.as_json().len() + 10 <= 9000),
        (advertising(json!({ "max_content_length": 8000 })), |it| {
            it.content.chars().count() <= 8000
        }),
        (advertising(json!({ "max_event_tags": 40 })), |it| it.tags.len() <= 40),
        (Behavior { rejection: Some(unsaid), ..Behavior::default() }, |it| {
            it.content.chars().count() <= 4096
        }),
    ];
    for (behavior, fits) in cases {
        let mut source = long_source();
        if behavior.rejection.is_some() {
            // The release lists every name, and cannot be cut.
            source = source.replace("const NAME_1", "# NAME_1").replace("const NAME_2", "# NAME_2");
        }
        let (author, relay) =
            (Author::new("physics", &[("long.runs", &source)]), MockRelay::start(behavior));
        let user = Author::new("game", &[]);
        user.ok(&["add", &author.publish(&relay.url)]);
        assert_eq!(fs::read_to_string(unpacked(&user, "long.runs")).unwrap(), source);
        let events = relay.state().events.clone();
        assert!(events.len() > 4 && events.iter().all(fits));
        let files = events.iter().filter(|it| it.kind == FILE_KIND);
        let names =
            files.flat_map(|it| it.tags.as_slice()).filter(|it| it.content() != Some("runs"));
        assert_eq!(names.count(), source.matches("const ").count());
    }
}

#[test]
fn a_relay_too_strict_for_the_release_does_not_shape_it() {
    let strict = MockRelay::start(Behavior {
        limitation: json!({ "max_message_length": 1200 }),
        ..Behavior::default()
    });
    let (author, usual) = (
        Author::new("physics", &[("long.runs", &long_source())]),
        MockRelay::start(Behavior::default()),
    );
    let outcome = author.ok(&["publish", "--relay", &strict.url, "--relay", &usual.url]);
    assert_has(&outcome.stderr, &["cannot take the release, which has", "and the limit is 1200"]);
    assert_eq!((strict.take_kinds(), usual.take_kinds()), (vec![], vec![FILE, RELEASE, LATEST]));
}

#[test]
fn dependencies_are_copied_to_a_relay_only_when_asked() {
    let physics = TestRelease::physics(&Keys::generate(), "1.0.0");
    let (first, second) =
        (relay_with(&[&physics], Behavior::default()), MockRelay::start(Behavior::default()));
    let author = Author::player();
    author.ok(&["add", &physics.nevent(), "--relay", &first.url]);
    let outcome = author.ok(&["publish", "--relay", &second.url]);
    assert_has(&outcome.stderr, &["does not have physics 1.0.0", "--with-dependencies"]);
    let (user, asked) = (Author::new("mine", &[]), first.state().connections);
    user.run(&["add", outcome.stdout.trim()]).refused(2, "mine -> game 1.0.0 needs `physics`");

    author.ok(&["publish", "--relay", &second.url, "--with-dependencies"]);
    user.ok(&["add", outcome.stdout.trim()]);
    assert_eq!(first.state().connections, asked, "a stranger's manifest names no relay for us");
}
