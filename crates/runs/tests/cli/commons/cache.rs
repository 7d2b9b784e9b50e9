//! The cache, the `vendor` folder and the lock, as they are found on disk.

use super::*;

/// A player who depends on `combat` and `physics`, and has fetched nothing.
fn setup() -> (Author, MockRelay, [TestRelease; 2]) {
    let keys = Keys::generate();
    let physics = TestRelease::physics(&keys, "1.0.0");
    let combat = TestRelease::using("combat", &physics, Some("^1"));
    let (relay, player) = (relay_with(&[&physics, &combat], Behavior::default()), Author::player());
    player.append(&format!("[commons]\nrelays = [\"{}\"]", relay.url));
    player.append(&format!(
        "[dependencies]\ncombat = \"{}\"\n{}",
        combat.nevent(),
        range("physics", &keys, "1")
    ));
    (player, relay, [physics, combat])
}

#[test]
fn nothing_touches_the_network_once_all_is_here_nor_before_it_is_asked_to() {
    let (player, relay, [physics, _]) = setup();
    player.run(&["eval", ".", "read"]).refused(1, "run `runs fetch`");
    assert_eq!(relay.state().connections, 0);
    player.ok(&["fetch"]);
    let asked = relay.state().connections;
    player.ok(&["fetch"]);
    player.project.write("vendor/NOTES", "mine");
    player.ok(&["vendor"]);
    fs::remove_dir_all(player.project.home()).unwrap();
    player.ok(&["fetch", "--locked"]);
    player.ok(&["fmt", "--check"]);
    assert_has(&player.ok(&["check"]).stderr, &["Checked 3 files"]);
    assert_eq!(player.physics_version(), "1.0.0");
    assert_eq!(relay.state().connections, asked);

    player.project.edit("runs.toml", "combat =", "# combat =");
    player.ok(&["fetch"]);
    let left = fs::read_dir(player.project.root.join("vendor")).unwrap();
    let mut left = Vec::from_iter(left.map(|it| it.unwrap().file_name().into_string().unwrap()));
    left.sort_by_key(String::len);
    assert_eq!(left, ["NOTES".into(), physics.release.id.to_hex()]);
}

#[test]
fn a_damaged_copy_is_never_used_and_fetching_repairs_it() {
    let (player, relay, [physics, combat]) = setup();
    player.ok(&["fetch"]);
    let entry = player.cached(&physics);
    let (events, folder) = (entry.join("events.json"), entry.join("physics-1.0.0"));
    let swap = |path: &Path| {
        overwrite(
            path,
            &fs::read_to_string(path)
                .unwrap()
                .replace("= \\\"1.0.0", "= \\\"6.6.6")
                .replace("= \"1.0.0", "= \"6.6.6"),
        )
    };
    let damages: [(&dyn Fn(), &str, bool); 7] = [
        (&|| swap(&folder.join("main.runs")), "`main.runs` is not what its author signed", false),
        (&|| swap(&folder.join("runs.toml")), "`runs.toml` is not what its author signed", false),
        (&|| fs::remove_file(folder.join("main.runs")).unwrap(), "`main.runs` is not what", false),
        (&|| fs::write(folder.join("more.runs"), "").unwrap(), "`more.runs` is no part", false),
        (
            &|| [&events, &folder.join("main.runs")].into_iter().for_each(|it| swap(it)),
            "is not what the release names",
            true,
        ),
        (&|| overwrite(&events, "{\"format\""), "`events.json` cannot be read", true),
        (
            &|| {
                overwrite(
                    &events,
                    &fs::read_to_string(player.cached(&combat).join("events.json")).unwrap(),
                )
            },
            "the release is missing",
            true,
        ),
    ];
    for (damage, reason, needs_a_relay) in damages {
        damage();
        let outcome = player.run(&["eval", ".", "read"]);
        outcome.refused(1, reason);
        assert_has(&outcome.stderr, &["`combat` needs `physics`, which is damaged"]);
        let asked = relay.state().connections;
        player.ok(&["fetch"]);
        assert_eq!(relay.state().connections > asked, needs_a_relay, "{reason}");
        assert_eq!(player.physics_version(), "1.0.0");
    }
}

