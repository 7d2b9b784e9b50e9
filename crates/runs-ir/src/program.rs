//! Linked programs and their entry points.

use std::ops::{Index, Range};
use std::sync::Arc;

use runs_text::SourceFile;
use runs_value::{Name, Type};
use serde::{Deserialize, Serialize};

use crate::{Function, Site};

/// A package's tick, with what a host needs to start and pace it.
#[derive(Debug, Clone)]
pub struct Game {
    pub tick: EntryPoint,
    /// Runs once before the first tick. It has the same `state` as the tick, and may require an
    /// integer `seed`.
    pub init: Option<EntryPoint>,
    /// Runs each time that this code is swapped into a running game. It is like `init`, but its
    /// `state` has only those of the tick's entries that it reads or writes.
    pub reload: Option<EntryPoint>,
    /// Ticks a second.
    pub tick_rate: f64,
    /// The `requires` names that the host fills unless it is given a value for them.
    pub host_values: Vec<(Name, HostValue)>,
    /// What the host reads after a tick, in order. Each is in the tick's `state` or `produces`.
    pub produced: Vec<Name>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostValue {
    /// `runs:delta_time`, a `float`: 1 / tick rate.
    DeltaTime,
    /// `runs:frame_number`, a `uint32`: the tick's number, from 0.
    FrameNumber,
}

/// A program, and the three records through which a host talks to its root function.
///
/// Each input of the root is the field of its name in `state`, or else in `requires`. Each output
/// goes to the field of its name in `state`, or else in `produces`. The types are identical.
/// Every field of `state` is both an input and an output. A single call has an empty `state`.
#[derive(Debug, Clone)]
pub struct EntryPoint {
    pub program: Arc<Program>,
    pub requires: Type,
    pub state: Type,
    pub produces: Type,
    /// How many loop iterations and calls one run may be [charged](crate::budget) for.
    pub budget: u64,
}

/// A function and all that it calls. There is no recursion: callees come before their callers, and
/// the root is last.
#[derive(Debug, Clone)]
pub struct Program {
    pub functions: Vec<LinkedFunction>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

/// A function with its callees resolved.
#[derive(Debug, Clone)]
pub struct LinkedFunction {
    pub code: Arc<Function>,
    /// The function for each of [`Function::callees`].
    pub callees: Vec<FunctionId>,
    pub source: SourceMap,
}

/// Maps a function's sites to ranges of its file.
#[derive(Debug, Clone, Default)]
pub struct SourceMap {
    pub file: Arc<SourceFile>,
    /// A range of bytes for each [`Site`].
    pub ranges: Arc<[Range<u32>]>,
}

impl Program {
    pub fn root(&self) -> FunctionId {
        FunctionId(self.functions.len() as u32 - 1)
    }
}

impl Index<FunctionId> for Program {
    type Output = LinkedFunction;

    fn index(&self, id: FunctionId) -> &LinkedFunction {
        &self.functions[id.0 as usize]
    }
}

impl SourceMap {
    /// The bytes of the file that a site covers. Code that has no source is at the start.
    pub fn range(&self, site: Site) -> Range<usize> {
        self.ranges.get(site.0 as usize).map_or(0..0, |at| at.start as usize..at.end as usize)
    }

    pub fn text(&self, site: Site) -> &str {
        &self.file.text[self.range(site)]
    }
}
