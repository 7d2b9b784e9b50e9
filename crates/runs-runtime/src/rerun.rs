//! Differential replay: runs a segment of history under new code, in lockstep with the original.

mod difference;
mod pairing;
mod samples;

use std::ops::RangeInclusive;
use std::sync::Arc;

use runs_value::Memory;

pub use self::difference::Difference;
use crate::code_cache::CodeCache;
use crate::engine::CodeVersion;
use crate::history::Event;
use crate::migration::migrate_inputs;
use crate::path::{Edit, NumberPath};
use crate::snapshot::Snapshot;
use crate::{Build, FaultReport, LoadError, Migration, Report, Save};

/// Some ticks of a game, from [`Runner::segment`](crate::Runner::segment). It is cheap to clone, can
/// go to another thread, and stays whole whatever becomes of the game.
#[derive(Debug, Clone)]
pub struct HistorySegment {
    pub(crate) start: Arc<Snapshot>,
    pub(crate) events: Arc<[(u64, Event)]>,
    pub(crate) end: u64,
    /// The code at the start, and then each later version. The last is the one to rerun under.
    pub(crate) versions: Vec<Arc<CodeVersion>>,
    pub(crate) seed: u64,
}

/// The original run of a segment and its run under new code, in lockstep.
pub struct Rerun {
    segment: HistorySegment,
    code_cache: CodeCache,
    old: Snapshot,
    new: Snapshot,
    /// The start of the segment, reloaded with each later version.
    new_start: Snapshot,
    lost_paths: Vec<String>,
    skipped_reloads: Vec<String>,
    difference: Option<Difference>,
    fault: Option<FaultReport>,
    skipped_edits: Vec<(u64, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// What happened, under the code of that time.
    Old,
    /// What the new code makes of the same start, inputs and edits.
    New,
}

impl HistorySegment {
    pub fn ticks(&self) -> RangeInclusive<u64> {
        self.start.at.tick..=self.end
    }

    /// The same segment, to be rerun under this build's code.
    pub fn under(&self, build: &Build) -> HistorySegment {
        let mut segment = self.clone();
        segment.versions.push(build.code.clone());
        segment
    }

    /// The versions from that of a snapshot of the segment to the last.
    fn versions_from(&self, snapshot: &Snapshot) -> &[Arc<CodeVersion>] {
        let position = self.versions.iter().position(|code| Arc::ptr_eq(code, &snapshot.code));
        &self.versions[position.expect("the snapshot is of this segment")..]
    }
}

impl Rerun {
    /// Compiles both sides and runs them through once, so call it off the game's thread. The result
    /// is at the start of the segment, and knows the first difference already.
    pub fn new(segment: HistorySegment) -> Result<Rerun, LoadError> {
        let (mut new, mut migration) = ((*segment.start).clone(), Migration::default());
        for code in &segment.versions[1..] {
            migration.extend(new.reload(code, segment.seed));
        }
        let code_cache = CodeCache::new(Build::of(new.code.clone())?, usize::MAX);
        let mut rerun = Rerun {
            old: (*segment.start).clone(),
            new_start: new.clone(),
            new,
            lost_paths: migration.losses().map(|change| change.path.clone()).collect(),
            skipped_reloads: migration.skipped_reloads().map(|it| it.detail.clone()).collect(),
            segment,
            code_cache,
            difference: None,
            fault: None,
            skipped_edits: Vec::new(),
        };
        loop {
            if rerun.difference.is_none() && rerun.old.at.tick == rerun.new.at.tick {
                let versions = rerun.segment.versions_from(&rerun.old);
                rerun.difference = Difference::between(&rerun.old, &rerun.new, versions);
            }
            if !rerun.step() {
                break;
            }
        }
        rerun.restart();
        Ok(rerun)
    }

    /// The first place in the whole segment where the outcomes differ.
    pub fn difference(&self) -> Option<&Difference> {
        self.difference.as_ref()
    }

