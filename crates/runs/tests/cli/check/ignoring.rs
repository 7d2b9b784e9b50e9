//! Which sources are ignored, compared with what git itself says.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value as Json;

use crate::support::{Outcome, Project};

const MANIFEST: &str = "[package]\nprefix = \"game\"\n";
/// One error, which shows that the file was read.
const BROKEN: &str = "const\n";

/// Gives a command a home of its own, so that the settings of whoever runs the tests do not count.
pub(crate) fn isolated<'a>(project: &Project, command: &'a mut Command) -> &'a mut Command {
    command.env("HOME", project.home()).env("GIT_CONFIG_NOSYSTEM", "1");
    ["XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]
        .into_iter()
        .fold(command, |command, name| command.env_remove(name))
}

#[track_caller]
pub(crate) fn git(project: &Project, folder: &str, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(args);
    let outcome = Outcome::of(isolated(project, &mut git).current_dir(project.root.join(folder)));
    assert_eq!(outcome.status, 0, "{args:?}: {outcome:#?}");
    outcome.stdout
}

fn run_in(project: &Project, folder: &str, args: &[&str]) -> Outcome {
    let mut command = project.command(args);
    Outcome::of(isolated(project, &mut command).current_dir(project.root.join(folder)))
}

fn sources(project: &Project, folder: &str) -> BTreeSet<String> {
    let file =
        |line: &str| line.parse::<Json>().unwrap()["file"].as_str().unwrap().replace('\\', "/");
    run_in(project, folder, &["check", "--format", "json"]).stdout.lines().map(file).collect()
}

fn sources_for_git(project: &Project, folder: &str) -> BTreeSet<String> {
    let args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.runs"];
    git(project, folder, &args).split_terminator('\0').map(String::from).collect()
}

fn set(names: &[&str]) -> BTreeSet<String> {
    names.iter().map(ToString::to_string).collect()
}

#[test]
fn any_patterns_in_any_ignore_files_leave_what_git_leaves() {
    const FILES: &str = "a.runs B.runs 1.runs {a,b}.runs #.runs lib/a.runs lib/b.runs \
                         lib/deep/a.runs lib/deep/c.runs out/a.runs out/lib/d.runs";
    const PATTERNS: &str = "a.runs /a.runs b.runs *.runs lib lib/ /lib /game/lib lib/* lib/** \
        **/deep lib/**/a.runs deep/ out/ game/out/*.runs ?.runs [a-c].runs [!a].runs [a.runs \
        {a,b}.runs [[:digit:]].runs [[:upper:]].runs #.runs \\#.runs !a.runs !*.runs !lib !lib/ \
        !deep/ !/out !lib/deep/c.runs l**b [b-a].runs [\\a].runs /***/c.runs";
    let places = [
        "../home/.config/git/ignore",
        ".git/info/exclude",
        ".gitignore",
        "game/.gitignore",
        "game/lib/.gitignore",
    ];
    let project = Project::new(&[("game/runs.toml", MANIFEST), ("../.gitignore", "*\n")]);
    let (files, patterns) = (Vec::from_iter(FILES.split(' ')), Vec::from_iter(PATTERNS.split(' ')));
    files.iter().for_each(|name| project.write(&format!("game/{name}"), BROKEN));
    git(&project, "", &["init"]);
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), BTreeSet::new());
    for round in 0..40 {
        match round {
            20 => _ = git(&project, "game", &["add", "--force", "a.runs", "lib/deep/c.runs"]),
            30 => _ = git(&project, "", &["config", "core.ignoreCase", "true"]),
            _ => {}
        }
        let texts = places.map(|place| {
            let start = ["", "\u{feff}"][random.usize(..2)];
            let end = ["\n", "\r\n", "  \n"][random.usize(..3)];
            let lines = (0..random.usize(..3)).map(|_| patterns[random.usize(..patterns.len())]);
            let text = lines.fold(start.to_owned(), |text, line| text + line + end);
            project.write(place, &text);
            text
        });
        let found = sources(&project, "game");
        assert_eq!(found, sources_for_git(&project, "game"), "round {round}: {texts:#?}");
        outcomes.insert(found);
    }
    assert!(outcomes.len() > 20, "the patterns must make a difference");
}

