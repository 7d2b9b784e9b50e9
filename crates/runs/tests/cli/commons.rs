//! The commons, against `runs relay` and against relays that misbehave.

mod aems;
mod assets;
mod cache;
mod depending;
mod editor;
mod keys;
#[cfg(unix)]
mod killed;
mod mock;
mod privacy;
mod publishing;
mod repair;
mod repeated_keys;
mod samples;
mod searching;
mod trust;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use runs_commons::Keys;
use runs_commons::nostr::{Event, EventBuilder, Tag, Timestamp};
use runs_release::{FILE_KIND, RELEASE_KIND, npub};
use serde_json::{Value as Json, json};

use self::mock::{Behavior, MockRelay};
use crate::support::{Outcome, Project};

const MOTION: &str = "\
record body
  x: int
  speed: int

# Moves a body on.
processor drift
  inputs:
    body: physics:body
  outputs:
    body: physics:body
  body.x += body.speed
";

/// A user: a key, a `RUNS_HOME` and a package.
struct Author {
    project: Project,
    keys: Keys,
}

/// `runs relay`, until it is dropped.
struct LocalRelay {
    url: String,
    child: Child,
}

/// A release that is put together here, as another implementation might.
#[derive(Clone)]
struct TestRelease {
    release: Event,
    parts: Vec<Event>,
}

impl Author {
    fn new(prefix: &str, files: &[(&str, &str)]) -> Author {
        let project = Project::new(files);
        project
            .write("runs.toml", format!("[package]\nprefix = \"{prefix}\"\nversion = \"1.0.0\"\n"));
        Author { project, keys: Keys::generate() }
    }

    /// Has a package whose `runs eval . read` gives `physics:VERSION`.
    fn player() -> Author {
        let source = "processor read\n  outputs:\n    it: string\n  output it = physics:VERSION\n";
        Author::new("game", &[("game.runs", source)])
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.project.command(args);
        command.env("RUNS_SECRET_KEY", self.keys.secret_key().to_secret_hex());
        command
    }

    fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    #[track_caller]
    fn ok(&self, args: &[&str]) -> Outcome {
        let outcome = self.run(args);
        assert_eq!(outcome.status, 0, "{args:?}: {outcome:#?}");
        outcome
    }

    /// Returns the last line printed.
    #[track_caller]
    fn last_line(&self, args: &[&str]) -> String {
        self.ok(args).stdout.lines().last().unwrap().into()
    }

    #[track_caller]
    fn publish(&self, url: &str) -> String {
        self.last_line(&["publish", "--relay", url])
    }

    fn append(&self, lines: &str) {
        self.project.write("runs.toml", self.project.read("runs.toml") + lines + "\n");
    }

    fn use_relays(&self, urls: &[&str], timeout: f64) {
        fs::create_dir_all(self.project.home()).unwrap();
        let settings = format!("[commons]\nrelays = {urls:?}\ntimeout = {timeout}\n");
        fs::write(self.project.home().join("settings.toml"), settings).unwrap();
    }

    #[track_caller]
    fn physics_version(&self) -> Json {
        self.run(&["eval", ".", "read"]).json(0)["it"].take()
    }

    /// Each as its file, its code and its message.
    fn problems(&self) -> Vec<String> {
        let brief = |line: &str| {
            let it: Json = line.parse().unwrap();
            let [file, code, message] =
                ["file", "code", "message"].map(|key| it[key].as_str().unwrap());
            format!("{file} {code}: {message}")
        };
        self.run(&["check", "--format", "json"]).stdout.lines().map(brief).collect()
    }

    fn cached(&self, release: &TestRelease) -> PathBuf {
        self.project.home().join("cache").join(release.release.id.to_hex())
    }

    fn clear_cache(&self) {
        fs::remove_dir_all(self.project.home().join("cache")).unwrap();
    }
}

/// A limit for a relay that is meant to answer, which only a hang reaches.
const LONG_TIMEOUT: f64 = 120.0;

impl LocalRelay {
    fn start(project: &Project) -> LocalRelay {
        let mut command = project.command(&["relay", "--port", "0"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        LocalRelay { url, child }
    }
}

impl Drop for LocalRelay {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl TestRelease {
    /// Its one file declares `VERSION`. `more` adds to the release's content.
    fn new(keys: &Keys, prefix: &str, version: &str, more: Json) -> TestRelease {
        let text = format!("const VERSION: string = \"{version}\"\n");
        TestRelease::with_files(keys, prefix, version, &[("main.runs", &text)], more)
    }

    fn with_files(
        keys: &Keys,
        prefix: &str,
        version: &str,
        files: &[(&str, &str)],
        more: Json,
    ) -> TestRelease {
        let part = |(_, text): &(&str, &str)| {
            EventBuilder::new(FILE_KIND, *text)
                .tag(Tag::hashtag("runs"))
                .sign_with_keys(keys)
                .unwrap()
        };
        let parts = Vec::from_iter(files.iter().map(part));
        let files = files.iter().zip(&parts).map(|((path, _), part)| (*path, json!([part.id])));
        let mut content = json!({ "format": 1, "umbrella": prefix, "version": version, "files": Json::from_iter(files) });
        content.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let release = EventBuilder::new(RELEASE_KIND, content.to_string())
            .tags(["runs", prefix].map(Tag::hashtag));
        TestRelease { release: release.sign_with_keys(keys).unwrap(), parts }
    }

    fn physics(keys: &Keys, version: &str) -> TestRelease {
        TestRelease::new(keys, "physics", version, json!({}))
    }

    /// Built with `dependency`, and content with any release of it in `range`.
    fn using(prefix: &str, dependency: &TestRelease, range: Option<&str>) -> TestRelease {
        let content: Json = dependency.release.content.parse().unwrap();
        let key = content["umbrella"].as_str().unwrap();
        let mut more = json!({ "dependencies": { key: dependency.release.id } });
        if let Some(range) = range {
            more["requirements"] = json!({ key: { "author": dependency.release.pubkey, "umbrella": key, "version": range } });
        }
        TestRelease::new(&Keys::generate(), prefix, "1.0.0", more)
    }

    fn at(self, keys: &Keys, second: u64) -> TestRelease {
        let release = EventBuilder::new(RELEASE_KIND, self.release.content).tags(self.release.tags);
        let release =
            release.custom_created_at(Timestamp::from_secs(second)).sign_with_keys(keys).unwrap();
        TestRelease { release, ..self }
    }

    /// With no relay in it.
    fn nevent(&self) -> String {
        runs_release::nevent(self.release.id, Some(self.release.pubkey), &[])
    }
}

fn relay_with(releases: &[&TestRelease], behavior: Behavior) -> MockRelay {
    let mock = MockRelay::start(behavior);
    releases.iter().for_each(|release| mock.add_release(release));
    mock
}

/// A line of `[dependencies]`.
fn range(key: &str, keys: &Keys, versions: &str) -> String {
    format!("{key} = {{ author = \"{}\", version = \"{versions}\" }}", npub(&keys.public_key()))
}

/// Writes over a file that is read-only.
fn overwrite(path: &Path, text: &str) {
    fs::remove_file(path).unwrap();
    fs::write(path, text).unwrap();
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "wanted all of {parts:#?} in:\n{text}");
}
