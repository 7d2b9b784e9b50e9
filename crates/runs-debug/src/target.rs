//! The debug target: the game that is being debugged, and the source of its inputs.

use std::path::PathBuf;

use runs_runtime::{Build, FaultReport, InputLine, InputsFile, Replay, ReplayFrom, Runner};

use crate::test_run;

/// Owns a game. It is told only of new ticks, and not of those that are replayed from history.
pub trait DebugTarget {
    fn runner(&mut self) -> &mut Runner;

    /// Applies the inputs of a new tick, and returns whether there is to be one.
    fn prepare(&mut self) -> Result<bool, String>;

    /// The tick is complete, or has faulted. May return a note for the user.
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
pub struct HeadlessTarget {
    runner: Runner,
    input_source: InputSource,
    last_tick: Option<u64>,
}

/// What a headless game is to run.
#[derive(Debug, Clone, Default)]
pub struct HeadlessOptions {
    /// A file with one line of inputs a tick.
    pub inputs: Option<PathBuf>,
    /// A recording, in place of the inputs and the seed.
    pub replay: Option<PathBuf>,
    pub seed: u64,
    /// The game ends after this many ticks.
    pub ticks: Option<u64>,
}

enum InputSource {
    Nothing,
    /// All lines are kept, since a tick may be run anew after an edit.
    Lines(InputsFile, Vec<InputLine>),
    Recording {
        replay: Replay,
        has_differed: bool,
    },
}

impl HeadlessTarget {
    pub fn start(build: Build, options: &HeadlessOptions) -> Result<HeadlessTarget, String> {
        let (runner, input_source) = match (&options.replay, &options.inputs) {
            (Some(_), Some(_)) => {
                return Err("a recording has its own inputs: give `replay` or `inputs`".into());
            }
            (Some(path), None) => {
                let started = Replay::start(path, build, ReplayFrom::Start);
                let (mut replay, runner) = started.map_err(|error| error.to_string())?;
                // A start that differs shows in the first tick, which is reported.
                _ = replay.check(&runner, None);
                (runner, InputSource::Recording { replay, has_differed: false })
            }
            (None, inputs) => {
                let mut input_source = InputSource::Nothing;
                if let Some(path) = inputs {
                    let (mut file, mut lines) = (InputsFile::open(path)?, Vec::new());
                    while let Some(line) = file.next_line()? {
                        file.inputs(&line, &build.game().tick.requires)?;
                        lines.push(line);
                    }
                    input_source = InputSource::Lines(file, lines);
                }
                let runner = Runner::start_allowing_init_fault(build, options.seed);
                (runner.map_err(|error| error.to_string())?, input_source)
            }
        };
        Ok(HeadlessTarget { runner, input_source, last_tick: options.ticks })
    }
}

impl DebugTarget for HeadlessTarget {
    fn runner(&mut self) -> &mut Runner {
        &mut self.runner
    }

    fn prepare(&mut self) -> Result<bool, String> {
        let HeadlessTarget { runner, input_source, last_tick } = self;
        match input_source {
            _ if last_tick.is_some_and(|last| runner.ticks() >= last) => return Ok(false),
            InputSource::Nothing => return Ok(!test_run::has_ended(runner)),
            InputSource::Lines(file, lines) => {
                if let Some(line) = lines.get(runner.ticks() as usize) {
                    runner.hold(file.inputs(line, &runner.newest_game().tick.requires)?);
                }
            }
            InputSource::Recording { replay, .. } => {
                return replay.prepare(runner).map_err(|it| it.to_string());
            }
        }
        Ok(true)
    }

    fn finish(&mut self, fault: Option<&FaultReport>) -> Option<String> {
        let InputSource::Recording { replay, has_differed } = &mut self.input_source else {
            return None;
        };
        let mismatch = replay.check(&self.runner, fault).err()?;
        (!std::mem::replace(has_differed, true)).then(|| mismatch.to_string())
    }

    /// A recording may go on after a fault, with what its player did about it.
    fn survives_fault(&mut self) -> bool {
        matches!(self.input_source, InputSource::Recording { .. }) && self.prepare() == Ok(true)
    }

    fn rewind(&mut self, ticks: Option<u64>) -> Result<(), String> {
        let InputSource::Recording { replay, .. } = &mut self.input_source else { return Ok(()) };
        replay.rewind(ticks).map_err(|error| error.to_string())
    }
}
