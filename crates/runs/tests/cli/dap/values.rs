//! Variables and expressions.

use serde_json::{Value, json};

use super::{FLEET, Game};
use crate::support::dap::Dap;

fn column(variables: &[Value], key: &str) -> Vec<Value> {
    variables.iter().map(|variable| variable[key].clone()).collect()
}

#[test]
fn scopes_show_values_as_source_would() {
    let game = Game::fleet();
    let mut dap = game.stop_at("if left == 0");
    let ship = |fuel| {
        format!(
            "{{ id = 7, mode = flying, fuel = {fuel}, speed = 0.5, target = {{ x = 1.0, y = 2.0 }} }}"
        )
    };
    let mut check = |frame, own: &[&str]| {
        dap.select_frame(frame);
        let mut lines = dap.variables();
        let ships = lines.remove(own.len());
        assert!(ships.starts_with(&format!("State: ships = (3 elements) [{}, ", ship(10))));
        let of_tick = ["State: score = 0", "Requires: cost = 3", "Produces: alarm = false"];
        assert_eq!(lines, [own, &of_tick].concat());
    };
    check(
        0,
        &[
            "Locals: left = 7",
            &format!("Inputs: ship = {}", ship(10)),
            "Inputs: cost = 3",
            &format!("Outputs: ship = {}", ship(7)),
            "Outputs: stalled = <not set>",
        ],
    );
    check(
        1,
        &[
            "Guards: .mode == flying = true: .mode = flying",
            "Element: slot = 0",
            &format!("Element: . = {}", ship(10)),
        ],
    );
}

#[test]
fn state_is_as_far_as_the_tick_has_got() {
    let game = Game::fleet();
    let mut dap = game.stop_at("skip:");
    assert_eq!(dap.evaluate("[ships[0].fuel, ships[2].fuel]"), Ok("[7, 10]".into()));
}

#[test]
fn a_name_shows_its_latest_binding_and_an_output_shows_apart_from_its_input() {
    let game = Game::lone(
        "processor twice\n  inputs:\n    n: int\n  outputs:\n    n: int\n  let x = 1\n  \
         let x = x + 1\n  output n = n + x\n  for i in range(1):\n    let _y = i\n\
         network main\n  state:\n    n: int\n  phases:\n    - processor: twice\n",
    );
    let mut dap = game.stop_at("let _y");
    assert_eq!(
        dap.variables(),
        ["Locals: x = 2", "Locals: i = 0", "Inputs: n = 0", "Outputs: n = 2", "State: n = 0"]
    );
}

#[test]
fn a_processor_sees_the_ticks_names_unless_they_mean_another_value_there() {
    let game = Game::lone(
        "const top = 9\nrecord pad\n  fire: bool\n\
         processor look\n  outputs:\n    n: int\n  let tick = 4\n  output n = top + tick\n\
         network main\n  state:\n    pad: pad\n    top: int\n    n: int\n  phases:\n    \
         - processor: look\n",
    );
    let mut dap = game.stop_at("output n");
    assert_eq!(dap.evaluate("[pad.fire as int, top, tick]"), Ok("[0, 9, 4]".into()));
    dap.select_frame(1);
    assert_eq!(dap.evaluate("[top, tick]"), Ok("[0, 0]".into()));
}

#[test]
fn every_value_expands_and_its_expression_gives_it_back() {
    let game = Game::fleet();
    let mut dap = game.stop_at("if left == 0");
    let mut expressions = Vec::new();
    for frame in [0, 1] {
        dap.select_frame(frame);
        let mut pending = dap.scopes();
        pending.push(dap.inspect("if true then ships[0] else ships[1]").unwrap());
        while let Some(parent) = pending.pop() {
            for child in dap.children(&parent) {
                if let Some(expression) = child["evaluateName"].as_str() {
                    assert_eq!(
                        json!(dap.evaluate(expression).ok()),
                        child["value"],
                        "{expression}"
                    );
                    expressions.push(expression.to_owned());
                }
                pending.extend(Some(child).filter(|child| child["variablesReference"] != 0));
            }
        }
    }
    for deep in ["ship.target.y", ".target.x", "ships[2].speed"] {
        assert!(expressions.iter().any(|it| it == deep), "{deep}");
    }
}

#[test]
fn a_long_list_comes_in_pages_or_else_in_groups() {
    let game = Game::fleet();
    let mut dap = game.stop_at("dispatch:");
    let list = dap.inspect("[0; 2500] with { [2001] = 5 }").unwrap();
    assert_eq!((&list["indexedVariables"], &list["type"]), (&json!(2500), &json!("int[2500]")));
    assert!(list["result"].as_str().unwrap().starts_with("(2500 elements) [0, 0, "));

    let mut page = |filter: &str, start: i64, count: i64| {
        let id = &list["variablesReference"];
        let arguments =
            json!({ "variablesReference": id, "filter": filter, "start": start, "count": count });
        column(dap.request("variables", arguments)["variables"].as_array().unwrap(), "name")
    };
    assert_eq!(page("indexed", 2000, 2), ["[2000]", "[2001]"]);
    assert_eq!(page("indexed", 2499, i64::MAX), ["[2499]"]);
    assert_eq!(page("indexed", 2498, 0), ["[2498]", "[2499]"]);
    assert!(page("indexed", 9999, 1).is_empty() && page("named", 0, 0).is_empty());

    let groups = dap.children(&list);
    assert_eq!(column(&groups, "name"), ["[0..999]", "[1000..1999]", "[2000..2499]"]);
    let last = dap.children(&groups[2]);
    assert_eq!(
        (last.len(), &last[1]["name"], &last[1]["value"]),
        (500, &json!("[2001]"), &json!("5"))
    );
}

