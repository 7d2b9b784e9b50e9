//! What history, and a recording on disk, add to the time of the duel's ticks.
//!
//! Every run keeps history, so the peer is a duel that goes through its phases many times in each
//! tick. That does the same work, and ends in the same state, with next to no history.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::Rig;
use super::figures::{quartiles, timed};

const TICKS: usize = 100_000;
const PEERS_ROUNDS: usize = 10_000;
const ROUNDS: usize = 21;
/// Nothing is pressed, so the autopilot flies as it does in the peer.
const INPUTS: &str = "{\"pads\": [{}, {}]}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n";

pub(super) fn measure(rig: &Rig) -> Result<()> {
    let (duel, peer) = (rig.duel("recording")?, rig.duel("recording-peer")?);
    fs::write(duel.join("inputs.jsonl"), INPUTS.repeat(TICKS / INPUTS.lines().count()))?;
    fs::write(peer.join("game.runs"), iterated(&fs::read_to_string(duel.join("game.runs"))?)?)?;
    let cases: [(&Path, usize, &[&str]); 5] = [
        (&peer, TICKS / PEERS_ROUNDS, &[]),
        (&duel, TICKS, &[]),
        (&duel, TICKS, &["--record", "run.jsonl"]),
        (&duel, TICKS, &["--inputs", "inputs.jsonl"]),
        (&duel, TICKS, &["--inputs", "inputs.jsonl", "--record", "run.jsonl"]),
    ];
    let (mut seconds, mut hashes) = ([const { Vec::new() }; 5], Vec::new());
    for _ in 0..ROUNDS {
        for ((folder, ticks, args), seconds) in cases.iter().zip(&mut seconds) {
            let (starting, _) = run(rig, folder, 0, args)?;
            let (whole, hash) = run(rig, folder, *ticks, args)?;
            seconds.push(whole - starting);
            hashes.push(hash);
        }
    }
    ensure!(hashes.iter().all(|hash| *hash == hashes[0]), "the runs end in different states");

    let [bare, history, recorded, fed, fed_and_recorded] = &seconds;
    println!("| What | Beside | Adds | The middle half of {ROUNDS} rounds |");
    println!("|---|---|---|---|");
    for (what, times, peer, peers) in [
        ("History", history, "Bare ticks", bare),
        ("History and `--record`", recorded, "Bare ticks", bare),
        ("`--record`", recorded, "History", history),
        ("`--record`", fed_and_recorded, "History and `--inputs`", fed),
    ] {
        let added = times.iter().zip(peers).map(|(time, peer)| 100.0 * (time / peer - 1.0));
        let [low, middle, high] = quartiles(added.collect());
        println!("| {what} | {peer} | {middle:+.1}% | {low:+.1}% to {high:+.1}% |");
    }
    let tick = quartiles(bare.clone())[1] * 1e6 / TICKS as f64;
    let bytes = duel.join("run.jsonl").metadata()?.len() / TICKS as u64;
    println!("\nA bare tick takes {tick:.2} µs, and a recording {bytes} bytes for each.");
    Ok(())
}

/// The source, with the phases of its first Network inside an `iterate`.
fn iterated(source: &str) -> Result<String> {
    let (before, rest) = source.split_once("  phases:\n").context("the duel has no phases")?;
    let (phases, after) = rest.split_once("\n\n").context("the duel's tick never ends")?;
    let phases = phases.replace('\n', "\n    ");
    Ok(format!(
        "{before}  phases:\n    - iterate: {PEERS_ROUNDS}\n      phases:\n    {phases}\n\n{after}"
    ))
}

/// The seconds from start to exit, with the file safely on disk, and the last state's hash.
fn run(rig: &Rig, folder: &Path, ticks: usize, args: &[&str]) -> Result<(f64, Json)> {
    let (mut command, mut report) = (rig.runs(folder), Vec::new());
    command.args(["run", "--ticks", &ticks.to_string()]).args(args);
    // Or this run would pay for removing the last one's.
    _ = fs::remove_file(folder.join("run.jsonl"));
    let time = timed(|| {
        let output = command.output()?;
        ensure!(output.status.success(), "the duel did not run");
        report = output.stdout;
        Ok(())
    })?;
    Ok((time.as_secs_f64(), serde_json::from_slice::<Json>(&report)?["hash"].take()))
}
