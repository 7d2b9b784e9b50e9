//! Schema migration: diffs the old and new types into a plan, then applies the plan to a copy.
//!
//! Nothing is guessed, and applying a plan cannot fail. What a plan loses is kept, and is restored
//! by the migration that brings its place back.

mod apply;
mod dropped;
mod number;
mod plan;
mod planner;
mod renames;
mod restore;
mod type_path;

use std::sync::Arc;

use runs_value::{Field, Flat, FlatBuf, FlatMut, Name, Region, Type};
use serde_json::{Value as Json, json};

pub(crate) use self::dropped::Dropped;
use self::dropped::Losses;
pub(crate) use self::number::exactly;
use self::plan::PlannedChange;
use self::planner::Planner;
pub(crate) use self::renames::{child_origins, entry_origins, origins, successors};
use self::type_path::TypePath;
use crate::engine::CodeVersion;
use crate::snapshot::Snapshot;

/// What a reload did to the state and to the held inputs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Migration {
    pub state: Vec<Change>,
    pub inputs: Vec<Change>,
    /// Whether `init` is no longer the one that started the game, and there is no `game.reload`.
    /// What `init` put in the state, such as a copy of a level, may then be out of date.
    pub is_init_stale: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Change {
    /// Such as `ships[].fuel`, where `[]` stands for every element, or `effect.damage.amount` for a
    /// member's field. It is empty for the whole.
    pub path: String,
    pub kind: ChangeKind,
    /// A few words for a person.
    pub detail: String,
    /// Whether a value that the game held was dropped, or gave way to a default.
    pub lost: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
    /// `game.reload` has given a state entry another value.
    Updated,
    /// A `game.reload` faulted on the values of a past moment, which went on without it.
    ReloadSkipped,
}

impl Change {
    pub(crate) fn harmless(path: &str, kind: ChangeKind, detail: impl Into<String>) -> Change {
        Change { path: path.into(), kind, detail: detail.into(), lost: false }
    }
}

impl Migration {
    /// The changes that lost a value.
    pub fn losses(&self) -> impl Iterator<Item = &Change> {
        self.state.iter().chain(&self.inputs).filter(|change| change.lost)
    }

    /// The `game.reload`s that faulted on a past moment.
    pub fn skipped_reloads(&self) -> impl Iterator<Item = &Change> {
        self.state.iter().filter(|change| change.kind == ChangeKind::ReloadSkipped)
    }

    /// For a person, a sentence about each edit that has not reached the state.
    pub fn notes(&self) -> Vec<String> {
        let is_updated = |path: &str| {
            self.state
                .iter()
                .any(|change| change.kind == ChangeKind::Updated && change.path == path)
        };
        let kept = self.state.iter().filter(|Change { path, kind, .. }| {
            *kind == ChangeKind::DefaultChanged && !path.contains(['.', '[']) && !is_updated(path)
        });
        let kept = kept.map(|Change { path, .. }| {
            format!("the default of `{path}` has changed, but it keeps the value that it had")
        });
        let skipped = self.skipped_reloads().map(|change| change.detail.clone());
        let init = "`init` has changed, but what it put in the state stays until a restart";
        kept.chain(skipped).chain(self.is_init_stale.then(|| init.into())).collect()
    }

    pub(crate) fn has_renames(&self) -> bool {
        self.state.iter().any(|change| change.kind == ChangeKind::Renamed)
    }

    /// Adds the migration that came next. A value that it restored no longer counts as lost.
    pub(crate) fn extend(&mut self, next: Migration) {
        for (changes, next) in [(&mut self.state, next.state), (&mut self.inputs, next.inputs)] {
            for change in next {
                if change.kind == ChangeKind::Restored {
                    changes.retain(|earlier| !(earlier.lost && earlier.path == change.path));
                }
                if !changes.contains(&change) {
                    changes.push(change);
                }
            }
        }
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
            ChangeKind::Updated => "updated",
            ChangeKind::ReloadSkipped => "reload-skipped",
        }
    }
}

impl Snapshot {
    /// Moves to other code. If no type has changed, nothing is copied.
    pub(crate) fn migrate_to(&mut self, code: &Arc<CodeVersion>) -> Migration {
        if self.memory.suits(&code.game.tick) {
            self.code = code.clone();
            return Migration::default();
        }
        let migration;
        (*self, migration) = migrate(self, code);
        migration
    }

