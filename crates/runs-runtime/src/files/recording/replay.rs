//! Replays a recording into a game, and checks the hash of each tick.

mod hasher;
mod last_part;

use std::cell::OnceCell;
use std::path::Path;

use self::hasher::ReplayHasher;
pub use self::last_part::LastPart;
use super::lines::Lines;
use super::{Hash, Line};
use crate::{Build, FaultReport, FileError, Report, Runner, Save, StartError};

/// Feeds a [`Runner`] from a recording, which it reads as it goes.
///
/// Call [`Replay::prepare`], run a tick in any way, call [`Replay::check`], and so on. A recording
/// holds no code, so every tick runs under the runner's.
pub struct Replay {
    lines: Lines,
    hasher: ReplayHasher,
    /// What the recording says of the tick that is prepared.
    expected: Option<Outcome>,
    /// Looked for at the first mismatch. It is 0 if there is none.
    last_reload_line: OnceCell<u64>,
    /// Whether the next reload, rewind or restart ends it.
    ends_with_part: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ReplayFrom {
    #[default]
    Start,
    /// Leaves out the ticks that older code ran, if there are any.
    LastReload,
}

/// Where a replay diverges from its recording.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "the replay first differs at tick {tick}: the recording has {recorded}, and this run has {replayed}"
)]
pub struct Mismatch {
    /// Counts complete ticks, with the one that differs. So a new game that starts otherwise has 0.
    pub tick: u64,
    /// Such as "hash 9f86d081884c7d65" or "fault overflow".
    pub recorded: String,
    pub replayed: String,
    /// Whether the recording has a reload further on, so that older code recorded this tick.
    pub is_before_reload: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Start(#[from] StartError),
    /// The game starts otherwise than the recording does. Here it is, at its start.
    #[error("{mismatch}")]
    Differs { mismatch: Mismatch, report: Box<Report> },
}

#[derive(PartialEq, Eq)]
enum Outcome {
    Hash(Hash),
    Fault(String),
}

impl Replay {
    /// Starts the game as the recording started it, and checks that it came out the same.
    pub fn open(
        path: &Path,
        build: Build,
        from: ReplayFrom,
    ) -> Result<(Replay, Runner), ReplayError> {
        let (mut replay, runner) = Replay::start(path, build, from)?;
        match replay.check(&runner, None) {
            Ok(()) => Ok((replay, runner)),
            Err(mismatch) => Err(ReplayError::Differs { mismatch, report: runner.report().into() }),
        }
    }

    /// Whether the file begins as a recording that this version reads.
    pub fn check_header(path: &Path) -> Result<(), FileError> {
        Lines::open(path).map(drop)
    }

    /// As [`Replay::open`], but the start is left for [`Replay::check`].
    pub fn start(
        path: &Path,
        build: Build,
        from: ReplayFrom,
    ) -> Result<(Replay, Runner), ReplayError> {
        let (mut lines, header) = Lines::open(path)?;
        let mut start = header.start;
        let mut hash = Some(header.hash);
        if from == ReplayFrom::LastReload
            && let Some((number, save)) = last_reload(path)?
        {
            while lines.number < number && lines.next_line()?.is_some() {}
            (start, hash) = (Some(save), None);
        }
        let replay = Replay::at(lines, hash.map(Outcome::Hash));
        let Some(save) = start else {
            return Ok((replay, Runner::start_with_seed(build, header.seed)?));
        };
        let (runner, migration) = Runner::start_from(build, save);
        Ok((Replay { hasher: ReplayHasher::after_save(migration.has_renames()), ..replay }, runner))
    }

