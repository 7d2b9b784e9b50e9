//! Pairing the fields or members of an old type with those of a new one, by name and by `was:`.

use runs_value::{EnumType, Field, Name, RecordType, Storage, Type};

/// Which child of an old record, list or table each child of a new one takes its value from.
pub(crate) enum ChildOrigins {
    /// A list's elements stay where they are.
    ByIndex,
    ByName(Vec<Option<usize>>),
}

/// `None` unless both are records, both are lists or both are tables.
pub(crate) fn child_origins(old: &Type, new: &Type) -> Option<ChildOrigins> {
    match (old.storage(), new.storage()) {
        (Storage::Record(old), Storage::Record(new)) => {
            Some(ChildOrigins::ByName(origins(old, new)))
        }
        (Storage::List(old), Storage::List(new)) => match (old.keys, new.keys) {
            (Some(old), Some(new)) => Some(ChildOrigins::ByName(entry_origins(old, new))),
            (None, None) => Some(ChildOrigins::ByIndex),
            _ => None,
        },
        _ => None,
    }
}

impl ChildOrigins {
    pub(crate) fn origin(&self, new: usize) -> Option<usize> {
        match self {
            ChildOrigins::ByIndex => Some(new),
            ChildOrigins::ByName(origins) => origins[new],
        }
    }

    pub(crate) fn successor(&self, old: usize) -> Option<usize> {
        match self {
            ChildOrigins::ByIndex => Some(old),
            ChildOrigins::ByName(origins) => origins.iter().position(|it| *it == Some(old)),
        }
    }
}

/// For each field of `new`, the position of the old field whose value it takes.
pub(crate) fn origins(old: &RecordType, new: &RecordType) -> Vec<Option<usize>> {
    let find = |name: &str| old.field(name).map(|(position, field)| (position, &field.was[..]));
    let mut origins: Vec<_> =
        new.fields().iter().map(|field| claims(&field.name, &field.was, find).next()).collect();
    let mut is_taken = vec![false; old.fields().len()];
    origins.iter().flatten().for_each(|&position| is_taken[position] = true);
    // The others match by name. After a swap of names, a line that was already applied may be all that is left.
    let names: [fn(&Field) -> &[Name]; 2] = [|it| std::slice::from_ref(&it.name), |it| &it.was];
    for names in names {
        for (field, origin) in new.fields().iter().zip(&mut origins).filter(|it| it.1.is_none()) {
            let mut positions = names(field).iter().filter_map(|name| Some(find(name)?.0));
            *origin = positions.find(|&position| !is_taken[position]);
            origin.iter().for_each(|&position| is_taken[position] = true);
        }
    }
    origins
}

/// For each member of `old`, the position of the member that it becomes. Several may become one.
pub(crate) fn successors(old: &EnumType, new: &EnumType) -> Vec<Option<usize>> {
    let find = |name: &str| old.position(name).map(|position| (position, &old.was[position][..]));
    let mut successors: Vec<_> = old.members.iter().map(|member| new.position(member)).collect();
    let members = new.members.iter().zip(&new.was).enumerate();
    for (position, (member, was)) in members.clone().rev() {
        claims(member, was, find).for_each(|claimed| successors[claimed] = Some(position));
    }
    for (position, (_, was)) in members {
        for former in was.iter().filter_map(|name| old.position(name)) {
            successors[former].get_or_insert(position);
        }
    }
    successors
}

/// For each member of `new`, the position of the old member whose element it takes in a table.
/// Of several that become one, that is the one with its name, or else the first.
pub(crate) fn entry_origins(old: &EnumType, new: &EnumType) -> Vec<Option<usize>> {
    let mut origins = vec![None; new.members.len()];
    for (from, successor) in successors(old, new).into_iter().enumerate() {
        if let Some(to) = successor
            && (origins[to].is_none() || old.members[from] == new.members[to])
        {
            origins[to] = Some(from);
        }
    }
    origins
}

/// The old parts that a part's `was:` lines name. `find` gives an old part's position and its own
/// `was:` lines.
///
/// A line counts once. If the old type has this part already, under its name or a former one, and
/// with that same line, then whatever has the old name there is something else that came later.
fn claims<'a>(
    name: &'a Name,
    was: &'a [Name],
    find: impl Fn(&str) -> Option<(usize, &'a [Name])> + Copy,
) -> impl Iterator<Item = usize> {
    let is_applied = move |former: &Name| {
        let others = was.iter().chain([name]).filter(|other| *other != former);
        others.filter_map(|other| find(other)).any(|(_, theirs)| theirs.contains(former))
    };
    let live = was.iter().filter(move |former| *former != name && !is_applied(former));
    live.filter_map(move |former| Some(find(former)?.0))
}
