//! The past of a game, as checkpoints and a log of the events between them.
//!
//! Ticks are deterministic, so any timestamp can be reached by replay from the snapshot before it.
//! That is how a timeline is scrubbed, and how a faulted tick is undone without copying the state
//! on every tick.

mod event;
mod mark;

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

pub(crate) use self::event::Event;
pub use self::mark::{Mark, MarkKind};
use crate::code_cache::CodeCache;
use crate::engine::CodeVersion;
use crate::snapshot::{Snapshot, Timestamp};

/// How much memory history may take, unless [`Runner::set_history_cap`](crate::Runner) says.
pub const DEFAULT_HISTORY_CAP: usize = 256 << 20;

/// Going back replays fewer ticks than this, unless the snapshots there have been thinned.
const TICKS_BETWEEN_SNAPSHOTS: u64 = 256;
const MAX_SNAPSHOTS: usize = 512;
/// To make room for events, snapshots are evicted down to this many. Then the oldest ticks go.
const FEW_SNAPSHOTS: usize = 32;
/// Each keeps its version's IR, so a long day of editing would otherwise grow right up to the cap.
const MAX_RELOADS: usize = 250;
/// Replaying across a reload compiles both versions, so a snapshot just after one is worth more.
const WORTH_AFTER_RELOAD: f64 = 8.0;

pub(crate) struct History {
    pub cap: usize,
    /// In order, and never empty.
    snapshots: Vec<Snapshot>,
    /// What has happened since the first snapshot, each with the tick that it came before.
    events: VecDeque<(u64, Event)>,
    marks: VecDeque<Mark>,
    end: Timestamp,
    snapshot_bytes: usize,
    /// Of events and marks.
    log_bytes: usize,
}

impl History {
    pub(crate) fn starting_at(snapshot: &Snapshot, cap: usize) -> History {
        History {
            cap,
            snapshots: vec![snapshot.clone()],
            events: VecDeque::new(),
            marks: VecDeque::new(),
            end: snapshot.at,
            snapshot_bytes: size(snapshot),
            log_bytes: 0,
        }
    }

    pub(crate) fn first(&self) -> &Snapshot {
        &self.snapshots[0]
    }

    pub(crate) fn start(&self) -> Timestamp {
        self.snapshots[0].at
    }

    pub(crate) fn end(&self) -> Timestamp {
        self.end
    }

    pub(crate) fn ticks(&self) -> RangeInclusive<u64> {
        self.start().tick..=self.end.tick
    }

    pub(crate) fn bytes(&self) -> usize {
        self.snapshot_bytes + self.log_bytes
    }

    pub(crate) fn marks(&self) -> &VecDeque<Mark> {
        &self.marks
    }

    /// The last timestamp at which that many ticks were complete.
    pub(crate) fn timestamp_of(&self, tick: u64) -> Option<Timestamp> {
        let events = self.start().events + self.events.partition_point(|(at, _)| *at <= tick);
        self.ticks().contains(&tick).then_some(Timestamp { tick, events })
    }

    /// The timestamp just before a mark, unless history no longer has the mark.
    pub(crate) fn timestamp_before(&self, mark: &Mark) -> Option<Timestamp> {
        self.marks.iter().map(Mark::timestamp).find(|&timestamp| timestamp == mark.timestamp())
    }

    /// Takes [`Timestamp::events`] of two timestamps.
    pub(crate) fn events(&self, range: Range<usize>) -> impl Iterator<Item = &(u64, Event)> {
        let forgotten = self.start().events;
        self.events.range(range.start - forgotten..range.end - forgotten)
    }

    /// The versions of the code that came in after a timestamp, in order.
    pub(crate) fn versions_after(&self, timestamp: Timestamp) -> Vec<Arc<CodeVersion>> {
        let reloaded = |(_, event): &(u64, Event)| match event {
            Event::Reload { code, .. } => Some(code.clone()),
            _ => None,
        };
        self.events(timestamp.events..self.end.events).filter_map(reloaded).collect()
    }

