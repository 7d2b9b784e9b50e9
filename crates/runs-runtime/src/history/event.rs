//! The entries of history's log: what can happen to a game between two ticks.

use std::sync::Arc;

use runs_ir::LinkedFunction;
use rustc_hash::FxHashSet;

use crate::engine::CodeVersion;
use crate::inputs::Packed;
use crate::path::Edit;
use crate::snapshot::Snapshot;

/// What an allocator and an `Arc` add to a small block.
const BLOCK_OVERHEAD: usize = 32;
/// About how much IR there is for each site in a function's source.
const IR_BYTES_PER_SITE: usize = 160;

#[derive(Debug, Clone)]
pub(crate) enum Event {
    Inputs(Packed),
    Edit(Arc<Edit>),
    /// `bytes` is about what the code takes, beyond what it shares with the version before.
    Reload {
        code: Arc<CodeVersion>,
        seed: u64,
        bytes: usize,
    },
}

impl Event {
    pub(crate) fn reload(before: &CodeVersion, code: &Arc<CodeVersion>, seed: u64) -> Event {
        let blocks_of = |function: &LinkedFunction| {
            let LinkedFunction { code, source, .. } = function;
            [
                (Arc::as_ptr(code).addr(), source.ranges.len() * IR_BYTES_PER_SITE),
                (Arc::as_ptr(&source.ranges).addr(), size_of_val(&*source.ranges)),
                (Arc::as_ptr(&source.file.text).addr(), source.file.text.len()),
            ]
        };
        let mut seen: FxHashSet<_> = functions(before).flat_map(blocks_of).collect();
        let unshared = functions(code).flat_map(blocks_of).filter(|block| seen.insert(*block));
        let own = size_of::<CodeVersion>() + functions(code).count() * size_of::<LinkedFunction>();
        Event::Reload { code: code.clone(), seed, bytes: unshared.fold(own, |sum, it| sum + it.1) }
    }

    /// The snapshot must be the one that this event first happened to.
    pub(crate) fn apply(&self, snapshot: &mut Snapshot) {
        match self {
            Event::Inputs(inputs) => snapshot.hold(&inputs.unpack()),
            Event::Edit(edit) => edit.apply(&mut snapshot.memory),
            Event::Reload { code, seed, .. } => _ = snapshot.reload(code, *seed),
        }
        snapshot.at.events += 1;
    }

    /// About how much memory history needs for it.
    pub(crate) fn bytes(&self) -> usize {
        let held = match self {
            Event::Inputs(inputs) => inputs.0.len(),
            Event::Edit(edit) => edit.bytes(),
            Event::Reload { bytes, .. } => *bytes,
        };
        size_of::<(u64, Event)>() + BLOCK_OVERHEAD + held
    }
}

fn functions(code: &CodeVersion) -> impl Iterator<Item = &LinkedFunction> {
    let others = [&code.game.init, &code.game.reload, &code.view].into_iter().flatten();
    others.chain([&code.game.tick]).flat_map(|entry| &entry.program.functions)
}
