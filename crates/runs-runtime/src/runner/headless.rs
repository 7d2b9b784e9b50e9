//! Ticks whose inputs are lines of JSON.

use std::path::Path;

use crate::{FaultReport, InputLine, InputsFile, Report, Runner};

/// Enough history for a game that never goes further back than undoing a fault.
pub const HEADLESS_HISTORY_CAP: usize = 1 << 20;

impl Runner {
    /// Runs that many more ticks, or else one for each line of an inputs file, or up to the first
    /// fault. An error is about the file.
    pub fn play(
        &mut self,
        inputs: Option<&Path>,
        ticks: Option<u64>,
    ) -> Result<Option<FaultReport>, String> {
        let mut script = inputs.map(InputsFile::open).transpose()?;
        for _ in 0..ticks.unwrap_or(u64::MAX) {
            if let Some(file) = &mut script {
                match file.next_line()? {
                    Some(line) => self.hold(file.inputs(&line, &self.newest_game().tick.requires)?),
                    None => script = None,
                }
            }
            if script.is_none() && ticks.is_none() {
                break;
            }
            if let Err(fault) = self.tick() {
                return Ok(Some(fault));
            }
        }
        Ok(None)
    }

    /// Runs one tick for a host's line, unless the line is bad, and gives the line to send back.
    pub fn answer(&mut self, line: &InputLine, base: &Path) -> String {
        let error = line.give_to(self).err();
        let fault = if error.is_none() { self.tick().err() } else { None };
        let extras = error.map(|error| ("error".into(), error.into())).into_iter().collect();
        Report { fault, ..self.report() }.to_line(base, extras)
    }
}
