//! Diffs an old type against a new one, giving a migration plan and the changes to report.

use std::cell::OnceCell;

use runs_value::{Bound, EnumType, Field, ListStorage, Name, ScalarFormat, Storage, Type};

use super::plan::{ChangeId, FieldPlan, FieldsPlan, MemberPlan, Plan, PlannedChange};
use super::renames::{entry_origins, origins, successors};
use super::type_path::{Step, TypePath};
use super::{Change, ChangeKind};

/// Members overlap in memory, so a small value can have exponentially many places. After this many
/// members, one is planned, and its changes are reported, only where a value holds it.
const MAX_MEMBERS_PLANNED_AHEAD: usize = 1024;

pub(super) const LIVE_VALUES_STAY: &str = "live values stay";

#[derive(Default)]
pub(super) struct Planner {
    pub changes: Vec<PlannedChange>,
    members_planned: usize,
}

/// Whether these are versions of one type, whatever has changed inside it.
pub(super) fn is_same_kind(old: &Type, new: &Type) -> bool {
    // A save does not say which package a name is from.
    let name = |ty: &Type| ty.declaration().map(|it| it.qualified.clone());
    match (old.storage(), new.storage()) {
        (Storage::List(old), Storage::List(new)) => {
            old.keys.map(|it| &it.name.qualified) == new.keys.map(|it| &it.name.qualified)
        }
        (Storage::Record(_), Storage::Record(_)) => name(old) == name(new),
        _ if old.as_enum().is_some() && new.as_enum().is_some() => name(old) == name(new),
        _ if old.repr().is_some() => old.repr() == new.repr() && name(old) == name(new),
        _ => old == new,
    }
}

impl Planner {
    pub(super) fn plan(&mut self, path: &TypePath, old: &Type, new: &Type) -> Plan {
        if old == new {
            return Plan::Keep;
        }
        let (from, to) = (old.without_optional(), new.without_optional());
        let (was_optional, is_optional) = (from != old, to != new);
        let retyped = (!is_same_kind(from, to) || was_optional != is_optional).then(|| {
            self.add_change(path, ChangeKind::Retyped, format!("from `{old}` to `{new}`"))
        });
        let plan = self.convert(path, from, to, retyped).unwrap_or_else(|| {
            Plan::Drop(retyped.expect("types of different kinds are reported as retyped"))
        });
        match was_optional {
            true => {
                Plan::Optional { inner: plan.into(), unwrapped: retyped.filter(|_| !is_optional) }
            }
            false => plan,
        }
    }

