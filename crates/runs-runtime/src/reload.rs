//! Moving a snapshot to new code: its migration, and then that code's `game.reload`.

use std::sync::Arc;

use runs_ir::{EntryPoint, Game, Machine};
use runs_value::{Flat, Memory, Region, state_hash};

use crate::engine::CodeVersion;
use crate::snapshot::give_seed;
use crate::{Change, ChangeKind, Engine, FaultReport, LoadError, Migration, Snapshot};

/// A compiled `game.reload`, with the memory for one run.
pub(crate) struct ReloadProcessor {
    entry: EntryPoint,
    machine: Box<dyn Machine>,
    memory: Memory,
}

impl ReloadProcessor {
    /// `None` if the game has none.
    pub(crate) fn of(game: &Game, engine: Engine) -> Result<Option<ReloadProcessor>, LoadError> {
        let Some(entry) = game.reload.clone() else { return Ok(None) };
        let (machine, memory) = engine.load(&entry)?;
        Ok(Some(ReloadProcessor { entry, machine, memory }))
    }

    /// Gives a change for each entry whose value it changed. After a fault, nothing has changed.
    fn run(mut self, game: &mut Memory, seed: u64) -> Result<Vec<Change>, FaultReport> {
        let entries = self.entry.state.as_record().expect("a region is a record").fields();
        for field in entries {
            let copied = self.memory.copy_field(Region::State, &field.name, game, Region::State);
            copied.expect("the tick has the entry");
        }
        give_seed(&mut self.memory, seed);
        let outcome = self.machine.run(&mut self.memory);
        outcome.map_err(|fault| FaultReport::new(fault, &self.entry, None))?;
        let mut changes = Vec::new();
        for name in entries.iter().map(|field| &field.name) {
            if state_hash(entry(game, name)) != state_hash(entry(&self.memory, name)) {
                let copied = game.copy_field(Region::State, name, &self.memory, Region::State);
                copied.expect("the tick has the entry");
                changes.push(Change::harmless(name, ChangeKind::Updated, "set by `game.reload`"));
            }
        }
        Ok(changes)
    }
}

impl Snapshot {
    /// After a fault the snapshot is migrated, but its values are not updated.
    pub(crate) fn try_reload(
        &mut self,
        code: &Arc<CodeVersion>,
        processor: Option<ReloadProcessor>,
        seed: u64,
    ) -> Result<Migration, FaultReport> {
        let mut migration = self.migrate_to(code);
        if let Some(processor) = processor {
            migration.state.extend(processor.run(&mut self.memory, seed)?);
        }
        Ok(migration)
    }

    /// For a version that history has already, and so cannot refuse. If its `game.reload` faults
    /// on these values, that is skipped.
    pub(crate) fn reload(&mut self, code: &Arc<CodeVersion>, seed: u64) -> Migration {
        let mut migration = self.migrate_to(code);
        let processor = ReloadProcessor::of(&code.game, code.engine);
        if let Some(processor) = processor.expect("it has been built before") {
            migration.state.extend(processor.run(&mut self.memory, seed).unwrap_or_else(|fault| {
                let detail = format!("`game.reload` was skipped, since it faults: {fault}");
                vec![Change::harmless("", ChangeKind::ReloadSkipped, detail)]
            }));
        }
        migration
    }
}

/// Whether `init` has changed, in a game that has no `game.reload` to make up for that.
pub(crate) fn is_init_stale(started: &Game, newest: &Game) -> bool {
    let code = |game: &Game| {
        // The root only wires `init` to the state, and changes with any entry.
        let (_root, functions) = game.init.as_ref()?.program.functions.split_last()?;
        Some(Vec::from_iter(functions.iter().map(|function| function.code.clone())))
    };
    newest.reload.is_none() && newest.init.is_some() && code(started) != code(newest)
}

fn entry<'a>(memory: &'a Memory, name: &str) -> Flat<'a> {
    let found = memory.flat(Region::State).fields().find(|(field, _)| &*field.name == name);
    found.expect("the state has the entry").1
}
