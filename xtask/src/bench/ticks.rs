//! The time that ticks take in RUNS, beside the same game in Rust and on LuaJIT.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Rig;
use super::figures::{median, ratios, reported, spread, timed};
use super::workloads::{self, MANIFEST, WORKLOADS, Workload};

const ROUNDS: usize = 11;

/// One way to run a workload: for all of its ticks, and for one, which is the cost of starting.
struct Contender([Command; 2]);

pub(super) fn measure(rig: &Rig) -> Result<()> {
    println!("| Workload | Size | RUNS, for each element | RUNS / Rust | RUNS / LuaJIT |");
    println!("|---|---|---|---|---|");
    for scale in 0..2 {
        let mut product = 1.0;
        for workload in &WORKLOADS {
            let (size, ticks) = (workload.sizes[scale], workload.ticks / [1, 10][scale]);
            let mut contenders = [
                rust(rig, workload, size, ticks)?,
                runs(rig, workload.name, size, ticks, 1)?,
                lua(workload, size, ticks),
            ];
            let [rust, runs, lua] = race(&mut contenders)?;
            let elements = (size as f64).powi(workload.dimensions) * ticks as f64;
            println!(
                "| {} | {size} | {:.2} ns | {} | {} |",
                workload.name,
                median(runs.clone()).as_secs_f64() * 1e9 / elements,
                spread(&runs, &rust),
                spread(&runs, &lua),
            );
            product *= median(ratios(&runs, &rust));
        }
        let mean = product.powf(1.0 / WORKLOADS.len() as f64);
        println!("| Geometric mean | | | {mean:.2} | |");
    }
    Ok(())
}

/// Each workload with as many threads as there are cores, beside the same with one.
pub(super) fn measure_threads(rig: &Rig) -> Result<()> {
    let cores = std::thread::available_parallelism()?.get();
    ensure!(cores > 1, "this needs more than one core");
    println!("| Workload | Size | Speed with {cores} threads |");
    println!("|---|---|---|");
    for workload in &WORKLOADS {
        for (size, ticks) in workload.sizes.into_iter().zip([workload.ticks, workload.ticks / 10]) {
            let with = |threads| runs(rig, workload.name, size, ticks, threads);
            let [alone, shared] = race(&mut [with(1)?, with(cores)?])?;
            println!("| {} | {size} | {} |", workload.name, spread(&alone, &shared));
        }
    }
    Ok(())
}

/// The time that each takes in each round. They take turns, and must agree on the checksum.
fn race<const N: usize>(contenders: &mut [Contender; N]) -> Result<[Vec<Duration>; N]> {
    let (mut times, mut first) = ([const { Vec::new() }; N], None);
    for _ in 0..ROUNDS {
        for (Contender([whole, start]), times) in contenders.iter_mut().zip(&mut times) {
            let ((time, checksum), (overhead, _)) = (run(whole)?, run(start)?);
            ensure!(*first.get_or_insert(checksum) == checksum, "{whole:?} has another checksum");
            times.push(time.saturating_sub(overhead));
        }
    }
    Ok(times)
}

fn run(command: &mut Command) -> Result<(Duration, i64)> {
    let mut printed = Vec::new();
    let time = timed(|| {
        let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        printed = output.stdout;
        Ok(())
    })?;
    // A peer prints only the checksum.
    let printed = String::from_utf8(printed)?;
    let checksum = match printed.trim().parse() {
        Ok(checksum) => Some(checksum),
        Err(_) => reported(&printed, "produces")?["sum"].as_i64(),
    };
    Ok((time, checksum.context("there is no checksum")?))
}

fn runs(rig: &Rig, name: &str, size: usize, ticks: usize, threads: usize) -> Result<Contender> {
    let command = |ticks: usize| -> Result<Command> {
        let source = workloads::source(name, size, ticks)?;
        let files = [("runs.toml".into(), MANIFEST.into()), ("game.runs".into(), source)];
        let mut command =
            rig.runs(&rig.package(&format!("{name}-{size}-{ticks}-{threads}"), files)?);
        command.args(["run", "--ticks", &ticks.to_string()]);
        command.env("RUNS_THREADS", threads.to_string());
        Ok(command)
    };
    Ok(Contender([command(ticks + 1)?, command(1)?]))
}

fn rust(rig: &Rig, workload: &Workload, size: usize, ticks: usize) -> Result<Contender> {
    let program = rig.scratch.path().join(format!("rust-{size}"));
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "--edition", "2024", "main.rs", "-o"]).arg(&program);
    let status = rustc.env("SIZE", size.to_string()).current_dir(workloads::folder()).status()?;
    ensure!(status.success(), "the Rust workloads do not compile");
    Ok(Contender([ticks + 1, 1].map(|ticks| {
        let mut command = Command::new(&program);
        command.args([workload.name, &ticks.to_string()]);
        command
    })))
}

fn lua(workload: &Workload, size: usize, ticks: usize) -> Contender {
    Contender([ticks + 1, 1].map(|ticks| {
        let mut command = Command::new("luajit");
        command.args(["main.lua", workload.name, &ticks.to_string(), &size.to_string()]);
        command.current_dir(workloads::folder());
        command
    }))
}