    /// Makes the plan if it has not been made.
    pub(super) fn member_fields<'a>(&mut self, fields: &'a FieldsPlan) -> &'a Plan {
        fields.plan.get_or_init(|| self.record(&fields.path, &fields.old, &fields.new))
    }

    /// `None` if no value carries over. Neither type is optional.
    fn convert(
        &mut self,
        path: &TypePath,
        old: &Type,
        new: &Type,
        retyped: Option<ChangeId>,
    ) -> Option<Plan> {
        if old == new {
            return Some(Plan::Keep);
        }
        match old.storage() {
            Storage::Record(_) => new.as_record().map(|_| self.record(path, old, new)),
            Storage::List(from) => {
                let Storage::List(to) = new.storage() else { return None };
                match (from.keys, to.keys) {
                    (None, None) => Some(self.list(path, from, to)),
                    (Some(from), Some(to)) => Some(self.table(path, [old, new], [from, to])),
                    // Nothing says which index was which member.
                    (None, Some(_)) | (Some(_), None) => None,
                }
            }
            Storage::Scalar(ScalarFormat::Enum(from)) | Storage::TaggedUnion(from) => {
                Some(self.members(path, from, new.as_enum()?, new))
            }
            Storage::Scalar(_) => {
                let (from, to) = (old.repr()?, new.repr()?);
                Some(retyped.map_or(Plan::SameNumber, |change| Plan::Number { from, to, change }))
            }
            Storage::Optional { .. } => unreachable!("an optional holds no other"),
        }
    }

    fn record(&mut self, path: &TypePath, old_type: &Type, new_type: &Type) -> Plan {
        let [old, new] = [old_type, new_type].map(|ty| ty.as_record().expect("it is a record"));
        let origins = origins(old, new);
        let mut fields = Vec::new();
        for (i, (field, origin)) in new.fields().iter().zip(&origins).enumerate() {
            let path = &path.then(Step::Field(new_type.clone(), i));
            let origin = origin.map(|at| (at, self.field(path, &old.fields()[at], field)));
            if origin.is_none() {
                self.add_change(path, ChangeKind::Added, format!("a new `{}`", field.ty));
            }
            fields.push(FieldPlan { origin, default: field.default.clone() });
        }
        self.check_order(path, "fields", &origins);
        let removed = left_out(old.fields().len(), &origins).map(|i| {
            let (path, ty) = (path.then(Step::Field(old_type.clone(), i)), &old.fields()[i].ty);
            (i, self.add_change(&path, ChangeKind::Removed, format!("it was a `{ty}`")))
        });
        Plan::Record { fields, removed: removed.collect() }
    }

    fn field(&mut self, path: &TypePath, old: &Field, new: &Field) -> Plan {
        self.check_name(path, &old.name, &new.name);
        let has_new_default =
            || old.default != new.default && old.default_value() != new.default_value();
        if old.ty == new.ty && has_new_default() {
            self.add_change(path, ChangeKind::DefaultChanged, LIVE_VALUES_STAY.into());
        }
        self.plan(path, &old.ty, &new.ty)
    }

    fn list(&mut self, path: &TypePath, old: ListStorage<'_>, new: ListStorage<'_>) -> Plan {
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
        let element = self.plan(&elements, old.element, new.element).into();
        Plan::List { element, bound: new.bound, resized }
    }

    /// Each element has a plan of its own, so that what it loses follows its member's name.
    fn table(&mut self, path: &TypePath, tables: [&Type; 2], [old, new]: [&EnumType; 2]) -> Plan {
        let [from, to] = tables.map(|ty| &ty.as_list().expect("it is a table").element);
        let entry = |table: &Type, member, is_singled_out| {
            path.then(Step::Entry { table: table.clone(), member, is_singled_out })
        };
        let origins = entry_origins(old, new);
        let mut fields = Vec::new();
        for (i, (member, origin)) in new.members.iter().zip(&origins).enumerate() {
            let place = &entry(tables[1], i, true);
            match origin {
                Some(at) => self.check_name(place, &old.members[*at], member),
                None => {
                    _ = self.add_change(place, ChangeKind::MemberAdded, format!("a new `{to}`"))
                }
            }
            let origin = origin.map(|at| (at, self.plan(&entry(tables[1], i, false), from, to)));
            fields.push(FieldPlan { origin, default: None });
        }
        self.check_order(path, "members", &origins);
        let removed = left_out(old.members.len(), &origins).map(|i| {
            let detail = format!("it was a `{from}`");
            (i, self.add_change(&entry(tables[0], i, true), ChangeKind::MemberRemoved, detail))
        });
        Plan::Record { fields, removed: removed.collect() }
    }

    /// `ty` is the new enum.
    fn members(&mut self, path: &TypePath, old: &EnumType, new: &EnumType, ty: &Type) -> Plan {
        let successors = successors(old, new);
        for added in left_out(new.members.len(), &successors) {
            let detail = format!("`{}` is new", new.members[added]);
            self.add_change(path, ChangeKind::MemberAdded, detail);
        }
        let members = old.members.iter().enumerate().map(|(i, member)| {
            let gone = || format!("`{member}` is gone");
            let position = successors[i]
                .ok_or_else(|| self.add_change(path, ChangeKind::MemberRemoved, gone()))?;
            let name = &new.members[position];
            if name != member {
                self.add_change(path, ChangeKind::Renamed, format!("`{name}` was `{member}`"));
            }
            let payloads = [old.payload(i), new.payload(position)];
            let has_fields = payloads.iter().any(|it| it.children().next().is_some());
            let path = || path.then(Step::Member(ty.clone(), position));
            Ok(MemberPlan { position, fields: has_fields.then(|| self.payload(path(), payloads)) })
        });
        let members = members.collect();
        self.check_order(path, "members", &successors);
        Plan::Members(members)
    }

    fn payload(&mut self, path: TypePath, [old, new]: [&Type; 2]) -> Box<FieldsPlan> {
        let fields = FieldsPlan { path, old: old.clone(), new: new.clone(), plan: OnceCell::new() };
        if self.members_planned < MAX_MEMBERS_PLANNED_AHEAD {
            self.members_planned += 1;
            self.member_fields(&fields);
        }
        fields.into()
    }

    fn check_name(&mut self, path: &TypePath, old: &Name, new: &Name) {
        if old != new {
            let change = self.add_change(path, ChangeKind::Renamed, format!("it was `{old}`"));
            self.changes[change].renames_place = true;
        }
    }

    fn check_order(&mut self, path: &TypePath, what: &str, positions: &[Option<usize>]) {
        if !positions.iter().flatten().is_sorted() {
            self.add_change(path, ChangeKind::Reordered, format!("the {what} are in a new order"));
        }
    }

    fn add_change(&mut self, path: &TypePath, kind: ChangeKind, detail: String) -> ChangeId {
        let change = Change { path: path.shown(), kind, detail, lost: false };
        self.changes.push(PlannedChange { change, loses_at: path.clone(), renames_place: false });
        self.changes.len() - 1
    }
}

/// The positions below `count` that are not among these.
fn left_out(count: usize, positions: &[Option<usize>]) -> impl Iterator<Item = usize> + use<> {
    let mut is_left_out = vec![true; count];
    positions.iter().flatten().for_each(|&position| is_left_out[position] = false);
    (0..count).filter(move |&position| is_left_out[position])
}
