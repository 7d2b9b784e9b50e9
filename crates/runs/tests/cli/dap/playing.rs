//! Launching with the player, and attaching to one.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{FLEET, Game};
use crate::support::dap::{Dap, framed};
use crate::support::page::Page;

fn attach(game: &Game, line: &str) -> Dap {
    let mut dap = game.adapter();
    dap.set_breakpoints(&game.file, &[game.line(line)]);
    dap.request("attach", json!({ "program": "fleet/fleet.runs" }));
    dap
}

fn discovery_files(game: &Game) -> Vec<PathBuf> {
    let folder = game.project.root.with_file_name("home").join("players");
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_launch_with_the_player_serves_its_page_and_stops_steps_and_reloads() {
    let game = Game::fleet();
    let mut dap = game.launch(json!({ "inputs": null, "play": true, "stopOnEntry": true }));
    let url = dap.event("runs/player")["url"].as_str().unwrap().to_owned();
    let (address, path) = url["http://".len()..].split_once('/').unwrap();
    let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET /{path} HTTP/1.0\r\nHost: {address}\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.contains("200 OK"), "{page}");

    assert_eq!(dap.run().line, game.line("let scout"));
    dap.break_on(
        &game.file,
        json!([{ "line": game.line("cost < 5"), "condition": "tick % 3 == 2" }]),
    );
    for (motion, score) in [("continue", "4"), ("continue", "10"), ("reverseContinue", "4")] {
        dap.go(motion);
        assert_eq!(dap.value("score"), score);
    }
    let unsaved = FLEET.replace("score += i", "score += i * 100");
    dap.request("runs/edit", json!({ "path": game.file, "text": unsaved }));
    assert_eq!(dap.event("runs/reloaded")["ok"], true);
    assert_eq!(dap.stop().line, game.line("cost < 5"));
    dap.go("continue");
    assert_eq!(dap.value("[tick, score]"), "[5, 604]");
    dap.set_breakpoints(&game.file, &[]);
    dap.thread_request("continue");
    assert_eq!(dap.go("pause").reason, "pause");
    dap.disconnect();
}

#[test]
fn a_game_that_the_player_cannot_start_fails_the_launch() {
    let game = Game::fleet_saved_as(&FLEET.replace("id = 9,", "id = 9 / (scout.id - 7),"));
    let message =
        game.adapter().attempt("launch", json!({ "program": "fleet", "play": true })).unwrap_err();
    assert!(message.starts_with("`init` faulted: division by zero"), "{message}");
}

#[test]
fn a_debugger_joins_a_player_goes_back_before_it_came_and_leaves_it_playing() {
    let game = Game::fleet();
    let mut page = Page::play(&game.project, &["fleet"]);
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(3));
    let mut dap = attach(&game, "let left");
    assert_eq!(dap.event("runs/player")["url"], page.url);
    assert_eq!(dap.event("breakpoint")["breakpoint"]["verified"], true);
    assert_eq!(dap.run().line, game.line("let left"));
    let joined: u64 = dap.value("tick").parse().unwrap();
    let second = game.adapter().attempt("attach", json!({ "program": "fleet" }));
    assert_eq!(second, Err("another debugger is attached to this game".into()));

    // The page's Play button goes on too, and the editor hears of it.
    page.command(json!("play"));
    dap.event("continued");
    dap.stop();
    assert_eq!(dap.value("[tick, slot]"), format!("[{joined}, 2]"));
    dap.command(":goto 1");
    page.wait_until(|shown| shown["status"]["tick"] == 1 && shown["status"]["mode"] == "paused");
    dap.disconnect();
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(joined + 2));

    let mut dap = attach(&game, "skip:");
    assert_eq!(dap.run().line, game.line("skip:"));
    drop(page);
    dap.event("terminated");
    dap.disconnect();
}

/// The player at tick 4 or later, with a debugger that has no breakpoints.
fn join(game: &Game) -> (Page, Dap) {
    let mut page = Page::play(&game.project, &["fleet"]);
    page.wait_until(|shown| shown["status"]["tick"].as_u64() > Some(3));
    let mut dap = game.adapter();
    dap.request("attach", json!({ "program": "fleet" }));
    dap.configure();
    let tick = page.shown["status"]["tick"].as_u64().unwrap();
    // The game is known to be going again once the debugger has stopped it and let it go.
    dap.go("pause");
    dap.thread_request("continue");
    page.wait_until(|shown| {
        shown["status"]["mode"] == "playing" && shown["status"]["tick"].as_u64() > Some(tick)
    });
    (page, dap)
}

