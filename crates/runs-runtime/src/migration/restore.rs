//! Putting dropped values back, once their place has returned with its name and type.

use std::sync::Arc;

use runs_value::{Flat, FlatMut, Region, Type, Value};
use rustc_hash::FxHashMap;

use super::dropped::{Address, Dropped, Losses, id_of};
use super::plan::{Plan, PlannedChange};
use super::type_path::{Step, TypePath};
use super::{Change, ChangeKind};

enum Outcome {
    /// Some values are back. `rest` has the parts of them that still have no place.
    Restored { rest: Vec<Arc<Dropped>> },
    /// The type has their place again, but the game has removed every element or optional that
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
        match restore_one(&kept, new.reborrow(), changes) {
            Some(Outcome::Restored { rest }) => _ = dropped.splice(i..=i, rest),
            // If they were kept, a later reload would write them over whatever the game puts there.
            Some(Outcome::OwnersGone) if !may_get_owners_back(&kept, &dropped[i + 1..]) => {
                dropped.remove(i);
            }
            Some(Outcome::OwnersGone) | None => {}
        }
    }
}

/// Whether another field, with a live value, now has the name of the place.
fn is_taken_by_rename(path: &TypePath, planned: &[PlannedChange]) -> bool {
    let path = path.to_string();
    planned.iter().any(|it| it.renames_field && it.change.path == path)
}

/// Whether a later migration dropped something that these values were inside.
fn may_get_owners_back(kept: &Dropped, later: &[Arc<Dropped>]) -> bool {
    later.iter().any(|it| it.region == kept.region && it.path.encloses(&kept.path))
}

/// `None` if the type still has no place for the values.
fn restore_one(
    kept: &Dropped,
    mut region: FlatMut<'_>,
    changes: &mut Vec<Change>,
) -> Option<Outcome> {
    let (path, ty) = kept.path.find_in(region.ty())?;
    let (plan, planned) = Plan::restoring(&path, kept.values.ty(), ty)?;
    if kept.are_surplus && !has_room(kept, &path, region.ty()) {
        return None;
    }
    let default = match path.0.last()? {
        Step::Field(record, position) => record.fields()[*position].default.clone(),
        Step::Elements => None,
    };
    let mut finder = PlaceFinder { path: &path, adds_elements: kept.are_surplus, by_id: None };
    let (mut losses, mut is_any_back) = (Losses::new(kept.region, &planned), false);
    for (address, value) in kept.iter() {
        if let Some(place) = finder.find(region.reborrow(), &address) {
            losses.address = address;
            match plan.apply(value, place, default.as_ref(), &mut losses) {
                Ok(()) => is_any_back = true,
                Err(change) => losses.add(change, value),
            }
        }
    }
    let (inner, rest) = losses.finish();
    if !is_any_back {
        return rest.is_empty().then_some(Outcome::OwnersGone);
    }
    let shown = if kept.are_surplus { path.parent() } else { path }.to_string();
    changes.retain(|change| change.kind != ChangeKind::Added || change.path != shown);
    let detail = "an earlier version had dropped it".into();
    changes.push(Change { path: shown, kind: ChangeKind::Restored, detail, lost: false });
    changes.extend(inner.into_iter().filter(|change| change.lost));
    Some(Outcome::Restored { rest })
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
    /// `None` if the game has since removed the element or the optional that the value was in.
    fn find<'m>(&mut self, region: FlatMut<'m>, address: &Address) -> Option<FlatMut<'m>> {
        let (mut place, mut indices) = (region, address.indices.iter());
        let mut id = address.id.as_ref();
        for (depth, step) in self.path.0.iter().enumerate() {
            let position = match step {
                Step::Field(_, position) => *position,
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
        let is_still_there = |element| id_of(element).is_none_or(|it| it == *id);
        if !self.path.preserves_id() || list.part(index).is_some_and(is_still_there) {
            return Some(index);
        }
        let ids = || list.contents().zip(0..).filter_map(|(it, i)| Some((id_of(it)?, i))).collect();
        self.by_id.get_or_insert_with(ids).get(id).copied()
    }
}