#[test]
fn a_worktree_and_a_submodule_have_the_rules_of_their_own_repository() {
    let project = Project::new(&[("main/runs.toml", MANIFEST), (".gitignore", "*.runs\n")]);
    git(&project, "", &["init"]);
    git(&project, "main", &["init"]);
    git(&project, "main", &["add", "."]);
    git(&project, "main", &["commit", "-m", "Start"]);
    git(&project, "main", &["worktree", "add", "../linked"]);
    git(&project, "", &["-c", "protocol.file.allow=always", "submodule", "add", "./main", "sub"]);
    project.write("main/.git/info/exclude", "a.runs\n");
    project.write(".git/modules/sub/info/exclude", "b.runs\n");
    project.write("../home/named", "c.runs\n");
    git(&project, "sub", &["config", "core.excludesFile", "~/named"]);
    for (folder, left) in [("linked", &["b.runs", "c.runs"][..]), ("sub", &["a.runs"])] {
        ["a", "b", "c"].iter().for_each(|it| project.write(&format!("{folder}/{it}.runs"), BROKEN));
        assert_eq!(sources(&project, folder), set(left));
        assert_eq!(sources_for_git(&project, folder), set(left));
    }
}

#[test]
fn a_package_that_no_repository_holds_has_only_its_own_ignore_files() {
    let project = Project::new(&[
        (".gitignore", "*\n"),
        (".ignore", "a.runs\n"),
        ("game/runs.toml", MANIFEST),
        ("game/.gitignore", "b.runs\nc.runs\n"),
        ("game/.ignore", "!c.runs\nd.runs\n"),
    ]);
    ["a", "b", "c", "d"].iter().for_each(|it| project.write(&format!("game/{it}.runs"), BROKEN));
    assert_eq!(sources(&project, "game"), set(&["a.runs", "c.runs"]));
    git(&project, "", &["init"]);
    assert_eq!(sources(&project, "game"), set(&["a.runs", "c.runs"]));
}

#[test]
fn an_error_names_the_ignore_file_that_explains_it() {
    let project = crate::counter();
    project.write("lib/more.runs", "record body\n  x: int\nconst G = 9\n");
    project.write("lib/lever.maps.yaml", "pattern: lever\nversion: 1.0\nstates: [up]\n");
    project.write("wide.runs", "extend ship\n  fuel: int\n");
    project.write(".gitignore", "lib/\nwide.runs\n");
    let lib = "is ignored by `lib/` in `.gitignore`";
    let cases = [
        ("use.runs", "const A = G\n", Some(lib)),
        ("use.runs", "const A: demo:body? = none\n", Some(lib)),
        ("use.runs", "record ship\n  x: int\nconst A: ship = { fuel = 1 }\n", Some("`wide.runs`")),
        ("use.runs", "const A = H\n", None),
        ("use.maps.yaml", "imports: [lever@1.0]\n", Some(lib)),
    ];
    for (path, text, note) in cases {
        project.write(path, text);
        let outcome = project.run(&["check"]);
        assert_eq!(outcome.status, 1);
        assert_eq!(
            outcome.stdout.contains(note.unwrap_or("ignored")),
            note.is_some(),
            "{outcome:#?}"
        );
        std::fs::remove_file(project.root.join(path)).unwrap();
    }
    project.write("wide.runs", "const A = STEP\n");
    assert!(project.run(&["check", "wide.runs"]).stdout.contains("apart from its package"));

    project.write(".gitignore", "*.runs\n*.yaml\n");
    let reason = "`game.runs` is ignored by `*.runs` in `.gitignore`";
    assert!(project.run(&["check"]).stdout.contains(reason));
    project.write("runs.toml", MANIFEST);
    assert!(project.run(&["check"]).stderr.contains(reason));
    assert!(project.run(&["test"]).stdout.contains(reason));
    project.run(&["run", "--ticks", "1"]).refused(2, reason);
    project.run(&["eval", ".", "add"]).refused(2, reason);
    std::fs::remove_file(project.root.join("runs.toml")).unwrap();
    project.run(&["run", "--ticks", "1"]).refused(2, reason);
}

#[cfg(unix)]
#[test]
fn no_program_that_a_repository_names_is_run() {
    let project =
        Project::new(&[("runs.toml", MANIFEST), ("a.runs", BROKEN), (".gitignore", "a.*")]);
    git(&project, "", &["init"]);
    git(&project, "", &["add", "--force", "a.runs"]);
    git(&project, "", &["config", "core.fsmonitor", "touch ran; false"]);
    assert_eq!(sources(&project, ""), set(&["a.runs"]));
    assert!(!project.root.join("ran").exists());
    sources_for_git(&project, "");
    assert!(project.root.join("ran").exists());
}
