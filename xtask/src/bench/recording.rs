//! What history, and a recording on disk, add to the time of the duel's ticks.
//!
//! Every run keeps history, so the peer is a duel that goes through its phases many times in each
//! tick. That does the same work, and ends in the same state, with next to no history.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::{Rig, timed};

const TICKS: usize = 100_000;
const PEERS_ROUNDS: usize = 10_000;
/// The quickest run counts, since noise only ever adds time.
const RUNS: usize = 5;
/// Nothing is pressed, so the autopilot flies as it does in the peer. It is recorded all the same.
const INPUTS: &str = "{\"pads\": [{}, {}]}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n";

#[derive(Clone, Copy)]
struct Times {
    wall: Duration,
    /// How long the game's thread had a processor. Only Linux tells.
    game: Duration,
}

pub(super) fn measure(rig: &Rig) -> Result<()> {
    let (duel, peer) = (rig.duel("recording")?, rig.duel("recording-peer")?);
    fs::write(duel.join("inputs.jsonl"), INPUTS.repeat(TICKS / INPUTS.lines().count()))?;
    fs::write(duel.join("none.jsonl"), "{}\n".repeat(TICKS))?;
    fs::write(peer.join("game.runs"), iterated(&fs::read_to_string(duel.join("game.runs"))?)?)?;
    let cases: [(&str, &Path, usize, &[&str]); 5] = [
        ("No history", &peer, TICKS / PEERS_ROUNDS, &[]),
        ("History", &duel, TICKS, &[]),
        ("History, and a file of no inputs", &duel, TICKS, &["--inputs", "none.jsonl"]),
        ("History, and a file of 6 inputs a second", &duel, TICKS, &["--inputs", "inputs.jsonl"]),
        ("History and `--record`", &duel, TICKS, &["--record", "run.jsonl"]),
    ];
    let mut best = [[Times { wall: Duration::MAX, game: Duration::MAX }; 2]; 5];
    let mut hashes = Vec::new();
    for _ in 0..RUNS {
        for ((_, folder, ticks, args), [idle, busy]) in cases.iter().zip(&mut best) {
            run(rig, folder, 0, args, idle)?;
            hashes.push(run(rig, folder, *ticks, args, busy)?);
        }
    }
    ensure!(hashes.iter().all(|hash| *hash == hashes[0]), "the runs end in different states");

    println!("| Duel | A tick, on the game's thread | Added | A tick, flat out | Added |");
    println!("|---|---|---|---|---|");
    let ticks = best.map(|[idle, busy]| {
        [busy.game.saturating_sub(idle.game), busy.wall.saturating_sub(idle.wall)]
    });
    for ((name, ..), times) in cases.iter().zip(ticks) {
        let [game, wall] = [0, 1].map(|i| {
            let added = 100.0 * (times[i].div_duration_f64(ticks[0][i]) - 1.0);
            format!("{:.2?} | {added:+.1}%", times[i] / TICKS as u32)
        });
        println!("| {name} | {game} | {wall} |");
    }
    println!(
        "\nA recording takes {} bytes a tick.",
        duel.join("run.jsonl").metadata()?.len() / TICKS as u64
    );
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

/// Lowers `best` to this run's times, and gives the last state's hash.
fn run(rig: &Rig, folder: &Path, ticks: usize, args: &[&str], best: &mut Times) -> Result<Json> {
    let mut command = rig.runs(folder);
    let report = rig.scratch.path().join("report.json");
    command.args(["run", "--ticks", &ticks.to_string()]).args(args);
    command.stdout(Stdio::from(fs::File::create(&report)?));
    let mut game = Duration::ZERO;
    let wall = timed(|| {
        let mut child = command.spawn()?;
        while child.try_wait()?.is_none() {
            game = game.max(game_thread_time(child.id()).unwrap_or_default());
            std::thread::sleep(Duration::from_millis(2));
        }
        ensure!(child.wait()?.success(), "the duel did not run");
        Ok(())
    })?;
    *best = Times { wall: best.wall.min(wall), game: best.game.min(game) };
    Ok(fs::read_to_string(report)?.parse::<Json>()?["hash"].take())
}

/// A command runs on the first thread that the binary starts, and threads are listed in order.
fn game_thread_time(process: u32) -> Option<Duration> {
    let thread = fs::read_dir(format!("/proc/{process}/task")).ok()?.nth(1)?.ok()?.path();
    let figures = fs::read_to_string(thread.join("schedstat")).ok()?;
    Some(Duration::from_nanos(figures.split(' ').next()?.parse().ok()?))
}
