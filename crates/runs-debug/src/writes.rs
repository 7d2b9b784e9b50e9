//! Finds the writes in a tick that change a value, and traces each to the statement that is behind
//! it.
//!
//! State changes only when the tick's root function writes to it, which is mostly when it takes a
//! call's output. The statement to blame is the one that last changed that part of the output, in
//! the callee or in what that called in turn. Each level of the trace is one more replay of the
//! tick.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::sync::Arc;

use runs_interp::{Activation, Observer};
use runs_ir::{FunctionId, LocalId, Projection, Site, StmtKind};
use runs_value::{Tree, Type, Value};
use rustc_hash::FxHashMap;

use crate::path::{Key, StatePath, differences, follow, format_path, keys, part, positions};
use crate::tick_replay::TickReplay;

/// The part of a local of one call whose writes are tracked.
#[derive(Clone)]
pub(crate) struct WatchedPlace {
    /// The call's position in the stack.
    pub(crate) level: usize,
    pub(crate) function: FunctionId,
    pub(crate) local: LocalId,
    pub(crate) keys: Vec<Key>,
    /// It is the last such call to begin within these steps. Later writes do not count.
    pub(crate) steps: Range<u64>,
}

pub(crate) struct Write {
    /// The first part of the watched place that changed.
    pub(crate) place: String,
    pub(crate) ty: Type,
    /// `None` if there was no such part.
    pub(crate) old: Option<Value>,
    pub(crate) new: Option<Value>,
    /// The step that wrote.
    pub(crate) step: u64,
    /// How many steps had been reached when the value arrived.
    pub(crate) end: u64,
    /// The output that it came from.
    source: Option<WatchedPlace>,
}

struct WriteTracker<'a> {
    replay: &'a TickReplay,
    watched: &'a WatchedPlace,
    /// Those of the watched keys, up to the first enum with fields.
    positions: Vec<usize>,
    steps: u64,
    /// The first step of the call that is being tracked.
    call: Option<u64>,
    value: Option<Value>,
    /// That of the last value. Two members may have a field of one name and different types.
    ty: &'a Type,
    /// When that call last reached each site.
    reached: FxHashMap<Site, u64>,
    writes: Vec<Write>,
}

impl TickReplay {
    /// In the order in which they arrive.
    pub(crate) fn changes_of_state(&self, path: &StatePath) -> Vec<Write> {
        let watched = self.code.state_local(path).map(|local| {
            let function = self.code.entry.program.root();
            WatchedPlace {
                level: 0,
                function,
                local,
                keys: path.0[1..].to_vec(),
                steps: 0..u64::MAX,
            }
        });
        watched.map_or_else(Vec::new, |watched| self.changes(&watched))
    }

    pub(crate) fn changes(&self, watched: &WatchedPlace) -> Vec<Write> {
        let ty = &self.code.function(watched.function).code.local(watched.local).ty;
        let Some((positions, ty)) = positions(ty, &watched.keys) else { return Vec::new() };
        let (reached, writes) = Default::default();
        let mut tracker = WriteTracker {
            replay: self,
            watched,
            positions,
            steps: 0,
            call: None,
            value: None,
            ty,
            reached,
            writes,
        };
        _ = self.code.interpreter.observe(&self.memory, &mut tracker);
        tracker.writes
    }

    /// The same change, at the innermost step that is behind it. A call of `list:push` says more
    /// than the statement inside it, so this does not go into bundled code.
    pub(crate) fn trace(&self, mut write: Write) -> Write {
        let last_change = |source: WatchedPlace| {
            (!self.code.is_bundled(source.function)).then(|| self.changes(&source).pop())?
        };
        while let Some(inner) = write.source.take().and_then(last_change) {
            (write.step, write.source) = (inner.step, inner.source);
            // The call may have changed it more than once.
            if inner.old.is_some() && (&inner.ty, &inner.new) == (&write.ty, &write.new) {
                write.old = inner.old;
            }
        }
        write
    }
}

impl Write {
    pub(crate) fn values(&self) -> (String, String) {
        let show =
            |it: &Option<Value>| it.as_ref().map_or("nothing".into(), |it| it.display(&self.ty));
        (show(&self.old), show(&self.new))
    }
}

