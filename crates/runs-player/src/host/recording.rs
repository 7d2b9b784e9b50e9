//! Opening a recording as a replay.
//!
//! A recording holds inputs and hashes, but no code. So it is run into history under the present
//! code, and only if every hash agrees is that run the recorded one.

use std::path::Path;

use runs_runtime::{Build, FaultReport, Mismatch, Replay as Reader, ReplayError, Runner};

use super::PlayerHost;
use super::replay::Replay;
use crate::Event;

/// The result of running a recording.
pub(super) struct Recording {
    pub name: String,
    /// In words that follow "skipped".
    pub skipped: Vec<String>,
    pub mismatch: Option<Mismatch>,
    /// The one that ended the run.
    pub fault: Option<FaultReport>,
}

impl Recording {
    /// Whether history has all that was recorded, so that new code can be compared with it. If not,
    /// each save opens the recording again.
    pub(super) fn is_reproduced(&self) -> bool {
        self.mismatch.is_none() && self.fault.is_none()
    }
}

impl PlayerHost {
    pub(super) fn open_recording(&mut self, path: &Path, build: Build) -> Result<(), ReplayError> {
        let mut part = Reader::last_part(path)?;
        let mut runner = match &part.start {
            Some(save) => self.load(build, save),
            None => Runner::start_with_seed(build, part.seed)?,
        };
        let (mismatch, fault) = run(&mut part.replay, &mut runner)?;

        let (from, to) = runner.history().into_inner();
        let (first, last) = part.ticks.map_or((from, to), |ticks| ticks.into_inner());
        let mut skipped = part.skipped;
        if first < from {
            skipped.push(format!("ticks {first} to {from}, for which history has no room"));
        }
        if to < last {
            skipped.push(format!("ticks {to} to {last}, which this run cannot follow"));
        }
        let name = path.strip_prefix(&self.options.base).unwrap_or(path).display().to_string();
        let recording = Recording { name, skipped, mismatch, fault };
        self.report_recording(&recording, from, to);

        let segment = runner.segment(from..=to).expect("history has its own ends");
        let mut replay = Replay::of(segment, &self.player);
        let has_fault = recording.fault.is_some();
        if has_fault {
            replay.seek(to);
        }
        replay.recording = Some(recording);
        self.replay = Some(replay);
        self.install_runner(runner);
        self.set_playing(from < to && !has_fault);
        Ok(())
    }

    /// Whether what loops is a run that could not reproduce its recording.
    pub(super) fn must_reopen_recording(&self) -> bool {
        let recording = self.replay.as_ref().and_then(|replay| replay.recording.as_ref());
        recording.is_some_and(|recording| !recording.is_reproduced())
    }

    /// Runs the recording anew. If only a segment of it was looping, that goes on.
    pub(super) fn reopen_recording(&mut self, build: Build) {
        let whole = self.runner.take().map(|runner| runner.history());
        let looped = self.replay.as_ref().map(|replay| replay.segment.ticks());
        self.start(build);
        if let Some(chosen) = looped.filter(|looped| Some(looped) != whole.as_ref()) {
            // The new run may not reach that far, and then all of it loops.
            _ = self.start_replay(*chosen.start(), *chosen.end());
        }
    }

    fn report_recording(&mut self, recording: &Recording, from: u64, to: u64) {
        let Recording { name, skipped, mismatch, fault } = recording;
        let mut summary = match from < to {
            true => format!("ticks {from} to {to} of `{name}`."),
            false => format!("`{name}`, of which no whole tick runs."),
        };
        summary.extend(skipped.iter().map(|what| format!(" Skipped {what}.")));
        (self.on_event)(Event::Replaying(summary));
        mismatch.iter().for_each(|mismatch| self.warn(mismatch.to_string()));
        fault.iter().for_each(|fault| (self.on_event)(Event::Faulted(fault.clone())));
    }
}

/// Returns the first mismatch, and the fault that the run ends in. After a tick that differs the
/// inputs are still worth seeing, but not after one that faults on only one side, since the tick
/// numbers would no longer line up.
fn run(
    reader: &mut Reader,
    runner: &mut Runner,
) -> Result<(Option<Mismatch>, Option<FaultReport>), ReplayError> {
    let (mut mismatch, mut fault) = (reader.check(runner, None).err(), None);
    while reader.prepare(runner)? {
        let expects_fault = reader.expects_fault();
        fault = runner.tick().err();
        mismatch = mismatch.or(reader.check(runner, fault.as_ref()).err());
        if fault.is_some() != expects_fault {
            break;
        }
    }
    Ok((mismatch, fault))
}
