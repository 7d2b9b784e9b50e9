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
use runs_value::Name;

use crate::ast::{Id, Import, Role};
use crate::formatting::number;
use crate::library::{DocumentId, Library};
use crate::link::{Linked, Linker};
use crate::rules::{Definition, IdKind};

#[derive(Debug, Clone, Copy)]
pub struct DocumentPosition {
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

pub struct OutlineEntry {
    pub kind: IdKind,
    pub name: Name,
    pub range: Range<usize>,
}

/// Where an id is defined, or the Pattern of an import, or the Score of an Instance.
pub fn definition(library: &Library, at: DocumentPosition) -> Option<Location> {
    let linked = Linker::new(library).link(at.document);
    if let Some((_, target)) = file_named_at(library, &linked, at) {
        let range = library.ast(target).pattern.as_ref().map_or(0..0, |(_, range)| range.clone());
        return Some(Location { file: library.file(target).clone(), range });
    }
    let (_, symbol) = symbol_at(library, at)?;
    Some(Linker::new(library).link(symbol.document).rules.get(&symbol.key)?.location.clone())
}

pub fn references(library: &Library, at: DocumentPosition) -> Vec<Reference> {
    let Some((_, symbol)) = symbol_at(library, at) else { return Vec::new() };
    let rename_set = RenameSet::of(library, symbol);
    let outside = rename_set
        .foreign_imports
        .iter()
        .map(|it| Reference { location: it.definition.clone(), is_definition: true });
    let mut all: Vec<_> = outside.collect();
    all.extend(rename_set.references);
    all.dedup_by(|a, b| a.location == b.location);
    all
}

pub fn hover(library: &Library, at: DocumentPosition) -> Option<Hover> {
    let linked = Linker::new(library).link(at.document);
    if let Some((id, target)) = file_named_at(library, &linked, at) {
        let inside = Linker::new(library).link(target);
        let ids = IdKind::ALL
            .map(|kind| (kind, inside.names(kind).map(|it| format!("`{it}`")).collect::<Vec<_>>()));
        let ids = ids
            .iter()
            .filter(|(_, ids)| !ids.is_empty())
            .map(|(kind, ids)| format!("{kind}s: {}", ids.join(", ")));
        let paragraphs =
            library.ast(target).description.iter().map(Name::to_string).chain(ids).collect();
        return Some(Hover { range: id.range.clone(), title: id.name.to_string(), paragraphs });
    }
    let (range, Symbol { document, key }) = symbol_at(library, at)?;
    let linked = Linker::new(library).link(document);
    let definition = linked.rules.get(&key)?;
    let paragraphs = [
        definition.description.as_ref().map(Name::to_string),
        definition.visibility.as_ref().map(|rule| format!("Visibility: {rule}")),
        (key.0 == IdKind::Mark).then(|| format!("Starts at {}.", number(definition.default))),
    ];
    Some(Hover {
        range,
        title: format!("{} {}", key.0, key.1),
        paragraphs: paragraphs.into_iter().flatten().collect(),
    })
}

/// What a file itself defines, in written order.
pub fn outline(library: &Library, document: DocumentId) -> Vec<OutlineEntry> {
    let rules = library.ast(document).rules.iter();
    let mut entries: Vec<_> = rules
        .map(|((kind, name), it)| OutlineEntry {
            kind: *kind,
            name: name.clone(),
            range: it.location.range.clone(),
        })
        .collect();
    entries.sort_by_key(|heading| heading.range.start);
    entries
}

/// An id, as one file spells it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Symbol {
    document: DocumentId,
    key: (IdKind, Name),
}

/// Everything that must change together with an id.
struct RenameSet<'a> {
    references: Vec<Reference>,
    foreign_imports: Vec<ForeignImport<'a>>,
    /// The files that mean it by its name.
    members: IndexSet<DocumentId>,
}

/// An import that brings the id in from a Pattern that is not the user's own.
struct ForeignImport<'a> {
    importer: DocumentId,
    import: &'a Import,
    definition: Location,
}

