//! `runs maps analyze` on three nets of a million configurations, beside a plain search in Rust
//! that has each net's rules written into it.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Rig, median, megabytes, memory, timed};

const PEER: &str = include_str!("scores/peer.rs");

pub(super) fn measure(rig: &Rig) -> Result<()> {
    let nets = [
        ("counters", counters(), 1_000_000),
        ("switches", switches(), 1 << 20),
        ("philosophers", philosophers(), 1_331_714),
    ];
    // JSON is YAML.
    let scores =
        nets.iter().map(|(name, score, _)| (format!("{name}.maps.yaml"), format!("{score:#}")));
    let folder = rig.package("scores", scores.chain([("peer.rs".to_owned(), PEER.to_owned())]))?;
    let built = Command::new("rustc")
        .args(["-O", "--edition", "2024", "peer.rs"])
        .current_dir(&folder)
        .status()?;
    ensure!(built.success(), "the peer does not compile");

    println!(
        "| Net | Configurations | `runs maps analyze` | Its peak | Rust with a `HashSet` | Its peak | Ratio of times |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, _, configurations) in nets {
        let (mut ours, mut peer) = (rig.runs(&folder), Command::new(folder.join("peer")));
        ours.args(["maps", "analyze", &format!("{name}.maps.yaml"), "--format", "json"]);
        peer.arg(name);
        let (mut times, mut peaks) = ([Vec::new(), Vec::new()], [None, None]);
        for _ in 0..3 {
            for (side, command) in [&mut ours, &mut peer].into_iter().enumerate() {
                times[side].push(timed(|| search(command, configurations, &mut peaks[side]))?);
            }
        }
        let ([time, peer_time], [peak, peer_peak]) = (times.map(median), peaks.map(megabytes));
        let ratio = time.div_duration_f64(peer_time);
        println!(
            "| {name} | {configurations} | {time:.2?} | {peak} | {peer_time:.2?} | {peer_peak} | {ratio:.2} |"
        );
    }
    Ok(())
}

fn search(command: &mut Command, configurations: u32, peak: &mut Option<u64>) -> Result<()> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    while child.try_wait()?.is_none() {
        *peak = memory(child.id(), "VmHWM").max(*peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    let found: Value = serde_json::from_slice(&child.wait_with_output()?.stdout)?;
    ensure!(
        found["configurations"] == configurations && found["complete"] == true,
        "it found {found}"
    );
    Ok(())
}

/// Three Marks that each go up to 99.
fn counters() -> Value {
    let verbs = ["a", "b", "c"].map(|mark| {
        json!({
            "id": format!("raise_{mark}"),
            "preconditions": [{ "source": "here", "guard": format!("{mark} < 99") }],
            "effects": [{ "target": "here", "produce": { mark: 1 } }],
        })
    });
    json!({ "states": ["here"], "marks": { "a": 0, "b": 0, "c": 0 }, "verbs": verbs })
}

/// Twenty switches that go on and off.
fn switches() -> Value {
    copies(20, &["off", "on"], &["off"], &[(&["off"], &["on"]), (&["on"], &["off"])])
}

/// Sixteen at a round table, each of whom takes the left fork and then the right.
fn philosophers() -> Value {
    let verbs: [Move; 3] = [
        (&["thinking", "fork"], &["waiting"]),
        (&["waiting", "next fork"], &["eating"]),
        (&["eating"], &["thinking", "fork", "next fork"]),
    ];
    copies(16, &["thinking", "waiting", "eating", "fork"], &["thinking", "fork"], &verbs)
}

/// The States that a Verb takes tokens from, and those that it puts them on.
type Move<'a> = (&'a [&'a str], &'a [&'a str]);

/// A ring of like parts. `next` before a State means the following part's.
fn copies(count: usize, states: &[&str], initial: &[&str], verbs: &[Move]) -> Value {
    let id = |state: &str, part: usize| match state.strip_prefix("next ") {
        Some(state) => format!("{state}_{}", (part + 1) % count),
        None => format!("{state}_{part}"),
    };
    let all = |states: &[&str]| {
        Value::from_iter((0..count).flat_map(|part| states.iter().map(move |it| id(it, part))))
    };
    let verbs = (0..count).flat_map(|part| {
        let arcs = move |end: &str, states: &[&str]| Value::from_iter(states.iter().map(|it| json!({ end: id(it, part) })));
        verbs.iter().map(move |(from, to)| {
            json!({ "id": id(&format!("leave_{}", from[0]), part), "preconditions": arcs("source", from), "effects": arcs("target", to) })
        })
    });
    json!({ "states": all(states), "initial": all(initial), "verbs": Value::from_iter(verbs) })
}
