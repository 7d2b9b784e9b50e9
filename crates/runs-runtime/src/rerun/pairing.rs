//! Pairs the fields and members of two types, by composing the renames of the reloads between them.

use std::cell::OnceCell;

use runs_value::{EnumType, ListStorage, RecordType, Storage, Type};

use crate::migration::{entry_origins, origins, successors};

/// How the values of an old type and a new one are compared.
pub(super) enum Pairing {
    /// Equal bytes mean equal values.
    Identical,
    /// The old and the new position of each field that both have.
    Fields(Vec<(usize, usize, Pairing)>),
    Elements(Box<Pairing>),
    /// The old and the new position of each member that both tables have.
    Entries(Vec<(usize, usize)>, Box<Pairing>),
    /// For each old member that the new enum has.
    Members(Vec<Option<MemberPairing>>),
    Whole,
}

pub(super) struct MemberPairing {
    /// In the new enum.
    pub position: usize,
    /// The record of its fields in each version. There are none if either side has no fields.
    payloads: Vec<Type>,
    /// It is made for the members that are held, since all of them can be exponentially many.
    fields: OnceCell<Box<Pairing>>,
}

impl MemberPairing {
    /// `None` if there are no fields to compare.
    pub(super) fn fields(&self) -> Option<&Pairing> {
        let pair = || Pairing::of_parts(&Vec::from_iter(&self.payloads)).into();
        (!self.payloads.is_empty()).then(|| &**self.fields.get_or_init(pair))
    }
}

impl Pairing {
    /// Takes the type that one place has in each version, from the old to the new.
    pub(super) fn of(versions: &[&Type]) -> Pairing {
        // Each memory numbers its strings in its own way.
        if versions.iter().all(|ty| *ty == versions[0]) && !versions[0].holds_strings() {
            Pairing::Identical
        } else {
            Pairing::of_parts(versions)
        }
    }

    /// As [`Pairing::of`], but never `Identical`. A version in between in which the place is of
    /// another kind is passed over.
    pub(super) fn of_parts(versions: &[&Type]) -> Pairing {
        let mut types: Vec<_> = versions.iter().map(|ty| ty.without_optional()).collect();
        types.dedup();
        let (old, new) = (types[0], types[types.len() - 1]);
        match (old.storage(), new.storage()) {
            (Storage::Record(_), Storage::Record(_)) => {
                Pairing::of_fields(&Vec::from_iter(types.iter().filter_map(|ty| ty.as_record())))
            }
            (Storage::List(old), Storage::List(new))
                if old.keys.is_some() == new.keys.is_some() =>
            {
                let lists = types.iter().filter_map(|ty| match ty.storage() {
                    Storage::List(list) if list.keys.is_some() == old.keys.is_some() => Some(list),
                    _ => None,
                });
                Pairing::of_elements(&Vec::from_iter(lists))
            }
            _ if old.as_enum().is_some() && new.as_enum().is_some() => {
                Pairing::of_members(&Vec::from_iter(types.iter().filter_map(|ty| ty.as_enum())))
            }
            _ => Pairing::Whole,
        }
    }

    /// They are all lists, or all tables.
    fn of_elements(versions: &[ListStorage<'_>]) -> Pairing {
        let element = Pairing::of(&Vec::from_iter(versions.iter().map(|list| list.element))).into();
        let keys = Vec::from_iter(versions.iter().filter_map(|list| list.keys));
        let Some((old, new)) = keys.first().zip(keys.last()) else {
            return Pairing::Elements(element);
        };
        let steps: Vec<_> = keys.windows(2).map(|it| entry_origins(it[0], it[1])).collect();
        let follow = |to| steps.iter().rev().try_fold(to, |position: usize, step| step[position]);
        let followed: Vec<_> = (0..new.members.len()).map(follow).collect();
        // A member that was gone for a while is restored by its name.
        let restored =
            |to: usize| old.position(&new.members[to]).filter(|it| !followed.contains(&Some(*it)));
        let pairs = (followed.iter().zip(0..))
            .filter_map(|(from, to)| Some((from.or_else(|| restored(to))?, to)));
        Pairing::Entries(pairs.collect(), element)
    }

    fn of_fields(versions: &[&RecordType]) -> Pairing {
        let (old, new) = (versions[0], versions[versions.len() - 1]);
        let steps: Vec<_> = versions.windows(2).map(|it| (it[0], origins(it[0], it[1]))).collect();
        let follow = |to: usize| {
            let (mut position, mut types) = (to, vec![&new.fields()[to].ty]);
            for (earlier, origins) in steps.iter().rev() {
                position = origins[position]?;
                types.insert(0, &earlier.fields()[position].ty);
            }
            Some((position, types))
        };
        let followed: Vec<_> = (0..new.fields().len()).map(follow).collect();
        // A field that was gone for a while is restored by its name.
        let restored = |to: usize| {
            let (from, field) = old.field(&new.fields()[to].name)?;
            let is_free = followed.iter().flatten().all(|(taken, _)| *taken != from);
            is_free.then(|| (from, vec![&field.ty, &new.fields()[to].ty]))
        };
        let pairs = followed.iter().enumerate().filter_map(|(to, origin)| {
            let (from, types) = origin.clone().or_else(|| restored(to))?;
            Some((from, to, Pairing::of(&types)))
        });
        Pairing::Fields(pairs.collect())
    }

    fn of_members(versions: &[&EnumType]) -> Pairing {
        let (old, new) = (versions[0], versions[versions.len() - 1]);
        let steps: Vec<_> = versions.windows(2).map(|it| successors(it[0], it[1])).collect();
        let follow = |mut position: usize| {
            let mut payloads = vec![old.payload(position)];
            for (step, version) in steps.iter().zip(&versions[1..]) {
                position = step[position]?;
                payloads.push(version.payload(position));
            }
            Some((position, payloads))
        };
        let members = old.members.iter().enumerate().map(|(from, name)| {
            let restored =
                || new.position(name).map(|to| (to, vec![old.payload(from), new.payload(to)]));
            let (position, mut payloads) = follow(from).or_else(restored)?;
            if old.fields(from).fields().is_empty() || new.fields(position).fields().is_empty() {
                payloads.clear();
            }
            let payloads = payloads.into_iter().cloned().collect();
            Some(MemberPairing { position, payloads, fields: OnceCell::new() })
        });
        Pairing::Members(members.collect())
    }
}