    /// Gives the game all that came before the next tick, and says whether there is such a tick.
    /// Until that tick is checked, calling this again does nothing.
    pub fn prepare(&mut self, runner: &mut Runner) -> Result<bool, FileError> {
        while self.expected.is_none() {
            let Some(line) = self.lines.next_line()? else { return Ok(false) };
            let unsuited = |error| self.lines.error(format!("it does not suit this game: {error}"));
            match line {
                Line::Inputs(object) => runner.set_inputs(&object).map_err(unsuited)?,
                Line::Edit(edit) => _ = runner.edit(&edit.path, &edit.value).map_err(unsuited)?,
                Line::Reload(_) | Line::Jump(_) if self.ends_with_part => return Ok(false),
                Line::Reload(save) | Line::Jump(save) => {
                    self.hasher = ReplayHasher::after_save(runner.load(&save).has_renames());
                }
                Line::Fault(kind) => self.expected = Some(Outcome::Fault(kind)),
                Line::Tick(tick, hash) if tick == runner.ticks() + 1 => {
                    self.expected = Some(Outcome::Hash(hash));
                }
                Line::Tick(tick, _) => {
                    let next = runner.ticks() + 1;
                    return Err(self.lines.error(format!("expected tick {next}, found {tick}")));
                }
            }
        }
        Ok(true)
    }

    /// Whether the tick that is prepared faulted when it was recorded.
    pub fn expects_fault(&self) -> bool {
        matches!(self.expected, Some(Outcome::Fault(_)))
    }

    /// Compares the tick that has just run, or its fault, with the one that was prepared.
    pub fn check(&mut self, runner: &Runner, fault: Option<&FaultReport>) -> Result<(), Mismatch> {
        let recorded = match self.expected {
            Some(Outcome::Hash(Hash(hash))) => Some(hash),
            _ => None,
        };
        let (replayed, tick) = match fault {
            Some(report) => (Outcome::Fault(report.fault.kind.code().into()), runner.ticks() + 1),
            None => {
                let hash = self.hasher.hash(runner.memory(), recorded, self.lines.version);
                (Outcome::Hash(Hash(hash)), runner.ticks())
            }
        };
        self.expected.take().map_or(Ok(()), |recorded| self.compare(&recorded, &replayed, tick))
    }

    /// Goes back to where the tick after that many had just been prepared, for a game that was
    /// rewound to there, or with `None` to the start.
    pub fn rewind(&mut self, ticks: Option<u64>) -> Result<(), FileError> {
        let (mut lines, _) = Lines::open(&self.lines.path)?;
        self.hasher = ReplayHasher::default();
        let Some(ticks) = ticks else {
            (self.lines, self.expected) = (lines, None);
            return Ok(());
        };
        let mut found = None;
        // A recording that jumps has some ticks more than once.
        while (found.is_none() || lines.number < self.lines.number)
            && let Some(line) = lines.next_line()?
        {
            if let Line::Tick(tick, hash) = line
                && tick == ticks + 1
            {
                found = Some((lines.number, hash));
            }
        }
        let (number, hash) = found.unzip();
        (self.lines, _) = Lines::open(&lines.path)?;
        while self.lines.number < number.unwrap_or(u64::MAX) && self.lines.next_line()?.is_some() {}
        self.expected = hash.map(Outcome::Hash);
        Ok(())
    }

    /// Whether the recording has ended in the middle of a line, as after a crash.
    pub fn is_cut_short(&self) -> bool {
        self.lines.is_cut_short
    }

    fn at(lines: Lines, expected: Option<Outcome>) -> Replay {
        let (hasher, last_reload_line) = (ReplayHasher::default(), OnceCell::new());
        Replay { lines, hasher, expected, last_reload_line, ends_with_part: false }
    }

    fn compare(&self, recorded: &Outcome, replayed: &Outcome, tick: u64) -> Result<(), Mismatch> {
        if recorded == replayed {
            return Ok(());
        }
        let [recorded, replayed] = [recorded, replayed].map(|outcome| match outcome {
            Outcome::Hash(hash) => format!("hash {hash}"),
            Outcome::Fault(kind) => format!("fault {kind}"),
        });
        let find = || last_reload(&self.lines.path).ok().flatten().map_or(0, |(number, _)| number);
        let is_before_reload = *self.last_reload_line.get_or_init(find) > self.lines.number;
        Err(Mismatch { tick, recorded, replayed, is_before_reload })
    }
}

/// Its line's number, and its save.
fn last_reload(path: &Path) -> Result<Option<(u64, Save)>, FileError> {
    let (mut lines, _) = Lines::open(path)?;
    let mut last = None;
    while let Some(line) = lines.next_line()? {
        if let Line::Reload(save) = line {
            last = Some((lines.number, *save));
        }
    }
    Ok(last)
}
