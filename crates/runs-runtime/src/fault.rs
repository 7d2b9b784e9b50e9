//! Reports a fault with its call chain and source locations, as text or as JSON.

use std::path::Path;
use std::sync::Arc;

use runs_ir::{EntryPoint, Fault, Frame, FunctionKind, Program};
use serde_json::{Value as Json, json};

/// It keeps the program that faulted, so it stays true after a reload.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", fault.message(program))]
pub struct FaultReport {
    pub fault: Fault,
    pub program: Arc<Program>,
    /// The tick's number, from 0. `None` in `init`, in `game.reload` and in a single call.
    pub tick: Option<u64>,
}

impl FaultReport {
    pub(crate) fn new(fault: Fault, entry: &EntryPoint, tick: Option<u64>) -> FaultReport {
        FaultReport { fault, program: entry.program.clone(), tick }
    }

    /// See [`Fault::reported_frames`].
    pub fn frames(&self) -> &[Frame] {
        self.fault.reported_frames(&self.program)
    }

    /// Paths below `base` are given relative to it.
    pub fn to_json(&self, base: &Path) -> Json {
        let mut object = json!({ "kind": self.fault.kind.code(), "message": self.to_string() });
        if let Some(frame) = self.frames().last() {
            self.add_location(&mut object, frame, base);
        }
        let frame_json = |frame: &Frame| {
            let function = &self.program[frame.function].code;
            let kind = match function.kind {
                FunctionKind::Processor => "processor",
                FunctionKind::Network => "network",
                FunctionKind::Expression => "expression",
                FunctionKind::Test => "test",
            };
            let name = &*function.name.qualified;
            let mut entry = json!({ "name": name, "kind": kind, "slot": frame.slot });
            self.add_location(&mut entry, frame, base);
            entry
        };
        object["tick"] = self.tick.into();
        object["chain"] = self.frames().iter().map(frame_json).collect();
        object
    }

    /// The message, then a line for each frame of the call chain, from the fault outwards.
    pub fn render(&self, base: &Path) -> String {
        let when = self.tick.map_or(String::new(), |tick| format!(" in tick {tick}"));
        let mut text = format!("fault[{}]{when}: {self}", self.fault.kind.code());
        for frame in self.frames().iter().rev() {
            let function = &self.program[frame.function];
            let at = function.source.file.position(function.source.range(frame.site).start);
            let slot = frame.slot.map_or(String::new(), |slot| format!(", slot {slot}"));
            let (name, path) = (&function.code.name, self.path(frame, base));
            text += &format!("\n  in {name}{slot}, at {path}:{}:{}", at.line, at.column);
        }
        text
    }

    fn add_location(&self, object: &mut Json, frame: &Frame, base: &Path) {
        let source = &self.program[frame.function].source;
        let range = source.range(frame.site);
        let (start, end) = (source.file.position(range.start), source.file.position(range.end));
        object["file"] = self.path(frame, base).into();
        object["line"] = start.line.into();
        object["column"] = start.column.into();
        object["end_line"] = end.line.into();
        object["end_column"] = end.column.into();
    }

    fn path(&self, frame: &Frame, base: &Path) -> String {
        let path = &self.program[frame.function].source.file.path;
        path.strip_prefix(base).unwrap_or(path).display().to_string()
    }
}
