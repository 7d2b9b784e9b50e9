//! States that are large, deep or short of memory.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value as Json, json};

use crate::support::dap::{framed, read_message};
use crate::support::{Project, wait_until};

const COUNT: &str = "processor count\n  inputs:\n    n: int\n  outputs:\n    n: int\n  n += 1\n";

fn game(declarations: &str, entry: &str) -> String {
    format!(
        "{declarations}{COUNT}network tick\n  state:\n    n: int\n    {entry}\n  phases:\n    - processor: count\n"
    )
}

/// The binary under `ulimit -v`.
fn capped(project: &Project, kibibytes: u64, line: &str) -> Child {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -v {kibibytes} && exec \"$0\" {line}")]);
    command.arg(project.command(&[]).get_program()).current_dir(&project.root);
    // As on a machine with many cores.
    command.envs(["RAYON_NUM_THREADS", "TOKIO_WORKER_THREADS"].map(|name| (name, "32")));
    command.env("RUNS_HOME", project.home()).stdin(Stdio::piped()).stdout(Stdio::piped());
    command.spawn().unwrap()
}

/// The most memory that a run takes, in bytes. It is read while the last of the output waits in the
/// pipe, by when the files are written.
fn peak_bytes(project: &Project, line: &str) -> u64 {
    let mut command = project.command(&Vec::from_iter(line.split(' ')));
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.fill_buf().unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    std::io::copy(&mut output, &mut std::io::sink()).unwrap();
    assert!(child.wait().unwrap().success());
    peak.trim().trim_end_matches(" kB").parse::<u64>().unwrap() << 10
}

#[test]
fn saving_loading_recording_and_printing_take_under_three_times_the_state() {
    let peaks = |side: u64| {
        let tile = "record tile\n  height: int = 1\n  owner: int = 2\n";
        let project =
            Project::new(&[("game.runs", &game(tile, &format!("map: tile[{side}][{side}]")))]);
        let lines = [
            "run --ticks 300 --save s.json",
            "run --ticks 1 --load s.json --save s.json --record r.jsonl",
            "run --replay r.jsonl",
        ];
        lines.map(|line| peak_bytes(&project, line))
    };
    let state_bytes = 700 * 700 * 16;
    for (small, large) in peaks(100).into_iter().zip(peaks(700)) {
        assert!(large < small + 3 * state_bytes, "{small} bytes became {large}");
    }
}

#[test]
fn the_deepest_state_is_saved_and_loaded() {
    let records: String = (1..255).map(|i| format!("record r{i}\n  inner: r{}\n", i - 1)).collect();
    let source = game(&format!("record r0\n  leaf: int = 7\n{records}"), "deep: r254");
    let project = Project::new(&[("game.runs", &source)]);
    let saved = project.run(&["run", "--ticks", "2", "--save", "s.json"]);
    let loaded = project.run(&["run", "--ticks", "0", "--load", "s.json"]);
    assert!(saved.stdout.contains("\"leaf\":7"), "{saved:#?}");
    assert_eq!((loaded.status, loaded.stdout), (0, saved.stdout), "{}", loaded.stderr);
}

#[test]
fn a_reload_that_cannot_get_its_memory_fails_and_the_game_goes_on() {
    let project = Project::new(&[("game.runs", &game("", "map: uint8[2]"))]);
    let mut child = capped(&project, 2_000_000, "run --stdio --watch");
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut receive = || lines.next().unwrap().unwrap().parse::<Json>().unwrap();
    receive();
    project.edit("game.runs", "uint8[2]", "uint8[1_000_000_000]");
    let failure = receive();
    assert_eq!(failure["event"], "reload_failed");
    assert!(failure["diagnostics"][0]["message"].as_str().unwrap().contains("not enough memory"));
    child.stdin.take().unwrap().write_all(b"{}\n").unwrap();
    assert_eq!(receive()["state"], json!({"n": 1, "map": [0, 0]}));
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_servers_work_in_four_gigabytes_of_address_space() {
    let project = Project::new(&[("game.runs", &game("", "map: uint8[2]"))]);
    let mut player = capped(&project, 4_000_000, "play --no-open --record r.jsonl");
    let has_recorded = |text: &str| {
        fs::read_to_string(project.root.join("r.jsonl")).is_ok_and(|lines| lines.contains(text))
    };
    wait_until("the game ticks", || {
        has_recorded("{\"tick\"") || player.try_wait().unwrap().is_some()
    });
    project.edit("game.runs", "uint8[2]", "uint8[3]");
    wait_until("the game reloads", || {
        has_recorded("{\"reload\"") || player.try_wait().unwrap().is_some()
    });
    assert_eq!(player.try_wait().unwrap(), None);
    player.kill().and_then(|()| player.wait()).unwrap();

    project.edit("game.runs", "n += 1", "n += nothing");
    let mut server = capped(&project, 4_000_000, "lsp");
    let root = tower_lsp_server::ls_types::Uri::from_file_path(&project.root).unwrap();
    let initialize = json!({"processId": null, "rootUri": root, "capabilities": {}});
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap());
    let mut send =
        |message: Json| input.write_all(&framed(message.to_string().as_bytes())).unwrap();
    send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize}));
    read_message(&mut output).expect("the server answers");
    send(json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}));
    let mut messages = std::iter::from_fn(|| read_message(&mut output));
    assert!(messages.any(|it| it["params"]["diagnostics"][0]["code"] == "unknown-name"));
    server.kill().and_then(|()| server.wait()).unwrap();
}
