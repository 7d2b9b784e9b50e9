//! Pairs the fields and members of two types, by composing the renames of the reloads between them.

use runs_value::{EnumType, RecordType, Type};

use crate::migration::{origins, successors};

/// How the values of an old type and a new one are compared.
pub(super) enum Pairing {
    /// Equal bytes mean equal values.
    Identical,
    /// The old and the new position of each field that both have.
    Fields(Vec<(usize, usize, Pairing)>),
    Elements(Box<Pairing>),
    /// The new position of each old member.
    Members(Vec<Option<usize>>),
    Whole,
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
        match (types[0], types[types.len() - 1]) {
            (Type::Record(_), Type::Record(_)) => {
                Pairing::of_fields(&Vec::from_iter(types.iter().filter_map(|ty| ty.as_record())))
            }
            (Type::List(_), Type::List(_)) => {
                let elements = types.iter().filter_map(|ty| Some(&ty.as_list()?.element));
                Pairing::Elements(Pairing::of(&Vec::from_iter(elements)).into())
            }
            (Type::Enum(_), Type::Enum(_)) => {
                let enums = types.iter().filter_map(|ty| match ty {
                    Type::Enum(enumeration) => Some(&**enumeration),
                    _ => None,
                });
                Pairing::of_members(&Vec::from_iter(enums))
            }
            _ => Pairing::Whole,
        }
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
        let positions = old.members.iter().enumerate().map(|(position, name)| {
            let followed = steps.iter().try_fold(position, |position, step| step[position]);
            followed.or_else(|| new.position(name))
        });
        Pairing::Members(positions.collect())
    }
}
