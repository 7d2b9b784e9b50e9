//! A ring buffer of the tones and sounds of recent ticks, numbered so that each listener gets each
//! one once.

use std::collections::VecDeque;

use runs_ir::Game;
use runs_value::{Flat, Memory, Name, Region, Value, json};
use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::layout::{Kind, SOUND, TONE, for_each_record};

/// A listener that is further behind than this misses the oldest.
const MAX_RECORDS: usize = 1024;

#[derive(Default)]
pub(crate) struct Audio {
    /// The `produces:` entries that hold tones or sounds, by where they are.
    sources: Vec<(Region, usize, &'static Kind)>,
    recent: VecDeque<(&'static Kind, Json)>,
    count: usize,
}

/// Each has its record's fields, and its `tick`.
#[derive(Default, Serialize)]
pub(crate) struct AudioUpdate {
    tones: Vec<Json>,
    sounds: Vec<Json>,
}

impl Audio {
    pub(crate) fn bind(&mut self, game: &Game) {
        let source = |name: &Name| {
            let (region, position) = game.tick.home(name, Region::Produces);
            let ty = &game.tick.ty(region).as_record()?.fields()[position].ty;
            let kind = [&TONE, &SOUND].into_iter().find(|kind| kind.layout(ty, 0).is_some())?;
            Some((region, position, kind))
        };
        self.sources = game.produced.iter().filter_map(source).collect();
    }

    /// Collects from a tick that has just run under the game that is bound.
    pub(crate) fn collect(&mut self, memory: &Memory, tick: u64) {
        for &(region, position, kind) in &self.sources {
            let Some(produced) = memory.flat(region).part(position) else { continue };
            for_each_record(produced, &mut |record| {
                if let Some(described) = describe(record, kind, tick) {
                    self.count += 1;
                    self.recent.push_back((kind, described));
                }
            });
        }
        self.recent.drain(..self.recent.len().saturating_sub(MAX_RECORDS));
    }

    /// How many there have ever been.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Those that came after an earlier [`Audio::count`].
    pub(crate) fn since(&self, count: usize) -> AudioUpdate {
        let mut update = AudioUpdate::default();
        for (kind, it) in self.recent.range(self.recent.len().saturating_sub(self.count - count)..)
        {
            let list = if kind.name == TONE.name { &mut update.tones } else { &mut update.sounds };
            list.push(it.clone());
        }
        update
    }
}

/// `None` for a silent one, so that a fixed list of those cannot crowd out the rest.
fn describe(record: Flat, kind: &Kind, tick: u64) -> Option<Json> {
    let mut described = Map::from_iter([("tick".to_owned(), tick.into())]);
    for &(name, _) in kind.required {
        let field = record.part(record.ty().as_record()?.field(name)?.0)?;
        match (name, field.value()) {
            ("volume" | "duration", Value::Float(..=0.0)) => return None,
            (_, value) => described.insert(name.into(), json::write(field.ty(), &value)),
        };
    }
    Some(described.into())
}
