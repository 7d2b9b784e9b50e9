//! Completion. A placeholder is written at the cursor, and the file is read again to see what kind
//! of name it is taken for.

use std::ops::Range;

use runs_value::Name;

use super::DocumentPosition;
use crate::ast::{Id, Role};
use crate::library::{DocumentId, Library};
use crate::link::Linker;
use crate::rules::{IdKind, Rules};

const PLACEHOLDER: &str = "cursor_stands_here";

/// What may be missing after the placeholder: nothing, a value, or a value and the end of its brackets.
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
    pub kind: Option<IdKind>,
    pub documentation: Option<Name>,
}

pub fn completions(library: &Library, at: DocumentPosition) -> Completions {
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
            let mut with_placeholder = library.clone();
            let edited =
                format!("{}{PLACEHOLDER}{ending}{}", &text[..range.start], &text[range.end..]);
            with_placeholder.set_text(library.identity(at.document), &edited);
            candidates(&with_placeholder, at.document, !text[range.end..].starts_with(':'))
        });
        Some(Completions { items: items?, range })
    };
    let is_mark = |found: &Completions| found.items.iter().any(|it| it.kind == Some(IdKind::Mark));
    // A guard subtracts with `-`, which other names may have in them.
    let found = attempt(around("_.")).filter(is_mark).or_else(|| attempt(around("_.-:@")));
    found.unwrap_or(Completions { range: offset..offset, items: Vec::new() })
}

/// Gives `None` if the placeholder is nowhere that means anything.
fn candidates(
    library: &Library,
    document: DocumentId,
    wants_colon: bool,
) -> Option<Vec<Completion>> {
    let (ast, linked) = (library.ast(document), Linker::new(library).link(document));
    let is_placeholder = |id: &Id| id.name == PLACEHOLDER;
    if let Some(id_use) = ast.id_uses.iter().find(|it| is_placeholder(&it.id)) {
        let mut items = ids(&linked.rules, |kind| kind == id_use.kind);
        if id_use.role == Role::Definition {
            // A definition may replace an imported one.
            items.retain(|it| !ast.rules.contains_key(&(id_use.kind, it.label.as_str().into())));
        }
        return Some(items);
    }
    for (import, pattern) in ast.imports.iter().zip(&linked.imports) {
        if is_placeholder(&import.written) {
            let others =
                library.patterns_seen_from(document).into_iter().filter(|(_, id)| *id != document);
            let item = |(name, id)| {
                Completion::new(format!("{name}"), None, library.ast(id).description.clone())
            };
            return Some(others.map(item).collect());
        }
        let theirs = || Some(Linker::new(library).link((*pattern)?));
        if import.renames.iter().any(|(from, _)| is_placeholder(from)) {
            let mut items = ids(&theirs()?.rules, |_| true);
            items.retain(|it| import.renamed(&it.label).is_none());
            return Some(items);
        }
        if let Some((from, _)) = import.renames.iter().find(|(_, to)| is_placeholder(to)) {
            let kinds: Vec<_> = theirs()?.kinds_of(&from.name).collect();
            return Some(ids(&linked.rules, |kind| kinds.contains(&kind)));
        }
    }
    let text = &library.file(document).text;
    let (_, keys) =
        ast.unknown_keys.iter().find(|(range, _)| text[range.clone()] == *PLACEHOLDER)?;
    let item = |key: &&str| Completion {
        text: if wants_colon { format!("{key}: ") } else { key.to_string() },
        ..Completion::new(key.to_string(), None, None)
    };
    Some(keys.iter().map(item).collect())
}

fn ids(rules: &Rules, is_wanted: impl Fn(IdKind) -> bool) -> Vec<Completion> {
    let wanted = rules.iter().filter(|((kind, name), _)| is_wanted(*kind) && name != PLACEHOLDER);
    wanted
        .map(|((kind, name), it)| {
            Completion::new(name.to_string(), Some(*kind), it.description.clone())
        })
        .collect()
}

impl Completion {
    fn new(label: String, kind: Option<IdKind>, documentation: Option<Name>) -> Completion {
        Completion { text: label.clone(), label, kind, documentation }
    }
}
