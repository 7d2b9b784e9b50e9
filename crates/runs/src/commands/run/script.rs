//! Running ticks with no host: from an inputs file, or from a recording.

use std::path::Path;

use anyhow::Error;
use runs_runtime::{FaultReport, InputsFile, Mismatch, Replay, Runner};

/// Why the ticks stopped, if they did not just run out.
#[derive(Default)]
pub(super) struct Ending {
    pub fault: Option<FaultReport>,
    pub mismatch: Option<Mismatch>,
}

/// Runs that many more ticks, or else one for each line, or up to the first fault.
pub(super) fn play(
    runner: &mut Runner,
    inputs: Option<&Path>,
    ticks: Option<u64>,
) -> anyhow::Result<Ending> {
    let mut script = inputs.map(InputsFile::open).transpose().map_err(Error::msg)?;
    for _ in 0..ticks.unwrap_or(u64::MAX) {
        if let Some(lines) = &mut script
            && !feed(lines, runner).map_err(Error::msg)?
        {
            script = None;
        }
        if script.is_none() && ticks.is_none() {
            break;
        }
        if let Err(fault) = runner.tick() {
            return Ok(Ending { fault: Some(fault), mismatch: None });
        }
    }
    Ok(Ending::default())
}

/// Runs up to that many of a recording's ticks. A fault that was recorded counts only if it is last.
pub(super) fn replay(
    runner: &mut Runner,
    mut replay: Replay,
    ticks: Option<u64>,
) -> anyhow::Result<Ending> {
    let (mut left, mut fault) = (ticks.unwrap_or(u64::MAX), None);
    while left > 0 && replay.prepare(runner)? {
        fault = runner.tick().err();
        left -= u64::from(fault.is_none());
        if let Err(mismatch) = replay.check(runner, fault.as_ref()) {
            return Ok(Ending { fault, mismatch: Some(mismatch) });
        }
    }
    if replay.is_cut_short() {
        anstream::eprintln!("note: the recording is cut short after tick {}", runner.ticks());
    }
    Ok(Ending { fault, mismatch: None })
}

/// Gives the game the next line, and says whether there was one.
fn feed(file: &mut InputsFile, runner: &mut Runner) -> Result<bool, String> {
    let Some(line) = file.next_line()? else { return Ok(false) };
    runner.hold(file.inputs(&line, &runner.newest_game().tick.requires)?);
    Ok(true)
}
