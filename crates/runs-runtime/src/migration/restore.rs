//! Putting dropped values back, once their place has returned with its name and type.

use std::sync::Arc;

use runs_value::{Flat, FlatMut, Region, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dropped::{Address, Dropped, Losses, id_of};
use super::plan::PlannedChange;
use super::planner::{Planner, is_same_kind};
use super::type_path::{Step, TypePath};
use super::{Change, ChangeKind};

enum Outcome {
    /// Some values are back.
    Restored {
        path: TypePath,
        /// What has been lost of them, since that still has no place.
        losses: Vec<Change>,
        rest: Vec<Arc<Dropped>>,
    },
    /// The type has their place again, but the game has removed every element, optional or member that
    /// they were in.
    OwnersGone,
}

/// Restores what it can into a region that has just been migrated as `planned`, adds that to
/// `changes`, and leaves the rest in `dropped`.
pub(super) fn restore(
    dropped: &mut Vec<Arc<Dropped>>,
    region: Region,
    mut new: FlatMut<'_>,
    planned: &[PlannedChange],
    changes: &mut Vec<Change>,
) {
    let mut reported = FxHashSet::default();
    // The latest comes first, since a record must be back before a field that it had lost earlier.
    for i in (0..dropped.len()).rev() {
        let kept = dropped[i].clone();
        if kept.region != region {
            continue;
        }
        if is_taken_by_rename(&kept.path, planned) {
            dropped.remove(i);
            continue;
        }
        match restore_one(&kept, new.reborrow()) {
            Some(Outcome::Restored { path, losses, rest }) => {
                if reported.insert(kept.change.clone()) {
                    report_restored(&path, changes);
                }
                let losses = Vec::from_iter(losses.into_iter().filter(|it| !changes.contains(it)));
                changes.extend(losses);
                dropped.splice(i..=i, rest);
            }
            // If they were kept, a later reload would write them over whatever the game puts there.
            Some(Outcome::OwnersGone) if !may_get_owners_back(&kept, &dropped[i + 1..]) => {
                dropped.remove(i);
            }
            Some(Outcome::OwnersGone) | None => {}
        }
    }
}

fn report_restored(path: &TypePath, changes: &mut Vec<Change>) {
    let added = match path.0.last() {
        Some(Step::Entry { is_singled_out: true, .. }) => ChangeKind::MemberAdded,
        _ => ChangeKind::Added,
    };
    let (path, detail) = (path.shown(), "an earlier version had dropped it".into());
    changes.retain(|change| change.kind != added || change.path != path);
    changes.push(Change { path, kind: ChangeKind::Restored, detail, lost: false });
}

/// Whether another field, with a live value, now has the name of the place.
fn is_taken_by_rename(path: &TypePath, planned: &[PlannedChange]) -> bool {
    planned.iter().any(|it| it.renames_place && it.loses_at.has_same_names(path))
}

/// Whether a later migration dropped something that these values were inside.
fn may_get_owners_back(kept: &Dropped, later: &[Arc<Dropped>]) -> bool {
    later.iter().any(|it| it.region == kept.region && it.path.encloses(&kept.path))
}

/// `None` if the type still has no place for the values.
fn restore_one(kept: &Dropped, mut region: FlatMut<'_>) -> Option<Outcome> {
    let (path, ty) = kept.path.find_in(region.ty())?;
    if !is_same_kind(kept.values.ty().without_optional(), ty.without_optional())
        || (kept.are_surplus() && !has_room(kept, &path, region.ty()))
    {
        return None;
    }
    let mut planner = Planner::default();
    let plan = planner.plan(&path, kept.values.ty(), ty);
    let default = path.0.last()?.field().and_then(|field| field.default.as_ref());
    let mut finder = PlaceFinder { path: &path, adds_elements: kept.are_surplus(), by_id: None };
    let (mut losses, mut is_any_back) = (Losses::new(kept.region, &mut planner), false);
    for (address, value) in kept.iter() {
        if let Some(place) = finder.find(region.reborrow(), &address) {
            losses.address = address;
            match plan.apply(value, place, default, &mut losses) {
                Ok(()) => is_any_back = true,
                Err(change) => losses.add(change, value),
            }
        }
    }
    let (inner, rest) = losses.finish();
    if !is_any_back {
        return rest.is_empty().then_some(Outcome::OwnersGone);
    }
    let path = if kept.are_surplus() { path.parent() } else { path };
    let losses = inner.into_iter().filter(|change| change.lost).collect();
    Some(Outcome::Restored { path, losses, rest })
}

/// Whether the list that had shrunk can hold all of its elements again.
fn has_room(kept: &Dropped, path: &TypePath, region: &Type) -> bool {
    let list = path.parent().find_in(region);
    let list = list.and_then(|(_, ty)| ty.without_optional().as_list());
    let capacity = list.map_or(0, |list| list.bound.capacity());
    kept.iter().all(|(address, _)| address.indices.last().is_some_and(|&index| index < capacity))
}

/// Finds the places of values along one path.
struct PlaceFinder<'a> {
    path: &'a TypePath,
    /// Whether the last step is to an element that its list no longer has.
    adds_elements: bool,
    /// Where each `id` is in the outermost list. It is made when an element is found to have moved.
    by_id: Option<FxHashMap<Value, usize>>,
}

impl PlaceFinder<'_> {
    /// `None` if the game has since removed the element, the optional or the member that the value
    /// was in.
    fn find<'m>(&mut self, region: FlatMut<'m>, address: &Address) -> Option<FlatMut<'m>> {
        let (mut place, mut indices) = (region, address.indices.iter());
        let mut id = address.id.as_ref().filter(|id| **id != Value::None);
        for (depth, step) in self.path.0.iter().enumerate() {
            let position = match step {
                Step::Field(_, position) | Step::Entry { member: position, .. } => *position,
                Step::Member(_, member) if place.flat().present()?.member() == Some(*member) => {
                    continue;
                }
                Step::Member(..) => return None,
                Step::Elements => {
                    let (index, list) = (*indices.next()? as usize, place.flat().present()?);
                    let (length, bound) = (list.contents().len(), list.ty().as_list()?.bound);
                    match (self.adds_elements && depth + 1 == self.path.0.len(), id.take()) {
                        (true, _) if bound.is_exact() => index,
                        (true, _) if bound.admits(length as u64 + 1) => {
                            place = place.make_present();
                            place.resize(length + 1);
                            length
                        }
                        (true, _) => return None,
                        (false, Some(id)) => self.index_of(id, index, list)?,
                        (false, None) => index,
                    }
                }
            };
            place = place.part(position)?;
        }
        Some(place)
    }

    /// Where the element that was at `index` is now.
    fn index_of(&mut self, id: &Value, index: usize, list: Flat<'_>) -> Option<usize> {
        // Each member may number its own.
        let member = self.path.member_of_element();
        let has_place = |element: Flat| element.present().and_then(Flat::member) == member;
        let is_same = |it: Value| it == *id || (member.is_some() && it == Value::None);
        let is_still_there = |element| has_place(element) && id_of(element).is_none_or(is_same);
        if !self.path.preserves_id() || list.part(index).is_some_and(is_still_there) {
            return Some(index);
        }
        let elements = list.contents().zip(0..).filter(|(element, _)| has_place(*element));
        let ids = || elements.filter_map(|(it, i)| Some((id_of(it)?, i))).collect();
        self.by_id.get_or_insert_with(ids).get(id).copied()
    }
}
