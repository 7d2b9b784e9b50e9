//! Editor features, as plain functions from a position to data.
//!
//! A Pattern and its importer mean the same thing by one id, unless the import renames it. So an id
//! is followed through imports in both directions, as far as the user's own files go.

mod completion;
mod rename;

use std::ops::Range;
use std::rc::Rc;

pub use completion::{Completion, Completions, completions};
use indexmap::{IndexMap, IndexSet};
pub use rename::{prepare_rename, rename};
use runs_analysis::Location;
use runs_ir::Name;

use crate::library::{DocumentId, Library};
use crate::link::{Linked, Linker};
use crate::rules::{Definition, Sort};
use crate::sheet::{Id, Import, Role};
use crate::words::number;

#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub document: DocumentId,
    pub offset: usize,
}

pub struct Reference {
    pub location: Location,
    pub is_definition: bool,
}

pub struct Hover {
    pub range: Range<usize>,
    /// Such as "State near_door".
    pub title: String,
    pub paragraphs: Vec<String>,
}

pub struct Heading {
    pub sort: Sort,
    pub name: Name,
    pub range: Range<usize>,
}

/// Where an id is defined, or the Pattern of an import, or the Score of an Instance.
pub fn definition(library: &Library, at: Position) -> Option<Location> {
    let linked = Linker::new(library).link(at.document);
    if let Some((_, target)) = file_named_at(library, &linked, at) {
        let range = library.sheet(target).pattern.as_ref().map_or(0..0, |(_, range)| range.clone());
        return Some(Location { file: library.file(target).clone(), range });
    }
    let (_, symbol) = symbol_at(library, at)?;
    Some(Linker::new(library).link(symbol.document).rules.get(&symbol.key)?.location.clone())
}

pub fn references(library: &Library, at: Position) -> Vec<Reference> {
    let Some((_, symbol)) = symbol_at(library, at) else { return Vec::new() };
    let family = Family::of(library, symbol);
    let outside = family
        .borrowings
        .iter()
        .map(|it| Reference { location: it.definition.clone(), is_definition: true });
    let mut all: Vec<_> = outside.collect();
    all.extend(family.references);
    all.dedup_by(|a, b| a.location == b.location);
    all
}

pub fn hover(library: &Library, at: Position) -> Option<Hover> {
    let linked = Linker::new(library).link(at.document);
    if let Some((id, target)) = file_named_at(library, &linked, at) {
        let inside = Linker::new(library).link(target);
        let ids = Sort::ALL
            .map(|sort| (sort, inside.names(sort).map(|it| format!("`{it}`")).collect::<Vec<_>>()));
        let ids = ids
            .iter()
            .filter(|(_, ids)| !ids.is_empty())
            .map(|(sort, ids)| format!("{sort}s: {}", ids.join(", ")));
        let paragraphs =
            library.sheet(target).description.iter().map(Name::to_string).chain(ids).collect();
        return Some(Hover { range: id.range.clone(), title: id.name.to_string(), paragraphs });
    }
    let (range, Symbol { document, key }) = symbol_at(library, at)?;
    let linked = Linker::new(library).link(document);
    let definition = linked.rules.get(&key)?;
    let paragraphs = [
        definition.description.as_ref().map(Name::to_string),
        definition.visibility.as_ref().map(|rule| format!("Visibility: {rule}")),
        (key.0 == Sort::Mark).then(|| format!("Starts at {}.", number(definition.default))),
    ];
    Some(Hover {
        range,
        title: format!("{} {}", key.0, key.1),
        paragraphs: paragraphs.into_iter().flatten().collect(),
    })
}

/// What a file itself defines, in written order.
pub fn outline(library: &Library, document: DocumentId) -> Vec<Heading> {
    let rules = library.sheet(document).rules.iter();
    let mut headings: Vec<_> = rules
        .map(|((sort, name), it)| Heading {
            sort: *sort,
            name: name.clone(),
            range: it.location.range.clone(),
        })
        .collect();
    headings.sort_by_key(|heading| heading.range.start);
    headings
}

/// An id, as one file spells it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Symbol {
    document: DocumentId,
    key: (Sort, Name),
}

/// Everything that must change together with an id.
struct Family<'a> {
    references: Vec<Reference>,
    borrowings: Vec<Borrowing<'a>>,
    /// The files that mean it by its name.
    members: IndexSet<DocumentId>,
}

/// An import that brings the id in from a Pattern that is not the user's own.
struct Borrowing<'a> {
    importer: DocumentId,
    import: &'a Import,
    definition: Location,
}

