//! Document symbols and workspace symbol search.

use std::ops::Range;

use runs_analysis::{Db, File, Item, Location, Package, file_items};
use runs_syntax::SyntaxKind;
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
            name: item.test_title(db).map_or(item.name(db).to_string(), |it| format!("{it:?}")),
            kind: SemanticKind::Item(item.kind(db)),
            detail: None,
            name_location: item.name_location(db),
            range: item.range(db).into(),
            parts: Vec::new(),
        }
    }
}

fn parts(db: &dyn Db, item: Item<'_>) -> Vec<OutlineEntry> {
    let entry = |name: String, at: Range<usize>, range, kind| OutlineEntry {
        name,
        kind,
        detail: None,
        name_location: Location { file: item.file(db).source(db).clone(), range: at },
        range,
        parts: Vec::new(),
    };
    let field = |field: ast::Field, kind| {
        let (name, at) = match field.name() {
            Some(name) => (name.syntax().to_string(), range_of(&name)),
            None => ("result".to_owned(), range_of(&field.ty()?)),
        };
        let section = section_of(&field).filter(|_| kind == SemanticKind::Port);
        let section = section.map_or(String::new(), |section| format!(" ({section})"));
        let detail = field.ty().map(|ty| format!("{}{section}", ty.syntax()));
        Some(OutlineEntry { detail, ..entry(name, at, range_of(&field), kind) })
    };
    let kind = kind_of_parts(item.kind(db));
    let member = |member: ast::Member| {
        let name = member.name()?;
        let fields = member.param_list().into_iter().flat_map(|list| list.fields());
        Some(OutlineEntry {
            parts: fields.filter_map(|it| field(it, SemanticKind::Field)).collect(),
            ..entry(name.syntax().to_string(), range_of(&name), range_of(&member), kind)
        })
    };
    match syntax_of(db, item) {
        Some(ast::Declaration::Enum(of)) => of.members().filter_map(member).collect(),
        other => other.iter().flat_map(|it| it.fields()).filter_map(|it| field(it, kind)).collect(),
    }
}

fn section_of(port: &ast::Field) -> Option<&'static str> {
    let list = port.syntax().parent()?;
    Some(match list.kind() {
        SyntaxKind::ParamList if port.inout().is_some() => "inout",
        SyntaxKind::ParamList => "inputs",
        SyntaxKind::ResultList => "outputs",
        _ => ast::FieldList::cast(list)?.kind().keyword(),
    })
}
