//! Diffs an old type against a new one, giving a migration plan and the changes to report.

use std::sync::Arc;

use runs_value::{Bound, EnumType, Field, ListType, Name, RecordType, Repr, Type, Value};

use super::renames::{origins, successors};
use super::type_path::{Step, TypePath};
use super::{Change, ChangeKind};

/// The position of a [`Change`], which is marked if a value is lost to it.
pub(super) type ChangeId = usize;

/// How a value of one type becomes a value of another.
#[derive(Debug)]
pub(super) enum Plan {
    /// The types are identical, but that the new one may be optional.
    Keep,
    /// The types have nothing in common.
    Drop(ChangeId),
    /// The numbers are held alike.
    SameNumber,
    Number {
        from: Repr,
        to: Repr,
        change: ChangeId,
    },
    /// The new position of each old member.
    Members(Vec<Result<u32, ChangeId>>),
    /// From a `T?`. `unwrapped` is there if the new type has no `none`.
    Optional {
        inner: Box<Plan>,
        unwrapped: Option<ChangeId>,
    },
    List {
        element: Box<Plan>,
        bound: Bound,
        resized: Option<ChangeId>,
    },
    Record {
        fields: Vec<FieldPlan>,
        /// With the position of each.
        removed: Vec<(usize, ChangeId)>,
    },
}

/// Where one of a new record's fields gets its value.
#[derive(Debug)]
pub(super) struct FieldPlan {
    /// The old field's position. An added field has none.
    pub origin: Option<(usize, Plan)>,
    pub default: Option<Value>,
}

/// A change that is not marked as lost yet, since that depends on the values.
pub(super) struct PlannedChange {
    pub change: Change,
    /// Where the values that it may lose are.
    pub loses_at: TypePath,
    pub renames_field: bool,
}

impl Plan {
    pub(super) fn between(old: &Type, new: &Type) -> (Plan, Vec<PlannedChange>) {
        let mut planner = Planner { changes: Vec::new() };
        (planner.plan(&TypePath::default(), old, new), planner.changes)
    }

    /// For values that were dropped from that place, if it has their type again.
    pub(super) fn restoring(
        path: &TypePath,
        old: &Type,
        new: &Type,
    ) -> Option<(Plan, Vec<PlannedChange>)> {
        let mut planner = Planner { changes: Vec::new() };
        is_same_kind(old.without_optional(), new.without_optional())
            .then(|| (planner.plan(path, old, new), planner.changes))
    }
}

/// Whether these are versions of one type, whatever has changed inside it.
fn is_same_kind(old: &Type, new: &Type) -> bool {
    match (old, new) {
        (Type::List(_), Type::List(_)) => true,
        // A save does not say which package a name is from.
        (Type::Record(_), Type::Record(_))
        | (Type::Enum(_), Type::Enum(_))
        | (Type::Number(_), Type::Number(_)) => {
            let [old, new] =
                [old, new].map(|ty| (ty.repr(), ty.declaration().map(|it| &it.qualified)));
            old == new
        }
        _ => old == new,
    }
}

struct Planner {
    changes: Vec<PlannedChange>,
}

impl Planner {
    fn plan(&mut self, path: &TypePath, old: &Type, new: &Type) -> Plan {
        if old == new {
            return Plan::Keep;
        }
        let (from, to) = (old.without_optional(), new.without_optional());
        let (was_optional, is_optional) = (from != old, to != new);
        let retyped = (!is_same_kind(from, to) || was_optional != is_optional).then(|| {
            self.add_change(path, ChangeKind::Retyped, format!("from `{old}` to `{new}`"))
        });
        let plan = match (from, to, retyped) {
            _ if from == to => Plan::Keep,
            (Type::Record(from), Type::Record(to), _) => self.record(path, from, to),
            (Type::List(from), Type::List(to), _) => self.list(path, from, to),
            (Type::Enum(from), Type::Enum(to), _) => self.members(path, from, to),
            (Type::Number(from), Type::Number(to), Some(change)) => {
                Plan::Number { from: from.repr, to: to.repr, change }
            }
            (Type::Number(_), Type::Number(_), None) => Plan::SameNumber,
            _ => Plan::Drop(retyped.expect("types of different kinds are reported as retyped")),
        };
        match was_optional {
            true => {
                Plan::Optional { inner: plan.into(), unwrapped: retyped.filter(|_| !is_optional) }
            }
            false => plan,
        }
    }