#[test]
fn a_lock_is_verified() {
    let (player, relay, [physics, _]) = setup();
    player.ok(&["fetch"]);
    let lock = player.project.read("runs.lock");
    let impostor = TestRelease::physics(&Keys::generate(), "1.0.0");
    relay.add_release(&impostor);
    player.ok(&["fork", &impostor.nevent(), "../so that it is cached"]);
    player.project.edit("runs.lock", &physics.release.id.to_hex(), &impostor.release.id.to_hex());
    player.run(&["eval", ".", "read"]).refused(1, "is not what runs.lock says that it is");
    player.run(&["fetch"]).refused(1, "runs.lock says that release");

    let broken = [
        (lock.replace("version = 1\n", "version = 2\n"), "update `runs`"),
        (lock.replace("[[release]]", "<<<<<<< ours\n[[release]]"), "line 4 is not valid TOML"),
        (lock.replace("author =", "autor ="), "`author` is missing or malformed"),
    ];
    for (text, reason) in broken {
        player.project.write("runs.lock", &text);
        player.run(&["fetch"]).refused(1, reason);
        assert_eq!(player.project.read("runs.lock"), text);
    }
}

#[test]
fn several_processes_fill_one_cache_and_a_killed_one_leaves_it_sound() {
    let keys = Keys::generate();
    let files =
        Vec::from_iter((0..150).map(|n| (format!("part/{n}.runs"), format!("const N{n} = {n}\n"))));
    let files = files.iter().map(|(path, text)| (&**path, &**text));
    let files = Vec::from_iter(files.chain([("v.runs", "const VERSION: string = \"whole\"\n")]));
    let physics = TestRelease::with_files(&keys, "physics", "1.0.0", &files, json!({}));
    let (relay, player) = (relay_with(&[&physics], Behavior::default()), Author::player());
    player.use_relays(&[&relay.url], LONG_TIMEOUT);
    player.ok(&["add", &physics.nevent()]);
    let start = || player.command(&["fetch"]).stderr(Stdio::null()).spawn().unwrap();

    player.clear_cache();
    let (mut doomed, draft) =
        (start(), player.project.home().join("cache/.runs-draft/physics-1.0.0"));
    while !draft.exists() && doomed.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    _ = doomed.kill();
    doomed.wait().unwrap();
    // It may have finished first, but it must not have left half a package.
    let problems = player.problems();
    assert!(problems.iter().all(|it| it.ends_with("has not been fetched")), "{problems:?}");

    _ = fs::remove_dir_all(player.cached(&physics));
    fs::create_dir_all(&draft).unwrap();
    fs::write(draft.join("torn.runs"), "const").unwrap();
    // None is answered until all have found the cache empty.
    let (watched, before) = (relay.clone(), relay.state().connections);
    relay.state().behavior.stalls =
        Some(std::sync::Arc::new(move || watched.state().connections < before + 3));
    let statuses = [start(), start(), start()].map(|mut child| child.wait().unwrap().code());
    assert_eq!(statuses, [Some(0); 3]);
    assert_eq!(player.physics_version(), "whole");
    assert!(!draft.exists());
}

#[test]
fn no_command_writes_over_a_file_that_is_not_its_own() {
    let (player, _relay, [physics, _]) = setup();
    let name = physics.nevent();
    let cases: [(&str, &[&str], i32, &str); 7] = [
        ("vendor", &["vendor"], 2, "is not a folder"),
        ("runs.lock", &["fetch"], 1, "not valid TOML"),
        ("copy", &["fork", &name, "copy"], 2, "exists already"),
        ("fresh/notes.txt", &["new", "fresh"], 2, "is not empty"),
        ("fresh_file", &["new", "fresh_file"], 2, "cannot use"),
        ("log/events.jsonl", &["relay", "--port", "0", "--data", "log"], 2, "does not read"),
        ("../home/keys/key.json", &["key", "new"], 2, "it is damaged"),
    ];
    for (path, args, status, reason) in cases {
        player.project.write(path, "my notes");
        player.run(args).refused(status, reason);
        assert_eq!(player.project.read(path), "my notes");
        fs::remove_file(player.project.root.join(path)).unwrap();
    }
}