    /// Takes the values of the regions, which may be of other types than its own.
    pub(crate) fn take_values(&mut self, regions: [Flat<'_>; 3], given: &[Name]) -> Migration {
        let [inputs, state, produces] = regions;
        self.given = migrate_names(inputs.ty(), given, &self.code.game.tick.requires);
        let migration = Migration {
            inputs: self.migrate_and_restore(inputs, Region::Requires),
            state: self.migrate_and_restore(state, Region::State),
            is_init_stale: false,
        };
        migrate_region(produces, self.memory.flat_mut(Region::Produces), Region::Produces);
        if migration.losses().next().is_some() {
            self.continues = None;
        }
        migration
    }

    fn migrate_and_restore(&mut self, old: Flat<'_>, region: Region) -> Vec<Change> {
        let MigratedRegion { planned, mut changes, dropped } =
            migrate_region(old, self.memory.flat_mut(region), region);
        let new = self.memory.flat_mut(region);
        restore::restore(&mut self.dropped, region, new, &planned, &mut changes);
        self.dropped.extend(dropped);
        changes
    }
}

/// The same snapshot under other code.
fn migrate(old: &Snapshot, code: &Arc<CodeVersion>) -> (Snapshot, Migration) {
    let (dropped, continues) = (old.dropped.clone(), old.continues.clone());
    let mut new = Snapshot { at: old.at, dropped, continues, ..Snapshot::with_defaults(code) };
    let mut migration = new.take_values(old.regions(), &old.given);
    let retyped = retyped_with_new_defaults(&old.code.game.tick.state, &code.game.tick.state);
    migration.state.extend(retyped.map(|entry| {
        Change::harmless(&entry.name, ChangeKind::DefaultChanged, planner::LIVE_VALUES_STAY)
    }));
    (new, migration)
}

/// The entries whose own default has changed along with their type, as that of a level that has
/// grown does. The planner compares only defaults of one type, so this migrates the old one first.
fn retyped_with_new_defaults<'a>(old: &'a Type, new: &'a Type) -> impl Iterator<Item = &'a Field> {
    let [old, new] = [old, new].map(|ty| ty.as_record().expect("a region is a record"));
    let holding_default = |entry: &Field| {
        let ty =
            Type::shape(vec![Field { name: "entry".into(), was: Vec::new(), ..entry.clone() }]);
        let mut holder = FlatBuf::zeroed(ty).expect("there is memory for one entry");
        holder.flat_mut().reset();
        holder
    };
    new.fields().iter().zip(origins(old, new)).filter_map(move |(entry, origin)| {
        let before = &old.fields()[origin?];
        if before.ty == entry.ty || (before.default.is_none() && entry.default.is_none()) {
            return None;
        }
        let mut migrated = holding_default(entry);
        migrate_region(holding_default(before).flat(), migrated.flat_mut(), Region::State);
        (migrated.flat().part(0)?.value() != entry.default_value()).then_some(entry)
    })
}

/// Gives `new` the inputs that `old` holds. `versions` go from the code of one to that of the
/// other, since one in between may have a `was:` that the last has dropped.
pub(crate) fn migrate_inputs(old: &Snapshot, versions: &[Arc<CodeVersion>], new: &mut Snapshot) {
    let mut held = FlatBuf::from(old.memory.flat(Region::Requires));
    let mut given = old.given.clone();
    for requires in versions.iter().map(|code| &code.game.tick.requires) {
        if requires != held.flat().ty() {
            let mut next =
                FlatBuf::zeroed(requires.clone()).expect("there is memory for the inputs");
            migrate_region(held.flat(), next.flat_mut(), Region::Requires);
            (given, held) = (migrate_names(held.flat().ty(), &given, requires), next);
        }
    }
    new.given = given;
    new.memory.flat_mut(Region::Requires).copy_from(held.flat());
}

struct MigratedRegion {
    planned: Vec<PlannedChange>,
    changes: Vec<Change>,
    dropped: Vec<Arc<Dropped>>,
}

/// Overwrites a region with a record of another type.
fn migrate_region(old: Flat<'_>, new: FlatMut<'_>, region: Region) -> MigratedRegion {
    let mut planner = Planner::default();
    let plan = planner.plan(&TypePath::default(), old.ty(), new.ty());
    let mut losses = Losses::new(region, &mut planner);
    let outcome = plan.apply(old, new, None, &mut losses);
    outcome.expect("a record stays a record");
    let (changes, dropped) = losses.finish();
    MigratedRegion { planned: planner.changes, changes, dropped }
}

/// What some fields of one record are called in another.
fn migrate_names(old: &Type, names: &[Name], new: &Type) -> Vec<Name> {
    let [old, new] = [old, new].map(|ty| ty.as_record().expect("a region is a record"));
    let is_named =
        |origin: Option<usize>| origin.is_some_and(|at| names.contains(&old.fields()[at].name));
    let named = new.fields().iter().zip(origins(old, new)).filter(|(_, origin)| is_named(*origin));
    named.map(|(field, _)| field.name.clone()).collect()
}