    fn record(&mut self, path: &TypePath, old: &Arc<RecordType>, new: &Arc<RecordType>) -> Plan {
        let mut fields = Vec::new();
        let mut is_taken = vec![false; old.fields().len()];
        for (i, (field, origin)) in new.fields().iter().zip(origins(old, new)).enumerate() {
            let path = &path.then(Step::Field(new.clone(), i));
            let origin = origin.map(|position| {
                is_taken[position] = true;
                (position, self.field(path, &old.fields()[position], field))
            });
            if origin.is_none() {
                self.add_change(path, ChangeKind::Added, format!("a new `{}`", field.ty));
            }
            fields.push(FieldPlan { origin, default: field.default.clone() });
        }
        if !fields.iter().filter_map(|field| Some(field.origin.as_ref()?.0)).is_sorted() {
            self.add_change(path, ChangeKind::Reordered, "the fields are in a new order".into());
        }
        let removed = (0..old.fields().len()).filter(|&i| !is_taken[i]).map(|i| {
            let (path, ty) = (path.then(Step::Field(old.clone(), i)), &old.fields()[i].ty);
            (i, self.add_change(&path, ChangeKind::Removed, format!("it was a `{ty}`")))
        });
        Plan::Record { fields, removed: removed.collect() }
    }

    fn field(&mut self, path: &TypePath, old: &Field, new: &Field) -> Plan {
        if old.name != new.name {
            let change =
                self.add_change(path, ChangeKind::Renamed, format!("it was `{}`", old.name));
            self.changes[change].renames_field = true;
        }
        let has_new_default =
            || old.default != new.default && old.default_value() != new.default_value();
        if old.ty == new.ty && has_new_default() {
            self.add_change(path, ChangeKind::DefaultChanged, "live values stay".into());
        }
        self.plan(path, &old.ty, &new.ty)
    }

    fn list(&mut self, path: &TypePath, old: &ListType, new: &ListType) -> Plan {
        let show = |bound| match bound {
            Bound::Open(capacity) => Bound::AtMost(capacity).to_string(),
            _ => bound.to_string(),
        };
        let (from, to) = (show(old.bound), show(new.bound));
        let resized = (from != to).then(|| {
            self.add_change(path, ChangeKind::Resized, format!("from `{from}` to `{to}`"))
        });
        let elements = path.then(Step::Elements);
        if let Some(change) = resized {
            self.changes[change].loses_at = elements.clone();
        }
        let element = self.plan(&elements, &old.element, &new.element).into();
        Plan::List { element, bound: new.bound, resized }
    }

    fn members(&mut self, path: &TypePath, old: &EnumType, new: &EnumType) -> Plan {
        let successors = successors(old, new);
        let mut is_new = vec![true; new.members.len()];
        successors.iter().flatten().for_each(|&position| is_new[position] = false);
        for (member, _) in new.members.iter().zip(is_new).filter(|(_, is_new)| *is_new) {
            self.add_change(path, ChangeKind::MemberAdded, format!("`{member}` is new"));
        }
        let position = |(member, successor): (&Name, Option<usize>)| {
            let gone = || format!("`{member}` is gone");
            let position = successor
                .ok_or_else(|| self.add_change(path, ChangeKind::MemberRemoved, gone()))?;
            let name = &new.members[position];
            if name != member {
                self.add_change(path, ChangeKind::Renamed, format!("`{name}` was `{member}`"));
            }
            Ok(position as u32)
        };
        let positions: Vec<_> = old.members.iter().zip(successors).map(position).collect();
        if !positions.iter().flatten().is_sorted() {
            self.add_change(path, ChangeKind::Reordered, "the members are in a new order".into());
        }
        Plan::Members(positions)
    }

    fn add_change(&mut self, path: &TypePath, kind: ChangeKind, detail: String) -> ChangeId {
        let change = Change { path: path.to_string(), kind, detail, lost: false };
        self.changes.push(PlannedChange { change, loses_at: path.clone(), renames_field: false });
        self.changes.len() - 1
    }
}