impl<'a> WriteTracker<'a> {
    /// The innermost call, if it is one to track.
    fn tracked_call<'s, 'p>(&mut self, stack: &'s [Activation<'p>]) -> Option<&'s Activation<'p>> {
        let WatchedPlace { level, function, steps, .. } = self.watched;
        let top = stack.last().filter(|top| {
            stack.len() == level + 1 && top.function == *function && steps.contains(&top.first_step)
        })?;
        if self.call.replace(top.first_step) != Some(top.first_step) {
            let (ty, value) = self.read(top).unzip();
            (self.ty, self.value) = (ty.unwrap_or(self.ty), value.cloned());
            self.writes.clear();
        }
        Some(top)
    }

    fn read<'s>(&self, call: &'s Activation) -> Option<(&'a Type, &'s Value)> {
        let WatchedPlace { function, local, keys, .. } = self.watched;
        let ty = &self.replay.code.function(*function).code.local(*local).ty;
        follow(ty, call.local(*local)?, keys)
    }

    /// Records the value at some positions below the watched place. If it has changed, returns the
    /// first part that differs, and its old value.
    fn update(
        &mut self,
        below: &[usize],
        new: Option<&Value>,
    ) -> Option<(Vec<usize>, Option<Value>)> {
        let mut at = below.to_vec();
        let (Some(known), Some(new)) = (&mut self.value, new) else {
            let old = std::mem::replace(&mut self.value, new.cloned());
            return (old != self.value).then_some((Vec::new(), old));
        };
        let Some(new_part) = part(new, below).filter(|_| part(known, below).is_some()) else {
            return self.update(&[], Some(new));
        };
        // Only this part is replaced, since a copy of the whole would make the next write copy it too.
        let known = below.iter().fold(known, |whole, &position| match whole {
            Value::Record(parts) | Value::List(parts) => &mut Arc::make_mut(parts)[position],
            _ => unreachable!("the part is there"),
        });
        let old = std::mem::replace(known, new_part.clone());
        differences(&old, new_part, &mut at, &mut |_, _, _| Break(())).break_value()?;
        let was = part(&old, &at[below.len()..]).cloned();
        Some((at, was))
    }
}

impl Observer for WriteTracker<'_> {
    fn step(&mut self, stack: &[Activation]) -> ControlFlow<()> {
        if self.steps >= self.watched.steps.end || self.replay.pause.is_requested() {
            return Break(());
        }
        if let Some(top) = self.tracked_call(stack) {
            self.reached.insert(top.site, self.steps);
        }
        self.steps += 1;
        Continue(())
    }

    fn wrote(&mut self, stack: &[Activation], write: &runs_interp::Write) {
        let Some(top) = self.tracked_call(stack).filter(|_| write.local == self.watched.local)
        else {
            return;
        };
        let written: Vec<_> = write.path.iter().flatten().copied().collect();
        if written.iter().zip(&self.positions).any(|(a, b)| a != b) {
            return;
        }
        let below = written.get(self.positions.len()..).unwrap_or_default();
        let (ty, new) = self.read(top).unzip();
        if let Some(other) = ty.filter(|&ty| !std::ptr::eq(ty, self.ty) && ty != self.ty) {
            (self.ty, self.value) = (other, None);
        }
        let Some((inside, old)) = self.update(below, new) else { return };
        // Before its first step, a function only copies its inputs to its outputs.
        if top.step.is_none() && write.output.is_none() {
            return;
        }
        let local = top.code.local(write.local);
        let (keys, new) = new.map(|value| keys(Tree { ty: self.ty, value }, &inside)).unzip();
        let keys = [self.watched.keys.clone(), keys.unwrap_or_default()].concat();
        let (mut step, mut source) = (top.last_step, None);
        match (&write.statement.kind, write.output) {
            (StmtKind::Call { call, writes }, Some(output)) => {
                // The written path ends at an enum with fields, and the place may go on into it.
                let places = writes.iter().filter(|it| it.output == output).map(|it| &it.place);
                let depths = places.filter(|place| place.local == write.local).map(|place| {
                    place.path.iter().filter(|it| **it != Projection::Present).count()
                });
                let depth = depths.filter(|&it| it >= written.len()).min().unwrap_or(written.len());
                let function = self.replay.code.function(top.function).callees[call.callee];
                source = Some(WatchedPlace {
                    level: stack.len(),
                    function,
                    local: self.replay.code.function(function).code.outputs[output],
                    keys: keys.get(depth..).unwrap_or_default().to_vec(),
                    steps: top.last_step..self.steps,
                });
            }
            (StmtKind::Dispatch(_), _) => {
                let mut removal = None;
                write.statement.walk(&mut |inner| {
                    if inner.kind == StmtKind::Remove {
                        removal = removal.max(self.reached.get(&inner.site).copied());
                    }
                });
                step = removal.unwrap_or(step);
            }
            _ => {}
        }
        let (place, ty) =
            (format_path(&local.name, &keys), new.map_or(self.ty, |it| it.ty).clone());
        let new = new.map(|it| it.value.clone());
        self.writes.push(Write { place, ty, old, new, step, end: self.steps, source });
    }
}
