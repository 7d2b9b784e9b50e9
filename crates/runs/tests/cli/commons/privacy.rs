//! Which files `runs publish` leaves out, and its confirmation prompt.

use super::*;
use crate::check::ignoring::{git, isolated};

fn physics() -> Author {
    let author = Author::new("physics", &[("motion.runs", MOTION)]);
    git(&author.project, "", &["init"]);
    author
}

fn publish(author: &Author, relay: &MockRelay) -> Outcome {
    Outcome::of(isolated(&author.project, &mut author.command(&["publish", "--relay", &relay.url])))
}

#[test]
fn no_file_that_git_ignores_is_sent() {
    for ignore_file in [".gitignore", ".git/info/exclude", "../home/.config/git/ignore"] {
        let (author, relay) = (physics(), MockRelay::start(Behavior::default()));
        let ignored = ["own.runs", "own.maps.yaml", "README.md", "tests/own/a.json", "notes.txt"];
        ignored.iter().for_each(|path| author.project.write(path, "# private\n"));
        author.project.write(ignore_file, "own*\nREADME.md\n*.txt\n");
        author.project.write("tests/deep/A.JSON", "{\"ticks\": 1}");
        author.project.write("own_but_tracked.runs", "const A = 1\n");
        git(&author.project, "", &["add", "--force", "own_but_tracked.runs"]);
        #[cfg(unix)]
        std::os::unix::fs::symlink("notes.txt", author.project.root.join("LICENSE")).unwrap();

        let outcome = publish(&author, &relay);
        assert_eq!(outcome.status, 0, "{outcome:#?}");
        assert_has(&outcome.stderr, &["`own.runs` is ignored by `own*`"]);
        let events = relay.state().received.clone();
        assert!(events.iter().all(|event| !event.content.contains("private")));
        let release = events.iter().find(|event| event.kind == RELEASE_KIND).unwrap();
        let content: Json = release.content.parse().unwrap();
        let files = Vec::from_iter(content["files"].as_object().unwrap().keys());
        assert_eq!(files, ["motion.runs", "own_but_tracked.runs", "tests/deep/A.JSON"]);
    }
}

#[test]
fn a_release_that_needs_an_ignored_file_or_has_nothing_is_refused() {
    let relay = MockRelay::start(Behavior::default());
    let refused = |files: &[(&str, &str)], reason: &str| {
        let author = physics();
        files.iter().for_each(|(path, text)| author.project.write(path, text));
        publish(&author, &relay).refused(1, reason);
        assert!(!author.project.home().join("published").exists());
    };
    let key = ("key.runs", "const KEY: int\n  source: \"./keys/a.json\"\n");
    refused(
        &[key, ("keys/a.json", "7"), (".gitignore", "keys/\n!a.json\n")],
        "a.json` is ignored by `keys/` in `.gitignore`",
    );
    refused(
        &[("own.runs", ""), (".gitignore", "own.runs\n"), (".ignore", "!own.runs\n")],
        "`own.runs` is ignored by `own.runs` in `.gitignore`",
    );
    refused(&[("motion.runs", "# To do\n"), ("README.md", "Hello")], "would be empty");
    refused(&[(".gitignore", "*.runs\n")], "`motion.runs` is ignored by `*.runs`");

    let author = Author::new("physics", &[("motion.runs", MOTION), ("../.gitignore", "*\n")]);
    git(&author.project, "..", &["init"]);
    publish(&author, &relay).refused(1, "`git init`");
    assert_eq!(relay.state().connections, 0);
    git(&author.project, "", &["init"]);
    assert_eq!(publish(&author, &relay).status, 0);
}

/// `script` runs a command on a pseudo-terminal, and types its own input there.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_it_asks_before_any_relay_is_contacted() {
    use std::io::{Read, Write};

    let on_terminal = |more: &str, answer: Option<&str>| {
        let (author, relay) = (physics(), MockRelay::start(Behavior::default()));
        let runs = author.command(&[]);
        let mut script = Command::new("script");
        script.args([
            "-qec",
            &format!("\"$RUNS\" publish --relay {} {more}", relay.url),
            "/dev/null",
        ]);
        script.envs(runs.get_envs().filter_map(|(name, value)| Some((name, value?))));
        script.env("RUNS", runs.get_program()).env("SHELL", "sh").current_dir(&author.project.root);
        let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut keys, mut screen) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let mut shown = Vec::new();
        if let Some(answer) = answer {
            while !shown.ends_with(b"[y/N] ") {
                screen.read_exact(std::slice::from_mut(shown.push_mut(0))).unwrap();
            }
            assert_has(&String::from_utf8_lossy(&shown), &["motion.runs (", &relay.url]);
            assert_eq!(relay.state().connections, 0);
            keys.write_all(answer.as_bytes()).unwrap();
        }
        screen.read_to_end(&mut shown).unwrap();
        (child.wait().unwrap().code().unwrap(), relay.take_kinds().contains(&RELEASE_KIND.as_u16()))
    };
    assert_eq!(on_terminal("", Some("y\n")), (0, true));
    assert_eq!(on_terminal("", Some("no\n")), (1, false));
    assert_eq!(on_terminal("", Some("\n")), (1, false));
    assert_eq!(on_terminal("</dev/null", None), (1, false));
    assert_eq!(on_terminal("--yes", None), (0, true));
}