    /// A fault of the new code. That side stands still before the faulting tick.
    pub fn fault(&self) -> Option<&FaultReport> {
        self.fault.as_ref()
    }

    /// The values at the start of the segment that were lost on the way to the new code.
    pub fn lost_paths(&self) -> &[String] {
        &self.lost_paths
    }

    /// A sentence about each `game.reload` that faulted on the start of the segment.
    pub fn skipped_reloads(&self) -> &[String] {
        &self.skipped_reloads
    }

    /// The tick and path of each edit that the new side had no place for.
    pub fn skipped_edits(&self) -> &[(u64, String)] {
        &self.skipped_edits
    }

    /// How many of the game's ticks are complete.
    pub fn ticks(&self) -> u64 {
        self.old.at.tick
    }

    /// Runs one tick on each side. At the end of the segment it does nothing, and gives `false`.
    pub fn step(&mut self) -> bool {
        let tick = self.old.at.tick;
        if tick == self.segment.end {
            return false;
        }
        let has_faulted = self.new.at.tick != tick;
        let events = self.segment.events.clone();
        let next = &events[self.old.at.events - self.segment.start.at.events..];
        for (_, event) in next.iter().take_while(|(before, _)| *before == tick) {
            event.apply(&mut self.old);
            if !has_faulted {
                self.mirror(event);
            }
        }
        self.code_cache.replay(&mut self.old, tick + 1);
        // Only the first pass runs into a fault, and nothing looks at the memory that it leaves.
        if !has_faulted
            && self.fault.as_ref().is_none_or(|fault| fault.tick != Some(tick))
            && let Err(fault) = self.new.advance(&mut *self.code_cache.newest.machine)
        {
            self.fault = Some(self.new.describe(fault));
        }
        true
    }

    /// Goes back to the start of the segment.
    pub fn restart(&mut self) {
        self.old.clone_from(&self.segment.start);
        self.new.clone_from(&self.new_start);
    }

    pub fn memory(&self, side: Side) -> &Memory {
        &self.snapshot(side).memory
    }

    /// As [`Runner::number`](crate::Runner::number), but also `None` if that side has no such number.
    /// The path is the new code's.
    pub fn number(&self, side: Side, path: &str) -> Option<f64> {
        let snapshot = self.snapshot(side);
        let places = NumberPath::in_each_version(path, self.segment.versions_from(snapshot));
        places.first()?.as_ref()?.number(&snapshot.memory)
    }

    /// The new side as it is now. `seed` is the one that the game started with.
    pub fn save(&self, seed: u64) -> Save {
        Save::of(&self.new, seed)
    }

    pub fn segment(&self) -> &HistorySegment {
        &self.segment
    }

    pub fn report(&self, side: Side) -> Report {
        Report::of(self.snapshot(side))
    }

    /// As [`Runner::draw`](crate::Runner::draw).
    pub fn draw(&mut self, side: Side) -> Option<Result<&Memory, FaultReport>> {
        self.code_cache.draw(if side == Side::Old { &self.old } else { &self.new })
    }

    fn snapshot(&self, side: Side) -> &Snapshot {
        if side == Side::Old { &self.old } else { &self.new }
    }

    /// Does to the new side what has just been done to the old.
    fn mirror(&mut self, event: &Event) {
        let versions = self.segment.versions_from(&self.old);
        match event {
            Event::Inputs(_) => migrate_inputs(&self.old, versions, &mut self.new),
            Event::Reload { .. } => {}
            Event::Edit(edit) => {
                let (path, value) = edit.after_reloads(versions);
                match Edit::read(&self.new.memory, &path, &value) {
                    Ok(edit) => edit.apply(&mut self.new.memory),
                    Err(_) => {
                        let skipped = (self.ticks(), edit.path.clone());
                        if !self.skipped_edits.contains(&skipped) {
                            self.skipped_edits.push(skipped);
                        }
                    }
                }
            }
        }
    }
}
