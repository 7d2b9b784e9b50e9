//! Running ticks with no host: from an inputs file, or from a recording.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, anyhow};
use runs_runtime::{FaultReport, Mismatch, Replay, Runner};

use crate::json_input::JsonLines;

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
    let mut script = inputs.map(Script::open).transpose()?;
    for _ in 0..ticks.unwrap_or(u64::MAX) {
        if let Some(lines) = &mut script
            && !lines.feed(runner)?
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

/// An inputs file, read as the game needs it.
struct Script<'a> {
    path: &'a Path,
    lines: JsonLines<BufReader<File>>,
}

impl<'a> Script<'a> {
    fn open(path: &'a Path) -> anyhow::Result<Script<'a>> {
        let file = File::open(path).with_context(|| format!("cannot open `{}`", path.display()))?;
        Ok(Script { path, lines: JsonLines::new(BufReader::new(file)) })
    }

    /// Gives the game the next line, and says whether there was one.
    fn feed(&mut self, runner: &mut Runner) -> anyhow::Result<bool> {
        let path = self.path.display();
        let Some(line) = self.lines.next() else { return Ok(false) };
        let line = line.with_context(|| format!("cannot read `{path}`"))?;
        line.give_to(runner).map_err(|why| anyhow!("{path}:{}: {why}", line.number))?;
        Ok(true)
    }
}
