//! An output replaces only a file of its own kind that `runs` wrote, and an unrelated one is kept.

use std::fs;

use serde_json::Value as Json;

use crate::counter;
use crate::support::{Outcome, Project};

fn run(project: &Project, line: &str) -> Outcome {
    project.run(&Vec::from_iter(line.split(' ')))
}

fn backups(project: &Project) -> Vec<String> {
    let names = fs::read_dir(&project.root).unwrap().map(|it| it.unwrap().file_name());
    let mut names: Vec<_> =
        names.map(|it| it.into_string().unwrap()).filter(|it| it.ends_with('~')).collect();
    names.sort();
    names
}

fn state_of(project: &Project, save: &str) -> Json {
    project.read(save).parse::<Json>().unwrap()["state"].take()
}

#[test]
fn no_other_kind_of_file_is_replaced() {
    let project = counter();
    run(&project, "run --ticks 1 --save save.json --record run.jsonl").json(0);
    assert_eq!(run(&project, "build --out game").status, 0);
    assert_eq!(run(&project, "build --emit lib --out lib.a").status, 0);
    project.write("art.png", b"\x89PNG\r\n\x1a\n\0\0");
    project.write("other.a", "!<arch>\n");
    fs::copy("/bin/sh", project.root.join("tool"))
        .or(fs::write(project.root.join("tool"), "MZ").map(|()| 0))
        .unwrap();
    let others =
        ["game.runs", "runs.toml", "inputs.jsonl", "tests/play.json", "art.png", "other.a", "tool"];
    let writers = [
        ("run --ticks 1 --save", "save.json"),
        ("play --no-open --save", "save.json"),
        ("run --ticks 1 --record", "run.jsonl"),
        ("play --no-open --record", "run.jsonl"),
        ("build --out", "game"),
        ("build --emit lib --out", "lib.a"),
    ];
    for (command, own) in writers {
        for path in others.into_iter().chain(writers.map(|it| it.1)).filter(|path| *path != own) {
            let before = fs::read(project.root.join(path)).unwrap();
            run(&project, &format!("{command} {path}"))
                .refused(2, &format!("cannot write `{path}`"));
            assert!(fs::read(project.root.join(path)).unwrap() == before, "{command} {path}");
        }
        if !command.starts_with("play") {
            assert_eq!(run(&project, &format!("{command} {own}")).status, 0, "{command}");
        }
    }
}

#[test]
fn a_header_that_was_written_by_hand_stops_the_library_too() {
    let project = counter();
    project.write("pong.h", "/* Mine. */\n");
    run(&project, "build --emit lib --out pong.a").refused(2, "`pong.h`: that would replace");
    assert!(project.read("pong.h") == "/* Mine. */\n" && !project.root.join("pong.a").exists());
}

#[test]
fn an_output_takes_no_sources_name_and_no_other_outputs() {
    let project = counter();
    run(&project, "run --ticks 1 --save more.runs").refused(2, "would take a source's place");
    run(&project, "run --ticks 1 --save x --record data/../x").refused(2, "names the same file");
}

#[test]
fn a_save_is_kept_unless_the_run_went_on_from_it() {
    let project = counter();
    for _ in 0..2 {
        run(&project, "run --ticks 5 --save s.json").json(0);
    }
    run(&project, "run --ticks 5 --load s.json --save s.json").json(0);
    assert_eq!(backups(&project), [""; 0]);

    let unrelated = run(&project, "run --ticks 1 --save s.json");
    assert!(unrelated.stderr.contains("Kept the earlier save as s.json.~1~"), "{unrelated:#?}");
    project.save("game.runs", project.read("game.runs").replace("total", "sum"));
    run(&project, "run --ticks 1 --load s.json --save s.json").json(0);
    assert_eq!(backups(&project), ["s.json.~1~", "s.json.~2~"]);
    assert_eq!(
        ["s.json.~1~", "s.json.~2~"].map(|it| state_of(&project, it)["total"].take()),
        [110, 101]
    );
}

#[test]
fn what_came_to_the_path_during_the_run_is_not_lost() {
    let project = counter();
    run(&project, "run --ticks 1 --save s.json").json(0);
    let start = || {
        let mut game = project.start(&["run", "--stdio", "--load", "s.json", "--save", "s.json"]);
        game.receive();
        game
    };
    let game = start();
    run(&project, "run --ticks 50 --load s.json --save s.json").json(0);
    assert_eq!((game.finish(), state_of(&project, "s.json.~1~")["total"].take()), (0, 151.into()));

    let game = start();
    project.save("s.json", "my notes");
    assert_eq!((game.finish(), &*project.read("s.json")), (2, "my notes"));
}

#[test]
fn a_recording_is_kept_unless_the_new_one_is_the_same() {
    let project = counter();
    for _ in 0..2 {
        run(&project, "run --ticks 5 --record r.jsonl").json(0);
    }
    assert_eq!(backups(&project), [""; 0]);
    let other = run(&project, "run --ticks 2 --record r.jsonl");
    assert!(other.stderr.contains("Kept the earlier recording as r.jsonl.~1~"), "{other:#?}");
    assert_eq!(run(&project, "run --replay r.jsonl.~1~").json(0)["tick"], 5);
}

#[test]
fn a_repeated_key_is_an_error_even_where_it_would_be_skipped() {
    let project = counter();
    run(&project, "run --ticks 1 --save s.json --record r.jsonl").json(0);
    let (save, recording) = (project.read("s.json"), project.read("r.jsonl"));
    for members in [r#""note":1,"note":2,"#, r#""later":[{"note":1,"note":2}],"#] {
        let with = |text: &str| text.replacen("\"seed\"", &format!("{members}\"seed\""), 1);
        let edit = format!(r#"{recording}{{"edit":{{{members}"path":"total","value":1}}}}"#);
        for (option, text) in
            [("load", with(&save)), ("replay", with(&recording)), ("replay", edit)]
        {
            project.write("twice", text);
            run(&project, &format!("run --ticks 2 --{option} twice"))
                .refused(2, r#"the key "note" is repeated"#);
        }
    }
}

#[test]
fn a_run_that_ends_with_no_save_says_so() {
    let project = counter();
    project.write("inputs.jsonl", "{}\n{\"by\": 1, \"by\": 2}\n");
    let outcome = run(&project, "run --inputs inputs.jsonl --save s.json");
    outcome.refused(2, "inputs.jsonl:2: the line is ambiguous: the key \"by\" is repeated");
    assert!(outcome.stderr.contains("no save is written") && !project.root.join("s.json").exists());
}
