//! The protocol's rules, and the habits of real clients.

use serde_json::{Value, json};

use super::Game;
use crate::support::dap::{Dap, framed};

#[test]
fn initialized_follows_the_reply_to_initialize() {
    let game = Game::fleet();
    let mut dap = Dap::spawn(&game.project);
    let capabilities = dap.request("initialize", json!({ "adapterID": "runs" }));
    assert_eq!(capabilities["supportsConfigurationDoneRequest"], true);
    assert!(dap.events.is_empty());
    dap.event("initialized");
}

#[test]
fn configuration_done_takes_any_empty_arguments_and_its_reply_has_no_body() {
    for arguments in [Value::Null, json!({})] {
        let game = Game::fleet();
        let reply = game.adapter().exchange("configurationDone", arguments);
        assert_eq!((&reply["success"], reply.get("body")), (&json!(true), None));
    }
}

#[test]
fn a_request_that_fails_gets_a_reply_with_its_command_and_debugging_goes_on() {
    let game = Game::fleet();
    let mut dap = game.stop_at("ship.fuel = left");
    for (command, arguments, expected) in [
        ("dance", json!({}), "the request `dance` is not supported"),
        ("restartFrame", json!({ "frameId": -1 }), "this stop has no frame numbered -1"),
        ("source", json!({ "sourceReference": 0 }), "there is no such source"),
        ("scopes", Value::Null, "the arguments of `scopes` are wrong: missing field `frameId`"),
        ("scopes", json!({ "frameId": "top" }), "are wrong: frameId: invalid type"),
        ("scopes", json!({ "frameId": i64::MIN }), "this stop has no frame numbered"),
        ("variables", json!({ "variablesReference": 0 }), "has no variables numbered 0"),
        ("evaluate", json!(7), "the arguments of `evaluate` are wrong"),
        ("setBreakpoints", json!({ "source": {} }), "need a `source` with a `path`"),
        ("exceptionInfo", json!({ "threadId": 1 }), "did not stop at a fault"),
        ("launch", game.arguments(json!({})), "has already had its game"),
    ] {
        let reply = dap.exchange(command, arguments);
        assert_eq!((&reply["success"], &reply["command"]), (&json!(false), &json!(command)));
        assert!(reply["message"].as_str().unwrap().contains(expected), "{reply}");
        assert_eq!(reply["body"]["error"]["format"], reply["message"]);
    }
    assert_eq!(dap.evaluate("left"), Ok("7".into()));
}

