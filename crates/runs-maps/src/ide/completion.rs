//! Completion. A marker is written at the cursor, and the reader says what it took that for.

use std::ops::Range;

use runs_ir::Name;

use super::Position;
use crate::library::{DocumentId, Library};
use crate::link::Linker;
use crate::rules::{Rules, Sort};
use crate::sheet::{Id, Role};

const MARKER: &str = "cursor_stands_here";

/// What may be missing after the marker: nothing, a value, or a value and the end of its brackets.
const ENDINGS: [&str; 6] = ["", ": 0", ": 0 }", " }", "]", ": 0 } }"];

pub struct Completions {
    /// What each item replaces.
    pub range: Range<usize>,
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub label: String,
    pub text: String,
    /// `None` for a key or a Pattern.
    pub sort: Option<Sort>,
    pub documentation: Option<Name>,
}

pub fn completions(library: &Library, at: Position) -> Completions {
    let text = &library.file(at.document).text;
    let offset = text.floor_char_boundary(at.offset);
    let around = |signs: &str| {
        let is_inside = |it: char| it.is_alphanumeric() || signs.contains(it);
        let start = text[..offset].trim_end_matches(is_inside).len();
        let rest = text[offset..].split(|it| !is_inside(it)).next().unwrap_or_default();
        // The dash of an item and the colon of a key are no part of the word.
        let before = text[start..offset].trim_start_matches('-');
        offset - before.len()..offset + rest.trim_end_matches(':').len()
    };
    let attempt = |range: Range<usize>| {
        let items = ENDINGS.iter().find_map(|ending| {
            let mut marked = library.clone();
            let edited = format!("{}{MARKER}{ending}{}", &text[..range.start], &text[range.end..]);
            marked.set_text(library.identity(at.document), &edited);
            candidates(&marked, at.document, !text[range.end..].starts_with(':'))
        });
        Some(Completions { items: items?, range })
    };
    let is_mark = |found: &Completions| found.items.iter().any(|it| it.sort == Some(Sort::Mark));
    // A guard subtracts with `-`, which other names may have in them.
    let found = attempt(around("_.")).filter(is_mark).or_else(|| attempt(around("_.-:@")));
    found.unwrap_or(Completions { range: offset..offset, items: Vec::new() })
}

/// Gives `None` if the marker is nowhere that means anything.
fn candidates(
    library: &Library,
    document: DocumentId,
    wants_colon: bool,
) -> Option<Vec<Completion>> {
    let (sheet, linked) = (library.sheet(document), Linker::new(library).link(document));
    let is_marker = |id: &Id| id.name == MARKER;
    if let Some(mention) = sheet.mentions.iter().find(|it| is_marker(&it.id)) {
        let mut items = ids(&linked.rules, |sort| sort == mention.sort);
        if mention.role == Role::Definition {
            // A definition may replace an imported one.
            items.retain(|it| !sheet.rules.contains_key(&(mention.sort, it.label.as_str().into())));
        }
        return Some(items);
    }
    for (import, pattern) in sheet.imports.iter().zip(&linked.imports) {
        if is_marker(&import.written) {
            let others =
                library.patterns_seen_from(document).into_iter().filter(|(_, id)| *id != document);
            let item = |(name, id)| {
                Completion::new(format!("{name}"), None, library.sheet(id).description.clone())
            };
            return Some(others.map(item).collect());
        }
        let theirs = || Some(Linker::new(library).link((*pattern)?));
        if import.renames.iter().any(|(from, _)| is_marker(from)) {
            let mut items = ids(&theirs()?.rules, |_| true);
            items.retain(|it| import.renamed(&it.label).is_none());
            return Some(items);
        }
        if let Some((from, _)) = import.renames.iter().find(|(_, to)| is_marker(to)) {
            let sorts: Vec<_> = theirs()?.sorts_of(&from.name).collect();
            return Some(ids(&linked.rules, |sort| sorts.contains(&sort)));
        }
    }
    let text = &library.file(document).text;
    let (_, keys) = sheet.strays.iter().find(|(range, _)| text[range.clone()] == *MARKER)?;
    let item = |key: &&str| Completion {
        text: if wants_colon { format!("{key}: ") } else { key.to_string() },
        ..Completion::new(key.to_string(), None, None)
    };
    Some(keys.iter().map(item).collect())
}

fn ids(rules: &Rules, is_wanted: impl Fn(Sort) -> bool) -> Vec<Completion> {
    let wanted = rules.iter().filter(|((sort, name), _)| is_wanted(*sort) && name != MARKER);
    wanted
        .map(|((sort, name), it)| {
            Completion::new(name.to_string(), Some(*sort), it.description.clone())
        })
        .collect()
}

impl Completion {
    fn new(label: String, sort: Option<Sort>, documentation: Option<Name>) -> Completion {
        Completion { text: label.clone(), label, sort, documentation }
    }
}
