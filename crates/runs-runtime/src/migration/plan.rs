//! Comparing an old type with a new one.

use runs_ir::{Bound, EnumType, Field, ListType, Name, RecordType, Repr, Type, Value};

use super::renames::{origins, successors};
use super::{Change, ChangeKind};

/// The position of a [`Change`], which is marked if a value is lost to it.
pub(super) type ChangeId = usize;

/// How a value of one type becomes a value of another.
#[derive(Debug)]
pub(super) enum Plan {
    Keep,
    /// The types have nothing in common.
    Drop(ChangeId),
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
        blank: Value,
        bound: Bound,
        resized: Option<ChangeId>,
    },
    Record {
        fields: Vec<FieldPlan>,
        removed: Vec<ChangeId>,
    },
}

/// Where one of a new record's fields gets its value.
#[derive(Debug)]
pub(super) struct FieldPlan {
    /// The old field's position. An added field has none.
    pub origin: Option<(usize, Plan)>,
    pub field: Field,
}

impl Plan {
    /// No change is marked as lost yet, since that depends on the values.
    pub(super) fn between(old: &Type, new: &Type) -> (Plan, Vec<Change>) {
        let mut planner = Planner { changes: Vec::new() };
        (planner.plan("", old, new), planner.changes)
    }
}

struct Planner {
    changes: Vec<Change>,
}

impl Planner {
    fn plan(&mut self, path: &str, old: &Type, new: &Type) -> Plan {
        if old == new {
            return Plan::Keep;
        }
        let (from, to) = (old.without_optional(), new.without_optional());
        let (was_optional, is_optional) = (from != old, to != new);
        let keeps_its_kind = match (from, to) {
            (Type::List(_), Type::List(_)) => true,
            // A save does not say which package a name is from.
            (Type::Record(_), Type::Record(_))
            | (Type::Enum(_), Type::Enum(_))
            | (Type::Number(_), Type::Number(_)) => {
                let [from, to] =
                    [from, to].map(|ty| (ty.repr(), ty.declaration().map(|it| &it.qualified)));
                from == to
            }
            _ => from == to,
        };
        let retyped = (!keeps_its_kind || was_optional != is_optional)
            .then(|| self.note(path, ChangeKind::Retyped, format!("from `{old}` to `{new}`")));
        let plan = match (from, to, retyped) {
            _ if from == to => Plan::Keep,
            (Type::Record(from), Type::Record(to), _) => self.record(path, from, to),
            (Type::List(from), Type::List(to), _) => self.list(path, from, to),
            (Type::Enum(from), Type::Enum(to), _) => self.members(path, from, to),
            (Type::Number(from), Type::Number(to), Some(change)) => {
                Plan::Number { from: from.repr, to: to.repr, change }
            }
            (Type::Number(_), Type::Number(_), None) => Plan::Keep,
            _ => Plan::Drop(retyped.expect("types of different kinds have been noted")),
        };
        match was_optional {
            true => {
                Plan::Optional { inner: plan.into(), unwrapped: retyped.filter(|_| !is_optional) }
            }
            false => plan,
        }
    }

    fn record(&mut self, path: &str, old: &RecordType, new: &RecordType) -> Plan {
        let inside = |field: &Field| match path {
            "" => field.name.to_string(),
            _ => format!("{path}.{}", field.name),
        };
        let mut fields = Vec::new();
        let mut is_taken = vec![false; old.fields().len()];
        for (field, origin) in new.fields().iter().zip(origins(old, new)) {
            let path = &inside(field);
            let origin = origin.map(|position| {
                is_taken[position] = true;
                (position, self.field(path, &old.fields()[position], field))
            });
            if origin.is_none() {
                self.note(path, ChangeKind::Added, format!("a new `{}`", field.ty));
            }
            fields.push(FieldPlan { origin, field: field.clone() });
        }
        if !fields.iter().filter_map(|field| Some(field.origin.as_ref()?.0)).is_sorted() {
            self.note(path, ChangeKind::Reordered, "the fields are in a new order".into());
        }
        let gone = old.fields().iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
        let removed = gone.map(|(field, _)| {
            self.note(&inside(field), ChangeKind::Removed, format!("it was a `{}`", field.ty))
        });
        Plan::Record { fields, removed: removed.collect() }
    }

    fn field(&mut self, path: &str, old: &Field, new: &Field) -> Plan {
        if old.name != new.name {
            self.note(path, ChangeKind::Renamed, format!("it was `{}`", old.name));
        }
        let has_new_default =
            || old.default != new.default && old.default_value() != new.default_value();
        if old.ty == new.ty && has_new_default() {
            self.note(path, ChangeKind::DefaultChanged, "live values stay".into());
        }
        self.plan(path, &old.ty, &new.ty)
    }

    fn list(&mut self, path: &str, old: &ListType, new: &ListType) -> Plan {
        let show = |bound| match bound {
            Bound::Open(capacity) => Bound::AtMost(capacity).to_string(),
            _ => bound.to_string(),
        };
        let (from, to) = (show(old.bound), show(new.bound));
        let resized = (from != to)
            .then(|| self.note(path, ChangeKind::Resized, format!("from `{from}` to `{to}`")));
        let element = self.plan(&format!("{path}[]"), &old.element, &new.element).into();
        Plan::List { element, blank: new.element.default_value(), bound: new.bound, resized }
    }

    fn members(&mut self, path: &str, old: &EnumType, new: &EnumType) -> Plan {
        let successors = successors(old, new);
        let mut is_new = vec![true; new.members.len()];
        successors.iter().flatten().for_each(|&position| is_new[position] = false);
        for (member, _) in new.members.iter().zip(is_new).filter(|(_, is_new)| *is_new) {
            self.note(path, ChangeKind::MemberAdded, format!("`{member}` is new"));
        }
        let position = |(member, successor): (&Name, Option<usize>)| {
            let gone = || format!("`{member}` is gone");
            let position =
                successor.ok_or_else(|| self.note(path, ChangeKind::MemberRemoved, gone()))?;
            let name = &new.members[position];
            if name != member {
                self.note(path, ChangeKind::Renamed, format!("`{name}` was `{member}`"));
            }
            Ok(position as u32)
        };
        let positions: Vec<_> = old.members.iter().zip(successors).map(position).collect();
        if !positions.iter().flatten().is_sorted() {
            self.note(path, ChangeKind::Reordered, "the members are in a new order".into());
        }
        Plan::Members(positions)
    }

    fn note(&mut self, path: &str, kind: ChangeKind, detail: String) -> ChangeId {
        self.changes.push(Change { path: path.into(), kind, detail, lost: false });
        self.changes.len() - 1
    }
}