#[test]
fn a_malformed_message_gets_one_reply_and_debugging_goes_on() {
    let game = Game::fleet();
    let mut dap = game.stop_at("ship.fuel = left");
    let repeated = br#"{"seq": 43, "type": "request", "command": "evaluate",
        "arguments": {"expression": "1", "expression": ":tick"}}"#;
    for (bytes, seq, command, expected) in [
        (framed(b"{\"seq\": 1,"), 0, "", "not JSON"),
        (framed(b"\"\xff\""), 0, "", "not JSON"),
        (framed(b""), 0, "", "not JSON"),
        (framed(&[b'['; 100_000]), 0, "", "not JSON"),
        (framed(b"[]"), 0, "", "a request needs"),
        (framed(br#"{"seq": 41, "type": "request"}"#), 41, "", "a request needs"),
        (framed(br#"{"seq": 42, "command": "next"}"#), 42, "next", "a request needs"),
        (framed(repeated), 43, "evaluate", r#"the key "expression" is repeated"#),
        (b"Content-Length: 99999999999\r\n\r\n".into(), 0, "", "over the limit of 32 MiB"),
        (b"Content-Length: two\r\n\r\n{}".into(), 0, "", "must be a number"),
        (b"Content-Type: json\r\n\r\n{}".into(), 0, "", "must start with a `Content-Length`"),
    ] {
        dap.send_bytes(&bytes);
        let reply = dap.reply();
        assert_eq!((&reply["request_seq"], &reply["command"]), (&json!(seq), &json!(command)));
        assert_eq!(reply["success"], false);
        assert!(reply["message"].as_str().unwrap().contains(expected), "{reply}");
        assert_eq!(dap.evaluate("left"), Ok("7".into()));
    }
}

#[test]
fn a_request_at_the_wrong_time_says_why() {
    let game = Game::fleet();
    let mut dap = game.adapter();
    let check = |dap: &mut Dap, expected: &str| {
        for command in ["next", "continue", "stackTrace"] {
            assert_eq!(dap.attempt(command, json!({ "threadId": 1 })), Err(expected.into()));
        }
        assert_eq!(dap.evaluate("1"), Err(expected.into()));
    };
    check(&mut dap, "no game has been launched");
    dap.launch(game.arguments(json!({})));
    check(&mut dap, "the game does not start until `configurationDone`");
    dap.configure();
    check(&mut dap, "the game is running; pause it first");
    dap.request("terminate", Value::Null);
    dap.event("terminated");
    check(&mut dap, "the game has ended");
    dap.disconnect();
}

#[test]
fn it_exits_on_disconnect_and_when_stdin_closes_whatever_the_game_is_doing() {
    let game = Game::fleet();
    let running = || {
        let mut dap = game.launch(json!({}));
        dap.configure();
        dap
    };
    let states: [&dyn Fn() -> Dap; 3] =
        [&|| game.adapter(), &running, &|| game.stop_at("let left")];
    for state in states {
        state().disconnect();
        let mut dap = state();
        dap.close_input();
        assert!(dap.exit_status().success());
    }
}

#[test]
fn only_helix_is_woken_by_a_stop_of_no_thread() {
    for client in ["hx", "vscode"] {
        let game = Game::fleet();
        let initialize = json!({ "clientID": client, "adapterID": "runs", "pathFormat": "path" });
        let mut dap = Dap::start_as(&game.project, initialize);
        dap.launch(game.arguments(json!({})));
        dap.set_breakpoints(&game.file, &[game.line("let left")]);
        if client == "hx" {
            assert_eq!(dap.event("stopped"), json!({ "reason": "entry" }));
        }
        assert_eq!(dap.run().reason, "breakpoint");

        let threads = dap.request("threads", Value::Null);
        assert_eq!(threads, json!({ "threads": [{ "id": 1, "name": "game" }] }));
        assert_eq!(dap.go("next").line, game.line("ship.fuel = left"));
        assert!(dap.events.is_empty());
    }
}

#[test]
fn our_own_events_go_only_to_clients_that_can_use_them() {
    for (initialize, count) in [
        (json!({ "clientID": "hx" }), 0),
        (json!({ "clientID": "neovim" }), 0),
        (json!({ "clientID": "neovim", "supportsRunsEvents": true }), 2),
        (json!({ "clientID": "vscode" }), 2),
    ] {
        let game = Game::fleet();
        let mut dap = Dap::start_as(&game.project, initialize);
        dap.launch(json!({ "program": "fleet", "play": true, "open": false }));
        dap.request("runs/edit", json!({ "path": game.file, "text": "processor" }));
        while dap.event("output")["category"] != "stderr" {}
        dap.request("threads", Value::Null);
        let own = dap.events.iter().filter(|it| it["event"].as_str().unwrap().starts_with("runs/"));
        assert_eq!(own.count(), count);
    }
}

#[test]
fn the_game_waits_for_both_launch_and_configuration_done() {
    let game = Game::fleet();
    let mut dap = game.adapter();
    dap.request("setExceptionBreakpoints", json!({ "filters": [] }));
    dap.configure();
    dap.launch(game.arguments(json!({ "stopOnEntry": true })));
    assert_eq!(dap.stop().reason, "entry");
    let reply = dap.request("continue", json!({ "threadId": 1 }));
    assert_eq!(reply, json!({ "allThreadsContinued": true }));
}

#[test]
fn lines_and_columns_are_the_clients_and_columns_count_utf16() {
    let game = Game::lone(
        "processor tick\n  outputs:\n    n: int\n  output n = if \"🚀é\" == \"\" then 0 else one()\n\
         processor one\n  outputs:\n    n: int\n  output n = 1\n",
    );
    for (lines, columns) in [(1, 1), (0, 1), (1, 0)] {
        let bases = json!({ "linesStartAt1": lines == 1, "columnsStartAt1": columns == 1 });
        let mut dap = Dap::start_as(&game.project, bases);
        dap.launch(game.arguments(json!({ "entry": "tick" })));
        assert_eq!(dap.set_breakpoints(&game.file, &[7 + lines])[0]["line"], 7 + lines);
        assert_eq!(dap.run().line, 7 + lines);
        let caller = &dap.frames()[1];
        assert_eq!((&caller["line"], &caller["column"]), (&json!(3 + lines), &json!(40 + columns)));
    }
}

#[test]
fn uris_are_refused() {
    let game = Game::fleet();
    let reply = Dap::spawn(&game.project).attempt("initialize", json!({ "pathFormat": "uri" }));
    assert_eq!(reply, Err("only the `pathFormat` `path` is supported".into()));
}

#[cfg(unix)]
#[test]
fn paths_keep_the_clients_spelling() {
    let game = Game::fleet();
    let (real, link) = (game.project.root.join("fleet"), game.project.root.join("my gäme [2]"));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    for (program, folder) in [(&link, &link), (&link, &real), (&real, &link)] {
        let mut dap = game.launch(json!({ "program": program, "stopOnEntry": true }));
        assert_eq!(dap.run().path, program.join("fleet.runs"));
        let file = folder.join("fleet.runs");
        let breakpoint = &dap.set_breakpoints(&file, &[game.line("let left")])[0];
        assert_eq!(breakpoint["source"]["path"], json!(file));
        assert_eq!(dap.go("continue").path, file);
    }
}
