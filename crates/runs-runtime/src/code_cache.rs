//! Machine code for the newest version of a game, and an LRU cache of it for older versions.

use std::sync::Arc;

use runs_ir::Machine;
use runs_value::Memory;

use crate::engine::CodeVersion;
use crate::snapshot::Snapshot;
use crate::view::View;
use crate::{Build, FaultReport};

pub(crate) struct CodeCache {
    pub newest: Build,
    /// The most recently used is last.
    older: Vec<OlderVersion>,
    capacity: usize,
}

struct OlderVersion {
    code: Arc<CodeVersion>,
    machine: Option<Box<dyn Machine>>,
    view: Option<View>,
}

impl CodeCache {
    /// `capacity` is how many older versions keep their machine code.
    pub(crate) fn new(mut newest: Build, capacity: usize) -> CodeCache {
        newest.reload = None;
        CodeCache { newest: newest.release_reserve(), older: Vec::new(), capacity }
    }

    /// Runs ticks that have been run before, until that many are complete.
    pub(crate) fn replay(&mut self, snapshot: &mut Snapshot, until: u64) {
        if snapshot.at.tick >= until {
            return;
        }
        let machine = if Arc::ptr_eq(&snapshot.code, &self.newest.code) {
            &mut self.newest.machine
        } else {
            self.older_version(&snapshot.code)
                .machine
                .get_or_insert_with(|| snapshot.code.recompile())
        };
        while snapshot.at.tick < until {
            snapshot.advance(&mut **machine).expect("a tick gives the same result every time");
        }
    }

    /// Draws with the newest view if it can read the snapshot, or else with the snapshot's own.
    pub(crate) fn draw(&mut self, snapshot: &Snapshot) -> Option<Result<&Memory, FaultReport>> {
        let Snapshot { code, memory, .. } = snapshot;
        if self.newest.view.as_ref().is_some_and(|view| view.can_draw(memory)) {
            return self.newest.view.as_mut().map(|view| view.draw(memory));
        }
        let entry = code.view.as_ref()?;
        let build = || View::new(entry, code.engine).expect("it has been built before");
        Some(self.older_version(code).view.get_or_insert_with(build).draw(memory))
    }

    fn older_version(&mut self, code: &Arc<CodeVersion>) -> &mut OlderVersion {
        let known = self.older.iter().position(|it| Arc::ptr_eq(&it.code, code));
        let entry = match known {
            Some(i) => self.older.remove(i),
            None => OlderVersion { code: code.clone(), machine: None, view: None },
        };
        if self.older.len() >= self.capacity {
            self.older.remove(0);
        }
        self.older.push_mut(entry)
    }
}
