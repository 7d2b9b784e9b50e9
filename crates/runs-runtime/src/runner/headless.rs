//! Drives a runner from lines of JSON, as `runs run` and a standalone game do.

use std::io::{self, Write};
use std::path::Path;

use crate::report::{self, ReportExtras};
use crate::{FaultReport, InputLine, InputsFile, Runner};

/// Enough history for a game that never goes further back than undoing a fault.
pub const HEADLESS_HISTORY_CAP: usize = 1 << 20;

/// The ticks of a run: so many, or else one for each line of an inputs file. Reading a line is apart
/// from running its tick, since a pipe may keep it waiting.
pub struct Script {
    /// Until it has ended.
    file: Option<InputsFile>,
    ticks_left: Option<u64>,
    line: Option<InputLine>,
}

impl Script {
    /// This and the other errors are about the file.
    pub fn open(inputs: Option<&Path>, ticks: Option<u64>) -> Result<Script, String> {
        Ok(Script {
            file: inputs.map(InputsFile::open).transpose()?,
            ticks_left: ticks,
            line: None,
        })
    }

    /// Reads any line for the next tick, and says whether there is such a tick.
    pub fn prepare(&mut self) -> Result<bool, String> {
        if self.ticks_left == Some(0) {
            return Ok(false);
        }
        self.ticks_left = self.ticks_left.map(|left| left - 1);
        self.line = self.file.as_mut().map(InputsFile::next_line).transpose()?.flatten();
        if self.line.is_none() {
            self.file = None;
        }
        Ok(self.line.is_some() || self.ticks_left.is_some())
    }

    /// Runs the tick that is prepared, and gives its fault if it has one.
    pub fn tick(&self, runner: &mut Runner) -> Result<Option<FaultReport>, String> {
        if let (Some(file), Some(line)) = (&self.file, &self.line) {
            runner.hold(file.inputs(line, &runner.newest_game().tick.requires)?);
        }
        Ok(runner.tick().err())
    }
}

impl Runner {
    /// Runs one tick for a host's line, unless the line is bad, and gives what to tell the host.
    pub fn answer(&mut self, line: &InputLine) -> ReportExtras {
        let error = line.give_to(self).err();
        let fault = if error.is_none() { self.tick().err() } else { None };
        let members = error.map(|error| ("error".into(), error.into())).into_iter().collect();
        ReportExtras { fault, members }
    }

    /// Writes the current snapshot as [`Report::print`](crate::Report::print) does, but with
    /// no copy of the state.
    pub fn print(&self, out: impl Write, base: &Path, extras: &ReportExtras) -> io::Result<()> {
        report::print(&self.simulation.current, out, base, extras)
    }
}