    /// Moves a snapshot of this history to another timestamp in it, by restoring and replaying.
    pub(crate) fn seek(&self, snapshot: &mut Snapshot, to: Timestamp, code_cache: &mut CodeCache) {
        if !(self.snapshot_before(to).at..=to).contains(&snapshot.at) {
            snapshot.clone_from(self.snapshot_before(to));
        }
        for (tick, event) in self.events(snapshot.at.events..to.events) {
            code_cache.replay(snapshot, *tick);
            event.apply(snapshot);
        }
        code_cache.replay(snapshot, to.tick);
    }

    /// Rebuilds the memory of a snapshot, after a tick that did not complete.
    pub(crate) fn restore(&self, snapshot: &mut Snapshot, code_cache: &mut CodeCache) {
        let timestamp = snapshot.at;
        snapshot.clone_from(self.snapshot_before(timestamp));
        self.seek(snapshot, timestamp, code_cache);
    }

    /// Logs what has just been done to `last`, the snapshot at the end of history.
    pub(crate) fn push_event(&mut self, event: Event, last: &mut Snapshot) {
        self.log_bytes += event.bytes();
        self.events.push_back((last.at.tick, event));
        last.at.events += 1;
        self.end = last.at;
        self.keep_within_cap(last);
    }

    /// Marks the end of history. An event that it stands for is logged afterwards.
    pub(crate) fn mark(&mut self, kind: MarkKind) {
        self.mark_at(self.end, kind);
    }

    /// As [`History::mark`], for events that have been logged since that timestamp.
    pub(crate) fn mark_at(&mut self, timestamp: Timestamp, kind: MarkKind) {
        let Timestamp { tick, events } = timestamp.max(self.start());
        let mark = Mark { tick, events, kind };
        // Trying a faulting tick again and again leaves one mark.
        let is_fault = |mark: &Mark| matches!(mark.kind, MarkKind::Fault(_));
        let repeats = |last: &mut Mark| last.tick == mark.tick && is_fault(last) && is_fault(&mark);
        self.log_bytes -= self.marks.pop_back_if(repeats).map_or(0, |last| last.bytes());
        self.log_bytes += mark.bytes();
        self.marks.push_back(mark);
    }

    pub(crate) fn push_tick(&mut self, last: &Snapshot) {
        self.end = last.at;
        if last.at.tick.is_multiple_of(TICKS_BETWEEN_SNAPSHOTS) {
            self.take_snapshot(last);
        }
    }

    pub(crate) fn take_snapshot(&mut self, last: &Snapshot) {
        self.push_snapshot(last);
        self.keep_within_cap(last);
    }

    /// As [`History::take_snapshot`], just after a reload. Of several reloads in quick succession,
    /// only the last keeps its snapshot.
    pub(crate) fn take_snapshot_after_reload(&mut self, last: &Snapshot) {
        if let [.., before, newest] = &self.snapshots[..]
            && last.at.tick - before.at.tick <= TICKS_BETWEEN_SNAPSHOTS
        {
            self.snapshot_bytes -= size(newest);
            self.snapshots.pop();
        }
        self.take_snapshot(last);
        let is_reload = |mark: &&Mark| matches!(mark.kind, MarkKind::Reload(_));
        while self.marks.iter().filter(is_reload).count() > MAX_RELOADS {
            self.forget_oldest_segment();
        }
    }

    /// Forgets all that came after a timestamp.
    pub(crate) fn end_at(&mut self, end: Timestamp) {
        while let Some(snapshot) = self.snapshots.pop_if(|snapshot| snapshot.at > end) {
            self.snapshot_bytes -= size(&snapshot);
        }
        let later = self.events.drain(end.events - self.snapshots[0].at.events..);
        self.log_bytes -= later.map(|(_, event)| event.bytes()).sum::<usize>();
        while let Some(mark) = self.marks.pop_back_if(|mark| mark.timestamp() >= end) {
            self.log_bytes -= mark.bytes();
        }
        self.end = end;
    }