impl<'a> RenameSet<'a> {
    fn of(library: &'a Library, symbol: Symbol) -> RenameSet<'a> {
        let key = &symbol.key;
        let is_in_reach =
            |id: &DocumentId| library.package(*id).is_opened || *id == symbol.document;
        let all: IndexMap<_, Rc<Linked>> = library
            .all()
            .filter(is_in_reach)
            .map(|id| (id, Linker::new(library).link(id)))
            .collect();
        let shares = |import: &Import, pattern: DocumentId| {
            import.renamed(&key.1).is_none()
                && all.get(&pattern).is_some_and(|it| it.rules.contains_key(key))
        };
        let links: Vec<_> = all
            .iter()
            .flat_map(|(&id, linked)| {
                let shared = imports(library, id, linked)
                    .filter(|&(import, pattern)| shares(import, pattern));
                shared.map(|(_, pattern)| pattern).chain(linked.score).map(move |other| [id, other])
            })
            .collect();
        let (mut members, mut next) = (IndexSet::from([symbol.document]), 0);
        while let Some(&member) = members.get_index(next) {
            members.extend(links.iter().filter(|link| link.contains(&member)).flatten());
            next += 1;
        }

        let mut rename_set = RenameSet {
            references: Vec::new(),
            foreign_imports: Vec::new(),
            members: members.clone(),
        };
        for (&id, linked) in &all {
            let is_member = members.contains(&id);
            let mut add = |written: &Id, is_definition| {
                let location =
                    Location { file: library.file(id).clone(), range: written.range.clone() };
                rename_set.references.extend(
                    (written.name == key.1).then_some(Reference { location, is_definition }),
                );
            };
            for id_use in library.ast(id).id_uses.iter().filter(|it| is_member && it.kind == key.0)
            {
                add(&id_use.id, id_use.role == Role::Definition);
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
                    let foreign_import = |it: &Definition| ForeignImport {
                        importer: id,
                        import,
                        definition: it.location.clone(),
                    };
                    rename_set.foreign_imports.extend(rules.get(key).map(foreign_import));
                }
            }
        }
        let references = &mut rename_set.references;
        references.sort_by(|Reference { location: a, .. }, Reference { location: b, .. }| {
            (&a.file.path, a.range.start).cmp(&(&b.file.path, b.range.start))
        });
        references.dedup_by(|a, b| a.location == b.location);
        rename_set
    }
}

/// The imports whose Patterns were found.
fn imports<'a>(
    library: &'a Library,
    id: DocumentId,
    linked: &Linked,
) -> impl Iterator<Item = (&'a Import, DocumentId)> {
    library
        .ast(id)
        .imports
        .iter()
        .zip(&linked.imports)
        .filter_map(|(import, pattern)| Some((import, (*pattern)?)))
}

fn symbol_at(library: &Library, at: DocumentPosition) -> Option<(Range<usize>, Symbol)> {
    let (ast, linked) = (library.ast(at.document), Linker::new(library).link(at.document));
    let found = |id: &Id, kind, document| {
        (id.range.clone(), Symbol { document, key: (kind, id.name.clone()) })
    };
    if let Some(id_use) = ast.id_uses.iter().find(|it| it.id.touches(at.offset)) {
        return Some(found(&id_use.id, id_use.kind, at.document));
    }
    imports(library, at.document, &linked).find_map(|(import, pattern)| {
        let (from, to) = import
            .renames
            .iter()
            .find(|(from, to)| from.touches(at.offset) || to.touches(at.offset))?;
        let kind = Linker::new(library).link(pattern).kinds_of(&from.name).next()?;
        Some(if from.touches(at.offset) {
            found(from, kind, pattern)
        } else {
            found(to, kind, at.document)
        })
    })
}

fn file_named_at<'a>(
    library: &'a Library,
    linked: &Linked,
    at: DocumentPosition,
) -> Option<(&'a Id, DocumentId)> {
    let patterns =
        imports(library, at.document, linked).map(|(import, pattern)| (&import.written, pattern));
    let score = library.ast(at.document).score.as_ref().zip(linked.score);
    patterns.chain(score).find(|(id, _)| id.touches(at.offset))
}

impl Id {
    fn touches(&self, offset: usize) -> bool {
        (self.range.start..=self.range.end).contains(&offset)
    }
}
