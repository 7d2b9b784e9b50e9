//! `extend`, `[replace]` and `[game] from`.

use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::dap::Dap;
use crate::support::lsp::{Lsp, path, uri};

const PHYSICS: &str = "\
const PULL = 1

record body
  height: int

processor fall
  inputs:
    body: body
  outputs:
    body: body
  body.height -= PULL
";

const ARCADE: &str = "\
record ship
  height: int = 100

processor setup
  outputs:
    ships: ship[2]
  let plain = { height = 50 }
  output ships = [plain, plain]

processor steer
  inputs:
    ship: ship
    lift: int
  outputs:
    ship: ship
  phys:fall(ship)
  ship.height += lift

network tick
  requires:
    lift: int
  state:
    ships: ship[2]
  phases:
    - processor: steer(ships[0], lift)
";

const HARD: &str = "\
extend base:ship
  # It burns.
  fuel: int = TANK

const TANK = 3
const PULL = 10

processor steer
  inputs:
    ship: base:ship
    lift: int
  outputs:
    ship: base:ship
  ship.fuel -= 1
  base:steer(ship, if ship.fuel > 0 then lift else 0)
";

const HEAD: &str =
    "[package]\nprefix = \"hard\"\n[dependencies]\nbase = { path = \"../arcade\" }\n";
const RULES: &str = "[game]\nfrom = \"base\"\n\
    [replace]\n\"base:steer\" = \"hard:steer\"\n\"base:phys:PULL\" = \"PULL\"\n";

fn project() -> Project {
    let arcade = "[package]\nprefix = \"arcade\"\n[dependencies]\nphys = { path = \"../physics\" }\n\
                  [game]\ninit = \"arcade:setup\"\n[input]\nlift = { positive = \"W\" }\n";
    Project::new(&[
        ("physics/runs.toml", "[package]\nprefix = \"physics\"\n"),
        ("physics/a.runs", PHYSICS),
        ("arcade/runs.toml", arcade),
        ("arcade/a.runs", ARCADE),
        ("hard/runs.toml", &format!("{HEAD}{RULES}")),
        ("hard/a.runs", HARD),
        ("lift.jsonl", "{\"lift\": 2}\n"),
    ])
}

#[track_caller]
fn ships(project: &Project, package: &str) -> Value {
    let [jit, interp] = ["jit", "interp"].map(|engine| {
        let args = ["run", package, "--ticks", "4", "--inputs", "lift.jsonl", "--engine", engine];
        project.run(&args).json(0)
    });
    assert_eq!(jit, interp);
    jit["state"]["ships"].clone()
}

/// Checks the whole folder, and then that the variant does not run.
#[track_caller]
fn check_refused(project: &Project, expected: Expect) {
    let brief = |line: &str| {
        let found: Value = line.parse().unwrap();
        let [file, code, message] = ["file", "code", "message"].map(|key| found[key].as_str());
        format!("{}:{} {}: {}\n", file.unwrap(), found["line"], code.unwrap(), message.unwrap())
    };
    let found = project.run(&["check", "--format", "json"]).stdout;
    expected.assert_eq(&found.lines().map(brief).collect::<String>());
    assert_eq!(project.run(&["run", "hard", "--ticks", "1"]).status, 1);
}

#[test]
fn a_variant_changes_its_dependencies_at_any_depth_and_leaves_them_as_they_were() {
    let project = project();
    assert_eq!(project.run(&["check", "--deny-warnings"]).status, 0);
    let varied = json!([{"height": 14, "fuel": -1}, {"height": 50, "fuel": 3}]);
    assert_eq!(ships(&project, "hard"), varied);
    assert_eq!(ships(&project, "arcade"), json!([{"height": 54}, {"height": 50}]));

    let call = project.run(&["eval", "hard", "base:steer", "--inputs", "{\"ship\":{},\"lift\":0}"]);
    assert_eq!(call.json(0), json!({"ship": {"height": 90, "fuel": 2}}));
}