    /// Thins the snapshots, which only makes seeking slower. When that is not enough, forgets the
    /// oldest segment. One snapshot always stays, even if it alone is over the cap.
    pub(crate) fn keep_within_cap(&mut self, last: &Snapshot) {
        while self.snapshots.len() > MAX_SNAPSHOTS || self.bytes() > self.cap {
            let mostly_snapshots = self.snapshot_bytes > self.cap / 2;
            match self.snapshots.len() {
                1 if self.log_bytes <= self.cap / 2 || self.start() == last.at => return,
                1 => self.push_snapshot(last),
                3.. if mostly_snapshots || self.snapshots.len() > FEW_SNAPSHOTS => self.thin(),
                _ => self.forget_oldest_segment(),
            }
        }
    }

    /// The latest that is not after the timestamp.
    pub(crate) fn snapshot_before(&self, timestamp: Timestamp) -> &Snapshot {
        &self.snapshots[self.snapshots.partition_point(|it| it.at <= timestamp) - 1]
    }

    fn push_snapshot(&mut self, last: &Snapshot) {
        let count = self.snapshots.len();
        let newest = &mut self.snapshots[count - 1];
        if newest.at == last.at {
            return;
        }
        if newest.at.tick == last.at.tick && count > 1 {
            self.snapshot_bytes = self.snapshot_bytes - size(newest) + size(last);
            return newest.clone_from(last);
        }
        // A copy that the cap would take away again at once is not made.
        let is_within_cap = size(newest) + size(last) <= self.cap;
        match is_within_cap.then(|| last.try_clone().ok()).flatten() {
            Some(snapshot) => {
                self.snapshot_bytes += size(last);
                self.snapshots.push(snapshot);
            }
            None => self.start_again_at(last),
        }
    }

    /// Forgets all that came before, and reuses a snapshot's memory.
    fn start_again_at(&mut self, last: &Snapshot) {
        self.snapshots.truncate(1);
        let before = self.start();
        self.snapshots[0].clone_from(last);
        self.snapshot_bytes = size(last);
        self.forget_log_since(before);
    }

    /// Evicts the inner snapshot that saves the least replay. Gaps grow as the square root of their
    /// age, so the recent past is quickest to reach, and no part is very slow.
    fn thin(&mut self) {
        let worth = |three: &[Snapshot]| {
            let gap = (three[2].at.tick - three[0].at.tick) as f64;
            let age = (self.end.tick - three[1].at.tick + 1) as f64;
            let follows_reload = !Arc::ptr_eq(&three[0].code, &three[1].code);
            gap / age.sqrt() * if follows_reload { WORTH_AFTER_RELOAD } else { 1.0 }
        };
        let inner = (1..).zip(self.snapshots.windows(3).map(worth));
        let (least, _) = inner.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are three");
        self.snapshot_bytes -= size(&self.snapshots.remove(least));
    }

    fn forget_oldest_segment(&mut self) {
        let oldest = self.snapshots.remove(0);
        self.snapshot_bytes -= size(&oldest);
        self.forget_log_since(oldest.at);
    }

    /// Forgets the events and marks between where history used to start and where it starts now.
    fn forget_log_since(&mut self, old_start: Timestamp) {
        let start = self.start();
        let earlier = self.events.drain(..start.events - old_start.events);
        self.log_bytes -= earlier.map(|(_, event)| event.bytes()).sum::<usize>();
        while let Some(mark) = self.marks.pop_front_if(|mark| mark.timestamp() < start) {
            self.log_bytes -= mark.bytes();
        }
    }
}

fn size(snapshot: &Snapshot) -> usize {
    size_of::<Snapshot>() + snapshot.memory.size()
}