#[test]
fn the_numbers_of_an_earlier_stop_mean_nothing() {
    let game = Game::fleet();
    let mut dap = game.stop_at("let left");
    let (frame, scope) = (dap.frames().remove(0), dap.scopes().remove(0));
    dap.go("next");
    dap.variables();
    assert!(dap.attempt("scopes", json!({ "frameId": frame["id"] })).is_err());
    let arguments = json!({ "variablesReference": scope["variablesReference"] });
    assert!(dap.attempt("variables", arguments).is_err());
}

#[test]
fn any_expression_is_evaluated_in_the_frames_scope() {
    let game = Game::fleet();
    let mut dap = game.stop_at("if left == 0");
    let mut check = |frame, cases: &[(&str, Result<&str, &str>)]| {
        dap.select_frame(frame);
        for (expression, expected) in cases {
            match (dap.evaluate(expression), expected) {
                (Err(message), Err(part)) => assert!(message.contains(part), "{message}"),
                (found, _) => assert_eq!(found.as_deref(), Ok(expected.expect(expression))),
            }
        }
    };
    check(
        0,
        &[
            (" left * 2\n", Ok("14")),
            ("ship.mode", Ok("flying")),
            ("ship.speed / 4", Ok("0.125")),
            ("slot == 0 and tick < 5", Ok("true")),
            ("parts:drain(left, cost)", Ok("4")),
            ("steer(ship, 99).stalled", Ok("true")),
            ("{ name = \"é\", at = [score] }", Ok("{ name = \"é\", at = [0] }")),
            ("ship.target.x + ship.target.y", Ok("3.0")),
            ("ship.target * 2.0", Ok("{ x = 2.0, y = 4.0 }")),
            ("ship.target != none and ship.target.x > 0", Ok("true")),
            ("ships[1].target", Ok("none")),
            ("ships[1].target.x", Err("`ships[1].target` is `none` here")),
            ("ship.target.z", Err("`z`")),
            ("stalled", Err("`stalled` has no value yet")),
            ("lft", Err("did you mean `left`?")),
            (".fuel", Err("there is none here")),
            ("1 +", Err("expected a value")),
            ("", Err("expected a value")),
            ("steer(ship, -1)", Err("fault `precondition`: the precondition `cost >= 0` is false")),
            ("left / (ship.target.x as int - 1)", Err("in `left / (ship.target.x as int - 1)`")),
            ("left", Ok("7")),
        ],
    );
    check(1, &[(".fuel", Ok("10")), ("ships[slot] == .", Ok("true")), ("left", Err("`left`"))]);
    let top = dap.request("evaluate", json!({ "expression": "left", "context": "repl" }));
    assert_eq!(top, json!({ "result": "7", "type": "int32", "variablesReference": 0 }));
}

#[test]
fn guards_say_why_they_are_true_or_false_and_the_tick_shows_what_it_has_changed() {
    let guard = ".mode == flying and (.fuel > 8 or cost == 0)";
    let game = Game::fleet_saved_as(&FLEET.replace(".mode == flying", guard));
    let mut dap = game.stop_at("skip:");
    let shown = |dap: &mut Dap, scope: &str| -> Vec<String> {
        dap.variables().iter().filter_map(|line| Some(line.strip_prefix(scope)?.into())).collect()
    };
    assert_eq!(
        shown(&mut dap, "Guards: "),
        [
            format!("{guard} = false, as `.mode == flying` is false: .mode = idle"),
            ".mode == idle = true: .mode = idle".into()
        ]
    );
    assert_eq!(shown(&mut dap, "Changed this tick: "), ["ships[0].fuel = 7 (was 10)"]);
    dap.command(":tick");
    dap.go("stepIn");
    let expected =
        format!("{guard} = false, as `.fuel > 8 or cost == 0` is false: .fuel = 7, cost = 3");
    assert_eq!(shown(&mut dap, "Guards: "), [expected]);
}

#[test]
fn names_fields_members_and_commands_complete() {
    let game = Game::fleet();
    let mut dap = game.stop_at("if left == 0");
    for (before, after, expected, length) in [
        ("1 + le", "", &["left", "len"][..], 2),
        ("\"🚀\" == min(ships[slot + 1].", "x)", &["id", "mode", "fuel", "speed", "target"], 0),
        ("ship.target.y", "", &["y"], 1),
        ("ship.mode == fly", "", &["flying"], 3),
        ("parts:d", "", &["parts:drain"], 7),
        (":w", "", &[":why", ":watch"], 2),
        (":why sco", "", &["score"], 3),
    ] {
        let arguments = json!({ "text": format!("{before}{after}"), "column": before.encode_utf16().count() + 1 });
        let targets = dap.request("completions", arguments)["targets"].take();
        assert_eq!(column(targets.as_array().unwrap(), "label"), expected, "{before}");
        assert_eq!(targets[0]["length"], length);
    }
}