#[test]
fn what_it_varies_may_write_its_own_prefix() {
    let project = project();
    let expected = ships(&project, "hard");
    for (old, new) in [
        ("record ", "record arcade:"),
        ("processor s", "processor arcade:s"),
        (": ship", ": arcade:ship"),
    ] {
        project.write("arcade/a.runs", project.read("arcade/a.runs").replace(old, new));
    }
    project.write("physics/a.runs", PHYSICS.replace("PULL", "physics:PULL"));
    assert_eq!(project.run(&["check", "--deny-warnings"]).status, 0);
    assert_eq!(ships(&project, "hard"), expected);
}

const SORT: &str = "
processor sort
  inputs:
    bodies: body[]
  outputs:
    bodies: body[]
  if bodies[0].height < bodies[1].height:
    let lower = bodies[0]
    bodies[0] = bodies[1]
    bodies[1] = lower
";

fn project_that_sorts() -> Project {
    let project = project();
    project.write("physics/b.runs", SORT);
    project.write("arcade/a.runs", format!("{ARCADE}    - processor: phys:sort(ships)\n"));
    project
}

#[test]
fn added_fields_follow_their_records_through_a_library_that_has_a_shape_of_its_own() {
    let project = project_that_sorts();
    let expected = json!([{"height": 34, "fuel": 1}, {"height": 34, "fuel": 1}]);
    assert_eq!(ships(&project, "hard"), expected);

    let mut debugger = Dap::start(&project);
    debugger.launch(json!({ "program": "hard", "ticks": 1 }));
    debugger.set_breakpoints(&project.root.join("physics/b.runs"), &[10]);
    assert_eq!(debugger.run().line, 10);
    assert_eq!(debugger.evaluate("lower.fuel * 10 + bodies[0].fuel"), Ok("23".into()));
    debugger.disconnect();
}

