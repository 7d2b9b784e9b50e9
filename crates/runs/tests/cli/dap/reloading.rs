//! What an editor is told of a reload, and finding a breakpoint in the code from before one.

use serde_json::{Value, json};

use super::{FLEET, Game};
use crate::support::dap::Dap;

const FILE: &str = "fleet/fleet.runs";
const SPEED: &str = "  speed: fixed16 = 0.5\n";

/// The events that have come and that an editor shows a stop by.
fn stop_events(dap: &mut Dap) -> Vec<Value> {
    dap.request("threads", Value::Null);
    let events = dap.events.drain(..).filter_map(|event| match event["event"].as_str() {
        Some("continued") => Some(json!("continued")),
        Some("invalidated") => Some(event["body"]["areas"].clone()),
        _ => None,
    });
    events.collect()
}

/// Waits for the line of the console that starts so.
fn prints(dap: &mut Dap, start: &str) {
    while !dap.event("output")["output"].as_str().unwrap().starts_with(start) {}
}

#[test]
fn a_reload_asks_the_editor_to_leave_the_cursor_and_keeps_its_frame_alive() {
    for (client, continued) in [("vscode", vec![json!("continued")]), ("hx", Vec::new())] {
        let game = Game::fleet();
        let initialize = json!({ "clientID": client, "supportsInvalidatedEvent": true, "supportsRunsEvents": true });
        let mut dap = Dap::start_as(&game.project, initialize);
        dap.launch(game.arguments(json!({})));
        dap.events.clear();
        dap.set_breakpoints(&game.file, &[game.line("if left")]);
        assert_eq!(dap.run().event.get("preserveFocusHint"), None);
        let frame = dap.frames().remove(0)["id"].take();

        game.project.edit("parts/parts.runs", "fuel - cost", "fuel - cost - 1");
        assert_eq!(dap.event("stopped")["preserveFocusHint"], true);
        assert_eq!(stop_events(&mut dap), [json!(["variables"])]);
        let left = dap.request("evaluate", json!({ "expression": "left", "frameId": frame }));
        assert_eq!(left["result"], "6");

        game.project.edit(FILE, "+= i", "+= j");
        while dap.event("runs/reloaded")["ok"] == true {}
        assert_eq!(stop_events(&mut dap), [] as [Value; 0]);

        // Into a fault and out of it again, the game is somewhere else.
        let faulty = FLEET.replace("ship.fuel = left", "ship.fuel = left / (cost - 3)");
        for (text, reason) in [(&*faulty, "exception"), (FLEET, "reload")] {
            game.project.save(FILE, text);
            let stop = dap.stop();
            assert_eq!((&*stop.reason, &stop.event["preserveFocusHint"]), (reason, &json!(true)));
            assert_eq!(stop_events(&mut dap), [&continued[..], &[json!(["variables"])]].concat());
        }
        assert_eq!(dap.go("next").event.get("preserveFocusHint"), None);
    }
}

#[test]
fn reverse_finds_the_hits_from_before_an_edit_of_the_breakpoints_line() {
    const OLD: &str = "  ship.fuel = left\n";
    let renamed = FLEET.replace("steer", "turn");
    for (text, line, is_old) in [
        (FLEET.replace(OLD, "  let more = left + 1\n  ship.fuel = more\n"), "ship.fuel = m", true),
        (FLEET.replace(OLD, "  let more = left + 1\n  ship.fuel = more\n"), "let more", false),
        (FLEET.replace(OLD, "  ship.id = 1\n  ship.fuel -= 1\n  ship.id = 2\n"), "fuel -=", true),
        (FLEET.replace(OLD, "").replace("false\n", &format!("false\n{OLD}")), "fuel = left", true),
        (renamed, "fuel = left", true),
    ] {
        let game = Game::fleet();
        let mut dap = game.stop_at("ship.fuel = left");
        dap.command(":goto 2");
        game.project.save(FILE, &text);
        dap.stop();
        let line = 1 + text.lines().position(|it| it.contains(line)).unwrap();
        dap.set_breakpoints(&game.file, &[line]);
        dap.thread_request("reverseContinue");
        let reason = dap.event("stopped")["reason"].take();
        assert_eq!(reason, if is_old { "breakpoint" } else { "entry" }, "{text}");
        if is_old {
            dap.select_frame(0);
            assert_eq!(dap.value("[tick, slot, left as int, ship.fuel as int]"), "[1, 2, 4, 7]");
        }
    }
}

#[test]
fn a_breakpoint_follows_its_line_when_that_changes_under_a_new_one() {
    let game = Game::fleet();
    let mut dap = game.stop_at("let left");
    dap.set_breakpoints(&game.file, &[game.line("score += i")]);
    game.project.edit(FILE, "    score += i\n", "    let twice = i * 2\n    score += twice\n");
    assert_eq!(dap.event("breakpoint")["breakpoint"]["line"], game.line("score += i") + 1);
}

#[test]
fn the_console_says_what_is_lost_and_restored() {
    let game = Game::fleet();
    let mut dap = game.stop_at("let left");
    dap.command(":goto 2");
    game.project.edit(FILE, SPEED, "");
    prints(&mut dap, "reloading lost a value at `ships[].speed`");
    dap.stop();
    game.project.save(FILE, FLEET);
    prints(&mut dap, "reloading restored a value at `ships[].speed`");
    dap.stop();
    game.project.edit(FILE, SPEED, "");
    dap.stop();

    dap.value(":goto 1");
    dap.event("stopped");
    dap.request("evaluate", json!({ "expression": ":set score = 9" }));
    prints(&mut dap, "going on from before a reload lost a value at `ships[].speed`");
}

#[test]
fn a_save_in_the_past_reports_what_that_moment_loses() {
    let game = Game::fleet();
    let mut dap = game.stop_at("let left");
    dap.command(":goto 2");
    game.project.edit(FILE, SPEED, "");
    dap.event("runs/reloaded");
    dap.stop();
    dap.value(":goto 1");
    dap.event("stopped");
    game.project.edit(FILE, "+= i", "+= i * 2");
    let change = dap.event("runs/reloaded")["migration"][0].take();
    assert_eq!((&change["path"], &change["lost"]), (&json!("ships[].speed"), &json!(true)));
}

#[test]
fn an_error_in_code_that_the_game_does_not_use_is_shown() {
    let game = Game::fleet();
    let mut dap = game.stop_at("let left");
    game.project.edit(FILE, "nothing = 0", "nothing = 0 +");
    let reloaded = dap.event("runs/reloaded");
    assert_eq!(
        (&reloaded["ok"], &reloaded["diagnostics"][0]["code"]),
        (&json!(true), &json!("syntax"))
    );
    prints(&mut dap, "the game runs, but there are errors");
}
