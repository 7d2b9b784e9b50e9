//! Data breakpoints, and `:why`.

use serde_json::json;

use super::Game;

const SWARM: &str = "\
record bee
  age: int
  nest: vec2?

processor hatch
  inputs:
    bees: bee[max: 4]
    frame: runs:frame_number
  outputs:
    bees: bee[max: 4]
  if frame == 2 or frame == 3:
    bees = bees ++ [{ age = 0 }]

record aging
  age: int

processor grow
  inputs:
    one: aging
  outputs:
    one: aging
  one.age += 1

processor put
  inputs:
    to: int
  outputs:
    flag: int
  output flag = to

network main
  requires:
    frame: runs:frame_number
  state:
    bees: bee[max: 4]
    flag: int
    still: int
  phases:
    - processor: put(1)
    - processor: put(0)
    - processor: hatch
    - dispatch: bees
      arcs:
        - guard: .age < 3
          processor: grow(.)
        - guard: true
          remove: true
";

#[test]
fn a_data_breakpoint_stops_at_the_statement_that_writes_in_both_directions() {
    let game = Game::fleet();
    let mut dap = game.stop_at("skip:");
    let state = dap.scopes().into_iter().find(|scope| scope["name"] == "State").unwrap();
    let ships = dap.children(&state).remove(0);
    let ship = dap.children(&ships).remove(2);
    let arguments = json!({ "variablesReference": ship["variablesReference"], "name": "fuel" });
    assert_eq!(dap.request("dataBreakpointInfo", arguments)["dataId"], "ships[2].fuel");
    let local = dap.request("dataBreakpointInfo", json!({ "name": "slot" }));
    assert_eq!(
        local,
        json!({ "dataId": null, "description": "`slot` is not a part of the state" })
    );

    let wanted =
        json!([{ "dataId": "ships[2].fuel", "condition": "new != 4" }, { "dataId": "ships[3]" }]);
    let replies = dap.request("setDataBreakpoints", json!({ "breakpoints": wanted }));
    assert_eq!(replies["breakpoints"][1]["message"], "the state has no `ships[3]`");
    for (motion, change) in
        [("continue", "10 to 7"), ("continue", "4 to 1"), ("reverseContinue", "10 to 7")]
    {
        let stop = dap.go(motion);
        assert_eq!((&*stop.reason, stop.line), ("data breakpoint", game.line("ship.fuel = left")));
        assert_eq!(stop.event["description"], format!("`ships[2].fuel` changes from {change}"));
    }
    assert_eq!(dap.go("reverseContinue").reason, "entry");
}

#[test]
fn a_watch_sees_a_part_come_change_and_go_and_a_change_that_is_undone() {
    let game = Game::lone(SWARM);
    let mut dap = game.launch(json!({ "stopOnEntry": true, "ticks": 600 }));
    dap.run();
    assert_eq!(dap.value(":watch bees[1].age"), "watching bees[1].age");
    dap.value(":watch bees[0].nest.x");
    let expected = [
        (3, "++ [", "nothing to 0"),
        (3, "age += 1", "0 to 1"),
        (4, "age += 1", "1 to 2"),
        // The first bee's arc comes first, though the list changes only when the dispatch ends.
        (5, "remove:", "3 to nothing"),
        (5, "age += 1", "2 to 3"),
    ];
    let forwards = expected.iter().map(|it| ("continue", it));
    for (motion, (tick, line, change)) in
        forwards.chain(expected[..4].iter().rev().map(|it| ("reverseContinue", it)))
    {
        let stop = dap.go(motion);
        assert_eq!(stop.event["description"], format!("`bees[1].age` changes from {change}"));
        assert_eq!((dap.value("tick"), stop.line), (tick.to_string(), game.line(line)));
    }
    assert_eq!(dap.value(":unwatch"), "watching nothing");
    dap.value(":watch flag");
    for change in ["0 to 1", "1 to 0"] {
        assert_eq!(
            dap.go("continue").event["description"],
            format!("`flag` changes from {change}")
        );
    }
}

#[test]
fn why_names_the_last_write_and_what_it_read() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({}));
    dap.break_on(
        &game.file,
        json!([{ "line": game.line("if left"), "condition": "tick == 5000" }]),
    );
    dap.run();
    let at = |text| format!("fleet.runs:{}", game.line(text));
    let fuel = |slot| {
        format!(
            "`ships[{slot}].fuel` changed from 1 to 0 in tick 3, by fleet:steer (slot {slot}) at {}: \
         `ship.fuel = left`, which read left = 0",
            at("ship.fuel = left")
        )
    };
    let before = dap.snapshot();
    assert_eq!(dap.value(":why ships[slot + 2].fuel"), fuel(2));
    assert_eq!(dap.value(":why ship.fuel"), fuel(0));
    assert_eq!(
        dap.value(":why score"),
        format!(
            "`score` changed from 9999 to 10000 in tick 4999, by fleet:count at {}: \
                 `score += i`, which read score = 9999, i = 1",
            at("score += i")
        )
    );
    let id = dap.value(":why ships[1].id");
    assert!(
        id.starts_with(&format!(
            "`ships[1].id` changed from 0 to 8 in init, by fleet:muster at {}",
            at("output ships")
        )),
        "{id}"
    );
    let left = dap.value(":why left");
    assert!(
        left.starts_with("`left` was set to 0 in tick 5000")
            && left.ends_with("ship.fuel = 0, cost = 3"),
        "{left}"
    );
    assert_eq!(dap.value(":why cost"), "`cost` is an input, which the host gave before this tick");
    assert_eq!(
        dap.value(":why ships[1].fuel"),
        "nothing has changed `ships[1].fuel` since the game began"
    );
    assert_eq!(dap.evaluate(":why ships[0].fule"), Err("there is no `ships[0].fule`".into()));
    assert_eq!(
        dap.evaluate(":why 1 + 2"),
        Err("`1 + 2` is not a place, such as `ships[2].fuel`".into())
    );
    assert_eq!(dap.snapshot(), before);
    assert_eq!(dap.go("next").line, game.line("stalled = true"));
}

#[test]
fn why_sees_through_a_narrower_shape_and_names_an_edit() {
    let game = Game::lone(SWARM);
    let mut dap = game.launch(json!({ "stopOnEntry": true }));
    dap.run();
    dap.command(":goto 4");
    let answer = dap.value(":why bees");
    assert!(
        answer.starts_with("`bees[1].age` changed from 0 to 1 in tick 3, by grow (slot 1)"),
        "{answer}"
    );
    assert_eq!(dap.value(":set still = 2 * 4"), "still = 8");
    dap.command(":tick 10");
    assert_eq!(
        dap.value(":why still"),
        "`still` changed from 0 to 8 before tick 4, by an edit of the state"
    );
}
