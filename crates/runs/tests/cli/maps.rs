//! `runs maps`, and Scores in `runs check`. What each finds is tested in `runs-maps`.

use serde_json::json;

use crate::support::{Outcome, Project};

const CHEST: &str = "\
imports:
  - maps:locked-transition@1.0
marks:
  - type: nerve
    default: 1
verbs:
  - id: pry
    preconditions:
      - arc: { source: near_door, guard: nerve >= 4 }
    effects:
      - arc: { target: door_open }
";

const LEVER: &str = "\
pattern: lever
version: 1.0
states: [up, down]
verbs:
  - { id: pull, preconditions: [{ source: up }], effects: [{ target: down }] }
";

fn chest() -> Project {
    Project::new(&[
        ("chest.maps.yaml", CHEST),
        ("brave.yaml", "marks: { nerve: 4, inventory.keys: 1 }\n"),
    ])
}

#[test]
fn analyze_takes_marks_and_an_instance() {
    let project = chest();
    let analyze =
        |more: &[&str]| project.run(&[&["maps", "analyze", "chest.maps.yaml"], more].concat());
    assert!(analyze(&[]).stdout.contains("needs nerve >= 4, and it never passes 1"));
    let cases: [(&[&str], _, _); 4] = [
        (&[], 1, json!(["pry", "open_door"])),
        (&["--mark", "nerve=4"], 2, json!(["open_door"])),
        (&["--instance", "brave.yaml"], 3, json!([])),
        (&["--mark", "nerve=0", "--instance", "brave.yaml"], 2, json!(["pry"])),
    ];
    for (more, configurations, dead) in cases {
        let found = analyze(&[more, &["--format", "json"]].concat()).json(0);
        assert_eq!(
            (&found["configurations"], &found["dead_verbs"]),
            (&json!(configurations), &dead)
        );
    }
    assert!(
        analyze(&["--instance", "brave.yaml", "--limit", "2"])
            .stdout
            .contains("stopped at the limit")
    );
}

#[test]
fn refusals() {
    let project = chest();
    project.write("latin.maps.yaml", b"states: [caf\xe9]");
    let cases: [(&[&str], _, _); 9] = [
        (&["chest.maps.yaml", "--mark", "nerv=1"], 2, "did you mean `nerve`?"),
        (&["chest.maps.yaml", "--mark", "nerve=-1"], 2, "0 to 1,000,000,000"),
        (&["chest.maps.yaml", "--mark", "nerve"], 2, "such as `gold=3`"),
        (&["chest.maps.yaml", "--limit", "0"], 2, "--limit"),
        (&["chest.maps.yaml", "--instance", "gone.yaml"], 2, "cannot read `gone.yaml`"),
        (&["chest.maps.yaml", "--instance", "chest.maps.yaml"], 1, "this is a Score"),
        (&["gone.maps.yaml"], 2, "cannot read `gone.maps.yaml`"),
        (&["latin.maps.yaml"], 2, "UTF-8"),
        (&["brave.yaml"], 2, "must end in `.maps.yaml`"),
    ];
    for (args, status, reason) in cases {
        project.run(&[&["maps", "analyze"], args].concat()).refused(status, reason);
    }
    project.edit("chest.maps.yaml", "nerve >= 4", "1 / inventory.keys > 0");
    for command in ["analyze", "simulate"] {
        project
            .run(&["maps", command, "chest.maps.yaml"])
            .refused(3, "the guard of `pry` divides by zero");
    }
    project.edit("chest.maps.yaml", "target: door_open", "target: door");
    project.run(&["maps", "graph", "chest.maps.yaml"]).refused(1, "chest.maps.yaml:11:24");
}

#[test]
fn simulate_and_graph_print_each_format() {
    let project = chest();
    project.edit("chest.maps.yaml", "imports", "colour: red\nimports");
    for (args, start) in [
        (
            &["simulate", "--runs", "5", "--steps", "3", "--seed", "9"][..],
            "chest: 5 random playthroughs of up to 3 Verbs, from seed 9.",
        ),
        (&["simulate", "--format", "json"], "{\"runs\":1000,"),
        (&["simulate", "--format", "html"], "<!DOCTYPE html>"),
        (&["graph"], "<svg "),
        (&["graph", "--format", "dot"], "digraph \"chest\""),
        (&["graph", "--format", "mermaid"], "flowchart TB"),
    ] {
        let outcome = project.run(&[&["maps"], args, &["chest.maps.yaml"]].concat());
        assert!(outcome.status == 0 && outcome.stdout.starts_with(start), "{outcome:#?}");
        assert!(outcome.stderr.contains("warning[unknown-key]"));
    }
}

