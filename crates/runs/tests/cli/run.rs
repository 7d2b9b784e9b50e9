//! `runs run`, with no host.

use serde_json::json;

use crate::counter;
use crate::support::{Outcome, Project};

#[test]
fn inputs_hold_past_the_last_line() {
    let project = counter();
    let cases: [(&[&str], u64, i64); 5] = [
        (&["--ticks", "0"], 0, 100),
        (&["--ticks", "3"], 3, 103),
        (&["--ticks", "1", "--inputs", "inputs.jsonl"], 1, 102),
        (&["--ticks", "5", "--inputs", "inputs.jsonl"], 5, 134),
        (&["--inputs", "inputs.jsonl"], 3, 114),
    ];
    for (args, ticks, total) in cases {
        let [report, other] = ["jit", "interp"]
            .map(|engine| project.run(&[&["run", "--engine", engine], args].concat()).json(0));
        assert_eq!(report, other);
        let (total, hash) = (json!({"total": total}), &report["hash"]);
        assert_eq!(report, json!({"tick": ticks, "state": total, "produces": total, "hash": hash}));
    }
}

#[test]
fn init_belongs_to_the_games_own_tick() {
    let project = counter();
    for (entry, total) in [("demo:tick", 101), ("add", 0)] {
        let report = project.run(&["run", "--ticks", "1", "--entry", entry]).json(0);
        assert_eq!(report["state"]["total"], total);
    }
}

#[test]
fn a_fault_comes_with_the_state_before_it() {
    let project = counter();
    project.write("inputs.jsonl", "{}\n{}\n{\"by\": -1}\n");
    let outcome = project.run(&["run", "--ticks", "9", "--inputs", "inputs.jsonl"]);
    let report = outcome.json(3);
    assert_eq!([&report["tick"], &report["fault"]["tick"], &report["state"]["total"]], [2, 2, 102]);
    assert!(outcome.stderr.contains("in demo:add, at game.runs:16:5"), "{}", outcome.stderr);
}

#[test]
fn a_bad_inputs_file_is_refused_by_line() {
    let project = counter();
    let long = vec![b' '; 17 << 20];
    let cases: [(&[u8], &str); 5] = [
        (b"{}\r\n\r{}\r[]\r", "inputs.jsonl:4: expected an object"),
        (b"{}\n\n{\"by\": true}\n", "inputs.jsonl:3: `by`: expected a number"),
        (b"{}\n{\"by\" 1}\n", "inputs.jsonl:2: the line is not JSON: expected `:` at column 7"),
        (b"\xff\xfe{\0}\0", "inputs.jsonl:1: the line is not UTF-8"),
        (&long, "inputs.jsonl:1: the line is longer than 16 MiB"),
    ];
    for (contents, reason) in cases {
        project.write("inputs.jsonl", contents);
        project.run(&["run", "--ticks", "5", "--inputs", "inputs.jsonl"]).refused(2, reason);
    }
    project.run(&["run", "--inputs", "gone"]).refused(2, "cannot open `gone`");
}

#[test]
fn a_mistake_in_the_manifest_stops_the_game() {
    let cases =
        [("demo:setup", "demo:setpu", "runs.toml:5:8"), ("init", "from", "error[bad-manifest]")];
    for (old, new, reason) in cases {
        let project = counter();
        project.edit("runs.toml", old, new);
        project.run(&["run", "--ticks", "1"]).refused(1, reason);
    }
}

#[test]
fn a_fault_inside_a_list_processor_is_reported_at_its_call() {
    let source = "processor tick(inout xs: int[max: 2], keys: int[max: 2], at: int)\n  \
                  list:sort_by(xs, keys)\n  list:insert(xs, at, 7)\n";
    let project = Project::new(&[
        ("runs.toml", "[package]\nprefix = \"own\"\n[game]\ntick = \"tick\"\n"),
        ("game.runs", source),
    ]);
    let fault =
        project.run(&["eval", ".", "tick", "--inputs", r#"{"at": 1}"#]).json(3)["fault"].take();
    assert!(
        fault["message"].as_str().unwrap().ends_with(", in `list:insert(xs, at, 7)`"),
        "{fault}"
    );
    assert_eq!((&fault["file"], &fault["line"]), (&"game.runs".into(), &3.into()));
    assert_eq!(fault["chain"].as_array().unwrap().len(), 1);

    let expected = "fault[precondition] in tick 1: the precondition `len(keys) == len(xs)` is false, \
                    in `list:sort_by(xs, keys)`\n  in own:tick, at game.runs:2:3\n";
    assert_eq!(project.run(&["run", "--ticks", "2"]).stderr, expected);
    assert_eq!(project.run(&["build", "--out", "built"]).status, 0);
    let mut built = crate::build::built(&project, "built");
    assert_eq!(Outcome::of(built.args(["--ticks", "2"])).stderr, expected);
}
