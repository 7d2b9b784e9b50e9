//! Enums with fields and tables, in everything that stores or shows state.

use serde_json::{Value as Json, json};

use crate::build::{built, run_c_host, succeed};
use crate::support::Project;
use crate::support::page::Page;

macro_rules! sample {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../../test-data/formats/kitchen/", $name)))
    };
}

fn kitchen() -> Project {
    Project::new(&[
        sample!("runs.toml"),
        sample!("game.runs"),
        sample!("inputs.jsonl"),
        sample!("save-2.json"),
        sample!("recording-2.jsonl"),
    ])
}

fn summaries(migration: &Json) -> Vec<String> {
    let of_state = migration.as_array().unwrap().iter().filter(|change| change["in"] == "state");
    let summaries = of_state.map(|change| {
        let lost = if change["lost"] == true { " lost" } else { "" };
        format!("{} {}{lost}", change["path"].as_str().unwrap(), change["change"].as_str().unwrap())
    });
    summaries.collect()
}

#[test]
fn the_samples_open_and_every_way_of_running_agrees() {
    let project = kitchen();
    let run = |args: &[&str]| project.run(&[&["run"], args].concat()).json(0);
    let played = run(&["--inputs", "inputs.jsonl"]);
    assert_eq!(played["state"]["task"], json!({"call": {"name": "Åsa", "minutes": 1}}));
    assert_eq!(played["state"]["served"], json!({"soup": 11, "pie": 21, "tea": 30}));
    succeed(&mut project.command(&["build", "--out", "game"]));
    let others = [
        run(&["--inputs", "inputs.jsonl", "--engine", "interp"]),
        run(&["--load", "save-2.json", "--ticks", "0"]),
        run(&["--replay", "recording-2.jsonl"]),
        succeed(built(&project, "game").args(["--inputs", "inputs.jsonl"])).parse().unwrap(),
    ];
    for other in others {
        assert_eq!((&other["state"], &other["hash"]), (&played["state"], &played["hash"]));
    }

    project.edit("game.runs", "  soup\n  pie\n", "  pie\n  soup\n");
    assert_eq!(run(&["--replay", "recording-2.jsonl"])["hash"], played["hash"]);
    let loaded = run(&["--load", "save-2.json", "--ticks", "0"]);
    assert_eq!(loaded["hash"], played["hash"]);
    assert!(summaries(&loaded["migration"]).contains(&"served reordered".into()));
}

