//! The past of a game, as a few snapshots and the inputs between them.
//!
//! Ticks are deterministic, so any moment can be rebuilt from the snapshot before it. That is how a
//! faulted tick is undone without copying the state on every tick.

use std::collections::VecDeque;

use crate::Inputs;
use crate::moment::Moment;

/// Going back replays fewer ticks than this, unless the snapshots there have been thinned.
const TICKS_BETWEEN_SNAPSHOTS: u64 = 256;
const MAX_SNAPSHOTS: usize = 32;
/// The latest snapshot is kept even if it alone is larger.
const MAX_SNAPSHOT_BYTES: usize = 64 << 20;
const MAX_INPUT_BYTES: usize = 32 << 20;

pub(crate) struct History {
    /// In order, and never empty.
    snapshots: Vec<Snapshot>,
    /// What was given since the first snapshot, each with the tick that it came before.
    inputs: VecDeque<(u64, Inputs)>,
    /// How many entries have left the front of `inputs`.
    forgotten: usize,
    input_bytes: usize,
}

struct Snapshot {
    moment: Moment,
    /// How many inputs it has in it, forgotten ones included.
    inputs_seen: usize,
}

impl History {
    pub(crate) fn starting_at(moment: &Moment) -> History {
        let snapshots = vec![Snapshot { moment: moment.clone(), inputs_seen: 0 }];
        History { snapshots, inputs: VecDeque::new(), forgotten: 0, input_bytes: 0 }
    }

    pub(crate) fn earliest_tick(&self) -> u64 {
        self.snapshots[0].moment.tick
    }

    /// Notes inputs that `now` already holds.
    pub(crate) fn note_inputs(&mut self, inputs: Inputs, now: &Moment) {
        if inputs.0.values.is_empty() {
            return;
        }
        self.input_bytes += cost(&inputs);
        self.inputs.push_back((now.tick, inputs));
        while self.input_bytes > MAX_INPUT_BYTES {
            if self.snapshots.len() == 1 {
                return *self = History::starting_at(now);
            }
            self.remove(0);
        }
    }

    pub(crate) fn note_tick(&mut self, now: &Moment) {
        if now.tick.is_multiple_of(TICKS_BETWEEN_SNAPSHOTS) {
            self.snapshot(now);
        }
    }

    pub(crate) fn snapshot(&mut self, now: &Moment) {
        self.snapshots.pop_if(|last| last.moment.tick == now.tick);
        let inputs_seen = self.forgotten + self.inputs.len();
        self.snapshots.push(Snapshot { moment: now.clone(), inputs_seen });
        let room = (MAX_SNAPSHOT_BYTES / now.memory.size().max(1)).clamp(1, MAX_SNAPSHOTS);
        if self.snapshots.len() > room {
            self.remove(self.least_missed(now.tick));
        }
        self.forget_inputs_before_start();
    }

    /// Makes `now` the moment before that tick, with its inputs given, and forgets what came after.
    /// `run_tick` runs one tick again. The tick must not be before [`History::earliest_tick`].
    pub(crate) fn go_back(
        &mut self,
        tick: u64,
        now: &mut Moment,
        mut run_tick: impl FnMut(&mut Moment),
    ) {
        self.snapshots.retain(|snapshot| snapshot.moment.tick <= tick);
        while let Some((_, inputs)) = self.inputs.pop_back_if(|(before, _)| *before > tick) {
            self.input_bytes -= cost(&inputs);
        }
        let start = self.snapshots.last().expect("the tick is in history");
        now.clone_from(&start.moment);
        for (before, inputs) in self.inputs.range(start.inputs_seen - self.forgotten..) {
            (now.tick..*before).for_each(|_| run_tick(now));
            now.hold(inputs);
        }
        (now.tick..tick).for_each(|_| run_tick(now));
    }

    /// The snapshot whose going leaves the smallest gap for its age, so that gaps grow with age.
    /// The first goes only when there is none between it and the last.
    fn least_missed(&self, now: u64) -> usize {
        let tick = |i: usize| self.snapshots[i].moment.tick;
        let gap_for_age = |i: usize| (tick(i + 1) - tick(i - 1)) as f64 / (now - tick(i)) as f64;
        let inner = (1..self.snapshots.len() - 1).map(|i| (i, gap_for_age(i)));
        inner.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(0, |(i, _)| i)
    }

    fn remove(&mut self, snapshot: usize) {
        self.snapshots.remove(snapshot);
        self.forget_inputs_before_start();
    }

    fn forget_inputs_before_start(&mut self) {
        let count = self.snapshots[0].inputs_seen - self.forgotten;
        self.input_bytes -= self.inputs.drain(..count).map(|(_, it)| cost(&it)).sum::<usize>();
        self.forgotten += count;
    }
}

fn cost(inputs: &Inputs) -> usize {
    size_of::<(u64, Inputs)>() + inputs.0.bytes
}