#[test]
fn the_debugger_follows_the_pages_pause_steps_scrubbing_and_edits() {
    let game = Game::fleet();
    let (mut page, mut dap) = join(&game);
    assert_eq!(dap.event("runs/player")["dependencies"], json!([game.project.root.join("parts")]));
    page.command(json!("pause"));
    assert_eq!(dap.stop().reason, "pause");
    let paused = page.shown["status"]["tick"].as_u64().unwrap();
    assert_eq!(dap.value("tick"), paused.to_string());
    page.step(1);
    dap.stop();
    assert_eq!(dap.value("tick"), (paused + 1).to_string());
    page.command(json!({ "seek": 1 }));
    dap.stop();
    assert_eq!(dap.value("[tick, score]"), "[1, 2]");

    // As with no debugger, a save costs a game that the page has paused none of its future.
    game.project.edit("fleet/fleet.runs", "score += i", "score += i * 3");
    assert_eq!(dap.stop().event["preserveFocusHint"], true);
    page.command(json!("pause"));
    assert_eq!(page.shown["status"]["latest"], paused + 1);

    dap.go("next");
    page.command(json!({ "edit": { "path": "score", "text": "77" } }));
    crate::support::wait_until("the debugger shows the edit", || dap.value("score") == "77");
}

#[test]
fn playing_on_from_before_a_reload_reports_what_that_loses() {
    let game = Game::fleet();
    let (mut page, mut dap) = join(&game);
    game.project.edit("fleet/fleet.runs", "  speed: fixed16 = 0.5\n", "");
    dap.event("runs/reloaded");
    page.command(json!({ "seek": 1 }));
    dap.stop();
    page.command(json!("play"));
    let change = dap.event("runs/resumed")["migration"][0].take();
    assert_eq!((&change["path"], &change["lost"]), (&json!("ships[].speed"), &json!(true)));
}

#[test]
fn a_fault_that_is_mended_by_setting_a_value_leaves_the_page_and_the_debugger() {
    let game = Game::fleet_saved_as(&FLEET.replace("score += i", "score += 1 + 0 / (50 - score)"));
    let (mut page, mut dap) = (Page::paused(&game.project, &["fleet"]), game.adapter());
    dap.request("attach", json!({ "program": "fleet" }));
    dap.run();
    assert_eq!(dap.go("continue").reason, "exception");
    page.wait_until(|shown| !shown["notes"]["fault"].is_null());
    assert_eq!(dap.command(":set score = 100").reason, "edit");
    page.wait_until(|shown| shown["notes"]["fault"].is_null());
}

#[test]
fn attaching_takes_the_secret_and_a_player_that_is_alive() {
    let game = Game::fleet();
    let refusal = Err("no `runs play` is running on `fleet`".into());
    assert_eq!(game.adapter().attempt("attach", json!({ "program": "fleet" })), refusal);
    let page = Page::play(&game.project, &["fleet"]);
    assert!(game.adapter().attempt("attach", json!({ "program": "parts" })).is_err());

    let path = discovery_files(&game).remove(0);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    let discovery: Value = std::fs::read_to_string(&path).unwrap().parse().unwrap();
    let request = framed(br#"{"seq": 1, "type": "request", "command": "threads"}"#);
    for (secret, is_answered) in
        [("0".repeat(32).as_str(), false), (discovery["secret"].as_str().unwrap(), true)]
    {
        let mut stream = TcpStream::connect(format!("127.0.0.1:{}", discovery["port"])).unwrap();
        stream.write_all(&[secret.as_bytes(), &request].concat()).unwrap();
        assert_eq!(stream.read_exact(&mut [0]).is_ok(), is_answered);
    }

    #[cfg(unix)]
    {
        std::fs::write(path, discovery.to_string().replacen('{', r#"{"port": 1, "#, 1)).unwrap();
        let error = game.adapter().attempt("attach", json!({ "program": "fleet" })).unwrap_err();
        assert!(error.contains(r#"is damaged: the key "port" is repeated"#), "{error}");
    }

    drop(page);
    assert_eq!(game.adapter().attempt("attach", json!({ "program": "fleet" })), refusal);
    assert!(discovery_files(&game).is_empty());
}
