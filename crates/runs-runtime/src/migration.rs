//! Moving a game's values to new types: compare the types to make a plan, then apply the plan to a
//! copy. Nothing is guessed, and applying a plan cannot fail.

mod apply;
mod number;
mod plan;
mod renames;

use std::sync::Arc;

use runs_ir::{Memory, Name, Region, Type, Value};
use serde_json::{Value as Json, json};

pub(crate) use self::number::exactly;
use self::plan::Plan;
pub(crate) use self::renames::origins;
use crate::engine::Code;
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
    /// A value that an earlier reload dropped has come back.
    Restored,
}

impl Migration {
    /// The changes that lost a value.
    pub fn losses(&self) -> impl Iterator<Item = &Change> {
        self.state.iter().chain(&self.inputs).filter(|change| change.lost)
    }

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
            ChangeKind::Restored => "restored",
        }
    }
}

/// The same moment under other code.
pub(crate) fn migrate(old: &Moment, code: &Arc<Code>) -> (Moment, Migration) {
    if old.memory.suits(&code.game.tick) {
        return (Moment { code: code.clone(), ..old.clone() }, Migration::default());
    }
    let mut new = Moment { at: old.at, ..Moment::blank(code) };
    let inputs = carry_inputs(old, &mut new);
    let [state, _] = [Region::State, Region::Produces].map(|region| {
        carry(old.memory.ty(region), &old.memory.get(region), &mut new.memory, region)
    });
    (new, Migration { state, inputs })
}

/// Gives `new` the inputs that `old` holds.
pub(crate) fn carry_inputs(old: &Moment, new: &mut Moment) -> Vec<Change> {
    let (ty, held) = (old.memory.ty(Region::Requires), old.memory.get(Region::Requires));
    new.given = carry_names(ty, &old.given, &new.code.game.tick.requires);
    carry(ty, &held, &mut new.memory, Region::Requires)
}

/// Overwrites a region with a record of another type.
pub(crate) fn carry(ty: &Type, value: &Value, memory: &mut Memory, region: Region) -> Vec<Change> {
    let (plan, mut changes) = Plan::between(ty, memory.ty(region));
    let value = plan.apply(value, None, &mut changes).expect("a record stays a record");
    memory.set(region, &value).expect("a plan gives values of its new type");
    changes
}

/// What some fields of one record are called in another.
pub(crate) fn carry_names(old: &Type, names: &[Name], new: &Type) -> Vec<Name> {
    let [old, new] = [old, new].map(|ty| ty.as_record().expect("a region is a record"));
    let is_named =
        |origin: Option<usize>| origin.is_some_and(|at| names.contains(&old.fields()[at].name));
    let named = new.fields().iter().zip(origins(old, new)).filter(|(_, origin)| is_named(*origin));
    named.map(|(field, _)| field.name.clone()).collect()
}
