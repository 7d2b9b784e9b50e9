//! Where a game that is being debugged gets its inputs.

use std::path::PathBuf;

use runs_runtime::{Build, FaultReport, InputLine, InputsFile, Replay, ReplayFrom, Runner};

/// Holds a game. It is told only of new ticks, and not of those that history has.
pub trait Venue {
    fn runner(&mut self) -> &mut Runner;

    /// Gives the game all that comes before a new tick, and says whether there is to be one.
    fn prepare(&mut self) -> Result<bool, String>;

    /// The tick is complete, or has faulted. This may give something to tell the user.
    fn finish(&mut self, fault: Option<&FaultReport>) -> Option<String>;

    /// Whether the tick that has faulted is to be prepared and tried again.
    fn survives_fault(&mut self) -> bool;

    /// History now ends where the tick after that many has been prepared, or else before `init`.
    fn rewind(&mut self, _ticks: Option<u64>) -> Result<(), String> {
        Ok(())
    }

    /// The game has stopped, or is to go on at its own pace.
    fn set_playing(&mut self, _is_playing: bool) {}
}

/// A game with no window, which runs as fast as it can.
pub struct Headless {
    runner: Runner,
    feed: Feed,
    last_tick: Option<u64>,
}

/// What a headless game is to run.
#[derive(Debug, Clone, Default)]
pub struct Script {
    /// A file with one line of inputs a tick.
    pub inputs: Option<PathBuf>,
    /// A recording, in place of the inputs and the seed.
    pub replay: Option<PathBuf>,
    pub seed: u64,
    /// The game ends after this many ticks.
    pub ticks: Option<u64>,
}

enum Feed {
    Nothing,
    /// All lines are kept, since a tick may be run anew after an edit.
    Lines(InputsFile, Vec<InputLine>),
    Recording {
        replay: Replay,
        has_differed: bool,
    },
}

impl Headless {
    pub fn start(build: Build, script: &Script) -> Result<Headless, String> {
        let (runner, feed) = match (&script.replay, &script.inputs) {
            (Some(_), Some(_)) => {
                return Err("a recording has its own inputs: give `replay` or `inputs`".into());
            }
            (Some(path), None) => {
                let started = Replay::start(path, build, ReplayFrom::Start);
                let (mut replay, runner) = started.map_err(|error| error.to_string())?;
                // A start that differs shows in the first tick, which is reported.
                _ = replay.check(&runner, None);
                (runner, Feed::Recording { replay, has_differed: false })
            }
            (None, inputs) => {
                let mut feed = Feed::Nothing;
                if let Some(path) = inputs {
                    let (mut file, mut lines) = (InputsFile::open(path)?, Vec::new());
                    while let Some(line) = file.next_line()? {
                        file.inputs(&line, &build.game().tick.requires)?;
                        lines.push(line);
                    }
                    feed = Feed::Lines(file, lines);
                }
                let runner = Runner::start_despite_init(build, script.seed);
                (runner.map_err(|error| error.to_string())?, feed)
            }
        };
        Ok(Headless { runner, feed, last_tick: script.ticks })
    }
}

impl Venue for Headless {
    fn runner(&mut self) -> &mut Runner {
        &mut self.runner
    }

    fn prepare(&mut self) -> Result<bool, String> {
        let Headless { runner, feed, last_tick } = self;
        match feed {
            _ if last_tick.is_some_and(|last| runner.ticks() >= last) => return Ok(false),
            Feed::Nothing => {}
            Feed::Lines(file, lines) => {
                if let Some(line) = lines.get(runner.ticks() as usize) {
                    runner.hold(file.inputs(line, &runner.newest_game().tick.requires)?);
                }
            }
            Feed::Recording { replay, .. } => {
                return replay.prepare(runner).map_err(|it| it.to_string());
            }
        }
        Ok(true)
    }

    fn finish(&mut self, fault: Option<&FaultReport>) -> Option<String> {
        let Feed::Recording { replay, has_differed } = &mut self.feed else { return None };
        let mismatch = replay.check(&self.runner, fault).err()?;
        (!std::mem::replace(has_differed, true)).then(|| mismatch.to_string())
    }

    /// A recording may go on after a fault, with what its player did about it.
    fn survives_fault(&mut self) -> bool {
        matches!(self.feed, Feed::Recording { .. }) && self.prepare() == Ok(true)
    }

    fn rewind(&mut self, ticks: Option<u64>) -> Result<(), String> {
        let Feed::Recording { replay, .. } = &mut self.feed else { return Ok(()) };
        replay.rewind(ticks).map_err(|error| error.to_string())
    }
}
