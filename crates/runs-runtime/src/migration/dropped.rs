//! The values that migrations have lost, which are kept in case their place comes back.

use std::sync::Arc;

use runs_value::{Flat, FlatVec, Region, Value};

use super::plan::{ChangeId, PlannedChange};
use super::type_path::TypePath;
use super::{Change, ChangeKind};

/// All the values that one change lost.
#[derive(Debug)]
pub(crate) struct Dropped {
    pub(super) region: Region,
    /// Where they were.
    pub(super) path: TypePath,
    /// Whether they are elements for which their list had no more room.
    pub(super) are_surplus: bool,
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
    planned: &'a [PlannedChange],
    /// For each change.
    lost: Vec<Lost>,
    /// Of the value that is being moved.
    pub address: Address,
}

enum Lost {
    Nothing,
    Kept(Dropped),
    /// There was no memory to keep the values in.
    Discarded,
}

impl Dropped {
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
    pub(super) fn new(region: Region, planned: &'a [PlannedChange]) -> Losses<'a> {
        let lost = planned.iter().map(|_| Lost::Nothing).collect();
        Losses { region, planned, lost, address: Address::default() }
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
        let (PlannedChange { change: Change { kind, .. }, loses_at, .. }, lost) =
            (&self.planned[change], &mut self.lost[change]);
        if let Lost::Nothing = lost {
            *lost = Lost::Kept(Dropped {
                region: self.region,
                path: loses_at.clone(),
                are_surplus: *kind == ChangeKind::Resized,
                values: FlatVec::new(value.ty().clone()),
                indices: Vec::new(),
                ids: Vec::new(),
            });
        }
        if let Lost::Kept(dropped) = lost
            && dropped.push(&self.address, value).is_none()
        {
            *lost = Lost::Discarded;
        }
    }

    /// The changes, with those that lost a value marked, and the values.
    pub(super) fn finish(self) -> (Vec<Change>, Vec<Arc<Dropped>>) {
        let (mut changes, mut kept) = (Vec::new(), Vec::new());
        for (PlannedChange { change, .. }, lost) in self.planned.iter().zip(self.lost) {
            changes.push(Change { lost: !matches!(lost, Lost::Nothing), ..change.clone() });
            if let Lost::Kept(dropped) = lost {
                kept.push(Arc::new(dropped));
            }
        }
        (changes, kept)
    }
}

/// A record's field `id`, by which it is followed as it moves about in its list.
pub(super) fn id_of(element: Flat<'_>) -> Option<Value> {
    let (position, field) = element.ty().without_optional().as_record()?.field("id")?;
    let id = || element.part(position).map_or(Value::None, Flat::value);
    (field.ty.depth() == 0).then(id)
}
