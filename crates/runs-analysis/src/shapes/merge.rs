//! Plans how a value is merged into a place that has other fields, when an output is written back.

use std::sync::Arc;

use runs_ir::Merge;
use runs_value::{RecordType, Type};
use rustc_hash::FxHashMap;

use super::{Part, PartPath, can_meet, fills, fits};

/// Records share their parts, and so do the plans that one of these makes.
#[derive(Default)]
pub(crate) struct MergePlanner<'a> {
    known: FxHashMap<(&'a Type, &'a Type), MergePlan>,
}

#[derive(Clone)]
pub(crate) struct MergePlan {
    pub(crate) merge: Merge,
    /// The first list whose elements are merged one by one.
    pub(crate) first_list: Option<PartPath>,
}

impl<'a> MergePlanner<'a> {
    /// `None` if it cannot be done.
    pub(crate) fn plan(&mut self, value: &'a Type, place: &'a Type) -> Option<MergePlan> {
        let plan = match (value, place) {
            _ if value == place => {
                return Some(MergePlan { merge: Merge::Replace, first_list: None });
            }
            _ if let Some(known) = self.known.get(&(value, place)) => return Some(known.clone()),
            _ if fills(value, place) => MergePlan { merge: Merge::Replace, first_list: None },
            // Fields that an `extend` added travel with the elements: see `added_fields`.
            (Type::List(_), Type::List(_)) if fits(value, place) => {
                MergePlan { merge: Merge::Replace, first_list: None }
            }
            (Type::Record(from), Type::Record(to)) if has_all(from, to) || has_all(to, from) => {
                self.plan_fields(from, to)?
            }
            (Type::List(from), Type::List(to)) if can_meet(from, to) => {
                let MergePlan { merge, first_list } = self.plan(&from.element, &to.element)?;
                let list = first_list.map(|inner| inner.inside(Part::Element)).unwrap_or_default();
                MergePlan { merge: Merge::Elements(Arc::new(merge)), first_list: Some(list) }
            }
            (_, Type::Optional(inner)) => {
                let plan = self.plan(value.without_optional(), inner)?;
                MergePlan { merge: Merge::Present(Arc::new(plan.merge)), ..plan }
            }
            _ => return None,
        };
        self.known.insert((value, place), plan.clone());
        Some(plan)
    }

    /// A list that is merged element by element, and whose elements are at or under `path`. Those
    /// that are right at it count only if `counts_own`.
    pub(crate) fn list_under(
        &mut self,
        (value, place): (&'a Type, &'a Type),
        path: &[Part],
        counts_own: bool,
    ) -> Option<PartPath> {
        let first_list = self.plan(value, place)?.first_list?;
        let Some((part, rest)) = path.split_first() else { return Some(first_list) };
        match self.list_under((part.of(value)?, part.of(place)?), rest, counts_own) {
            Some(inner) => Some(inner.inside(part.clone())),
            None => (counts_own && path == [Part::Element]).then(PartPath::default),
        }
    }

    fn plan_fields(&mut self, from: &'a RecordType, to: &'a RecordType) -> Option<MergePlan> {
        let (mut merges, mut first_list) = (Vec::new(), None);
        for (position, field) in from.fields().iter().enumerate() {
            let Some((target, other)) = to.field(&field.name) else { continue };
            let plan = self.plan(&field.ty, &other.ty)?;
            let list = || Some(plan.first_list?.inside(Part::Field(field.name.clone())));
            first_list = first_list.or_else(list);
            merges.push((position, target, plan.merge));
        }
        Some(MergePlan { merge: Merge::Fields(merges.into()), first_list })
    }
}

/// Whether a record has each field of another, leaving aside those that an `extend` added.
pub(crate) fn has_all(record: &RecordType, of: &RecordType) -> bool {
    of.fields().iter().all(|field| field.is_added || record.field(&field.name).is_some())
}
