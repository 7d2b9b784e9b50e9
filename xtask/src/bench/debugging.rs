//! What a debugger costs a running game, and how long it takes to go back.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Rig;
use super::figures::{median, megabytes, memory, reported, spread, timed};
use super::lsp::{read_message, write_message};
use super::workloads::{self, MANIFEST, WORKLOADS};

const ROUNDS: usize = 5;
const MILLION: usize = 1_000_000;

/// For each workload, a line that runs most often, and a condition on the values there.
const HOTTEST: [(&str, &str); 6] = [
    ("output mover =", "mover.position.x > 1e30"),
    ("let squared =", "source.mass > 99"),
    ("let reach =", "a.radius < 0"),
    ("output result = 1 - square", "weight > 99"),
    ("output count = row[", "x == SIZE"),
    ("if not walls[next]", "next < 0"),
];

/// Just enough of an editor to debug one game.
struct Debugger {
    adapter: Child,
    messages: BufReader<ChildStdout>,
}

pub(super) fn measure(rig: &Rig) -> Result<()> {
    going_back(rig)?;
    println!();
    running(rig)
}

fn running(rig: &Rig) -> Result<()> {
    println!(
        "| Workload | Plain run | No breakpoint | False on `slot` and `tick` | False on a value |"
    );
    println!("|---|---|---|---|---|");
    for (workload, (hottest, on_value)) in WORKLOADS.iter().zip(HOTTEST) {
        let folder = package(rig, workload.name, workload.sizes[0])?;
        let source = std::fs::read_to_string(folder.join("game.runs"))?;
        let line =
            1 + source.lines().position(|it| it.contains(hottest)).context("the line is gone")?;
        let conditions = [None, Some("slot == 2 and tick > 1_000_000"), Some(on_value)];
        let (mut plain, mut debugged) = (Vec::new(), [const { Vec::new() }; 3]);
        for _ in 0..ROUNDS {
            let (time, hash) = less_starting(workload.ticks, |ticks| {
                let output =
                    rig.runs(&folder).args(["run", "--ticks", &ticks.to_string()]).output()?;
                ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                Ok(String::from_utf8(output.stdout)?)
            })?;
            plain.push(time);
            for (condition, times) in conditions.into_iter().zip(&mut debugged) {
                let breakpoints = condition.map(|it| json!({ "line": line, "condition": it }));
                let (time, outcome) = less_starting(workload.ticks, |ticks| {
                    Debugger::launch(rig, &folder, json!({ "ticks": ticks }))?
                        .run_past(breakpoints.as_slice())
                })?;
                ensure!(outcome == hash, "debugging changed the result");
                times.push(time);
            }
        }
        let ratios = debugged.map(|times| spread(&times, &plain));
        println!("| {} | {:.2?} | {} |", workload.name, median(plain), ratios.join(" | "));
    }
    Ok(())
}

fn going_back(rig: &Rig) -> Result<()> {
    println!(
        "| Game | Ticks | Running them | Step back | Slowest | Halfway | Slowest | `:why` through all of it | Peak memory |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let games = [
        ("duel", rig.duel("debugging")?, MILLION, "ships[0].team"),
        ("100 entities", package(rig, "entities", 100)?, MILLION, "world.lure"),
        // Its snapshots would take more than history's cap.
        ("20,000 entities", package(rig, "entities", 20_000)?, 100_000, "world.lure"),
    ];
    for (name, folder, ticks, constant) in games {
        let mut debugger = Debugger::launch(rig, &folder, json!({ "stopOnEntry": true }))?;
        debugger.go("configurationDone", json!({}))?;
        let running = timed(|| debugger.goto(ticks))?;
        let why = timed(|| {
            debugger
                .request("evaluate", json!({ "expression": format!(":why {constant}") }))
                .map(drop)
        })?;
        // Each is from the start of a tick into the one before, at another distance from a snapshot.
        let mut steps_back = |from: usize| -> Result<String> {
            let step = |nth: usize| {
                debugger.goto(from - nth * 37)?;
                timed(|| debugger.go("stepBack", json!({ "threadId": 1 })))
            };
            let times = (0..15).map(step).collect::<Result<Vec<_>>>()?;
            Ok(format!(
                "{:.2?} | {:.2?}",
                median(times.clone()),
                times.iter().max().context("no steps")?
            ))
        };
        let (late, halfway) = (steps_back(ticks)?, steps_back(ticks / 2)?);
        let peak = megabytes(memory(debugger.adapter.id(), "VmHWM"));
        println!("| {name} | {ticks} | {running:.2?} | {late} | {halfway} | {why:.2?} | {peak} |");
    }
    Ok(())
}

fn package(rig: &Rig, name: &str, size: usize) -> Result<PathBuf> {
    let files = [
        ("runs.toml".into(), MANIFEST.into()),
        ("game.runs".into(), workloads::source(name, size, 1)?),
    ];
    rig.package(&format!("debugging-{name}-{size}"), files)
}

/// The time that the ticks after the first take, and the hash that they end with.
fn less_starting(ticks: usize, run: impl Fn(usize) -> Result<String>) -> Result<(Duration, Value)> {
    let mut report = String::new();
    let start = timed(|| run(1).map(drop))?;
    let whole = timed(|| run(ticks + 1).map(|printed| report = printed))?;
    Ok((whole.saturating_sub(start), reported(&report, "hash")?))
}

impl Debugger {
    fn launch(rig: &Rig, folder: &Path, mut arguments: Value) -> Result<Debugger> {
        let mut adapter =
            rig.runs(folder).arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let messages = BufReader::new(adapter.stdout.take().context("no stdout")?);
        let mut debugger = Debugger { adapter, messages };
        arguments["program"] = ".".into();
        debugger.request("initialize", json!({}))?;
        debugger.request("launch", arguments)?;
        Ok(debugger)
    }

    /// Runs to the end past breakpoints that are never hit, and gives the last report.
    fn run_past(mut self, breakpoints: &[Value]) -> Result<String> {
        let reply = self.request(
            "setBreakpoints",
            json!({ "source": { "path": "game.runs" }, "breakpoints": breakpoints }),
        )?;
        ensure!(breakpoints.is_empty() || reply["breakpoints"][0]["verified"] == true, "{reply}");
        self.request("configurationDone", json!({}))?;
        let event = read_message(&mut self.messages)?;
        let report = event["body"]["output"].as_str();
        Ok(report.with_context(|| format!("the game did not end: {event}"))?.to_owned())
    }

    fn goto(&mut self, tick: usize) -> Result<()> {
        self.go("evaluate", json!({ "expression": format!(":goto {tick}") }))
    }

    /// Waits until an editor could show the stop.
    fn go(&mut self, command: &str, arguments: Value) -> Result<()> {
        self.request(command, arguments)?;
        let stop = self.wait_for("event", "stopped")?;
        ensure!(stop["body"]["reason"] != "exception", "{stop}");
        self.request("stackTrace", json!({ "threadId": 1 })).map(drop)
    }

    fn request(&mut self, command: &str, arguments: Value) -> Result<Value> {
        let request =
            json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments });
        write_message(&mut self.adapter, &request)?;
        let mut reply = self.wait_for("type", "response")?;
        ensure!(reply["success"] == true, "{reply}");
        Ok(reply["body"].take())
    }

    fn wait_for(&mut self, key: &str, value: &str) -> Result<Value> {
        loop {
            let message = read_message(&mut self.messages)?;
            if message[key] == value {
                return Ok(message);
            }
        }
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        _ = self.adapter.kill();
        _ = self.adapter.wait();
    }
}