#[test]
fn where_that_cannot_be_known_the_variant_is_refused_and_its_base_still_runs() {
    let project = project_that_sorts();
    project.edit("physics/b.runs", "= lower\n", "= { height = lower.height }\n");
    check_refused(
        &project,
        expect![[r#"
        arcade/a.runs:26 bad-variant: it cannot be known which `fuel` belongs to which record of `ships`: `physics:sort` puts another record in the place of one
    "#]],
    );
    assert!(project.run(&["check"]).stdout.contains("physics/b.runs:10"));
    assert_eq!(ships(&project, "arcade")[0]["height"], 54);
}

#[test]
fn a_variants_own_settings_come_first() {
    let project = project();
    project.write("hard/b.runs", "processor setup\n  outputs:\n    ships: base:ship[2]\n  output ships = [{ fuel = 9 }, {}]\n");
    project.edit("hard/runs.toml", "[replace]", "init = \"setup\"\n[replace]");
    assert_eq!(ships(&project, "hard")[0], json!({"height": 68, "fuel": 5}));

    // `[input]` is inherited, and is held to the variant's own tick.
    project.write("hard/c.runs", "network tick\n  state:\n    ships: base:ship[2]\n");
    project.edit("hard/runs.toml", "[replace]\n", "[replace]\n\"base:tick\" = \"tick\"\n");
    let outcome = project.run(&["check", "hard"]);
    assert!(outcome.stdout.contains("`lift` is not in `requires:`"), "{outcome:#?}");
}

#[test]
fn mistakes_under_replace_are_reported_at_their_lines() {
    let project = project();
    let lines = "[game]\nfrom = \"bass\"\n[replace]\n\"base:stear\" = \"steer\"\n\
        \"base:ship\" = \"steer\"\n\"math:PI\" = \"PULL\"\n\"base:steer\" = \"TANK\"\n\
        \"base:setup\" = \"base:steer\"\n\"base:phys:PULL\" = \"hard:PULL\"\n\
        \"base:phys:physics:PULL\" = \"TANK\"\n\"base:tick\" = 1\nTANK = \"PULL\"\n\"hard:TANK\" = \"PULL\"\n";
    project.write("hard/runs.toml", format!("{HEAD}{lines}"));
    check_refused(
        &project,
        expect![[r#"
        hard/runs.toml:6 bad-manifest: there is no dependency called `bass`
        hard/runs.toml:8 bad-variant: there is nothing called `base:stear`
        hard/runs.toml:9 bad-variant: `base:ship` is a record, and only a Processor, a Network or a constant can be replaced
        hard/runs.toml:10 bad-variant: `math:PI` is bundled, and cannot be replaced
        hard/runs.toml:11 bad-variant: `TANK` is a constant, so it cannot replace a Processor
        hard/runs.toml:12 bad-variant: `base:steer` is itself replaced
        hard/runs.toml:14 bad-variant: `base:phys:physics:PULL` is already replaced by an earlier line
        hard/runs.toml:15 bad-manifest: `base:tick` must be a string in quotes
        hard/runs.toml:17 bad-variant: `hard:TANK` is already replaced by an earlier line
    "#]],
    );
}

#[test]
fn only_the_first_lines_under_replace_get_a_suggestion() {
    let project = project();
    let each = |line: fn(usize) -> String| (0..250).map(line).collect::<String>();
    project.write("hard/b.runs", each(|i| format!("const LEVEL_{i} = 1\n")));
    let lines = each(|i| format!("LEVAL_{i} = \"PULL\"\n"));
    project.write("hard/runs.toml", format!("{HEAD}[replace]\n{lines}"));
    let found = project.run(&["check", "hard", "--format", "json"]).stdout;
    assert_eq!(found.matches("there is nothing called `LEVAL_").count(), 250);
    assert_eq!(found.matches("did you mean `LEVEL_").count(), 200);
}

#[test]
fn a_replacement_must_fit_every_use() {
    let project = project();
    project.edit("hard/a.runs", "    lift: int\n", "    lift: int\n    more: int\n");
    check_refused(
        &project,
        expect![[r#"
        arcade/a.runs:25 argument-count: `hard:steer` takes 3 arguments, but this gives 2
    "#]],
    );
    assert!(project.run(&["check"]).stdout.contains("with the `extend` and `[replace]` of `hard`"));
    assert_eq!(ships(&project, "arcade")[0]["height"], 54);
}

#[test]
fn cycles_through_dependencies_are_errors() {
    let project = project();
    project.edit("hard/a.runs", "const PULL = 10", "const PULL = base:steer({}, 0).height");
    check_refused(
        &project,
        expect![[r#"
        hard/a.runs:6 recursion: `hard:PULL` depends on itself: hard:PULL -> hard:steer -> arcade:steer -> physics:fall -> hard:PULL
    "#]],
    );

    project.write(
        "hard/a.runs",
        HARD.replace("fuel: int = TANK", "fuel: int = 1\n  escort: base:ship? = none"),
    );
    check_refused(
        &project,
        expect![[r#"
        arcade/a.runs:1 recursion: `arcade:ship` contains itself: arcade:ship -> arcade:ship
    "#]],
    );
}

#[test]
fn only_the_package_being_run_may_be_a_variant() {
    let project = project();
    project.write("physics/b.runs", "extend body\n  mass: int = 1\n");
    check_refused(
        &project,
        expect![[r#"
        arcade/runs.toml:4 bad-variant: `phys` has `extend` or `[replace]`, which only the package being run may
    "#]],
    );
}

#[test]
fn a_running_game_follows_edits_to_the_variant_and_to_what_it_varies() {
    let project = project();
    let mut game = project.start(&["run", "hard", "--stdio", "--watch"]);
    assert_eq!(game.receive()["event"], "ready");
    assert_eq!(game.ask("{}")["state"]["ships"][0], json!({"height": 40, "fuel": 2}));
    let edits = [
        ("hard/a.runs", "  # It burns.\n", "  ammo: int = 7\n", [30, 1]),
        ("physics/a.runs", "-= PULL", "-= PULL * 2", [10, 0]),
        ("hard/runs.toml", "\"base:steer\" = \"hard:steer\"\n", "", [-10, 0]),
    ];
    for (file, old, new, [height, fuel]) in edits {
        project.edit(file, old, new);
        assert_eq!(game.receive()["event"], "reloaded");
        let ship = json!({"height": height, "ammo": 7, "fuel": fuel});
        assert_eq!(game.ask("{}")["state"]["ships"][0], ship);
    }
}

#[test]
fn the_debugger_steps_through_a_replacement_into_the_original() {
    let project = project();
    let mut debugger = Dap::start(&project);
    debugger.launch(json!({ "program": "hard", "ticks": 1 }));
    debugger.set_breakpoints(&project.root.join("arcade/a.runs"), &[16]);
    assert_eq!(debugger.run().line, 16);
    assert_eq!(debugger.evaluate("ship.fuel + phys:PULL"), Ok("12".into()));
    let stack = debugger.stack().join("\n");
    assert!(stack.contains("arcade:steer") && stack.contains("hard:steer"), "{stack}");
    debugger.disconnect();
}

#[test]
fn the_editor_follows_a_variant_as_it_is_typed() {
    let project = project();
    project.write("hard/runs.toml", HEAD);
    let [hard, arcade] = ["hard/a.runs", "arcade/a.runs"].map(|it| uri(&project.root.join(it)));
    let mut lsp = Lsp::start(&project);
    lsp.open(&hard, &HARD[HARD.find("const").unwrap()..]);
    lsp.diagnostics(&hard, &["unknown-field", "unknown-field"]);
    lsp.change(&hard, json!({ "text": HARD }));
    lsp.diagnostics(&hard, &[]);

    let fuel = lsp.at("definition", &hard, 13, 8)[0].take();
    assert_eq!((&fuel["uri"], &fuel["range"]["start"]["line"]), (&json!(hard), &json!(2)));
    assert!(lsp.at("hover", &hard, 13, 8).to_string().contains("It burns."));
    assert_eq!(lsp.at("definition", &hard, 0, 13)[0]["uri"], arcade);

    // An unsaved edit to the dependency reaches the variant's copy of it.
    lsp.open(&arcade, &ARCADE.replace("= 100", "= 100\n  fuel: int = 1"));
    lsp.diagnostics(&hard, &["duplicate-name"]);
}

#[test]
fn references_and_renames_follow_replacements() {
    let project = project();
    let [hard, arcade] = ["hard/a.runs", "arcade/a.runs"].map(|it| uri(&project.root.join(it)));
    let mut lsp = Lsp::start(&project);
    assert_eq!(lsp.at("implementation", &arcade, 9, 12)[0]["uri"], hard);
    assert!(lsp.at("hover", &hard, 14, 8).to_string().contains("`hard:steer` replaces it"));
    let at = json!({ "position": { "line": 9, "character": 12 }, "context": { "includeDeclaration": false } });
    assert_eq!(lsp.about("references", &arcade, at).as_array().unwrap().len(), 2);

    let before = ships(&project, "hard");
    let renames = [
        (&arcade, 9, 12, "guide"),
        (&hard, 7, 12, "burn"),
        (&hard, 2, 3, "gas"),
        (&arcade, 20, 5, "rise"),
    ];
    for (document, line, character, name) in renames {
        let asked =
            json!({ "position": { "line": line, "character": character }, "newName": name });
        let mut lsp = Lsp::start(&project);
        let renamed = lsp.about("rename", document, asked);
        for (file, edits) in renamed["changes"].as_object().unwrap() {
            apply(&path(&json!(file)), edits.as_array().unwrap());
        }
        assert_eq!(project.run(&["check", "--deny-warnings"]).status, 0, "{name}");
    }
    assert!(project.read("hard/runs.toml").contains("\"base:guide\" = \"hard:burn\""));
    assert!(project.read("arcade/runs.toml").contains("rise = { positive"));
    project.write("lift.jsonl", "{\"rise\": 2}\n");
    assert_eq!(ships(&project, "hard")[0], json!({"height": before[0]["height"], "gas": -1}));
}

/// The edits are in order, each within a line of ASCII.
fn apply(file: &std::path::Path, edits: &[Value]) {
    let text = std::fs::read_to_string(file).unwrap();
    let mut lines: Vec<_> = text.split('\n').map(String::from).collect();
    for edit in edits.iter().rev() {
        let number = |end: &str, key: &str| edit["range"][end][key].as_u64().unwrap() as usize;
        let range = number("start", "character")..number("end", "character");
        lines[number("start", "line")].replace_range(range, edit["newText"].as_str().unwrap());
    }
    std::fs::write(file, lines.join("\n")).unwrap();
}