#[test]
fn a_scaffold_checks_passes_its_test_and_plays() {
    let project = chest();
    let dungeon = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/dungeon/dungeon.maps.yaml");
    project.write("2 Math!.maps.yaml", "states: [alone]");
    for (score, out) in [(dungeon, "a"), ("2 Math!.maps.yaml", "b"), ("chest.maps.yaml", "c/d")] {
        for args in [
            &["maps", "scaffold", score, "--out", out][..],
            &["check", "--deny-warnings", out],
            &["fmt", "--check", out],
            &["test", out],
        ] {
            let outcome = project.run(args);
            assert_eq!(outcome.status, 0, "{args:?}: {outcome:#?}");
        }
    }
    assert_eq!(
        project
            .run(&[
                "maps",
                "scaffold",
                "chest.maps.yaml",
                "--mark",
                "inventory.keys=1",
                "--out",
                "."
            ])
            .status,
        0
    );
    let mut game = project.start(&["run", "--stdio"]);
    game.receive();
    assert_eq!(game.ask(r#"{"verb": "pry"}"#)["produces"], json!({ "fired": false }));
    let opened = json!({ "states": { "near_door": 0, "door_open": 1 }, "marks": { "nerve": 1, "inventory": { "keys": 0 } } });
    assert_eq!(game.ask(r#"{"verb": "open_door"}"#)["state"], opened);
}

#[test]
fn a_scaffold_overwrites_nothing() {
    for taken in ["out/verbs.runs", "out/tests/playthrough.json", "out/tests", "out"] {
        let project = chest();
        project.write(taken, "mine");
        project
            .run(&["maps", "scaffold", "chest.maps.yaml", "--out", "out"])
            .refused(2, &format!("{taken}` is there already"));
        assert_eq!(project.read(taken), "mine");
        assert!(!project.root.join("out/runs.toml").exists());
    }
}

#[test]
fn patterns_come_from_the_package_its_dependencies_and_beside_a_lone_score() {
    let project = Project::new(&[
        (
            "game/runs.toml",
            "[package]\nprefix = \"game\"\n\n[dependencies]\nkit = { path = \"../parts\" }\n",
        ),
        ("game/design/score.maps.yaml", "imports: [kit:lever@1.0]\n"),
        ("parts/runs.toml", "[package]\nprefix = \"parts\"\n"),
        ("parts/deep/lever.maps.yaml", LEVER),
        ("loose/score.maps.yaml", "imports: [lever@1.0]\n"),
        ("loose/lever.maps.yaml", LEVER),
        ("loose/unrelated.maps.yaml", "states: ["),
    ]);
    for (score, lever) in [
        ("game/design/score.maps.yaml", "parts/deep/lever.maps.yaml"),
        ("loose/score.maps.yaml", "loose/lever.maps.yaml"),
    ] {
        assert_eq!(
            project.run(&["maps", "analyze", score, "--format", "json"]).json(0)["shortest"]["down"],
            1
        );
        assert_eq!(project.run(&["check", score]).status, 0);
        project.edit(lever, "target: down", "target: dwon");
        let found = project.run(&["check", score, "--format", "json"]).json(1);
        assert_eq!(
            [&found["file"], &found["code"], &found["line"]],
            [&json!(lever), &json!("unknown-name"), &json!(5)]
        );
    }
}

#[test]
fn a_pattern_travels_through_publish_search_and_lock() {
    let manifest = |prefix| format!("[package]\nprefix = \"{prefix}\"\nversion = \"1.0.0\"\n");
    let pattern = LEVER.replace("pattern: lever", "pattern: rusty-lever");
    let author =
        Project::new(&[("runs.toml", &manifest("kit")), ("parts/lever.maps.yaml", &pattern)]);
    let user = Project::new(&[
        ("runs.toml", &manifest("game")),
        ("a.maps.yaml", "imports: [kit:rusty-lever@1.0]\n"),
    ]);
    let mut relay = author.start(&["relay", "--port", "0"]);
    let url = relay.receive_line();
    let succeed = |project: &Project, args: &[&str]| {
        let outcome = Outcome::of(
            project.command(args).args(["--relay", &url]).env("RUNS_SECRET_KEY", "01".repeat(32)),
        );
        assert_eq!(outcome.status, 0, "{args:?}: {outcome:#?}");
        outcome.stdout
    };
    let analyze =
        |project: &Project| project.run(&["maps", "analyze", "a.maps.yaml", "--format", "json"]);

    let release = succeed(&author, &["publish"]);
    let release = release.lines().last().unwrap();
    assert!(succeed(&user, &["search", "rusty"]).contains("kit:rusty-lever"));
    analyze(&user).refused(1, "unknown-pattern");
    succeed(&user, &["add", release]);
    let first = analyze(&user).json(0);
    assert_eq!(first["shortest"], json!({ "up": 0, "down": 1 }));

    // On another machine, the lock brings the same Pattern, though there is now a newer release.
    author.edit("runs.toml", "1.0.0", "1.0.1");
    author.edit("parts/lever.maps.yaml", "[up, down]", "[up, down, broken]");
    succeed(&author, &["publish"]);
    let copy = Project::new(&[]);
    ["runs.toml", "runs.lock", "a.maps.yaml"].iter().for_each(|it| copy.write(it, user.read(it)));
    succeed(&copy, &["fetch"]);
    assert_eq!(analyze(&copy).json(0), first);
}

#[test]
fn every_report_names_its_instances_and_the_marks_that_it_starts_with() {
    let project = chest();
    project.write("runs.toml", "[package]\nprefix = \"game\"\n");
    project.write("levels/one.maps.yaml", "score: ../chest.maps.yaml\ninitial: { door_open: 2 }\n");
    let report = |args: &[&str]| {
        let start = ["levels/one.maps.yaml", "--instance", "brave.yaml", "--mark", "nerve=7"];
        project.run(&[&["maps"], args, &start].concat())
    };
    let level = std::path::Path::new("levels").join("one.maps.yaml").display().to_string();
    let heading = format!("chest with {level} and brave.yaml");
    for command in ["analyze", "simulate"] {
        let text = report(&[command]).stdout;
        let start = "Play starts at door_open ×2, with these Marks\n  \
                     nerve           7  from --mark\n  inventory.keys  1  from brave.yaml\n";
        assert!(text.starts_with(&heading) && text.contains(start), "{text}");
        let start = json!({
            "score": "chest",
            "instances": [level, "brave.yaml"],
            "states": { "door_open": 2 },
            "marks": { "nerve": 7, "inventory.keys": 1 },
        });
        assert_eq!(report(&[command, "--format", "json"]).json(0)["start"], start);
    }
    for (args, mark) in [
        (&["simulate", "--format", "html"][..], "<code>nerve</code> 7 <small>from --mark"),
        (&["graph"], "nerve = 7"),
    ] {
        let text = report(args).stdout;
        assert!(text.contains(&heading) && text.contains(mark), "{text}");
    }
}

#[test]
fn every_command_says_that_the_later_notation_is_not_supported() {
    let project = Project::new(&[("later/door.maps", "score door\n  state closed\n")]);
    let reason = "a later notation of MAPS, which is not supported";
    for path in ["later", "later/door.maps"] {
        let checked = project.run(&["check", path]);
        assert!(checked.status == 1 && checked.stdout.contains(reason), "{checked:#?}");
        for command in ["fmt", "test", "graph", "publish", "fetch"] {
            project.run(&[command, path]).refused(1, reason);
        }
        project.run(&["run", path, "--ticks", "1"]).refused(1, reason);
    }
    for command in ["analyze", "simulate", "graph"] {
        project.run(&["maps", command, "later/door.maps"]).refused(1, reason);
    }
    // Beside files that are read, it stops nothing.
    project.write("chest.maps.yaml", CHEST);
    let checked = project.run(&["check"]);
    assert!(checked.status == 0 && checked.stdout.contains(reason), "{checked:#?}");
    assert_eq!(project.run(&["fmt"]).status, 0);
    project
        .run(&["maps", "simulate", "chest.maps.yaml", "--instance", "later/door.maps"])
        .refused(1, reason);
}

#[test]
fn a_repeated_key_is_an_error_in_a_merged_mapping_too() {
    for marks in ["{ a: 1, a: 2 }", "{ <<: { a: 1, a: 2 } }", "{ <<: { a: 1 }, <<: { a: 2 } }"] {
        let project = Project::new(&[("a.maps.yaml", &format!("states: [s]\nmarks: {marks}\n"))]);
        project.run(&["maps", "analyze", "a.maps.yaml"]).refused(1, "is given twice");
    }
}
