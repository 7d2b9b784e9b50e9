//! Seeking in a game's history, and reading from it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use runs_value::json;

use super::Runner;
use crate::path::NumberPath;
use crate::snapshot::Timestamp;
use crate::{HistorySegment, Mark, Migration, Simulation};

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("history holds ticks {earliest} to {latest}")]
pub struct NotInHistory {
    pub earliest: u64,
    pub latest: u64,
}

impl Runner {
    /// The ticks that [`Runner::seek`] can reach.
    pub fn history(&self) -> RangeInclusive<u64> {
        self.history.ticks()
    }

    /// The reloads, faults and edits in history, oldest first.
    pub fn marks(&self) -> impl DoubleEndedIterator<Item = &Mark> + ExactSizeIterator {
        self.history.marks().iter()
    }

    /// About how much memory history takes.
    pub fn history_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Limits [`Runner::history_bytes`] from the next change on. Snapshots are thinned first, which
    /// only slows seeking. After that, the oldest ticks are forgotten.
    pub fn set_history_cap(&mut self, bytes: usize) {
        self.history.cap = bytes;
    }

    /// Whether history goes on after the current snapshot.
    pub fn is_in_past(&self) -> bool {
        self.simulation.current.at != self.history.end()
    }

    /// Moves to when that many ticks were complete, under the code of that time, and with
    /// all the inputs, edits and reloads that came before the next tick. Nothing is forgotten.
    /// Going one tick forwards costs one tick.
    pub fn seek(&mut self, ticks: u64) -> Result<(), NotInHistory> {
        self.try_seek_to(self.history.timestamp_of(ticks))
    }

    /// Moves to just before a mark, such as the state before a reload lost a part of it.
    pub fn seek_before(&mut self, mark: &Mark) -> Result<(), NotInHistory> {
        self.try_seek_to(self.history.timestamp_before(mark))
    }

    /// The latest tick, up to that one, that can be reached with no tick run again.
    pub fn snapshot_tick(&self, tick: u64) -> Option<u64> {
        Some(self.history.snapshot_before(self.history.timestamp_of(tick)?).at.tick)
    }

    /// Makes the current snapshot the latest, and forgets what came after it. If it is of older
    /// code, it passes through each later version in turn, and this gives all of their changes.
    pub fn resume(&mut self) -> Option<Migration> {
        if !self.is_in_past() {
            return None;
        }
        let versions = self.history.versions_after(self.simulation.current.at);
        self.history.end_at(self.simulation.current.at);
        self.record_jump();
        (!versions.is_empty()).then(|| self.reload_through(&versions))
    }

    /// [`Runner::seek`], then [`Runner::resume`].
    pub fn rewind(&mut self, ticks: u64) -> Result<(), NotInHistory> {
        self.seek(ticks)?;
        self.resume();
        Ok(())
    }

    /// A number of the state, of what is produced or of the inputs, at the current snapshot. A
    /// `bool` is 0 or 1. It is `None` if it is `none`, or past the end of its list.
    pub fn number(&self, path: &str) -> Result<Option<f64>, json::Error> {
        Ok(NumberPath::resolve(&self.simulation.current.memory, path)?
            .number(&self.simulation.current.memory))
    }

    /// A copy of the ticks in a range, to run again under the newest code or any other.
    pub fn segment(&mut self, ticks: RangeInclusive<u64>) -> Result<HistorySegment, NotInHistory> {
        let [from, to] = [ticks.start(), ticks.end()].map(|&tick| self.history.timestamp_of(tick));
        let ends = from.zip(to).filter(|(from, to)| from <= to);
        let (from, to) = ends.ok_or_else(|| self.not_in_history())?;
        let mut start = self.simulation.current.clone();
        self.history.seek(&mut start, from, &mut self.simulation.code_cache);
        let versions = [vec![start.code.clone()], self.history.versions_after(from)].concat();
        let events = self.history.events(from.events..to.events);
        Ok(HistorySegment {
            start: Arc::new(start),
            events: events.filter(|(tick, _)| *tick < to.tick).cloned().collect(),
            end: to.tick,
            versions,
            seed: self.seed(),
        })
    }

    pub(super) fn seek_to(&mut self, timestamp: Timestamp) {
        let Simulation { current, code_cache, .. } = &mut self.simulation;
        self.history.seek(current, timestamp, code_cache);
    }

    /// Undoes a tick that did not complete.
    pub(super) fn roll_back(&mut self) {
        let Simulation { current, code_cache, .. } = &mut self.simulation;
        self.history.restore(current, code_cache);
    }

    fn try_seek_to(&mut self, timestamp: Option<Timestamp>) -> Result<(), NotInHistory> {
        let timestamp = timestamp.ok_or_else(|| self.not_in_history())?;
        self.seek_to(timestamp);
        Ok(())
    }

    fn not_in_history(&self) -> NotInHistory {
        let (earliest, latest) = self.history().into_inner();
        NotInHistory { earliest, latest }
    }
}