#[test]
fn a_change_of_mind_loses_nothing_and_is_saved() {
    let project = kitchen();
    let first = project.read("game.runs");
    let mut game = project.start(&["run", "--stdio", "--watch", "--save", "later.json"]);
    game.receive();
    let order = r#"{"order": {"cook": {"dish": "tea", "minutes": 1}}}"#;
    game.ask(order);
    let before = game.ask(r#"{"order": null}"#)["state"].take();
    assert_eq!(before["served"]["tea"], 31);

    let no_tea = first.replace("  tea\n", "").replace(", tea = 30", "");
    let no_name = no_tea.replace("name: string, ", "").replace("\"Zoë\", ", "");
    let versions: [(_, &[_]); 3] = [
        (no_tea, &["served.tea member-removed lost"]),
        (no_name, &["rota[].call.name removed lost"]),
        (first, &["rota[].call.name restored", "served.tea restored"]),
    ];
    for (source, expected) in versions {
        project.save("game.runs", source);
        let mut changes = summaries(&game.receive()["migration"]);
        changes.retain(|change| change.ends_with("lost") || change.ends_with("restored"));
        assert_eq!(changes, expected);
        game.ask("{}");
    }
    assert_eq!(game.finish(), 0);
    assert_eq!(
        project.run(&["run", "--load", "later.json", "--ticks", "1"]).json(0)["state"],
        before
    );
}

#[test]
fn a_json_test_may_leave_out_members_and_fields() {
    let project = kitchen();
    let scenario = |expected: Json| {
        let state = json!({"task": {"cook": {"dish": "pie", "minutes": 5}}});
        let test = json!({"ticks": 1, "state": state, "expected_state": expected});
        project.write("tests/cook.json", test.to_string());
        project.run(&["test"])
    };
    let rota = json!(["call", {"idle": {}}]);
    let passing =
        scenario(json!({"task": {"cook": {"minutes": 4}}, "served": {"tea": 30}, "rota": rota}));
    assert_eq!(passing.status, 0, "{passing:#?}");
    let failing = scenario(json!({
        "task": {"cook": {"minutes": 5}},
        "served": {"tee": 30, "pie": 0},
        "rota": ["idle", "idle"],
    }));
    for line in [
        "state.task.cook.minutes: expected 5, got 4",
        "state.served.tee: there is no such key; did you mean `tea`?",
        "state.served.pie: expected 0, got 20",
        r#"state.rota[0]: expected "idle", got {"call":{"name":"Zoë","minutes":3}}"#,
    ] {
        assert!(failing.stdout.contains(line), "{failing:#?}");
    }
}

#[test]
fn a_source_fills_tables_and_members() {
    let project = kitchen();
    project.write("menu.runs", "const MENU: task[dish][]\n  source: \"menu.json\"\nprocessor menu() -> task[]\n  return MENU[pie]\n");
    project.write("menu.json", r#"{"soup": ["idle"], "pie": ["idle", "cook"]}"#);
    let menu = project.run(&["eval", "menu"]).json(0);
    assert_eq!(menu["result"], json!(["idle", {"cook": {"dish": "soup", "minutes": 2}}]));
    project.write("menu.json", r#"{"pie": [{"cook": {"dish": "cake"}}]}"#);
    let outcome = project.run(&["check"]);
    let shown = outcome.stdout + &outcome.stderr;
    assert!(shown.contains("`pie[0].cook.dish`: `kitchen:dish` has no member `cake`"), "{shown}");
}

#[test]
fn a_c_host_reads_tags_and_indexes_tables() {
    let project = kitchen();
    project.edit(
        "game.runs",
        "  idle\n",
        "  idle\n  break_(int: int8)\n  default(tag: bool, class: float)\n",
    );
    project.edit("game.runs", "    idle:\n", "    idle, break_, default:\n");
    let host = r#"
        #include <stdio.h>
        #include "kitchen.h"
        int main(void) {
            static kitchen_scratch scratch;
            kitchen_state state;
            kitchen_produces outputs;
            kitchen_requires inputs = kitchen_default_requires;
            kitchen_init(&state, 0, &scratch);
            inputs.order.present = true;
            inputs.order.value.tag = kitchen_task_cook;
            inputs.order.value.as.cook.dish = kitchen_dish_pie;
            inputs.order.value.as.cook.minutes = 4;
            inputs.burners[kitchen_dish_pie] = true;
            for (int tick = 0; tick < 2; tick++) kitchen_tick(&state, &inputs, &outputs, &scratch);
            printf("%d %d ", state.task.tag == kitchen_task_cook, (int)state.task.as.cook.minutes);
            kitchen_tick(&state, &inputs, &outputs, &scratch);
            printf("%d ", (int)state.served[kitchen_dish_pie]);
            printf("%s ", kitchen_strings[state.rota.items[0].as.call.name]);
            printf("%d", (int)(sizeof state.task.as.default_.class_ + sizeof state.task.as.break_.int_));
        }
    "#;
    project.write("host.c", host);
    succeed(&mut project.command(&["build", "--emit", "lib", "--out", "kitchen.a"]));
    assert_eq!(run_c_host(&project, "host.c", "kitchen.a"), "1 2 21 Zoë 9");
}

#[test]
fn the_player_shows_edits_plots_and_binds_them() {
    let project = kitchen();
    let mut page = Page::paused(&project, &[]);
    let edit = |path: &str, text: &str| json!({ "edit": { "path": path, "text": text } });
    page.command(edit("task", "task.cook(pie, minutes = 9)"));
    page.command(edit("served", "{ soup = 1, pie = 0x10 }"));
    page.command(edit("rota", r#"[call("a, (b) = c", 2), {"cook": {"dish": "tea"}}]"#));
    assert_eq!([page.value("rota[0].name"), page.value("rota[1].dish")], ["a, (b) = c", "tea"]);
    page.step(1);
    page.command(json!({ "button": { "name": "KeyP", "down": true } }));
    page.step(1);
    assert_eq!(page.plot("task.minutes", 0)["points"], json!([[0, 9.0], [1, 8.0], [2, 6.0]]));

    let rows = page.ask(json!({ "inspect": { "open": {"rota": 0, "rota[1]": 0}, "plots": [] } }));
    let line =
        |row: &Json| ["path", "kind", "shown"].map(|key| row[key].as_str().unwrap()).join(" | ");
    assert_eq!(
        Vec::from_iter(rows["state"].as_array().unwrap().iter().map(line)),
        [
            "task | branch | cook(dish pie, minutes 6)",
            "served | branch | soup 1, pie 16, tea 0",
            "rota | branch | 2 items",
            r#"rota[0] | branch | call(name "a, (b) = c", minutes 2)"#,
            "rota[1] | branch | cook",
            "rota[1].dish | member | tea",
            "rota[1].minutes | number | 2",
        ]
    );
    assert_eq!(rows["state"][0]["members"], json!(["idle", "cook", "call"]));

    for (path, text, reason) in [
        ("task", "cok(pie)", "did you mean `cook`"),
        ("task", "cook(pie, 1, 2)", "no field left for `2`"),
        ("task", "cook(pie, dish = tea)", "`dish` is repeated"),
        ("task", "cook(pie, soon)", "`task.cook.minutes`: expected a number"),
        ("served", "[1, 2, 3]", "expected an object"),
    ] {
        let refusal = page.attempt(edit(path, text)).unwrap();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_binding_names_a_tables_member_and_no_members_field() {
    for (path, help) in [
        ("burners[0]", "there is only `soup`, `pie`, `tea`"),
        ("burners.pi", "did you mean `pie`?"),
        ("burners[soup].x", "`bool` has no fields"),
    ] {
        let project = kitchen();
        project.edit("runs.toml", "burners.pie", path);
        let outcome = project.run(&["check"]);
        assert!(
            [&outcome.stdout, &outcome.stderr].iter().any(|it| it.contains(help)),
            "{outcome:#?}"
        );
    }
}
