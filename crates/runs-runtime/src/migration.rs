//! Moving a game's values to new types: compare the types to make a plan, then apply the plan to a
//! copy. Nothing is guessed, and applying a plan cannot fail.

mod apply;
mod number;
mod plan;

use runs_ir::{Memory, Region};
use serde_json::{Value as Json, json};

use self::plan::Plan;
use crate::moment::Moment;

/// What a reload did to the state and to the held inputs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Migration {
    pub state: Vec<Change>,
    pub inputs: Vec<Change>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Such as `ships[].fuel`, where `[]` stands for every element. It is empty for the whole.
    pub path: String,
    pub kind: ChangeKind,
    /// A few words for a person.
    pub detail: String,
    /// Whether a value that the game held was dropped, or gave way to a default.
    pub lost: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Removed,
    Renamed,
    Reordered,
    Retyped,
    Resized,
    MemberAdded,
    MemberRemoved,
    DefaultChanged,
}

impl Migration {
    pub fn to_json(&self) -> Json {
        let state = self.state.iter().map(|change| (change, "state"));
        let inputs = self.inputs.iter().map(|change| (change, "inputs"));
        let object = |(Change { path, kind, detail, lost }, place): (&Change, &str)| {
            let change = kind.name();
            json!({ "path": path, "in": place, "change": change, "detail": detail, "lost": lost })
        };
        state.chain(inputs).map(object).collect()
    }
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Renamed => "renamed",
            ChangeKind::Reordered => "reordered",
            ChangeKind::Retyped => "retyped",
            ChangeKind::Resized => "resized",
            ChangeKind::MemberAdded => "member-added",
            ChangeKind::MemberRemoved => "member-removed",
            ChangeKind::DefaultChanged => "default-changed",
        }
    }
}

/// The same moment in `memory`, which has the new types and holds their defaults.
pub(crate) fn migrate(old: &Moment, mut memory: Memory) -> (Moment, Migration) {
    if Region::ALL.into_iter().all(|region| old.memory.ty(region) == memory.ty(region)) {
        return (old.clone(), Migration::default());
    }
    let [inputs, state, _] = Region::ALL.map(|region| {
        let (plan, mut changes) = Plan::between(old.memory.ty(region), memory.ty(region));
        if let Some(value) = plan.apply(&old.memory.get(region), None, &mut changes) {
            memory.set(region, &value).expect("a plan gives values of its new type");
        }
        changes
    });
    let [before, after] = [&old.memory, &memory]
        .map(|memory| memory.ty(Region::Requires).as_record().expect("a region is a record"));
    let was_given = |field: &&runs_ir::Field| {
        plan::origin(before, field).is_some_and(|(_, origin)| old.given.contains(&origin.name))
    };
    let given = after.fields().iter().filter(was_given).map(|field| field.name.clone()).collect();
    (Moment { tick: old.tick, memory, given }, Migration { state, inputs })
}