impl<'a> Family<'a> {
    fn of(library: &'a Library, symbol: Symbol) -> Family<'a> {
        let key = &symbol.key;
        let is_in_reach = |id: &DocumentId| library.shelf(*id).is_opened || *id == symbol.document;
        let all: IndexMap<_, Rc<Linked>> = library
            .all()
            .filter(is_in_reach)
            .map(|id| (id, Linker::new(library).link(id)))
            .collect();
        let shares = |import: &Import, pattern: DocumentId| {
            import.renamed(&key.1).is_none()
                && all.get(&pattern).is_some_and(|it| it.rules.contains_key(key))
        };
        let ties: Vec<_> = all
            .iter()
            .flat_map(|(&id, linked)| {
                let shared = imports(library, id, linked)
                    .filter(|&(import, pattern)| shares(import, pattern));
                shared.map(|(_, pattern)| pattern).chain(linked.score).map(move |other| [id, other])
            })
            .collect();
        let (mut members, mut next) = (IndexSet::from([symbol.document]), 0);
        while let Some(&member) = members.get_index(next) {
            members.extend(ties.iter().filter(|tie| tie.contains(&member)).flatten());
            next += 1;
        }

        let mut family =
            Family { references: Vec::new(), borrowings: Vec::new(), members: members.clone() };
        for (&id, linked) in &all {
            let is_member = members.contains(&id);
            let mut add = |written: &Id, is_definition| {
                let location =
                    Location { file: library.file(id).clone(), range: written.range.clone() };
                family.references.extend(
                    (written.name == key.1).then_some(Reference { location, is_definition }),
                );
            };
            for mention in
                library.sheet(id).mentions.iter().filter(|it| is_member && it.sort == key.0)
            {
                add(&mention.id, mention.role == Role::Definition);
            }
            for (import, pattern) in imports(library, id, linked) {
                let rules = &Linker::new(library).link(pattern).rules;
                for (from, to) in import
                    .renames
                    .iter()
                    .filter(|(from, _)| rules.contains_key(&(key.0, from.name.clone())))
                {
                    members.contains(&pattern).then(|| add(from, false));
                    is_member.then(|| add(to, true));
                }
                if is_member && !all.contains_key(&pattern) && import.renamed(&key.1).is_none() {
                    let borrowing = |it: &Definition| Borrowing {
                        importer: id,
                        import,
                        definition: it.location.clone(),
                    };
                    family.borrowings.extend(rules.get(key).map(borrowing));
                }
            }
        }
        let references = &mut family.references;
        references.sort_by(|Reference { location: a, .. }, Reference { location: b, .. }| {
            (&a.file.path, a.range.start).cmp(&(&b.file.path, b.range.start))
        });
        references.dedup_by(|a, b| a.location == b.location);
        family
    }
}

/// The imports whose Patterns were found.
fn imports<'a>(
    library: &'a Library,
    id: DocumentId,
    linked: &Linked,
) -> impl Iterator<Item = (&'a Import, DocumentId)> {
    library
        .sheet(id)
        .imports
        .iter()
        .zip(&linked.imports)
        .filter_map(|(import, pattern)| Some((import, (*pattern)?)))
}

fn symbol_at(library: &Library, at: Position) -> Option<(Range<usize>, Symbol)> {
    let (sheet, linked) = (library.sheet(at.document), Linker::new(library).link(at.document));
    let found = |id: &Id, sort, document| {
        (id.range.clone(), Symbol { document, key: (sort, id.name.clone()) })
    };
    if let Some(mention) = sheet.mentions.iter().find(|it| it.id.touches(at.offset)) {
        return Some(found(&mention.id, mention.sort, at.document));
    }
    imports(library, at.document, &linked).find_map(|(import, pattern)| {
        let (from, to) = import
            .renames
            .iter()
            .find(|(from, to)| from.touches(at.offset) || to.touches(at.offset))?;
        let sort = Linker::new(library).link(pattern).sorts_of(&from.name).next()?;
        Some(if from.touches(at.offset) {
            found(from, sort, pattern)
        } else {
            found(to, sort, at.document)
        })
    })
}

fn file_named_at<'a>(
    library: &'a Library,
    linked: &Linked,
    at: Position,
) -> Option<(&'a Id, DocumentId)> {
    let patterns =
        imports(library, at.document, linked).map(|(import, pattern)| (&import.written, pattern));
    let score = library.sheet(at.document).score.as_ref().zip(linked.score);
    patterns.chain(score).find(|(id, _)| id.touches(at.offset))
}

impl Id {
    fn touches(&self, offset: usize) -> bool {
        (self.range.start..=self.range.end).contains(&offset)
    }
}
