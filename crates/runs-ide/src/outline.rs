//! Document symbols and workspace symbol search.

use std::ops::Range;

use runs_analysis::{Db, File, Item, Location, Package, file_items};
use runs_syntax::ast::{self, AstNode, FieldLike};

use crate::completion::match_quality;
use crate::locate::{SemanticKind, kind_of_parts, range_of, syntax_of};
use crate::references::distinct_files;

/// A search shows no more than this, and is narrowed by typing.
const MAX_RESULTS: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OutlineEntry {
    pub name: String,
    pub kind: SemanticKind,
    /// A field's type, or a port's section and type.
    pub detail: Option<String>,
    pub name_location: Location,
    /// All of it.
    pub range: Range<usize>,
    pub parts: Vec<OutlineEntry>,
}

pub fn document_outline(db: &dyn Db, file: File) -> Vec<OutlineEntry> {
    file_items(db, file)
        .iter()
        .map(|&item| OutlineEntry { parts: parts(db, item), ..OutlineEntry::of(db, item) })
        .collect()
}

/// The declarations whose names have the query's letters in order, best first.
pub fn workspace_symbols(db: &dyn Db, packages: &[Package], query: &str) -> Vec<OutlineEntry> {
    let items = distinct_files(db, packages).into_iter().flat_map(|file| file_items(db, file));
    let mut found: Vec<_> = items
        .filter_map(|&item| Some((match_quality(query, &item.name(db).qualified)?, item)))
        .collect();
    found.sort_by_key(|&(quality, _)| quality);
    found.into_iter().take(MAX_RESULTS).map(|(_, item)| OutlineEntry::of(db, item)).collect()
}

impl OutlineEntry {
    pub(crate) fn of(db: &dyn Db, item: Item<'_>) -> OutlineEntry {
        OutlineEntry {
            name: item.name(db).to_string(),
            kind: SemanticKind::Item(item.kind(db)),
            detail: None,
            name_location: item.name_location(db),
            range: item.range(db).into(),
            parts: Vec::new(),
        }
    }
}

fn parts(db: &dyn Db, item: Item<'_>) -> Vec<OutlineEntry> {
    let part = |name: Option<ast::Name>, range, detail| {
        let name_location =
            Location { file: item.file(db).source(db).clone(), range: range_of(name.as_ref()?) };
        let kind = kind_of_parts(item.kind(db));
        Some(OutlineEntry {
            name: name?.syntax().to_string(),
            kind,
            detail,
            name_location,
            range,
            parts: Vec::new(),
        })
    };
    let field = |field: ast::Field| {
        let section = field
            .syntax()
            .parent()
            .and_then(ast::FieldList::cast)
            .filter(|_| item.kind(db).is_code());
        let section =
            section.and_then(|section| Some(format!(" ({})", section.syntax().first_token()?)));
        let detail = field.ty().map(|ty| format!("{}{}", ty.syntax(), section.unwrap_or_default()));
        part(field.name(), range_of(&field), detail)
    };
    match syntax_of(db, item) {
        Some(ast::Declaration::Enum(of)) => {
            of.members().filter_map(|m| part(m.name(), range_of(&m), None)).collect()
        }
        other => other.iter().flat_map(ast::Declaration::fields).filter_map(field).collect(),
    }
}
