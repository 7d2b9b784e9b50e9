//! A migration plan, which the planner makes from two types and which is then applied to values.

use std::cell::OnceCell;

use runs_value::{Bound, Repr, Type, Value};

use super::Change;
use super::type_path::TypePath;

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
    /// For each old member.
    Members(Vec<Result<MemberPlan, ChangeId>>),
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
    /// For a record, a table, or the fields of a member.
    Record {
        fields: Vec<FieldPlan>,
        /// With the position of each.
        removed: Vec<(usize, ChangeId)>,
    },
}

#[derive(Debug)]
pub(super) struct MemberPlan {
    /// In the new enum.
    pub position: usize,
    /// `None` if it has no fields in either.
    pub fields: Option<Box<FieldsPlan>>,
}

/// A plan for a member's fields, which may be left unmade until a value needs it.
#[derive(Debug)]
pub(super) struct FieldsPlan {
    pub path: TypePath,
    pub old: Type,
    pub new: Type,
    pub plan: OnceCell<Plan>,
}

/// Where one of a new record's fields, or of a new table's elements, gets its value.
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
    /// Whether that place has taken a live value from under another name.
    pub renames_place: bool,
}
