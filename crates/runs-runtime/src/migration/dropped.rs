//! The values that migrations have lost, which are kept in case their place comes back.

use std::sync::Arc;

use runs_value::{Flat, FlatVec, Region, Storage, Value};
use rustc_hash::FxHashMap;

use super::plan::{ChangeId, PlannedChange};
use super::planner::Planner;
use super::type_path::TypePath;
use super::{Change, ChangeKind};

/// All the values that one change lost.
#[derive(Debug)]
pub(crate) struct Dropped {
    pub(super) region: Region,
    /// Where they were.
    pub(super) path: TypePath,
    /// A change to a table's elements has one of these for each member.
    pub(super) change: Change,
    pub(super) values: FlatVec,
    /// For each value, its index in each list along the path.
    indices: Vec<u32>,
    /// For each value, the `id` of its element of the outermost list, if those have one.
    ids: Vec<Value>,
}

/// Which of the values at a path is meant.
#[derive(Debug, Clone, Default)]
pub(super) struct Address {
    pub indices: Vec<u32>,
    pub id: Option<Value>,
}

/// Collects what is lost while a plan is applied.
pub(super) struct Losses<'a> {
    region: Region,
    pub planner: &'a mut Planner,
    /// For each change, up to the last that has lost something.
    lost: Vec<Lost>,
    /// Of the value that is being moved.
    pub address: Address,
}

#[derive(Default)]
enum Lost {
    #[default]
    Nothing,
    Kept(Box<Dropped>),
    /// There was no memory to keep the values in.
    Discarded,
}

impl Dropped {
    /// Whether they are elements for which their list had no more room.
    pub(super) fn are_surplus(&self) -> bool {
        self.change.kind == ChangeKind::Resized
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Address, Flat<'_>)> {
        let lists = self.path.lists();
        self.values.iter().enumerate().map(move |(i, value)| {
            let indices = self.indices[i * lists..][..lists].to_vec();
            (Address { indices, id: self.ids.get(i).cloned() }, value)
        })
    }

    fn push(&mut self, address: &Address, value: Flat<'_>) -> Option<()> {
        self.indices.try_reserve(address.indices.len()).ok()?;
        self.ids.try_reserve(address.id.iter().len()).ok()?;
        self.indices.extend(&address.indices);
        self.ids.extend(address.id.clone());
        self.values.push(value).ok()
    }
}

impl<'a> Losses<'a> {
    pub(super) fn new(region: Region, planner: &'a mut Planner) -> Losses<'a> {
        Losses { region, planner, lost: Vec::new(), address: Address::default() }
    }

    /// Runs `inside` for the element at that index of a list.
    pub(super) fn in_element<T>(
        &mut self,
        index: usize,
        element: Flat<'_>,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let is_outermost = self.address.indices.is_empty();
        if is_outermost {
            self.address.id = id_of(element);
        }
        self.address.indices.push(index as u32);
        let result = inside(self);
        self.address.indices.pop();
        if is_outermost {
            self.address.id = None;
        }
        result
    }

    pub(super) fn add(&mut self, change: ChangeId, value: Flat<'_>) {
        self.lost.resize_with(self.planner.changes.len(), Lost::default);
        let (PlannedChange { change, loses_at, .. }, lost) =
            (&self.planner.changes[change], &mut self.lost[change]);
        if let Lost::Nothing = lost {
            *lost = Lost::Kept(Box::new(Dropped {
                region: self.region,
                path: loses_at.clone(),
                change: change.clone(),
                values: FlatVec::new(value.ty().clone()),
                indices: Vec::new(),
                ids: Vec::new(),
            }));
        }
        if let Lost::Kept(dropped) = lost
            && dropped.push(&self.address, value).is_none()
        {
            *lost = Lost::Discarded;
        }
    }

    /// The distinct changes, with those that lost a value marked, and the values.
    pub(super) fn finish(mut self) -> (Vec<Change>, Vec<Arc<Dropped>>) {
        let (mut changes, mut kept) = (Vec::new(), Vec::<Arc<Dropped>>::new());
        let mut positions = FxHashMap::default();
        self.lost.resize_with(self.planner.changes.len(), Lost::default);
        for (PlannedChange { change, .. }, lost) in self.planner.changes.iter().zip(self.lost) {
            let position = *positions.entry(change).or_insert_with(|| {
                changes.push(change.clone());
                changes.len() - 1
            });
            changes[position].lost |= !matches!(lost, Lost::Nothing);
            if let Lost::Kept(dropped) = lost {
                kept.push(dropped.into());
            }
        }
        // The last is restored first, and the others are found by their `id`s.
        kept.sort_by_key(|dropped| dropped.path.ends_at_id());
        (changes, kept)
    }
}

/// The field `id` of a record or a member, by which it is followed as it moves about in its list.
/// Every value of a tagged union has one, which is `none` if its member has no such field.
pub(super) fn id_of(element: Flat<'_>) -> Option<Value> {
    let record = match element.ty().without_optional().storage() {
        Storage::Record(record) => record,
        Storage::TaggedUnion(_) => {
            let mut fields = element.present().into_iter().flat_map(Flat::fields);
            let id = fields.find(|(field, _)| field.name == "id" && field.ty.depth() == 0);
            return Some(id.map_or(Value::None, |(_, id)| id.value()));
        }
        _ => return None,
    };
    let (position, field) = record.field("id")?;
    let id = || element.part(position).map_or(Value::None, Flat::value);
    (field.ty.depth() == 0).then(id)
}
